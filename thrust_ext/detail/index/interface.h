// An index finds the segment of a position. Iterators and algorithms are written against this
// interface, and so work on all three kinds: `uniform_index`, `ragged_index` and `repeated_index`.
// Scans also take a `mirrored_index`.
//
//     counts     2     0   3
//     position   0 1       2 3 4
//     segment    0 0       2 2 2
//     rank       0 1       0 1 2
//     ordinal    0 0       1 1 1      a segment's number among the non-empty ones
//
// An index is trivially copyable, and these members work on host and device:
//
//     system                    the Thrust system of the memory that it reads
//     segment_count()           3
//     item_count()              5
//     longest()                 no segment is longer; 3 or more
//     may_have_empty()          false only if no segment is empty
//     offset(s)                 the first position of segment s, or for s = 3 the end: 0 2 2 5
//     segment_of(position)      segment_of(2) is 2
//     segment_after(s)          the next non-empty segment, which must exist: segment_after(0) is 2
//     starts_at<N>(position)    starts_at<4>(1) has `bits` 0010, for position 2, and `before` 1
//     has_ordinals()            whether `before` is set, and `segment_of_ordinal` may be called
//     segment_of_ordinal(o)     segment_of_ordinal(1) is 2
//
// An index inside an iterator, which `repeated_index` never is, also has:
//
//     locate(position)          locate(3) is {2, 1}
//     items_left(place)         from there to the end of the segment: items_left({2, 1}) is 2
//
// iterator/read_spans.h overlaps the loads of several look-ups. For that it calls the single steps
// of `locate`, which each kind lists.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct place {
  std::int64_t segment;
  std::int64_t rank;
};

//! Which of some consecutive positions start a segment.
struct start_bits {
  std::uint32_t bits;
  std::int64_t before;  // the starts at earlier positions, if the index `has_ordinals()`
};

//! The starts among `N` positions from `first`, found one after another.
template <int N, class Index>
THRUST_EXT_HOST_DEVICE start_bits walk_starts(const Index& index, std::int64_t first) {
  const std::int64_t length = lesser<std::int64_t>(index.item_count() - first, N);
  if (length <= 0) {
    return {0, 0};
  }
  std::int64_t segment = index.segment_of(first);
  std::uint32_t bits = index.offset(segment) == first ? 1 : 0;
  for (std::int64_t next = index.offset(segment + 1) - first; next < length;
       next = index.offset(segment + 1) - first) {
    bits |= 1U << next;
    segment = index.segment_after(segment);
  }
  return {bits, 0};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
