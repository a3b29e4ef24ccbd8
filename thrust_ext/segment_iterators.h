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

//! `function(position, segment, rank)` at each position: the lazy twin of `for_each_item`. The
//! function may be called any number of times for a position. Unless the segments are on the host
//! it must be callable on the device. Throws `std::invalid_argument` unless `runs.first_offset()`
//! is 0.
template <class Segments, class Function, class = detail::index_t<Segments>>
auto make_item_iterator(const Segments& runs, Function function) {
  const auto result = detail::require_map_function<detail::segments_system_t<Segments>, Function,
                                                   std::int64_t, std::int64_t, std::int64_t>();
  using value = typename decltype(result)::type;
  return detail::make_map<value>(
      detail::at_place<Function, value>{function}, detail::positions(),
      detail::make_segmented_iterator(detail::place_contents{}, detail::index_for_items(runs)));
}

//! Each segment backwards. Writable if `items` is, so reading and writing through it makes a
//! reverse scan.
//!
//!     items   a b c d e
//!     counts  3 0 2       ->   c b a e d
//!
//! Throws `std::invalid_argument` unless `runs.first_offset()` is 0.
template <class Items, class Segments, class = detail::index_t<Segments>>
auto make_reversed_iterator(Items items, const Segments& runs) {
  const auto index = detail::index_for_items(runs);
  return detail::make_segmented_iterator<true>(
      detail::reversed_contents<Items, detail::index_t<Segments>>{items, index}, index);
}

//! The items of segments `ids[0]`, `ids[1]` and so on, one after another. `taken` is what
//! `take_segments` returned for those ids. Writable if `items` is.
//!
//!     items   a b c d e
//!     counts  3 0 2, ids 2 2 0   ->   d e d e a b c
//!
//! Throws `std::invalid_argument` unless `runs.first_offset()` is 0.
template <class Items, class Segments, class Ids, class Taken, class = detail::index_t<Segments>,
          class = detail::index_t<Taken>>
auto make_take_iterator(Items items, const Segments& runs, Ids ids, const Taken& taken) {
  detail::require_integers<Ids>();
  return detail::make_segmented_iterator<true>(
      detail::taken_contents<Items, detail::index_t<Segments>, Ids>{
          items, detail::index_for_items(runs), ids},
      detail::index_of(taken));
}

//! The side of a row on which the fill goes.
enum class padding : std::uint8_t { right, left };

//! Ragged items as a read-only `row_major(runs.segment_count(), width)` matrix. A longer segment
//! keeps its first items, or with `padding::left` its last.
//!
//!     items   a b c d e
//!     counts  1 0 4, width 3   ->   a . . | . . . | b c d
//!     the same, padding::left  ->   . . a | . . . | c d e
//!
//! Throws `std::invalid_argument` if `width` is negative, if `runs.first_offset()` is not 0, or if
//! the items are integers that cannot hold `fill`; `std::overflow_error` for more than 2^63 - 1
//! elements.
template <class Items, class Segments, class Fill = detail::value_t<Items>,
          class = detail::index_t<Segments>>
auto make_padded_iterator(Items items, const Segments& runs, std::int64_t width, const Fill& fill,
                          padding side = padding::right) {
  const uniform_segments rows(runs.segment_count(), detail::non_negative("the width", width));
  return detail::make_segmented_iterator(
      detail::padded_contents<Items, detail::index_t<Segments>>{
          items, detail::index_for_items(runs),
          detail::constant_function(
              detail::convert_argument<detail::value_t<Items>>("the fill", fill)),
          side == padding::left ? width : -1},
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
                          const Fill&, padding = padding::right) = delete;
template <class System, class Allocator, class Function>
void make_item_iterator(const segments<System, Allocator>&& temporary, Function) = delete;
template <class Items, class System, class Allocator>
void make_reversed_iterator(Items, const segments<System, Allocator>&& temporary) = delete;
template <class Items, class System, class Allocator, class Ids, class Taken>
void make_take_iterator(Items, const segments<System, Allocator>&& temporary, Ids,
                        const Taken&) = delete;
template <class Items, class Segments, class Ids, class System, class Allocator>
void make_take_iterator(Items, const Segments&, Ids,
                        const segments<System, Allocator>&& temporary) = delete;

THRUST_EXT_NAMESPACE_END
