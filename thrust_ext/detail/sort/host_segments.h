// Sorting within segments on the CPU systems. A thread takes the segments that start
// in its shares of the positions; long ones get the flat sort, on all threads.
#pragma once

#include <thrust_ext/detail/sort/host.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Calls `visit(segment, first, last)` for each segment with items, in parallel.
template <class Executor, class Segments, class Visit>
void for_each_filled_segment(Executor& executor, const Segments& segments, const Visit& visit) {
  const std::int64_t n = segments.item_count();
  executor.for_each(::cuda::ceil_div(n, shortest_sort_share), [&](std::int64_t number) {
    const std::int64_t share = number * shortest_sort_share;
    const std::int64_t share_end = lesser(share + shortest_sort_share, n);
    for (std::int64_t segment = segments.segment_of(share);;
         segment = segments.segment_after(segment)) {
      const std::int64_t first = segments.offset(segment);
      const std::int64_t last = segments.offset(segment + 1);
      if (first >= share) {
        visit(segment, first, last);
      }
      if (last >= share_end) {
        return;
      }
    }
  });
}

template <class Keys>
inline constexpr bool are_at_hand_v =
    std::is_pointer_v<Keys> || !std::is_copy_constructible_v<value_t<Keys>>;
template <class... Columns>
inline constexpr bool are_at_hand_v<zip_iterator<Columns...>> =
    (are_at_hand_v<unwrapped_t<Columns>> && ...);

//! Calls `use` with the keys or, if they are computed or gathered, with a copy. Comparing reads
//! each many times.
template <class Executor, class Keys, class Use>
void with_keys_at_hand(Executor& executor, const Keys& keys, [[maybe_unused]] std::int64_t n,
                       const Use& use) {
  if constexpr (are_at_hand_v<Keys>) {
    use(keys);
  } else {
    scratch_objects<value_t<Keys>, Executor> copy(executor, n);
    copy.construct(values_at<Keys, value_t<Keys>>{keys});
    use(copy.data());
  }
}

template <class Executor, class Keys, class Compare, class Segments, class Index>
void permute_segments(Executor& executor, const Keys& keys, const Compare& compare,
                      const Segments& segments, Index* permutation) {
  const std::int64_t n = segments.item_count();
  {
    const host_rows<Keys, Compare, Index> rows{{keys, compare}};
    const auto spare = detail::make_scratch<Index>(executor, n);
    detail::for_each_filled_segment(
        executor, segments, [&](std::int64_t /*segment*/, std::int64_t first, std::int64_t last) {
          if (last - first <= longest_serial_segment) {
            detail::sort_serially(rows, first, last - first, permutation + first,
                                  spare.data() + first);
          }
        });
  }
  for (std::int64_t probe = 0; probe < n; probe += longest_serial_segment) {
    const std::int64_t segment = segments.segment_of(probe);
    const std::int64_t first = segments.offset(segment);
    const std::int64_t length = segments.offset(segment + 1) - first;
    if (length > longest_serial_segment && first > probe - longest_serial_segment) {
      THRUST_EXT_TRACE("sort: giant");
      detail::find_permutation(executor, keys + first, length, compare, permutation + first);
      executor.for_each(
          length, [=](std::int64_t i) { permutation[first + i] += static_cast<Index>(first); });
    }
  }
}

template <class Executor, class Request, class Compare, class Segments>
void sort_segments_on_host(Executor& executor, const Request& request, const Compare& compare,
                           const Segments& segments) {
  detail::with_index_type(request.size, [&](auto narrowest) {
    const auto permutation = detail::make_scratch<decltype(narrowest)>(executor, request.size);
    detail::with_keys_at_hand(executor, request.keys, request.size, [&](const auto& keys) {
      detail::permute_segments(executor, keys, compare, segments, permutation.data());
    });
    detail::apply_permutation(executor, request, permutation.data());
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
