// Orders row numbers stably by keys of up to 8 bits, in one pass.
//
// It counts the keys of each tile, and scans those counts key by key. A block then ranks its tile's
// rows on chip, and writes each key's rows side by side. Unlike CUB's radix sort it reads any
// iterator, makes up its row numbers, and writes no keys.
#pragma once

#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/block/block_radix_rank.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int partition_bits = 8;
//! One for each key.
inline constexpr int partition_threads = 1 << partition_bits;
inline constexpr int partition_tile = partition_threads * partition_rows;

template <class Index>
struct partition_table {
  std::int64_t n;
  unsigned key_count;
  Index* starts;  // for each key, for each tile

  std::int64_t tiles() const { return ::cuda::ceil_div(n, partition_tile); }

  __device__ bool has_own_key() const { return threadIdx.x < key_count; }
  __device__ Index& own_start() const {
    return starts[(std::int64_t{threadIdx.x} * gridDim.x) + blockIdx.x];
  }
  __device__ static std::int64_t first() { return std::int64_t{blockIdx.x} * partition_tile; }
  __device__ int size() const {
    return static_cast<int>(lesser<std::int64_t>(n - first(), partition_tile));
  }

  //! The place in the tile of this thread's row k. Warps take consecutive rows, a lane to each.
  __device__ static int place(int k) {
    return (((warp_in_block() * partition_rows) + k) * warp_size) + lane_index();
  }

  //! `keys(i, is_good)` is key i, or 0 for a bad one, which clears `is_good`. Places past the end
  //! get the greatest key.
  template <class Keys>
  __device__ bool load(const Keys& keys, std::uint32_t (&own)[partition_rows]) const {
    bool is_good = true;
#pragma unroll
    for (int k = 0; k < partition_rows; ++k) {
      const auto key =
          static_cast<std::uint32_t>(keys(first() + lesser(place(k), size() - 1), is_good));
      own[k] = place(k) < size() ? key : partition_threads - 1;
    }
    return is_good;
  }
};

//! `keys.report(i)` reports key i if it is bad.
template <class Keys, class Index>
__global__ void __launch_bounds__(partition_threads)
    count_keys(Keys keys, partition_table<Index> table) {
  __shared__ unsigned counts[partition_threads];
  counts[threadIdx.x] = 0;
  std::uint32_t own[partition_rows];
  const bool is_good = table.load(keys, own);
  for (int k = 0; !is_good && k < partition_rows && table.place(k) < table.size(); ++k) {
    keys.report(table.first() + table.place(k));
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < partition_rows; ++k) {
    if (table.place(k) < table.size()) {
      ::atomicAdd(counts + own[k], 1U);
    }
  }
  __syncthreads();
  if (table.has_own_key()) {
    table.own_start() = counts[threadIdx.x];
  }
}

struct whole_key {
  // NOLINTNEXTLINE(readability-identifier-naming): CUB calls it by this name
  __device__ static std::uint32_t Digit(std::uint32_t key) { return key; }
};

template <class Keys, class Index, class Output>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(partition_threads, partition_blocks)
    place_by_key(Keys keys, partition_table<Index> table, Output order) {
  using block_rank = cub::BlockRadixRankMatch<partition_threads, partition_bits, false>;
  __shared__ union {
    typename block_rank::TempStorage rank;
    std::uint32_t staged[partition_tile];  // by rank: a place in the tile, and below it its key
  } storage;
  __shared__ Index distances[partition_threads];  // from a row's rank to where it goes

  const Index start = table.has_own_key() ? table.own_start() : 0;
  std::uint32_t own[partition_rows];
  table.load(keys, own);
  int ranks[partition_rows];
  int before[1];
  block_rank(storage.rank).RankKeys(own, ranks, whole_key{}, before);
  distances[threadIdx.x] = start - before[0];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < partition_rows; ++k) {
    storage.staged[ranks[k]] = (table.place(k) << partition_bits) | own[k];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < partition_rows; ++k) {
    if (const int rank = (k * partition_threads) + thread_in_block(); rank < table.size()) {
      const std::uint32_t row = storage.staged[rank];
      const Index to = distances[row % partition_threads] + rank;
      detail::write(order, static_cast<std::int64_t>(to),
                    static_cast<written_index_t<Output>>(table.first() + (row >> partition_bits)));
    }
  }
}

//! Fills `table.starts` and `order`.
template <class Keys, class Index, class Output>
void enqueue_partition(const gpu_executor& executor, const Keys& keys,
                       const partition_table<Index>& table, const Output& order) {
  executor.launch(count_keys<Keys, Index>, table.tiles(), partition_threads, keys, table);
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, table.starts, table.starts,
                                         table.tiles() * table.key_count, executor.stream());
  });
  executor.launch(place_by_key<Keys, Index, Output>, table.tiles(), partition_threads, keys, table,
                  order);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
