// Lazy binary searches, each within one segment. `sorted` has `runs.item_count()` items, and each
// segment is in `order`, which is as for the sorts. Position i searches for `queries[i]` in segment
// `query_segments[i]`. Those ids are not checked, as in a gather.
#pragma once

#include <thrust_ext/detail/segments/bounds.h>
#include <thrust_ext/detail/sort/comparison.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <bool IsUpper, class Sorted, class Segments, class Queries, class Ids, class Compare>
auto make_bound_iterator(Sorted sorted, const Segments& runs, Queries queries, Ids ids,
                         const Compare& compare) {
  detail::require_integers<Ids>();
  detail::require_order<Sorted, Compare>();
  const auto order = detail::as_order<value_t<Sorted>>(compare);
  using search =
      bound_in_segment<IsUpper, Sorted, index_t<Segments>, std::decay_t<decltype(order)>>;
  using system = typename search::source_system;
  detail::require_key_comparison<may_be_on_gpu_v<system> &&
                                     std::is_same_v<value_t<Sorted>, value_t<Queries>>,
                                 std::decay_t<decltype(order)>, value_t<Sorted>>();
  return detail::make_map<std::int64_t, system>(
      search{sorted, detail::index_for_items(runs), order}, queries, ids);
}

}  // namespace detail

//! The flat position of the segment's first item that is not before the query, or the segment's
//! end.
//!
//!     sorted   1 3 3 | 2 4
//!     queries  3 3 9, in segments 0 1 1   ->   1 4 5
template <class Sorted, class Segments, class Queries, class Ids, class Order = direction<false>,
          class = detail::index_t<Segments>>
auto make_lower_bound_iterator(Sorted sorted, const Segments& runs, Queries queries,
                               Ids query_segments, Order order = Order()) {
  return detail::make_bound_iterator<false>(sorted, runs, queries, query_segments, order);
}

//! The flat position of the segment's first item that is after the query, or the segment's end.
//!
//!     sorted   1 3 3 | 2 4
//!     queries  3 3 9, in segments 0 1 1   ->   3 4 5
template <class Sorted, class Segments, class Queries, class Ids, class Order = direction<false>,
          class = detail::index_t<Segments>>
auto make_upper_bound_iterator(Sorted sorted, const Segments& runs, Queries queries,
                               Ids query_segments, Order order = Order()) {
  return detail::make_bound_iterator<true>(sorted, runs, queries, query_segments, order);
}

template <class Sorted, class System, class Allocator, class Queries, class Ids,
          class Order = direction<false>>
void make_lower_bound_iterator(Sorted, const segments<System, Allocator>&& temporary, Queries, Ids,
                               Order = Order()) = delete;
template <class Sorted, class System, class Allocator, class Queries, class Ids,
          class Order = direction<false>>
void make_upper_bound_iterator(Sorted, const segments<System, Allocator>&& temporary, Queries, Ids,
                               Order = Order()) = delete;

THRUST_EXT_NAMESPACE_END
