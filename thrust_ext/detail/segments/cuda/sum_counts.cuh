// Sums the tiles of a source of counts, a block to a tile, and scans those sums.
#pragma once

#include <thrust_ext/detail/segments/counts.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Source>
__global__ void __launch_bounds__(count_threads) sum_count_tiles(Source source, tile_sums sums) {
  using block_reduce = cub::BlockReduce<std::uint64_t, count_threads>;
  __shared__ typename block_reduce::TempStorage storage;

  const auto counts = source.load(thread_index() * counts_per_thread);
  const count_sums own = detail::sum_of(counts);
  // One word carries both sums where the counts are small, as they nearly always are.
  constexpr int item_bits = 50;
  count_sums whole{};
  if (__syncthreads_or(own.items >= (std::uint64_t{1} << item_bits) / count_threads) == 0) {
    const std::uint64_t both = block_reduce(storage).Sum(
        own.items + (static_cast<std::uint64_t>(own.non_empty) << item_bits));
    whole = {both & low_bits(item_bits), static_cast<std::int64_t>(both >> item_bits)};
  } else {
    using wide_reduce = cub::BlockReduce<count_sums, count_threads>;
    __shared__ typename wide_reduce::TempStorage wide_storage;
    whole = wide_reduce(wide_storage).Reduce(own, add_sums{});
  }
  if (threadIdx.x == 0) {
    sums.ends[blockIdx.x] = whole;
  }
}

//! An inclusive scan in place of up to `count_tile` values, by one block.
template <class T, class Operation>
__global__ void __launch_bounds__(count_threads)
    scan_in_block(T* values, int count, Operation operation) {
  using block_scan = cub::BlockScan<T, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename block_scan::TempStorage storage;
  const int first = thread_in_block() * counts_per_thread;
  T own[counts_per_thread];
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    own[k] = first + k < count ? values[first + k] : T{};
  }
  block_scan(storage).InclusiveScan(own, own, operation);
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    if (first + k < count) {
      values[first + k] = own[k];
    }
  }
}

template <class Source>
void enqueue_count_sums(const gpu_executor& executor, const check_total<Source>& check) {
  const tile_sums& sums = check.sums;
  executor.launch(sum_count_tiles<Source>, sums.tiles, count_threads, check.source, sums);
  if (sums.tiles > most_tiles_for_one_block) {
    executor.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(storage, bytes, sums.ends, sums.ends, add_sums{},
                                            sums.tiles, executor.stream());
    });
  } else if (sums.tiles > 1) {
    executor.launch(scan_in_block<count_sums, add_sums>, 1, count_threads, sums.ends,
                    static_cast<int>(sums.tiles), add_sums{});
  }
  executor.for_each(1, check);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
