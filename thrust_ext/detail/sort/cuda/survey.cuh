// From a bit for each start to the tiles of the segments that are not short, with one wait.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/sort/lengths.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <cub/device/device_scan.cuh>
#include <cuda/functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A segment that is left to a flat sort.
struct giant_segment {
  std::int64_t first;
  std::int64_t length;
};

struct survey_counts {
  using count = unsigned long long;

  count tiles[tile_classes];
  count merged_rows;
  count longest;
  count giants;
};

struct survey_lists {
  sort_tile* tiles[tile_classes];
  giant_segment* giants;
  survey_counts* counts;
};

struct last_start_in_word {
  start_words starts;

  __host__ __device__ std::int64_t operator()(std::int64_t word) const {
    const std::uint32_t bits = starts(word);
    return bits == 0 ? 0 : (word * 32) + 31 - ::cuda::std::countl_zero(bits);
  }
};

//! A thread to a word, whose first start ends a segment. Its warp lists that one's tiles.
template <class Lists>
__global__ void __launch_bounds__(window_threads)
    list_tiles(start_words starts, const std::int64_t* last_starts, int each,
               std::int64_t giant_length, Lists lists) {
  using count = survey_counts::count;
  const std::int64_t word = thread_index() + 1;
  const std::uint32_t bits = word <= starts.size / 32 ? starts(word) : 0;
  sort_tile own{};
  if (bits != 0) {
    own.first = last_starts[word - 1];
    own.length = (word * 32) + ::cuda::std::countr_zero(bits) - own.first;
  }
  const std::int64_t size = std::int64_t{each} * merge_threads;
  bool spans_tiles = false;
  if (own.length >= giant_length) {
    lists.giants[::atomicAdd(&lists.counts->giants, count{1})] = {own.first, own.length};
  } else if (own.length > size) {
    spans_tiles = true;
    own.slot = static_cast<std::int64_t>(
        ::atomicAdd(&lists.counts->merged_rows, static_cast<count>(own.length)));
    own.number = static_cast<std::int64_t>(
        ::atomicAdd(lists.counts->tiles + (tile_classes - 1),
                    static_cast<count>(::cuda::ceil_div(own.length, size))));
    ::atomicMax(&lists.counts->longest, static_cast<count>(own.length));
  } else if (own.length > longest_short_segment) {
#pragma unroll
    for (int k = 0; k < tile_classes; ++k) {
      if (k == gpu::tile_class(own.length, each)) {
        lists.tiles[k][::atomicAdd(lists.counts->tiles + k, count{1})] = own;
      }
    }
  }
  for (unsigned left = __ballot_sync(all_lanes, spans_tiles); left != 0; left &= left - 1) {
    sort_tile tile = cub::ShuffleIndex<warp_size>(own, ::cuda::std::countr_zero(left), all_lanes);
    sort_tile* const listed = lists.tiles[tile_classes - 1] + tile.number;
    for (tile.number = lane_index(); tile.number * size < tile.length; tile.number += warp_size) {
      listed[tile.number] = tile;
    }
  }
}

struct surveyed_segments {
  tile_plan plan;
  const giant_segment* giants;
  std::int64_t giant_count;
};

//! The lists stay in `space`. Segments from `giant_length` on, which is more than a tile, are
//! giants.
template <class Lists = survey_lists>
surveyed_segments survey_segments(workspace& space, const start_words& starts, int each,
                                  std::int64_t giant_length) {
  const std::int64_t n = starts.size;
  Lists lists{{}, space.take<giant_segment>(n / giant_length), space.take<survey_counts>(1)};
  for (int k = 0; k < tile_classes; ++k) {
    // Tiles are at least half full, taken over their segment.
    lists.tiles[k] = space.take<sort_tile>(n / (k == 0 ? longest_short_segment : each * (16 << k)));
  }
  survey_counts found{};
  if (n > longest_short_segment) {
    workspace inner = space;
    auto* const last_starts = inner.take<std::int64_t>(n / 32);
    inner.clear(lists.counts, 1);
    inner.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(
          storage, bytes,
          detail::make_computed_iterator<thrust::any_system_tag>(last_start_in_word{starts}),
          last_starts, ::cuda::maximum<>{}, n / 32, inner.stream());
    });
    inner.launch(list_tiles<Lists>, ::cuda::ceil_div(n / 32, std::int64_t{window_threads}),
                 window_threads, starts, last_starts, each, giant_length, lists);
    found = inner.fetch(lists.counts);
  }
  tile_plan plan{each, starts};
  for (int k = 0; k < tile_classes; ++k) {
    plan.lists[k] = {lists.tiles[k], static_cast<std::int64_t>(found.tiles[k])};
  }
  plan.merged_rows = static_cast<std::int64_t>(found.merged_rows);
  plan.longest = static_cast<std::int64_t>(found.longest);
  return {plan, lists.giants, static_cast<std::int64_t>(found.giants)};
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
