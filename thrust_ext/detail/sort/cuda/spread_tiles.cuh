// Sorts tiles of rows with codes by spreading, or by merging where that finds them crowded.
#pragma once

#include <thrust_ext/detail/primitives/spread/cuda/spread.cuh>
#include <thrust_ext/detail/sort/cuda/merge_block.cuh>
#include <thrust_ext/detail/sort/cuda/survey.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Code>
struct coded_rows {
  using element = coded_row<Code>;
  static constexpr bool has_known_order = true;

  __device__ static bool less(const element& a, const element& b) { return a < b; }
};

//! Sorts the staged rows, between two barriers of its own. Not inlined, so that it takes no
//! registers from the usual way.
template <class Code, int Each>
__device__ __attribute__((noinline)) void merge_staged(int count) {
  THRUST_EXT_TRACE_ON_GPU(crowded_tile);
  const coded_rows<Code> rows;
  __syncthreads();
  merge_block<coded_rows<Code>, Each>(rows, block_threads(), count).sort();
  __syncthreads();
}

template <class Rows>
using spread_block_for = spread_block<code_t<typename Rows::key>, rows_per_thread<Rows>>;

template <class Rows>
launch_shape spread_shape(int threads) {
  return {threads, larger(spread_block_for<Rows>::bytes(threads),
                          merge_block<Rows>::shape(threads).shared_bytes)};
}

//! The largest block, up to `threads`, for whose `shape` this device has the shared memory.
template <class Shape>
int most_threads(const Shape& shape, int threads = most_tile_threads) {
  const auto bytes = static_cast<std::size_t>(most_shared_bytes());
  while (threads > most_tile_threads || shape(threads).shared_bytes > bytes) {
    threads /= 2;
  }
  return threads;
}

//! Sorts the elements `load(i)`, which come in the order of their ties, into the ranks of a tile's
//! segment from `done` on. They are stored if that completes it, and else go to scratch.
template <class Rows, class Load>
__device__ void spread_tile(const Rows& rows, const sort_tile& tile, std::int64_t done,
                            bool is_final, typename Rows::element* out, const Load& load) {
  using element = typename Rows::element;
  using key = typename Rows::key;
  constexpr int each = rows_per_thread<Rows>;
  const auto count = static_cast<int>(
      lesser<std::int64_t>(tile.length - done, spread_block_for<Rows>::capacity()));
  using block = spread_block_for<Rows>;
  auto* const elements = gpu::launched_memory<element>();

  element own[each];
  gpu::fetch_own_places(count, own, load);
  typename block::row coded[each];
  const int first = gpu::first_own_place<each>();
#pragma unroll
  for (int k = 0; k < each; ++k) {
    coded[k] = {static_cast<std::uint32_t>(lesser(first + (k * warp_size), count - 1)),
                gpu::centred<key>(Rows::number_of(own[k]))};
  }

  std::uint32_t ranks[each];
  if (!block::rank(coded, count, count, ranks)) {
    gpu::for_own_places<each>(count, [&](int k, auto i) { block::rows()[i] = coded[k]; });
    gpu::merge_staged<code_t<key>, each>(count);
    gpu::for_own_places<each>(count, [&](int /*k*/, auto i) {
      block::counts()[block::rows()[i].tie] = static_cast<std::uint32_t>(i);
    });
    __syncthreads();
    gpu::load_own_places(count, ranks, [](auto i) { return block::counts()[i]; });
  }

  // Keeping the rows in registers would spill them, so they are read again, from the cache.
  gpu::fetch_own_places(count, own, load);
  __syncthreads();
  gpu::for_own_places<each>(count, [&](int k, auto /*i*/) { elements[ranks[k]] = own[k]; });
  __syncthreads();

  if (is_final) {
    gpu::for_own_places<each>(count, [&](int /*k*/, auto i) {
      rows.store({tile.first + done, tile.length, i}, elements[i]);
    });
  } else {
    gpu::for_own_places<each>(
        count, [&](int /*k*/, auto i) { (out + (tile.slot + done))[i] = elements[i]; });
  }
  __syncthreads();
}

template <class Rows>
__global__ void __launch_bounds__(most_tile_threads)
    spread_tiles(tile_list tiles, Rows rows, typename Rows::element* out) {
  const int size = spread_block_for<Rows>::capacity();
  for (unsigned number = blockIdx.x; tiles.has(number); number += gridDim.x) {
    const sort_tile tile = tiles(number);
    const std::int64_t done = tile.number * size;
    gpu::spread_tile(rows, tile, done, tile.length <= size, out,
                     [&](auto i) { return rows.load(tile.first + done + i); });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
