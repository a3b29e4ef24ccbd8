// Built twice, for different architectures.
#include "unit.h"

#include <thrust_ext/nosync.h>
#include <thrust_ext/scratch_pool.h>

#include <thrust/device_vector.h>

#include <typeinfo>

#ifndef UNIT
#define UNIT newer
#endif

namespace {

int scan() {
  constexpr int n = (7 * 300000) + 5;
  thrust::device_vector<int> items(n, 1);
  thrust::device_vector<thrust_ext::status> status(1);
  int* const first = items.data().get();
  const auto call = [&](void* scratch, std::size_t& bytes) {
    return thrust_ext::nosync::wrap_scan(scratch, bytes, first, first + n, first, 7,
                                         status.data().get(), nullptr);
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  thrust::device_vector<char> scratch(bytes);
  const int last = call(scratch.data().get(), bytes) == cudaSuccess ? int{items.back()} : -1;
  // This one takes its scratch from the pool.
  thrust_ext::wrap_scan(items.begin(), items.end(), items.begin(), 7);
  return last;
}

std::uint64_t pooled_bytes() {
  std::uint64_t bytes = 0;
  cudaMemPoolGetAttribute(thrust_ext::detail::gpu::scratch_pool(),
                          cudaMemPoolAttrReservedMemCurrent, &bytes);
  return bytes;
}

}  // namespace

const unit UNIT = {typeid(thrust_ext::status).name(), scan, pooled_bytes,
                   thrust_ext::release_scratch};
