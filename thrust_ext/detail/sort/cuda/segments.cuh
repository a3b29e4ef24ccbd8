// Sorts within segments on the GPU, each by the method for its length: short ones many to a block,
// longer ones by merging tiles, and giants by the flat sort.
#pragma once

#include <thrust_ext/detail/iterator/segmented.h>
#include <thrust_ext/detail/sort/cuda/sort.cuh>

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

//! Calls `use(plan, giants)` while the plan's lists live. Waits to learn the lengths, unless those
//! are equal.
template <class Executor, class Segments, class Use>
void with_tile_plan(Executor& executor, const Segments& segments, int each,
                    std::int64_t giant_length, const Use& use) {
  const std::int64_t n = segments.item_count();
  std::vector<giant_segment> giants;
  if (is_uniform_v<Segments> && segments.longest() > longest_short_segment) {
    const std::int64_t length = segments.longest();
    for (std::int64_t first = 0; length >= giant_length && first < n; first += length) {
      giants.push_back({first, length});
    }
    use(giants.empty() ? gpu::plan_equal_segments(n / length, length, each) : tile_plan{each},
        giants);
    return;
  }
  executor.run([&](workspace space) {
    auto* const words = space.take<std::uint32_t>(::cuda::ceil_div(n, 32));
    space.for_each(::cuda::ceil_div(n, 32), copy_start_word<Segments>{segments, words});
    tile_plan plan{each, {words, n}};
    if constexpr (!is_uniform_v<Segments>) {
      const surveyed_segments found = gpu::survey_segments(space, {words, n}, each, giant_length);
      plan = found.plan;
      for (std::int64_t k = 0; k < found.giant_count; ++k) {
        giants.push_back(space.fetch(found.giants + k));
      }
    }
    if (!space.measuring()) {
      use(plan, giants);
    }
  });
}

//! Calls `finish(space, sort)` in one allocation, where `sort(space, rows)` sorts `Rows` and hands
//! each giant to `sort_giant(space, rows, giant, ranges)`.
template <class Rows, class Compare, class Executor, class Keys, class Segments, class SortGiant,
          class Finish>
void sort_by_length(Executor& executor, const Keys& keys, const Segments& segments,
                    const SortGiant& sort_giant, const Finish& finish) {
  const auto use = [&](const tile_plan& plan, const std::vector<giant_segment>& giants) {
    std::vector<std::conditional_t<Rows::is_trusted, code_ranges<value_t<Keys>>, no_hint>> ranges;
    if constexpr (Rows::is_trusted) {
      for (const giant_segment& giant : giants) {
        ranges.push_back(
            gpu::ranges_worth_finding<Compare>(executor, keys + giant.first, giant.length));
      }
    }
    const auto sort = [&](const workspace& space, const Rows& rows) {
      gpu::with_order_check(space, rows, segments.item_count(), executor.waits(),
                            [&](const workspace& inner, std::uint32_t* broken) {
                              gpu::enqueue_short_sort(inner, rows, plan.short_segments, broken);
                              gpu::enqueue_merge_sort(inner, rows, plan, broken);
                            });
      if constexpr (Rows::is_trusted) {
        for (std::size_t k = 0; k < giants.size(); ++k) {
          space.trace("sort: giant");
          sort_giant(space, rows, giants[k], ranges[k]);
        }
      }
    };
    executor.run([&](const workspace& space) { finish(space, sort); });
  };
  gpu::with_tile_plan(executor, segments, rows_per_thread<Rows>,
                      Rows::is_trusted ? shortest_giant : INT64_MAX, use);
}

template <class Executor, class Request, class Compare, class Segments>
void sort_segments(Executor& executor, const Request& request, const Compare& compare,
                   const Segments& segments) {
  using keys = decltype(Request::keys);
  detail::require_key_comparison<true, Compare, value_t<keys>>();
  if constexpr (has_carried_rows_v<Request> && is_radix_sortable_v<Compare, value_t<keys>>) {
    using rows = carried_rows<decltype(request.columns()), Compare>;
    gpu::sort_by_length<rows, Compare>(
        executor, request.keys, segments,
        [&](const workspace& space, const rows& /*all*/, const giant_segment& giant,
            const auto& ranges) {
          gpu::enqueue_coded_sort<Compare>(space, request.slice(giant.first, giant.length), ranges,
                                           executor.may_wait());
        },
        [&](const workspace& space, const auto& sort) {
          sort(space, rows{request.columns(), compare});
        });
  } else {
    detail::with_index_type(request.size, [&](auto narrowest) {
      using index = decltype(narrowest);
      using rows = numbered_rows<keys, index, Compare>;
      gpu::sort_by_length<rows, Compare>(
          executor, request.keys, segments,
          [&](const workspace& space, const auto& all, const giant_segment& giant,
              const auto& ranges) {
            index* const own = space.measuring() ? nullptr : all.permutation + giant.first;
            gpu::enqueue_packed_sort(space,
                                     detail::pack_keys<Compare>(request.keys + giant.first, ranges),
                                     giant.length, executor.may_wait(), own);
            space.for_each(giant.length, add_in_place<index>{own, static_cast<index>(giant.first)});
          },
          [&](const workspace& space, const auto& sort) {
            gpu::enqueue_through_permutation<index>(
                space, request, [&](const workspace& inner, index* permutation) {
                  sort(inner, rows{{request.keys, compare}, permutation});
                });
          });
    });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
