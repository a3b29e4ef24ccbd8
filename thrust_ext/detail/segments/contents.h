// What the segment iterators find in a segment; see iterator/segmented.h.
#pragma once

#include <thrust_ext/detail/index/mirrored.h>
#include <thrust_ext/detail/iterator/contents.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Segment s holds `base` from `starts[s]` on.
template <class Base, class Starts>
struct interval_contents {
  static constexpr contents_kind kind = contents_kind::plain;
  using system = common_system_t<system_t<Base>, system_t<Starts>>;

  Base base;
  Starts starts;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Base operator()(std::int64_t segment) const {
    return base + static_cast<std::int64_t>(detail::read(starts, segment));
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(starts + part.first_segment, part.segment_count, walk::scattered());
    visit(detail::reach_from(base), 1, walk::scattered());
  }
};

template <class Items>
struct item_or_fill {
  Items items;
  std::int64_t lead;  // the rank of the first item
  std::int64_t count;
  constant_function<value_t<Items>> fill;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE value_t<Items> operator()(std::int64_t rank) const {
    return static_cast<std::uint64_t>(rank - lead) < static_cast<std::uint64_t>(count)
               ? detail::read(items, rank - lead)
               : fill(rank);
  }
};

//! Row s holds the items of segment s, and `fill` around them.
template <class Items, class Index>
struct padded_contents {
  static constexpr contents_kind kind = contents_kind::plain;
  using system = common_system_t<system_t<Items>, typename Index::system>;

  Items items;
  Index index;
  constant_function<value_t<Items>> fill;
  std::int64_t end;  // the rank at which the items end, or -1 if they come first

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    const std::int64_t first = index.offset(segment);
    const std::int64_t count = index.offset(segment + 1) - first;
    return detail::make_computed_iterator<thrust::any_system_tag, value_t<Items>>(
        item_or_fill<Items>{items + first, end < 0 ? 0 : end - count, count, fill});
  }

  template <class Visit>
  void for_each_source(const covered& /*part*/, const Visit& visit) const {
    visit(items, index.item_count(), walk::scattered());
  }
};

struct negated {
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t rank) const { return -rank; }
};

//! Segment s holds its own items, last first.
template <class Items, class Index>
struct reversed_contents {
  static constexpr contents_kind kind = contents_kind::strided;
  using system = system_t<Items>;

  Items items;
  Index index;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    return detail::make_mapped_iterator<true>(items + (index.offset(segment + 1) - 1), negated{});
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(items, index.item_count(),
          walk{walk::shape::mirrored, {part.first, detail::identity_of(index)}});
  }
};

//! Segment s holds the items of segment `ids[s]` of another index.
template <class Items, class Index, class Ids>
struct taken_contents {
  static constexpr contents_kind kind = contents_kind::plain;
  using system = common_system_t<system_t<Items>, typename Index::system, system_t<Ids>>;

  Items items;
  Index index;
  Ids ids;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Items operator()(std::int64_t segment) const {
    return items + index.offset(static_cast<std::int64_t>(detail::read(ids, segment)));
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(ids + part.first_segment, part.segment_count, walk::scattered());
    visit(items, index.item_count(), walk::scattered());
  }
};

struct place_in_segment {
  std::int64_t segment;
  THRUST_EXT_HOST_DEVICE place operator()(std::int64_t rank) const { return {segment, rank}; }
};

//! Each position holds its own segment and rank.
struct place_contents {
  static constexpr contents_kind kind = contents_kind::plain;
  using system = thrust::any_system_tag;

  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    return detail::make_computed_iterator<thrust::any_system_tag, place>(place_in_segment{segment});
  }

  template <class Visit>
  void for_each_source(const covered& /*part*/, const Visit& /*visit*/) const {}
};

//! Calls a user's `function(position, segment, rank)`.
template <class Function, class Result>
struct at_place {
  Function function;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Result operator()(std::int64_t position, const place& at) {
    // As temporaries, which is how `require_device_code` passes them.
    return static_cast<Result>(function(+position, +at.segment, +at.rank));
  }
};

//! A map from a position to its segment, among the caller's own scanned counts.
template <class Ends>
struct segment_by_search {
  values_at<Ends> ends;
  std::int64_t count;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    return detail::first_above(ends, 0, count, position);
  }

  template <class Values, class Visit>
  void for_each_source(const Values& values, const Visit& visit) const {
    visit(values, count, walk::scattered());
    visit(ends.first, count, walk::scattered());
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
