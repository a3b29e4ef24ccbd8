// Sums the tiles of a source of counts, a block to a tile, scans those sums and checks the total.
// The fewer the tiles, the more of that one block does, since a launch would cost more.
#pragma once

#include <thrust_ext/detail/segments/counts.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Source>
__device__ void sum_count_tile(const Source& source, const tile_sums& sums, std::int64_t tile) {
  using block_reduce = cub::BlockReduce<std::uint64_t, count_threads>;
  __shared__ typename block_reduce::TempStorage storage;

  const auto counts = source.load((tile * count_tile) + (thread_in_block() * counts_per_thread));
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
    sums.ends[tile] = whole;
  }
}

template <class Source>
__global__ void __launch_bounds__(count_threads) sum_count_tiles(Source source, tile_sums sums) {
  gpu::sum_count_tile(source, sums, blockIdx.x);
}

//! One block scans the sums of up to `count_tile` tiles, which it first forms if they are few, and
//! checks the total. All its threads can then read the sums.
template <class Source>
__device__ void total_in_block(const check_total<Source>& check) {
  const tile_sums& sums = check.sums;
  const auto tiles = static_cast<int>(sums.tiles);
  if (tiles <= most_tiles_summed_in_block) {
    for (int tile = 0; tile < tiles; ++tile) {
      gpu::sum_count_tile(check.source, sums, tile);
      if (threadIdx.x == 0 && tile > 0) {
        sums.ends[tile] = add_sums{}(sums.ends[tile - 1], sums.ends[tile]);
      }
    }
  } else {
    using block_scan = cub::BlockScan<count_sums, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename block_scan::TempStorage storage;
    const int first = thread_in_block() * counts_per_thread;
    count_sums own[counts_per_thread];
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      own[k] = first + k < tiles ? sums.ends[first + k] : count_sums{};
    }
    block_scan(storage).InclusiveScan(own, own, add_sums{});
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      if (first + k < tiles) {
        sums.ends[first + k] = own[k];
      }
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    check(0);
  }
}

//! Only checks, if the sums are `scanned`.
template <class Source>
__global__ void __launch_bounds__(count_threads)
    total_counts(check_total<Source> check, bool scanned) {
  if (!scanned) {
    gpu::total_in_block(check);
  } else if (threadIdx.x == 0) {
    check(0);
  }
}

template <class Source>
void enqueue_count_sums(const gpu_executor& executor, const check_total<Source>& check) {
  const tile_sums& sums = check.sums;
  executor.launch(sum_count_tiles<Source>, sums.tiles > most_tiles_summed_in_block ? sums.tiles : 0,
                  count_threads, check.source, sums);
  const bool needs_device_scan = sums.tiles > most_tiles_for_one_block;
  if (needs_device_scan) {
    executor.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(storage, bytes, sums.ends, sums.ends, add_sums{},
                                            sums.tiles, executor.stream());
    });
  }
  executor.launch(total_counts<Source>, 1, count_threads, check, needs_device_scan);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
