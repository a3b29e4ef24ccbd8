// Sorts within segments on the GPU, each by the method for its length: short ones many to a block,
// longer ones in tiles, which are merged if there are several, and giants by the flat sort.
#pragma once

#include <thrust_ext/detail/index/uniform.h>
#include <thrust_ext/detail/sort/cuda/many_ways.cuh>
#include <thrust_ext/detail/sort/cuda/sort.cuh>

#include <optional>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Segments as the survey takes them. It also fills in their `starts`, if those exist.
template <class Segments>
struct indexed_runs {
  Segments segments;
  start_bitmap starts;

  THRUST_EXT_HOST_DEVICE std::int64_t count() const {
    return larger(is_uniform_v<Segments> ? 0 : segments.segment_count(),
                  start_bitmap::words_for(starts.size));
  }

  __device__ segment_extent operator()(std::int64_t i) const {
    if (i * 32 < starts.size) {
      starts.words[i] = segments.template starts_at<32>(i * 32).bits;
    }
    return i < segments.segment_count()
               ? segment_extent{segments.offset(i), segments.offset(i + 1) - segments.offset(i)}
               : segment_extent{};
  }
};

//! Whether short segments are so few that a tile for each costs less than a search for them.
template <class Segments>
bool are_mostly_long(const Segments& segments, std::int64_t mean = 2 * longest_short_segment) {
  return segments.item_count() / mean >= segments.segment_count();
}

//! The work of a sort within segments. Unless it `marks_short` ones, those that the rule does not
//! list are left out.
template <class Segments>
class segment_plan {
 public:
  segment_plan(gpu_executor& executor, const Segments& segments, const tile_rule& rule,
               std::int64_t giant_length, bool marks_short = true)
      : bitmap_(executor, marks_short && rule.shortest > 1 &&
                                  (!is_uniform_v<Segments> || segments.longest() < rule.shortest)
                              ? segments.item_count()
                              : 0),
        tiles{rule} {
    const indexed_runs<Segments> runs{segments, bitmap_.bits()};
    const std::int64_t length = segments.longest();
    if constexpr (!is_uniform_v<Segments>) {
      const auto& found =
          survey_.emplace(executor, runs, segments.item_count(), rule, giant_length);
      tiles = found.plan;
      giants = found.giants;
    } else if (length >= giant_length) {
      for (std::int64_t first = 0; first < segments.item_count(); first += length) {
        giants.push_back({first, length});
      }
    } else if (length >= rule.shortest) {
      tiles = gpu::plan_equal_segments(segments.segment_count(), length, rule);
    } else {
      executor.for_each(runs.count(), runs);
    }
    tiles.short_segments = runs.starts;
  }

 private:
  scratch_bitmap<gpu_executor> bitmap_;
  std::optional<length_survey> survey_;

 public:  // NOLINT(readability-redundant-access-specifiers): these are made from the members above
  tile_plan tiles;
  std::vector<segment_extent> giants;
};

template <class Rows, class Segments>
tile_rule segment_rule_for(const Segments& segments) {
  const std::int64_t n = segments.item_count();
  int threads = merge_threads;
  if constexpr (spreads_v<Rows>) {
    threads = n >= fewest_rows_for_many_ways
                  ? gpu::most_threads(gpu::spread_shape<Rows>, many_way_threads)
                  : threads;
  }
  tile_rule rule = gpu::tile_rule_for<Rows>(n, threads);
  rule.shortest = gpu::are_mostly_long(segments) ? 1 : rule.shortest;
  return rule;
}

//! Sorts all segments of `n` rows but the giants.
template <class Rows>
void enqueue_tile_sorts(const gpu_executor& executor, const Rows& rows, std::int64_t n,
                        const tile_plan& plan) {
  gpu::with_order_check(executor, rows, n, [&](const gpu_executor& inner, std::uint32_t* broken) {
    gpu::enqueue_short_sort(inner, rows, plan.short_segments, broken);
    if constexpr (spreads_v<Rows>) {
      if (n >= fewest_rows_for_many_ways) {
        gpu::enqueue_many_way_sort(inner, rows, plan);
        return;
      }
    }
    gpu::enqueue_merge_sort(inner, rows, plan, broken);
  });
}

template <class Order, class Keys>
auto ranges_of_giants(gpu_executor& executor, const Keys& keys,
                      const std::vector<segment_extent>& giants, bool may_sort_directly) {
  std::vector<code_ranges<value_t<Keys>>> ranges;
  for (const segment_extent& giant : giants) {
    THRUST_EXT_TRACE("sort: giant");
    ranges.push_back(gpu::ranges_worth_finding<Order>(executor, keys + giant.first, giant.length,
                                                      may_sort_directly));
  }
  return ranges;
}

//! Whole rows are sorted where they lie.
template <class Request, class Order, class Segments>
void sort_carried_segments(gpu_executor& executor, const Request& request, const Order& order,
                           const Segments& segments) {
  const carried_rows<decltype(request.columns()), Order> rows{request.columns(), order};
  const segment_plan<Segments> plan(executor, segments,
                                    gpu::segment_rule_for<std::decay_t<decltype(rows)>>(segments),
                                    shortest_giant);
  const auto ranges = gpu::ranges_of_giants<Order>(executor, request.keys, plan.giants,
                                                   may_sort_directly_v<Request>);
  executor.reserve([&](const gpu_executor& inner) {
    gpu::enqueue_tile_sorts(inner, rows, request.size, plan.tiles);
    for (std::size_t k = 0; k < ranges.size(); ++k) {
      gpu::enqueue_coded_sort<Order>(inner,
                                     request.slice(plan.giants[k].first, plan.giants[k].length),
                                     ranges[k], executor.may_wait());
    }
  });
}

//! Row numbers are sorted, and the rows then follow. Only keys with codes have giants.
template <class Index, class Request, class Compare, class Segments>
void sort_numbered_segments(gpu_executor& executor, const Request& request, const Compare& compare,
                            const Segments& segments) {
  using rows = numbered_rows<decltype(Request::keys), Index, Compare>;
  const segment_plan<Segments> plan(executor, segments, gpu::segment_rule_for<rows>(segments),
                                    rows::has_known_order ? shortest_giant : INT64_MAX);
  [[maybe_unused]] std::vector<code_ranges<value_t<decltype(Request::keys)>>> ranges;
  if constexpr (rows::has_known_order) {
    ranges = gpu::ranges_of_giants<Compare>(executor, request.keys, plan.giants, false);
  }
  const auto sort = [&](const gpu_executor& inner, Index* permutation) {
    gpu::enqueue_tile_sorts(inner, rows{{request.keys, compare}, permutation}, request.size,
                            plan.tiles);
    if constexpr (rows::has_known_order) {
      for (std::size_t k = 0; k < ranges.size(); ++k) {
        const segment_extent giant = plan.giants[k];
        Index* const own = permutation + giant.first;
        gpu::enqueue_packed_sort(inner,
                                 detail::pack_keys<Compare>(request.keys + giant.first, ranges[k]),
                                 giant.length, executor.may_wait(), own);
        inner.for_each(giant.length, add_in_place<Index>{own, static_cast<Index>(giant.first)});
      }
    }
  };
  executor.reserve([&](const gpu_executor& inner) {
    gpu::enqueue_through_permutation<Index>(inner, request, sort);
  });
}

template <class Request, class Compare, class Segments>
void sort_segments(gpu_executor& executor, const Request& request, const Compare& compare,
                   const Segments& segments) {
  using key = value_t<decltype(Request::keys)>;
  detail::require_key_comparison<true, Compare, key>();
  if constexpr (has_carried_rows_v<Request> && is_radix_sortable_v<Compare, key>) {
    gpu::sort_carried_segments(executor, request, compare, segments);
  } else {
    detail::with_index_type(request.size, [&](auto index) {
      gpu::sort_numbered_segments<decltype(index)>(executor, request, compare, segments);
    });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
