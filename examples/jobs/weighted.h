#pragma once

#include <thrust_ext/broadcast_iterators.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/zip_function.h>

namespace jobs {

//! A matrix with each row multiplied by its weight, without storing it.
template <class Matrix, class Weights>
auto weighted(Matrix matrix, const thrust_ext::matrix_shape& shape, Weights weights) {
  return thrust::make_transform_iterator(
      thrust::make_zip_iterator(matrix, thrust_ext::make_column_broadcast_iterator(weights, shape)),
      thrust::make_zip_function(cuda::std::multiplies<>{}));
}

}  // namespace jobs
