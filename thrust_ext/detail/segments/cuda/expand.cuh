// `expand` with one offset per tile of counts and none per count.
//
// A first kernel sums each tile and CUB scans those sums, which settles the total and the checks
// before anything is written. The last kernel cuts each tile's output into chunks and gives a block
// to each. No block has more than a tile to read or a chunk to write, however the counts are
// distributed.
#pragma once

#include <thrust_ext/detail/segments/counts.h>
#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/status.h>
#include <thrust_ext/detail/segments/cuda/expand_chunk.cuh>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Counts>
__global__ void __launch_bounds__(expand_threads)
    sum_count_tiles(Counts counts, std::int64_t n, std::uint64_t* totals) {
  using block_reduce = cub::BlockReduce<std::uint64_t, expand_threads>;
  __shared__ typename block_reduce::TempStorage storage;

  const auto own = load_vector<counts_per_thread>(counts, thread_index() * counts_per_thread, n);
  std::uint64_t total = 0;
  if constexpr (sizeof(own.at[0]) <= 4) {
    // These cannot overflow, so only their signs need checking.
    value_t<Counts> bits = 0;
    for (const auto count : own.at) {
      total += static_cast<std::uint32_t>(count);
      bits |= count;
    }
    total = block_reduce(storage).Sum(total);
    total = __syncthreads_or(as_total(bits) == bad_total) != 0 ? bad_total : total;
  } else {
    for (const auto count : own.at) {
      total = add_totals{}(total, as_total(count));
    }
    total = block_reduce(storage).Reduce(total, add_totals{});
  }
  if (threadIdx.x == 0) {
    totals[blockIdx.x] = total;
  }
}

//! Enough that the blocks which finish early find more to do, and few enough to cost little when no
//! tile has a second chunk.
inline constexpr std::int64_t expand_helpers_per_processor = 16;

//! The scanned totals of the tiles.
struct tile_offsets {
  const std::uint64_t* ends;
  std::int64_t tiles;

  __device__ std::uint64_t operator()(std::int64_t tile) const {
    return tile == 0 ? 0 : ends[tile - 1];
  }
};

//! A chunk of a tile's output.
struct chunk_place {
  std::int64_t tile;
  std::uint64_t skipped;  // the tile's items before it
};

//! The chunk, not the first of its tile, that starts in the chunk-sized window at `window`. Its
//! `skipped` is 0 if there is none.
__device__ inline chunk_place later_chunk(const tile_offsets& offsets, std::uint64_t window) {
  const std::int64_t tile = first_above(offsets, 0, offsets.tiles, window) - 1;
  const std::uint64_t skipped =
      (window - offsets(tile) + expand_chunk - 1) / expand_chunk * expand_chunk;
  return {tile, offsets(tile) + skipped < offsets(tile + 1) ? skipped : 0};
}

//! Finds the first count that is bad or, if none is, the first that does not fit.
template <class Counts>
__device__ __noinline__ status find_fault(Counts counts, tile_offsets offsets,
                                          std::uint64_t capacity) {
  const bool is_bad = offsets(offsets.tiles) == bad_total;
  const std::uint64_t limit = is_bad ? largest_total : capacity;
  const std::int64_t tile = first_above(offsets, 0, offsets.tiles, limit) - 1;
  std::uint64_t total = offsets(tile);
  for (std::int64_t i = tile * count_tile;; ++i) {
    const int128 count = detail::read(counts, i);
    total = add_totals{}(total, as_total(count));
    if (total > limit) {
      const error code = !is_bad     ? error::output_too_short
                         : count < 0 ? error::negative_count
                                     : error::total_overflow;
      return {code, i, static_cast<std::int64_t>(lesser<int128>(count, INT64_MAX)), 0};
    }
  }
}

//! The first `helpers` blocks share the later chunks of all tiles. Each other block takes the first
//! chunk of one tile, last tile first, since the counts just summed are still in cache.
template <class Counts, class Values, class Output>
__global__ void __launch_bounds__(expand_threads, expand_blocks_per_processor)
    expand_chunks(Counts counts, std::int64_t n, Values values, Output out, std::uint64_t capacity,
                  tile_offsets offsets, unsigned helpers, status* result) {
  __shared__ chunk_place found[expand_threads];
  const std::uint64_t total = offsets(offsets.tiles);
  const auto write = [&](const chunk_place& chunk) {
    // Loads start before the checks, which would otherwise add a trip to memory.
    const chunk_writer<Counts, Values, Output> writer(counts, values, chunk.tile * count_tile, n);
    const std::uint64_t first = offsets(chunk.tile) + chunk.skipped;
    const std::uint64_t length =
        lesser<std::uint64_t>(offsets(chunk.tile + 1) - first, expand_chunk);
    if (total <= capacity && length > 0) {
      writer.write(out + static_cast<std::int64_t>(first), static_cast<int>(length),
                   static_cast<std::int64_t>(chunk.skipped));
    }
  };
  if (blockIdx.x >= helpers) {
    write({gridDim.x - 1 - blockIdx.x, 0});
    return;
  }

  if (thread_index() == 0) {
    *result = total <= capacity ? status{error::none, 0, 0, static_cast<std::int64_t>(total)}
                                : find_fault(counts, offsets, capacity);
  }
  // Each thread looks up one of the block's windows, so that their searches overlap.
  const std::uint64_t stride = std::uint64_t{helpers} * expand_chunk;
  for (std::uint64_t base = std::uint64_t{blockIdx.x} * expand_chunk;
       base < total && total <= capacity; base += stride * expand_threads) {
    const std::uint64_t window = base + (stride * threadIdx.x);
    if (window < total) {
      found[threadIdx.x] = later_chunk(offsets, window);
    }
    const int windows = __syncthreads_count(window < total);
    for (int k = 0; k < windows; ++k) {
      if (found[k].skipped != 0) {
        write(found[k]);
      }
    }
    __syncthreads();
  }
}

//! Returns where the total will be, if there are any counts.
template <class Counts, class Values, class Output>
const std::uint64_t* enqueue_expand(workspace space, Counts counts, std::int64_t n, Values values,
                                    Output out, std::int64_t capacity, status* result) {
  const std::int64_t tiles = ::cuda::ceil_div(n, count_tile);
  const std::int64_t helpers = lesser<std::int64_t>(
      (capacity / expand_chunk) + 1, processor_count() * expand_helpers_per_processor);
  auto* const ends = space.take<std::uint64_t>(tiles);
  space.launch(sum_count_tiles<Counts>, tiles, expand_threads, counts, n, ends);
  if (tiles > 1) {
    space.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(storage, bytes, ends, ends, add_totals{}, tiles,
                                            space.stream());
    });
  }
  space.launch(expand_chunks<Counts, Values, Output>, tiles + helpers, expand_threads, counts, n,
               values, out, static_cast<std::uint64_t>(capacity), tile_offsets{ends, tiles},
               static_cast<unsigned>(helpers), result);
  return space.measuring() ? nullptr : ends + (tiles - 1);
}

template <class Policy, class Counts, class Values, class Output>
std::int64_t expand_items(executor<Policy>& executor, Counts counts, std::int64_t n, Values values,
                          Output out, std::int64_t capacity) {
  return run_with_scratch(executor, [&](workspace space) {
    auto* const result = space.take<status>(1);
    const auto* const total = enqueue_expand(space, counts, n, values, out, capacity, result);
    const status found = space.fetch(result);
    if (found.code == error::output_too_short) {
      fail_capacity(found.position, found.value, capacity,
                    static_cast<std::int64_t>(space.fetch(total)));
    }
    if (found.code != error::none) {
      fail_count(found.position, fetch_element(executor, counts, found.position));
    }
    return found.written;
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
