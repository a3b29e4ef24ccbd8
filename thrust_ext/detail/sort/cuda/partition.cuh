// Orders row numbers by small unsigned keys, in stable passes over up to 8 bits each.
//
// A pass counts the digits of each tile, and scans those counts digit by digit. A block then ranks
// its tile's rows on chip, and writes each digit's rows side by side. Unlike CUB's radix sort, the
// first pass reads any iterator and makes up its row numbers, and the last need write no keys.
#pragma once

#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/block/block_radix_rank.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int partition_bits = 8;
inline constexpr int partition_digits = 1 << partition_bits;
template <class Index>
inline constexpr int partition_tile = partition_threads * partition_rows<Index>;

template <class Index>
struct partition_pass {
  std::int64_t n;
  int shift;
  std::uint32_t mask;
  Index* starts;  // for each digit, for each tile

  // NOLINTNEXTLINE(readability-identifier-naming): CUB calls it by this name
  __device__ std::uint32_t Digit(Index key) const {
    return static_cast<std::uint32_t>(key >> shift) & mask;
  }

  __device__ Index& own_start() const {
    return starts[(std::int64_t{threadIdx.x} * gridDim.x) + blockIdx.x];
  }
  __device__ static std::int64_t first() {
    return std::int64_t{blockIdx.x} * partition_tile<Index>;
  }
  __device__ int size() const {
    return static_cast<int>(lesser<std::int64_t>(n - first(), partition_tile<Index>));
  }

  //! The place in the tile of this thread's row k. Warps take consecutive rows, a lane to each.
  __device__ static int place(int k) {
    return (((warp_in_block() * partition_rows<Index>)+k) * warp_size) + lane_index();
  }
};

//! `keys(i, is_good)` is key i, or 0 for a bad one, which clears `is_good`. `keys.report(i)`
//! reports it if it is bad.
template <class Keys, class Index>
__global__ void __launch_bounds__(partition_threads)
    count_digits(Keys keys, partition_pass<Index> pass) {
  __shared__ unsigned counts[partition_digits];
  if (threadIdx.x < partition_digits) {
    counts[threadIdx.x] = 0;
  }
  const int size = pass.size();
  Index own[partition_rows<Index>];
  bool is_good = true;
#pragma unroll
  for (int k = 0; k < partition_rows<Index>; ++k) {
    own[k] = keys(pass.first() + lesser(pass.place(k), size - 1), is_good);
  }
  for (int k = 0; !is_good && k < partition_rows<Index> && pass.place(k) < size; ++k) {
    keys.report(pass.first() + pass.place(k));
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < partition_rows<Index>; ++k) {
    if (pass.place(k) < size) {
      atomicAdd(counts + pass.Digit(own[k]), 1U);
    }
  }
  __syncthreads();
  if (threadIdx.x <= pass.mask) {
    pass.own_start() = counts[threadIdx.x];
  }
}

//! Null `rows` stand for 0, 1, 2 and so on. `keys_out` may be null.
template <class Keys, class Index, class Output>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(partition_threads, partition_blocks)
    move_by_digit(Keys keys, const Index* rows, partition_pass<Index> pass, Index* keys_out,
                  Output rows_out) {
  constexpr int each = partition_rows<Index>;
  using block_rank = cub::BlockRadixRankMatch<partition_threads, partition_bits, false>;
  __shared__ union {
    typename block_rank::TempStorage rank;
    Index staged[partition_tile<Index>];
  } storage;
  __shared__ Index distances[partition_digits];  // from a row's rank to its place

  const int size = pass.size();
  const Index start = threadIdx.x <= pass.mask ? pass.own_start() : 0;
  Index own[each];
  bool is_good = true;
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const Index key = keys(pass.first() + lesser(pass.place(k), size - 1), is_good);
    // Places past the end rank last.
    own[k] = pass.place(k) < size ? key : ~Index{0};
  }
  int ranks[each];
  int before[1] = {};
  block_rank(storage.rank).RankKeys(own, ranks, pass, before);
  if (threadIdx.x < partition_digits) {
    distances[threadIdx.x] = start - before[0];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < each; ++k) {
    storage.staged[ranks[k]] = own[k];
    own[k] = rows != nullptr ? rows[pass.first() + lesser(pass.place(k), size - 1)]
                             : static_cast<Index>(pass.first() + pass.place(k));
  }
  __syncthreads();
  Index places[each];
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const int rank = (k * partition_threads) + thread_in_block();
    const Index key = storage.staged[rank];
    places[k] = distances[pass.Digit(key)] + rank;
    if (keys_out != nullptr && rank < size) {
      keys_out[places[k]] = key;
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < each; ++k) {
    storage.staged[ranks[k]] = own[k];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < each; ++k) {
    if (const int rank = (k * partition_threads) + thread_in_block(); rank < size) {
      detail::write(rows_out, static_cast<std::int64_t>(places[k]),
                    static_cast<written_index_t<Output>>(storage.staged[rank]));
    }
  }
}

//! The keys of a pass that is not the first.
template <class Index>
struct moved_keys {
  const Index* keys;

  __device__ Index operator()(std::int64_t i, bool& /*is_good*/) const { return keys[i]; }
  __device__ void report(std::int64_t /*i*/) const {}
};

template <class Index>
std::int64_t partition_tiles(std::int64_t n) {
  return ::cuda::ceil_div(n, partition_tile<Index>);
}

//! Fills `pass.starts`.
template <class Keys, class Index>
void enqueue_digit_starts(const gpu_executor& executor, const Keys& keys,
                          const partition_pass<Index>& pass) {
  const std::int64_t tiles = gpu::partition_tiles<Index>(pass.n);
  executor.launch(count_digits<Keys, Index>, tiles, partition_threads, keys, pass);
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, pass.starts, pass.starts,
                                         tiles * (pass.mask + 1), executor.stream());
  });
}

template <class Keys, class Index, class Output>
void enqueue_move(const gpu_executor& executor, const Keys& keys, const Index* rows,
                  const partition_pass<Index>& pass, Index* keys_out, const Output& rows_out) {
  executor.launch(move_by_digit<Keys, Index, Output>, gpu::partition_tiles<Index>(pass.n),
                  partition_threads, keys, rows, pass, keys_out, rows_out);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
