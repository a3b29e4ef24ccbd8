// A four-way tree of maxima: finds how far a range can grow while a test of its largest value
// holds.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A level is named by its `shift`: each of its nodes covers 2^shift leaves. Only whole nodes are
//! kept, and the levels lie one after another with the leaves last.
template <class T, class Index>
struct max_tree {
  static constexpr int fan_shift = 2;

  T* nodes;
  Index size;

  //! Leaves room for the levels above, and keeps the leaves aligned for vectors.
  THRUST_EXT_HOST_DEVICE static constexpr Index first_leaf(Index leaves) {
    return (leaves + 11) / 12 * 4;
  }
  THRUST_EXT_HOST_DEVICE static constexpr Index node_count(Index leaves) {
    return first_leaf(leaves) + leaves;
  }

  THRUST_EXT_HOST_DEVICE T* level(int shift) const { return nodes + (first_leaf(size) >> shift); }

  //! Sets node `k` of a level, if there is one, from the level below.
  THRUST_EXT_HOST_DEVICE void set(int shift, Index k) const {
    if (k < size >> shift) {
      const T* const children = level(shift - fan_shift) + (k << fan_shift);
      level(shift)[k] = larger(larger(children[0], children[1]), larger(children[2], children[3]));
    }
  }

  //! Grows a range from `last`, up to `stop`, while `takes(end, node)` accepts the node that would
  //! bring it to that end. It must accept a node exactly if it would accept each of its leaves.
  template <class Takes>
  THRUST_EXT_HOST_DEVICE Index extend(Index last, Index stop, Takes takes) const {
    // Returns whether it took the node at `last` and all its later siblings.
    const auto cross = [&](int shift) {
      const T* const row = level(shift);
      const Index parent_end = ((last >> shift) | ((1 << fan_shift) - 1)) + 1;
      const Index end = lesser(parent_end, stop >> shift);
      Index k = last >> shift;
      while (k < end && takes((k + 1) << shift, row[k])) {
        ++k;
      }
      last = k << shift;
      return k == parent_end;
    };
    int shift = 0;
    while (cross(shift)) {
      shift += fan_shift;
    }
    while (shift > 0) {
      cross(shift -= fan_shift);
    }
    return last;
  }

  //! The first leaf in [first, stop) that is above `bound`, or `stop`.
  THRUST_EXT_HOST_DEVICE Index first_above(Index first, Index stop, T bound) const {
    return extend(first, stop, [bound](Index /*end*/, T node) { return node <= bound; });
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
