// Iterators that read any kind of segments. All are lazy, and valid while their segments are; the
// overloads for a temporary owner are deleted for that reason.
#pragma once

#include <thrust_ext/detail/core/conversion.h>
#include <thrust_ext/detail/segments/contents.h>
#include <thrust_ext/range.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Repeats each value as often as its segment is long, without storing the result.
//! `values` has an element for each segment.
//!
//!     values  a b c
//!     counts  2 0 3   ->   a a c c c
template <class Values, class Segments, class = detail::index_t<Segments>>
auto make_expand_iterator(Values values, const Segments& runs) {
  return detail::make_segmented_iterator(detail::repeated(detail::iterator_of(values)),
                                         detail::index_of(runs));
}

//! The same over the caller's own inclusive scan of the counts, which is not checked. Needs no
//! `segments`, but each read is a binary search.
THRUST_EXT_EITHER_SIDE
template <class Values, class Ends>
THRUST_EXT_HOST_DEVICE auto make_expand_iterator(Values values, Ends ends_first, Ends ends_last) {
  detail::require_integers<Ends>();
  return detail::make_mapped_iterator<false, detail::system_t<Ends>>(
      values, detail::segment_by_search<Ends>{{ends_first}, ends_last - ends_first});
}

//! `make_expand_iterator(values, runs)` as a range of `runs.item_count()` items.
template <class Values, class Segments, class = detail::index_t<Segments>>
auto expanded(Values values, const Segments& runs) {
  return range(thrust_ext::make_expand_iterator(values, runs), runs.item_count());
}

//! The segment of each position: keys for the stock `_by_key` algorithms.
//!
//!     counts  2 0 3   ->   0 0 2 2 2
template <class Segments, class = detail::index_t<Segments>>
auto make_segment_id_iterator(const Segments& runs) {
  return thrust_ext::make_expand_iterator(detail::positions(), runs);
}

//! Each position's place in its segment.
//!
//!     counts  2 0 3   ->   0 1 0 1 2
template <class Segments, class = detail::index_t<Segments>>
auto make_segment_rank_iterator(const Segments& runs) {
  return detail::make_segmented_iterator(detail::cycled(detail::positions()),
                                         detail::index_of(runs));
}

//! Joins intervals of `base`: a position refers to `base[starts[segment] + rank]`. Reading is a
//! ragged gather; writing, for intervals that do not overlap, is a ragged scatter. `starts` has an
//! integer for each segment, and is not checked.
//!
//!     base    a b c d e f
//!     starts  4 0
//!     counts  2 3           ->   e f a b c
template <class Base, class Starts, class Segments, class = detail::index_t<Segments>>
auto make_interval_iterator(Base base, Starts starts, const Segments& runs) {
  detail::require_integers<Starts>();
  return detail::make_segmented_iterator<true>(
      detail::interval_contents<Base, Starts>{base, starts}, detail::index_of(runs));
}

//! Ragged items as a read-only `row_major(runs.segment_count(), width)` matrix. Longer segments are
//! cut.
//!
//!     items   a b c d e
//!     counts  1 0 4, width 3   ->   a . . | . . . | b c d
//!
//! Throws `std::invalid_argument` if `width` is negative, if `runs.first_offset()` is not 0, or if
//! the items are integers that cannot hold `fill`; `std::overflow_error` for more than 2^63 - 1
//! elements.
template <class Items, class Segments, class Fill = detail::value_t<Items>,
          class = detail::index_t<Segments>>
auto make_padded_iterator(Items items, const Segments& runs, std::int64_t width, const Fill& fill) {
  const uniform_segments rows(runs.segment_count(), detail::non_negative("the width", width));
  return detail::make_segmented_iterator(
      detail::padded_contents<Items, detail::index_t<Segments>>{
          items, detail::index_for_items(runs),
          detail::constant_function(
              detail::convert_argument<detail::value_t<Items>>("the fill", fill))},
      detail::index_of(rows));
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
template <class Items, class System, class Allocator, class Fill = detail::value_t<Items>>
void make_padded_iterator(Items, const segments<System, Allocator>&& temporary, std::int64_t,
                          const Fill&) = delete;

THRUST_EXT_NAMESPACE_END
