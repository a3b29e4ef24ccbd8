// Stable sorts within each segment, with the keys, values and orders of sort.h. `runs` is any kind
// of segments, and each column has `runs.item_count()` elements. A throw leaves every column as it
// was.
#pragma once

#include <thrust_ext/detail/sort/by_segment.h>
#include <thrust_ext/order.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/zip.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Sorts the keys of each segment.
//!
//!     keys    3 1 2 5 4
//!     counts  3 0 2       ->   1 2 3 4 5
template <class Policy, class Keys, class Segments, class Order = direction<false>,
          class = detail::index_t<Segments>>
void sort_segments(const thrust::execution_policy<Policy>& policy, Keys keys, const Segments& runs,
                   Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  const auto first = detail::iterator_of(keys);
  detail::sort_each(
      policy, detail::make_sort_request(first, first + runs.item_count(), detail::no_columns{}),
      runs, order);
}

template <class Keys, class Segments, class Order = direction<false>,
          class = detail::index_t<Segments>>
void sort_segments(Keys keys, const Segments& runs, Order order = Order()) {
  thrust_ext::sort_segments(detail::policy_on<Segments, Keys>(), keys, runs, order);
}

//! Sorts the keys of each segment, and the values with them.
template <class Policy, class Keys, class Segments, class Values, class Order = direction<false>,
          class = detail::index_t<Segments>>
void sort_segments_by_key(const thrust::execution_policy<Policy>& policy, Keys keys,
                          const Segments& runs, Values values, Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  const auto first = detail::iterator_of(keys);
  detail::sort_each(
      policy,
      detail::make_sort_request(first, first + runs.item_count(), detail::columns_of(values)), runs,
      order);
}

template <class Keys, class Segments, class Values, class Order = direction<false>,
          class = detail::index_t<Segments>>
void sort_segments_by_key(Keys keys, const Segments& runs, Values values, Order order = Order()) {
  thrust_ext::sort_segments_by_key(detail::policy_on<Segments, Keys, Values>(), keys, runs, values,
                                   order);
}

//! Writes the flat positions that sort each segment, and returns their end. The keys may be
//! read-only or computed.
//!
//!     keys    3 1 2 5 4
//!     counts  3 0 2       ->   1 2 0 4 3
//!
//! Throws `std::overflow_error` if the position type cannot number the items.
template <class Policy, class Keys, class Segments, class Positions, class Order = direction<false>,
          class = detail::index_t<Segments>>
Positions argsort_segments(const thrust::execution_policy<Policy>& policy, Keys keys,
                           const Segments& runs, Positions positions, Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  const auto first = detail::iterator_of(keys);
  detail::sort_each(policy,
                    detail::make_argsort_request(first, first + runs.item_count(), positions), runs,
                    order);
  return positions + runs.item_count();
}

template <class Keys, class Segments, class Positions, class Order = direction<false>,
          class = detail::index_t<Segments>>
Positions argsort_segments(Keys keys, const Segments& runs, Positions positions,
                           Order order = Order()) {
  return thrust_ext::argsort_segments(detail::policy_on<Segments, Keys, Positions>(), keys, runs,
                                      positions, order);
}

//! Writes a `row_major(segment_count, k)` matrix, and returns its end: the first k positions of
//! each segment's `argsort_segments`, largest key first by default, and then -1.
//!
//!     keys    3 1 2 5
//!     counts  3 0 1     k = 2   ->   0 2  -1 -1  3 -1
//!
//! Throws as `argsort_segments` does, and `std::invalid_argument` if k is negative.
template <class Policy, class Keys, class Segments, class Positions, class Order = direction<true>,
          class = detail::index_t<Segments>>
Positions top_k_segments(const thrust::execution_policy<Policy>& policy, Keys keys,
                         const Segments& runs, std::int64_t k, Positions positions,
                         Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::select_of_each(policy, detail::iterator_of(keys), runs, detail::from_the_top{}, k,
                                positions, order);
}

template <class Keys, class Segments, class Positions, class Order = direction<true>,
          class = detail::index_t<Segments>>
Positions top_k_segments(Keys keys, const Segments& runs, std::int64_t k, Positions positions,
                         Order order = Order()) {
  return thrust_ext::top_k_segments(detail::policy_on<Segments, Keys, Positions>(), keys, runs, k,
                                    positions, order);
}

//! Writes, for each segment s, the position that `argsort_segments` puts at rank `ranks[s]`, or -1
//! if the segment has no such rank. Returns the end of `positions`. The ranks are integers.
//!
//!     keys    3 1 2 5 4
//!     counts  3 0 2     ranks 1 0 0   ->   2 -1 4
//!
//! Throws as `argsort_segments` does.
template <class Policy, class Keys, class Segments, class Ranks, class Positions,
          class Order = direction<false>, class = detail::index_t<Segments>>
Positions nth_segments(const thrust::execution_policy<Policy>& policy, Keys keys,
                       const Segments& runs, Ranks ranks, Positions positions,
                       Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::select_of_each(policy, detail::iterator_of(keys), runs, ranks, 1, positions,
                                order);
}

template <class Keys, class Segments, class Ranks, class Positions, class Order = direction<false>,
          class = detail::index_t<Segments>>
Positions nth_segments(Keys keys, const Segments& runs, Ranks ranks, Positions positions,
                       Order order = Order()) {
  return thrust_ext::nth_segments(detail::policy_on<Segments, Keys, Ranks, Positions>(), keys, runs,
                                  ranks, positions, order);
}

THRUST_EXT_NAMESPACE_END
