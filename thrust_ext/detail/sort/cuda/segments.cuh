// Sorts within segments on the GPU, each by the method for its length: short ones many to a block,
// longer ones by merging tiles, and giants by the flat sort.
#pragma once

#include <thrust_ext/detail/index/uniform.h>
#include <thrust_ext/detail/sort/cuda/sort.cuh>

#include <optional>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Segments>
struct copy_start_word {
  Segments segments;
  std::uint32_t* words;

  __device__ void operator()(std::int64_t word) const {
    words[word] = segments.template starts_at<32>(word * 32).bits;
  }
};

//! The work of a sort within segments. Waits to learn their lengths if it may, unless those are
//! equal.
template <class Segments>
class segment_plan {
 public:
  segment_plan(gpu_executor& executor, const Segments& segments, int each,
               std::int64_t giant_length)
      : bitmap_(executor, are_equal_and_long(segments) ? 0 : segments.item_count()),
        tiles{each, bitmap_.bits()} {
    const start_bitmap starts = bitmap_.bits();
    executor.for_each(start_bitmap::words_for(starts.size),
                      copy_start_word<Segments>{segments, starts.words});
    const std::int64_t length = segments.longest();
    if constexpr (!is_uniform_v<Segments>) {
      const auto& found = survey_.emplace(executor, starts, each, giant_length);
      tiles = found.plan;
      giants = found.giants;
    } else if (length >= giant_length) {
      for (std::int64_t first = 0; first < segments.item_count(); first += length) {
        giants.push_back({first, length});
      }
    } else if (are_equal_and_long(segments)) {
      tiles = gpu::plan_equal_segments(segments.segment_count(), length, each);
    }
  }

 private:
  static bool are_equal_and_long(const Segments& segments) {
    return is_uniform_v<Segments> && segments.longest() > longest_short_segment;
  }

  scratch_bitmap<gpu_executor> bitmap_;
  std::optional<length_survey<>> survey_;

 public:  // NOLINT(readability-redundant-access-specifiers): these are made from the members above
  tile_plan tiles;
  std::vector<giant_segment> giants;
};

//! Sorts all segments of `n` rows but the giants.
template <class Rows>
void enqueue_tile_sorts(const gpu_executor& executor, const Rows& rows, std::int64_t n,
                        const tile_plan& plan) {
  gpu::with_order_check(executor, rows, n, [&](const gpu_executor& inner, std::uint32_t* broken) {
    gpu::enqueue_short_sort(inner, rows, plan.short_segments, broken);
    gpu::enqueue_merge_sort(inner, rows, plan, broken);
  });
}

template <class Order, class Keys>
auto ranges_of_giants(gpu_executor& executor, const Keys& keys,
                      const std::vector<giant_segment>& giants) {
  std::vector<code_ranges<value_t<Keys>>> ranges;
  for (const giant_segment& giant : giants) {
    THRUST_EXT_TRACE("sort: giant");
    ranges.push_back(gpu::ranges_worth_finding<Order>(executor, keys + giant.first, giant.length));
  }
  return ranges;
}

//! Whole rows are sorted where they lie.
template <class Request, class Order, class Segments>
void sort_carried_segments(gpu_executor& executor, const Request& request, const Order& order,
                           const Segments& segments) {
  const carried_rows<decltype(request.columns()), Order> rows{request.columns(), order};
  const segment_plan<Segments> plan(executor, segments,
                                    rows_per_thread<std::decay_t<decltype(rows)>>, shortest_giant);
  const auto ranges = gpu::ranges_of_giants<Order>(executor, request.keys, plan.giants);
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
  const segment_plan<Segments> plan(executor, segments, rows_per_thread<rows>,
                                    rows::has_known_order ? shortest_giant : INT64_MAX);
  [[maybe_unused]] std::vector<code_ranges<value_t<decltype(Request::keys)>>> ranges;
  if constexpr (rows::has_known_order) {
    ranges = gpu::ranges_of_giants<Compare>(executor, request.keys, plan.giants);
  }
  const auto sort = [&](const gpu_executor& inner, Index* permutation) {
    gpu::enqueue_tile_sorts(inner, rows{{request.keys, compare}, permutation}, request.size,
                            plan.tiles);
    if constexpr (rows::has_known_order) {
      for (std::size_t k = 0; k < ranges.size(); ++k) {
        const giant_segment giant = plan.giants[k];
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
