// `expand` in three kernels, with one offset per tile of counts and none per count.
//
// The first sums each tile. The second scans those sums and settles the status, so nothing is
// written for bad input. The third cuts each tile's output into chunks and gives a block to each: it
// scans the tile again, marks where segments start in a bit mask on chip, and turns a position into
// its value with a population count. No block has more than a tile to read or a chunk to write,
// however the counts are distributed.
#pragma once

#include <thrust_ext/detail/counts.h>
#include <thrust_ext/detail/cuda/vector.cuh>
#include <thrust_ext/detail/cuda/workspace.cuh>
#include <thrust_ext/detail/search.h>
#include <thrust_ext/status.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int expand_threads = 256;
inline constexpr int counts_per_thread = 8;
inline constexpr int count_tile = expand_threads * counts_per_thread;
inline constexpr int mask_words_per_thread = 4;
inline constexpr int mask_words = expand_threads * mask_words_per_thread;
//! The mask starts on a cache line of the output, up to this many items before the chunk.
inline constexpr int line_bytes = 128;
inline constexpr int expand_chunk = (mask_words * 32) - line_bytes;
inline constexpr int tile_scan_threads = 1024;

template <class Counts>
__global__ void __launch_bounds__(expand_threads)
    sum_count_tiles(Counts counts, std::int64_t n, std::uint64_t* totals) {
  using block_reduce = cub::BlockReduce<std::uint64_t, expand_threads>;
  __shared__ typename block_reduce::TempStorage storage;

  const auto own = load_vector<counts_per_thread>(counts, thread_index() * counts_per_thread, n);
  std::uint64_t total = 0;
  for (const auto count : own.at) {
    total = add_totals{}(total, as_total(count));
  }
  total = block_reduce(storage).Reduce(total, add_totals{});
  if (threadIdx.x == 0) {
    totals[blockIdx.x + 1] = total;
  }
}

//! Finds the first count that takes the total past `limit`.
template <class Counts>
__device__ status find_excess(Counts counts, const std::uint64_t* offsets, std::int64_t tiles,
                              std::uint64_t limit) {
  const integers_at<const std::uint64_t*, std::uint64_t> ends{offsets + 1};
  const std::int64_t tile = first_above(ends, 0, tiles, limit);
  std::uint64_t total = offsets[tile];
  for (std::int64_t i = tile * count_tile;; ++i) {
    const auto count = detail::read(counts, i);
    total = add_totals{}(total, as_total(count));
    if (total > limit) {
      const error code = offsets[tiles] != bad_total ? error::output_too_short
                         : int128{count} < 0         ? error::negative_count
                                                     : error::total_overflow;
      return {code, i, static_cast<std::int64_t>(lesser<int128>(count, INT64_MAX)), 0};
    }
  }
}

//! One block. Turns the totals at `offsets + 1` into offsets, in place.
template <class Counts>
__global__ void __launch_bounds__(tile_scan_threads)
    scan_count_tiles(Counts counts, std::uint64_t* offsets, std::int64_t tiles,
                     std::int64_t capacity, status* result) {
  using block_scan = cub::BlockScan<std::uint64_t, tile_scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename block_scan::TempStorage storage;
  constexpr int each = 4;

  std::uint64_t total = 0;
  for (std::int64_t base = 0; base < tiles; base += std::int64_t{tile_scan_threads} * each) {
    const std::int64_t first = base + (std::int64_t{threadIdx.x} * each);
    auto own = load_vector<each>(offsets + 1, first, tiles);
    std::uint64_t round_total = 0;
    block_scan(storage).InclusiveScan(own.at, own.at, add_totals{}, round_total);
    for (int k = 0; k < each; ++k) {
      if (first + k < tiles) {
        offsets[first + k + 1] = add_totals{}(total, own.at[k]);
      }
    }
    total = add_totals{}(total, round_total);
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    offsets[0] = 0;
    const auto room = static_cast<std::uint64_t>(capacity);
    *result = total <= room ? status{error::none, 0, 0, static_cast<std::int64_t>(total)}
                            : find_excess(counts, offsets, tiles,
                                          total == bad_total ? largest_total : room);
  }
}

//! The tile whose output holds `position`. The whole block probes at once, so that the search takes
//! two or three trips to memory.
__device__ inline std::int64_t tile_holding(const std::int64_t* offsets, std::int64_t tiles,
                                            std::int64_t position) {
  std::int64_t first = 0;
  for (std::int64_t span = tiles; span > 1;) {
    span = divide_up(span, expand_threads);
    const std::int64_t probe = first + (span * threadIdx.x);
    first += span * (__syncthreads_count(probe < tiles && offsets[probe] <= position) - 1);
  }
  return first;
}

//! What a block knows of its chunk. Places count from the cache line that the chunk starts in.
struct chunk_index {
  struct alignas(8) word {
    std::uint32_t starts;  // a bit for each place that starts a segment
    int before;            // the starts in earlier words, less one
  };

  word words[mask_words];
  std::uint16_t segments[count_tile];  // the tile's segments that reach into the chunk

  //! Which of `segments` covers `place`.
  __device__ int rank_of(int place) const {
    const word found = words[place / 32];
    return found.before + __popc(found.starts << (~place & 31));
  }
};

//! Fills `index` for places [lead, end) and returns the number of its segments. `origin` is the
//! place of the tile's first item.
template <class Counts>
__device__ int index_chunk(chunk_index& index, Counts counts, std::int64_t n, std::int64_t tile,
                           std::int64_t origin, int lead, int end) {
  using count_scan = cub::BlockScan<std::int64_t, expand_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using word_scan = cub::BlockScan<int, expand_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename count_scan::TempStorage count_storage;
  __shared__ typename word_scan::TempStorage word_storage;

  const int first = thread_in_block() * counts_per_thread;
  const auto own = load_vector<counts_per_thread>(counts, (tile * count_tile) + first, n);
  for (int k = thread_in_block(); k < mask_words; k += expand_threads) {
    index.words[k].starts = 0;
  }
  std::int64_t place = 0;
  for (const auto count : own.at) {
    place += static_cast<std::int64_t>(count);
  }
  count_scan(count_storage).ExclusiveSum(place, place);
  __syncthreads();

  int bounds[counts_per_thread + 1];
#pragma unroll
  for (int k = 0; k <= counts_per_thread; ++k) {
    bounds[k] = static_cast<int>(larger<std::int64_t>(lesser<std::int64_t>(place + origin, end), lead));
    place += k < counts_per_thread ? static_cast<std::int64_t>(own.at[k]) : 0;
  }
  int rank = 0;
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    if (bounds[k] < bounds[k + 1]) {
      atomicOr(&index.words[bounds[k] / 32].starts, 1U << (bounds[k] % 32));
      ++rank;
    }
  }
  __syncthreads();

  // One scan ranks both the segments, in the low half, and the words' starts, in the high half.
  chunk_index::word* const words = &index.words[thread_in_block() * mask_words_per_thread];
  for (int k = 0; k < mask_words_per_thread; ++k) {
    rank += __popc(words[k].starts) << 16;
  }
  int total = 0;
  word_scan(word_storage).ExclusiveSum(rank, rank, total);
  for (int k = 0, before = (rank >> 16) - 1; k < mask_words_per_thread; ++k) {
    words[k].before = before;
    before += __popc(words[k].starts);
  }
  rank &= 0xffff;
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    if (bounds[k] < bounds[k + 1]) {
      index.segments[rank++] = static_cast<std::uint16_t>(first + k);
    }
  }
  __syncthreads();
  return total & 0xffff;
}

//! Writes places [lead, end) from values staged on chip, 16 bytes at a time.
template <class Values, class T>
__device__ void write_chunk_wide(const chunk_index& index, int segments, Values values, T* out,
                                 int lead, int end) {
  constexpr int width = widest_access / sizeof(T);
  __shared__ cub::Uninitialized<T[count_tile]> storage;
  T* const staged = storage.Alias();
#pragma unroll 4
  for (int k = thread_in_block(); k < segments; k += expand_threads) {
    staged[k] = detail::read(values, index.segments[k]);
  }
  __syncthreads();

  for (int place = thread_in_block() * width; place < end; place += expand_threads * width) {
    if (place >= lead && place + width <= end) {
      const std::uint32_t starts = index.words[place / 32].starts >> (place % 32);
      const T* value = staged + index.rank_of(place);
      vector<T, width> result;
#pragma unroll
      for (int k = 0; k < width; ++k) {
        value += k == 0 ? 0 : (starts >> k) & 1;
        result.at[k] = *value;
      }
      *reinterpret_cast<vector<T, width>*>(out + (place - lead)) = result;
    } else {
      for (int k = larger(place, lead); k < lesser(place + width, end); ++k) {
        out[k - lead] = staged[index.rank_of(k)];
      }
    }
  }
}

//! Block t below `tiles` takes the first chunk of tile t. Block `tiles` + j takes the later chunk
//! that starts in the j-th chunk-sized window of the output, if one does.
template <class Counts, class Values, class Output>
__global__ void __launch_bounds__(expand_threads)
    expand_chunks(Counts counts, std::int64_t n, Values values, Output out,
                  const std::int64_t* offsets, std::int64_t tiles, const status* result) {
  __shared__ chunk_index index;

  const std::int64_t total = result->written;
  const std::int64_t jobs = total == 0 ? 0 : tiles + divide_up(total, expand_chunk);
  for (std::int64_t job = blockIdx.x; job < jobs; job += gridDim.x) {
    std::int64_t tile = job;
    std::int64_t skipped = 0;
    if (job >= tiles) {
      const std::int64_t window = (job - tiles) * expand_chunk;
      tile = tile_holding(offsets, tiles, window);
      skipped = divide_up(window - offsets[tile], expand_chunk) * expand_chunk;
    }
    const std::int64_t left = offsets[tile + 1] - offsets[tile] - skipped;
    if (left <= 0 || (job >= tiles && skipped == 0)) {
      continue;
    }
    const Output first = out + (offsets[tile] + skipped);
    const auto length = static_cast<int>(lesser<std::int64_t>(left, expand_chunk));
    if constexpr (is_vectorizable_pointer_v<Output>) {
      const auto lead =
          static_cast<int>(reinterpret_cast<std::uintptr_t>(first) % line_bytes / sizeof(*first));
      const int segments = index_chunk(index, counts, n, tile, lead - skipped, lead, lead + length);
      write_chunk_wide(index, segments, values + (tile * count_tile), first, lead, lead + length);
    } else {
      index_chunk(index, counts, n, tile, -skipped, 0, length);
      for (int place = thread_in_block(); place < length; place += expand_threads) {
        const std::int64_t segment = (tile * count_tile) + index.segments[index.rank_of(place)];
        detail::write(first, place, detail::read(values, segment));
      }
    }
    __syncthreads();
  }
}

//! Returns where the total will be.
template <class Counts, class Values, class Output>
const std::int64_t* enqueue_expand(workspace space, Counts counts, std::int64_t n, Values values,
                                   Output out, std::int64_t capacity, status* result) {
  // An output far longer than the total must not cost a block for each chunk of it.
  constexpr std::int64_t most_windows = 1 << 14;
  const std::int64_t tiles = divide_up(n, count_tile);
  const std::int64_t windows = lesser(divide_up(capacity, expand_chunk), most_windows);
  // Taken with one spare in front, so that the totals after offset 0 are aligned for wide loads.
  auto* const memory = space.take<std::uint64_t>(tiles + 2);
  if (space.measuring()) {
    return nullptr;
  }
  auto* const totals = memory + 1;
  const auto* const offsets = reinterpret_cast<const std::int64_t*>(totals);
  space.launch(sum_count_tiles<Counts>, tiles, expand_threads, counts, n, totals);
  space.launch(scan_count_tiles<Counts>, 1, tile_scan_threads, counts, totals, tiles, capacity, result);
  space.launch(expand_chunks<Counts, Values, Output>, tiles + windows, expand_threads, counts, n,
               values, out, offsets, tiles, result);
  return offsets + tiles;
}

template <class Policy, class Counts, class Values, class Output>
std::int64_t expand_items(executor<Policy>& executor, Counts counts, std::int64_t n, Values values,
                          Output out, std::int64_t capacity) {
  return run_with_scratch(executor, [&](workspace space) {
    auto* const result = space.take<status>(1);
    const std::int64_t* const total = enqueue_expand(space, counts, n, values, out, capacity, result);
    const status found = space.fetch(result);
    if (found.code == error::output_too_short) {
      fail_capacity(found.position, found.value, capacity, space.fetch(total));
    }
    if (found.code != error::none) {
      fail_count(found.position, fetch_element(executor, counts, found.position));
    }
    return found.written;
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
