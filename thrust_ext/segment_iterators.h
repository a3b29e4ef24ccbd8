// Iterators that read `segments`. All are lazy, and valid while their segments live; the overloads
// for a temporary are deleted for that reason.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/range.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Ends>
struct segment_by_search {
  values_at<Ends> ends;
  std::int64_t count;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    return first_above(ends, 0, count, position);
  }
};

template <class Starts, class System>
struct place_in_interval {
  values_at<Starts> starts;
  segment_view<System> segment_of;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    const std::int64_t segment = segment_of(position);
    return starts(segment) + (position - segment_of.offsets(segment));
  }
};

}  // namespace detail

//! Repeats each value as often as its segment is long, without storing the result.
//!
//!     values  a b c
//!     counts  2 0 3   ->   a a c c c
template <class Values, class System, class Allocator>
auto make_expand_iterator(Values values, const segments<System, Allocator>& runs) {
  return detail::make_reading_iterator<System>(values, detail::segments_access::view(runs));
}

//! The same over the caller's own inclusive scan of the counts, which is not checked. Needs no
//! `segments`, but each read is a binary search.
THRUST_EXT_EITHER_SIDE
template <class Values, class Ends>
THRUST_EXT_HOST_DEVICE auto make_expand_iterator(Values values, Ends ends_first, Ends ends_last) {
  detail::require_integers<Ends>();
  return detail::make_reading_iterator<detail::system_t<Ends>>(
      values, detail::segment_by_search<Ends>{{ends_first}, ends_last - ends_first});
}

//! `make_expand_iterator(values, runs)` as a range of `runs.item_count()` items.
template <class Values, class System, class Allocator>
auto expanded(Values values, const segments<System, Allocator>& runs) {
  return range(thrust_ext::make_expand_iterator(values, runs), runs.item_count());
}

//! The segment of each position: keys for the stock `_by_key` algorithms.
//!
//!     counts  2 0 3   ->   0 0 2 2 2
template <class System, class Allocator>
auto make_segment_id_iterator(const segments<System, Allocator>& runs) {
  return detail::make_computed_iterator<System>(detail::segments_access::view(runs));
}

//! Each position's place in its segment.
//!
//!     counts  2 0 3   ->   0 1 0 1 2
template <class System, class Allocator>
auto make_segment_rank_iterator(const segments<System, Allocator>& runs) {
  return detail::make_computed_iterator<System>(
      detail::rank_in_segment<System>{detail::segments_access::view(runs)});
}

//! Joins intervals of `base`: a position refers to `base[starts[segment] + rank]`. Reading is a
//! ragged gather; writing, for intervals that do not overlap, is a ragged scatter.
//!
//!     base    a b c d e f
//!     starts  4 0
//!     counts  2 3           ->   e f a b c
template <class Base, class Starts, class System, class Allocator>
auto make_interval_iterator(Base base, Starts starts, const segments<System, Allocator>& runs) {
  detail::require_integers<Starts>();
  return detail::make_permuting_iterator<detail::common_system_t<System, detail::system_t<Starts>>>(
      base,
      detail::place_in_interval<Starts, System>{{starts}, detail::segments_access::view(runs)});
}

template <class Values, class System, class Allocator>
void make_expand_iterator(Values, const segments<System, Allocator>&& temporary) = delete;
template <class Values, class System, class Allocator>
void expanded(Values, const segments<System, Allocator>&& temporary) = delete;
template <class System, class Allocator>
void make_segment_id_iterator(const segments<System, Allocator>&& temporary) = delete;
template <class System, class Allocator>
void make_segment_rank_iterator(const segments<System, Allocator>&& temporary) = delete;
template <class Base, class Starts, class System, class Allocator>
void make_interval_iterator(Base, Starts, const segments<System, Allocator>&& temporary) = delete;

THRUST_EXT_NAMESPACE_END
