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

  //! The furthest end, up to `stop`, for which `fits(end, peak)` holds of `peak` and the leaves
  //! from `last` to that end. `fits` must stay false once it is.
  template <class Fits>
  THRUST_EXT_HOST_DEVICE Index extend(Index last, Index stop, T peak, const Fits& fits) const {
    for (int ceiling = (8 * sizeof(Index)) - 4; ceiling >= 0;) {
      const int zeros = ::cuda::std::countr_zero(static_cast<std::make_unsigned_t<Index>>(last));
      const int shift = lesser(zeros & -fan_shift, ceiling);
      const Index end = last + (Index{1} << shift);
      const T joined = end <= stop ? larger(peak, level(shift)[last >> shift]) : peak;
      if (end <= stop && fits(end, joined)) {
        last = end;
        peak = joined;
      } else {
        ceiling = shift - fan_shift;
      }
    }
    return last;
  }

  //! The first leaf in [first, stop) that is above `bound`, or `stop`.
  THRUST_EXT_HOST_DEVICE Index first_above(Index first, Index stop, T bound) const {
    return extend(first, stop, bound, [bound](Index /*end*/, T peak) { return peak <= bound; });
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
