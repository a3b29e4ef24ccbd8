// Lists the tiles of some segments by their length.
#pragma once

#include <thrust_ext/detail/sort/lengths.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/util_ptx.cuh>

#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

struct segment_extent {
  std::int64_t first;
  std::int64_t length;
};

struct survey_counts {
  using count = unsigned long long;
  count tiles[split_list + 1];
  count merged_rows;
  count longest;
  count giants;
};

struct survey_lists {
  sort_tile* tiles[split_list + 1];
  segment_extent* giants;
  survey_counts* counts;
};

//! `runs(i)`, for i below `runs.count()`, gives each segment that is to be listed once, among any
//! others. A thread takes one, and its warp lists the tiles.
template <class Runs>
__global__ void __launch_bounds__(window_threads)
    list_tiles(Runs runs, tile_rule rule, std::int64_t giant_length, survey_lists lists) {
  using count = survey_counts::count;
  const segment_extent found =
      thread_index() < runs.count() ? runs(thread_index()) : segment_extent{};
  sort_tile own{found.first, found.length, 0, 0};

  bool spans_tiles = false;
  if (own.length >= giant_length) {
    lists.giants[::atomicAdd(&lists.counts->giants, count{1})] = {own.first, own.length};
  } else if (own.length >= rule.shortest) {
    const int list = rule.list_of(own.length);
    spans_tiles = list == split_list && own.length > rule.size;
#pragma unroll
    for (int k = 0; k <= split_list; ++k) {
      if (k == list && !spans_tiles) {
        lists.tiles[k][::atomicAdd(lists.counts->tiles + k, count{1})] = own;
      }
    }
  }
  if (spans_tiles) {
    own.slot = static_cast<std::int64_t>(
        ::atomicAdd(&lists.counts->merged_rows, static_cast<count>(own.length)));
    own.number = static_cast<std::int64_t>(
        ::atomicAdd(lists.counts->tiles + split_list,
                    static_cast<count>(::cuda::ceil_div(own.length, rule.size))));
    ::atomicMax(&lists.counts->longest, static_cast<count>(own.length));
  }

  for (unsigned left = __ballot_sync(all_lanes, spans_tiles); left != 0; left &= left - 1) {
    sort_tile tile = cub::ShuffleIndex<warp_size>(own, ::cuda::std::countr_zero(left), all_lanes);
    sort_tile* const listed = lists.tiles[split_list] + tile.number;
    for (tile.number = lane_index(); tile.number * rule.size < tile.length;
         tile.number += warp_size) {
      listed[tile.number] = tile;
    }
  }
}

//! Lists the tiles and the giants of some segments, and holds those lists while it lives. Segments
//! from `giant_length` on, which is more than a tile, are giants.
//!
//! Reading the counts back saves scratch and launches. A call that may not wait, or would save
//! nothing, has no giants, and plans for the most tiles and passes.
class length_survey {
 public:
  template <class Runs>
  length_survey(gpu_executor& executor, const Runs& runs, std::int64_t n, const tile_rule& rule,
                std::int64_t giant_length)
      : plan{rule},
        bytes_(executor.measure(
            [&](gpu_executor dry) { take_lists(dry, n, runs.count(), giant_length); })),
        memory_(executor, static_cast<std::int64_t>(bytes_)) {
    gpu_executor own = executor.within(memory_.data(), bytes_);
    const survey_lists lists = take_lists(own, n, runs.count(), giant_length);
    executor.clear(lists.counts, 1);
    executor.launch(list_tiles<Runs>, ::cuda::ceil_div(runs.count(), std::int64_t{window_threads}),
                    window_threads, runs, rule, executor.may_wait() ? giant_length : INT64_MAX,
                    lists);

    const bool may_merge = rule.most_tiles(split_list, n, runs.count()) > 0 && n > rule.size;
    const std::optional<survey_counts> fetched =
        may_merge || n >= giant_length ? executor.try_fetch(lists.counts) : std::nullopt;
    if (!fetched) {
      for (int k = 0; k <= split_list; ++k) {
        plan.lists[k] = {lists.tiles[k], rule.most_tiles(k, n, runs.count()), 0, 1,
                         &lists.counts->tiles[k]};
      }
      plan.merged_rows = plan.longest = may_merge ? n : 0;
      return;
    }

    const survey_counts& found = *fetched;
    for (int k = 0; k <= split_list; ++k) {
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
  std::vector<segment_extent> giants;

 private:
  survey_lists take_lists(gpu_executor& executor, std::int64_t n, std::int64_t segments,
                          std::int64_t giant_length) const {
    survey_lists lists{
        {}, executor.take<segment_extent>(n / giant_length), executor.take<survey_counts>(1)};
    for (int k = 0; k <= split_list; ++k) {
      lists.tiles[k] = executor.take<sort_tile>(plan.rule.most_tiles(k, n, segments));
    }
    return lists;
  }

  std::size_t bytes_;
  scratch<char, gpu_executor> memory_;
};

//! Launches a kernel that takes the `tiles` from its block's number on, a grid's size apart.
template <class Kernel, class... Arguments>
THRUST_EXT_IN_CALLER void launch_on_tiles(const gpu_executor& executor, Kernel kernel,
                                          const tile_list& tiles, launch_shape shape,
                                          const Arguments&... arguments) {
  if (tiles.count > 0) {
    const std::int64_t threads = tiles.counted != nullptr ? unknown_grid_threads : grid_threads;
    executor.launch(kernel, lesser(tiles.count, processor_count() * threads / shape.threads), shape,
                    tiles, arguments...);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
