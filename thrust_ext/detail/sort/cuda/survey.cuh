// From a bit for each start to the tiles of the segments that are not short.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/sort/lengths.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/device/device_scan.cuh>
#include <cuda/functional>

#include <vector>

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
  start_bitmap starts;

  __host__ __device__ std::int64_t operator()(std::int64_t word) const {
    const std::uint32_t bits = starts.word<true>(word);
    return bits == 0 ? 0 : (word * 32) + 31 - ::cuda::std::countl_zero(bits);
  }
};

//! A thread to a word, whose first start ends a segment. Its warp lists that one's tiles.
template <class Lists>
__global__ void __launch_bounds__(window_threads)
    list_tiles(start_bitmap starts, const std::int64_t* last_starts, int each,
               std::int64_t giant_length, Lists lists) {
  using count = survey_counts::count;
  const std::int64_t word = thread_index() + 1;
  const std::uint32_t bits = word <= starts.size / 32 ? starts.word<true>(word) : 0;
  sort_tile own{};
  if (bits != 0) {
    own.first = last_starts[word - 1];
    own.length = (word * 32) + ::cuda::std::countr_zero(bits) - own.first;
  }
  const std::int64_t size = gpu::tile_rows(each);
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

//! Lists the tiles and the giants of some segments, and holds those lists while it lives. Segments
//! from `giant_length` on, which is more than a tile, are giants. A call that may not wait cannot
//! learn the counts, so it has no giants, and plans for the most tiles and passes.
template <class Lists = survey_lists>
class length_survey {
 public:
  length_survey(gpu_executor& executor, const start_bitmap& starts, int each,
                std::int64_t giant_length)
      : plan{each, starts},
        bytes_(executor.measure([&](gpu_executor dry) { take_lists(dry, giant_length); })),
        memory_(executor, static_cast<std::int64_t>(bytes_)) {
    const std::int64_t words = starts.size / 32;
    if (starts.size <= longest_short_segment) {
      return;
    }
    gpu_executor own = executor.within(memory_.data(), bytes_);
    const Lists lists = take_lists(own, giant_length);
    const auto last_starts = detail::make_scratch<std::int64_t>(executor, words);
    executor.clear(lists.counts, 1);
    executor.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(
          storage, bytes,
          detail::make_computed_iterator<thrust::any_system_tag>(last_start_in_word{starts}),
          last_starts.data(), ::cuda::maximum<>{}, words, executor.stream());
    });
    executor.launch(list_tiles<Lists>, ::cuda::ceil_div(words, std::int64_t{window_threads}),
                    window_threads, starts, last_starts.data(), each,
                    executor.may_wait() ? giant_length : INT64_MAX, lists);
    const std::optional<survey_counts> fetched = executor.try_fetch(lists.counts);
    if (!fetched) {
      for (int k = 0; k < tile_classes; ++k) {
        plan.lists[k] = {lists.tiles[k], most_tiles(k), 0, 1, &lists.counts->tiles[k]};
      }
      plan.merged_rows = starts.size > plan.tile_size() ? starts.size : 0;
      plan.longest = starts.size;
      return;
    }
    const survey_counts& found = *fetched;
    for (int k = 0; k < tile_classes; ++k) {
      plan.lists[k] = {lists.tiles[k], static_cast<std::int64_t>(found.tiles[k])};
    }
    plan.merged_rows = static_cast<std::int64_t>(found.merged_rows);
    plan.longest = static_cast<std::int64_t>(found.longest);
    if (found.giants > 0) {
      giants.resize(found.giants);
      executor.copy(giants.data(), lists.giants, static_cast<std::int64_t>(found.giants));
      executor.wait();
    }
  }

  tile_plan plan;
  std::vector<giant_segment> giants;

 private:
  //! Tiles are at least half full, taken over their segment.
  std::int64_t most_tiles(int k) const {
    return plan.short_segments.size /
           (k == 0 ? longest_short_segment : gpu::tile_rows(plan.each, 16 << k));
  }

  Lists take_lists(gpu_executor& executor, std::int64_t giant_length) const {
    Lists lists{{},
                executor.take<giant_segment>(plan.short_segments.size / giant_length),
                executor.take<survey_counts>(1)};
    for (int k = 0; k < tile_classes; ++k) {
      lists.tiles[k] = executor.take<sort_tile>(most_tiles(k));
    }
    return lists;
  }

  std::size_t bytes_;
  scratch<char, gpu_executor> memory_;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
