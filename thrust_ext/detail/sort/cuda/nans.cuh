// CUB sorts NaNs by their sign and payload, so they are moved to the end before it runs.
#pragma once

#include <thrust_ext/detail/core/exact_float.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int nan_tile = 256;

template <class Key>
__global__ void __launch_bounds__(nan_tile)
    count_nans(const Key* keys, std::int64_t n, std::int64_t* counts) {
  const bool own = thread_index() < n && detail::is_nan(keys[thread_index()]);
  const int count = __syncthreads_count(static_cast<int>(own));
  if (threadIdx.x == 0) {
    counts[blockIdx.x] = count;
  }
}

//! `ends` holds the NaNs up to the end of each block's tile.
template <class Key, class T>
__global__ void __launch_bounds__(nan_tile)
    move_nans_last(const Key* keys, std::int64_t n, const std::int64_t* ends, const T* from,
                   T* to) {
  using block_scan = cub::BlockScan<int, nan_tile>;
  __shared__ typename block_scan::TempStorage storage;
  const std::int64_t i = thread_index();
  const int own = i < n && detail::is_nan(keys[i]) ? 1 : 0;
  int earlier = 0;
  block_scan(storage).ExclusiveSum(own, earlier);
  const std::int64_t before = (blockIdx.x == 0 ? 0 : ends[blockIdx.x - 1]) + earlier;
  if (i < n) {
    to[own != 0 ? n - ends[gridDim.x - 1] + before : i - before] = from[i];
  }
}

//! Partitions the columns stably, of which `keys` must be the last. Waits, and returns how many
//! rows have a number for a key; to a dry run, all of them.
template <class Key, class... Ts>
std::int64_t set_nans_aside(gpu_executor executor, const Key* keys, std::int64_t n,
                            Ts*... columns) {
  executor.trace("sort: NaNs aside");
  const std::int64_t tiles = ::cuda::ceil_div(n, std::int64_t{nan_tile});
  auto* const ends = executor.take<std::int64_t>(tiles);
  executor.launch(count_nans<Key>, tiles, nan_tile, keys, n, ends);
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, ends, ends, tiles, executor.stream());
  });
  const auto move = [&](auto* column) {
    using value = std::remove_pointer_t<decltype(column)>;
    auto* const moved = gpu_executor(executor).take<value>(n);
    executor.launch(move_nans_last<Key, value>, tiles, nan_tile, keys, n, ends, column, moved);
    executor.copy(column, moved, n);
  };
  (move(columns), ...);
  return n - executor.try_fetch(ends + (tiles - 1)).value_or(0);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
