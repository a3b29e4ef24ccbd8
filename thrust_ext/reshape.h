// Calls that return new segments from old ones, or from unsorted ids. Like the builders of
// segments.h, each takes an optional allocator last.
#pragma once

#include <thrust_ext/detail/segments/reshape.h>
#include <thrust_ext/detail/sort/group.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Copies the items whose `keep[position]` is true to `out`, in order, and returns their segments,
//! as many as before.
//!
//!     items  3 1 2 | | 5 4
//!     keep   1 0 1     0 1   ->   3 2 | | 4
//!
//! `items` and `keep` have `runs.item_count()` elements, and `out` has room for those kept. The
//! items may be a `zip`, and `out` may be `items`.
template <class Policy, class Items, class Segments, class Keep, class Output,
          class Allocator = detail::policy_allocator_t<Policy>, class = detail::index_t<Segments>>
auto filter_items(const thrust::execution_policy<Policy>& policy, Items items, const Segments& runs,
                  Keep keep, Output out, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  constexpr bool is_valid =
      detail::require_reachable<Policy, detail::segments_system_t<Segments>>() &&
      detail::require_writable<Output, detail::value_t<Items>>();
  const auto index = detail::index_for_items(runs);
  return detail::make_segments<is_valid, Output>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        return detail::filter_into(executor, detail::unwrap(items), index, detail::unwrap(keep),
                                   detail::unwrap(out), allocate);
      });
}

template <class Items, class Segments, class Keep, class Output, class... Allocator,
          class = detail::index_t<Segments>>
auto filter_items(Items items, const Segments& runs, Keep keep, Output out,
                  const Allocator&... allocator) {
  return thrust_ext::filter_items(detail::policy_on<Segments, Items, Keep, Output>(), items, runs,
                                  keep, out, allocator...);
}

//! Segments with the lengths of the chosen ones, which may repeat. `make_take_iterator` has their
//! items.
//!
//!     counts  3 0 2, ids 2 2 0   ->   counts  2 2 3
//!
//! The ids are integers. One outside [0, runs.segment_count()) is `std::invalid_argument`.
template <class Policy, class Segments, class Ids,
          class Allocator = detail::policy_allocator_t<Policy>, class = detail::index_t<Segments>>
auto take_segments(const thrust::execution_policy<Policy>& policy, const Segments& runs,
                   Ids ids_first, Ids ids_last, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  constexpr bool is_valid =
      detail::require_reachable<Policy, detail::segments_system_t<Segments>>() &&
      detail::require_integers<Ids>();
  const std::int64_t n = detail::length_of(ids_first, ids_last);
  return detail::make_segments<is_valid>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        return detail::index_from_taken(executor, detail::index_of(runs), detail::unwrap(ids_first),
                                        n, allocate);
      });
}

template <class Segments, class Ids, class... Allocator, class = detail::index_t<Segments>>
auto take_segments(const Segments& runs, Ids ids_first, Ids ids_last,
                   const Allocator&... allocator) {
  return thrust_ext::take_segments(detail::policy_on<Segments, Ids>(), runs, ids_first, ids_last,
                                   allocator...);
}

//! Writes the stable order that groups integer ids, which come in any order, and returns the
//! groups.
//!
//!     ids  2 0 2 0, 3 segments   ->   order  1 3 0 2, counts  2 0 2
//!
//! `order` has room for an integer for each id. Throws `std::invalid_argument` for an id outside
//! [0, segment_count), and `std::overflow_error` if the order's type cannot number the ids.
template <class Policy, class Ids, class Order,
          class Allocator = detail::policy_allocator_t<Policy>>
auto group_by_ids(const thrust::execution_policy<Policy>& policy, Ids ids_first, Ids ids_last,
                  std::int64_t segment_count, Order order,
                  const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  const std::int64_t count = detail::non_negative("the segment count", segment_count);
  const auto request = detail::make_argsort_request(ids_first, ids_last, order);
  constexpr bool is_valid = detail::require_integers<Ids>() &&
                            detail::require_outputs(static_cast<decltype(&request)>(nullptr));
  return detail::make_segments<is_valid>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        return detail::group_rows(executor, request, count, allocate);
      });
}

template <class Ids, class Order, class... Allocator>
auto group_by_ids(Ids ids_first, Ids ids_last, std::int64_t segment_count, Order order,
                  const Allocator&... allocator) {
  return thrust_ext::group_by_ids(detail::policy_for<Ids, Order>(), ids_first, ids_last,
                                  segment_count, order, allocator...);
}

THRUST_EXT_NAMESPACE_END
