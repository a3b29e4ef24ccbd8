// The same calls on the same types, for a unit of each compiler.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/copy.h>
#include <thrust/host_vector.h>

#include <vector>

//! Expands 30 10 20 by 1 2 1, sorts that, and scans it up to 25.
template <class Vector>
static std::vector<int> use_library() {
  const Vector values = {30, 10, 20};
  const Vector counts = {1, 2, 1};
  Vector out(4);
  thrust_ext::expand(counts.begin(), counts.end(), values.begin(), out.begin(), out.end());
  thrust_ext::soa_sort(out.begin(), out.end());
  thrust_ext::wrap_scan(out.begin(), out.end(), out.begin(), 25);
  const thrust::host_vector<int> result = out;
  return {result.begin(), result.end()};
}

std::vector<int> use_library_without_nvcc();
const char* type_name_without_nvcc();
