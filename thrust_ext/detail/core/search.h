#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The first i in [first, last) with `values(i) > bound`, or `last`. `values` must not decrease.
//! Unlike `thrust::upper_bound` it needs no system, so one definition serves a host thread that
//! reads device memory as well as a kernel.
THRUST_EXT_EITHER_SIDE
template <class Index = std::int64_t, class Values, class Bound>
THRUST_EXT_HOST_DEVICE Index first_above(const Values& values, std::common_type_t<Index> first,
                                         std::common_type_t<Index> last, Bound bound) {
  while (first < last) {
    const Index middle = first + ((last - first) >> 1);
    if (values(middle) > bound) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

template <class Index, class GoesBefore>
struct reversed_diagonal {
  Index last;
  const GoesBefore& goes_before;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE bool operator()(Index left) const {
    return goes_before(last - left, left);
  }
};

struct binary_search {
  THRUST_EXT_EITHER_SIDE
  template <class Holds, class Index>
  THRUST_EXT_HOST_DEVICE Index operator()(const Holds& holds, Index first, Index last) const {
    return detail::first_above<Index>(holds, first, last, false);
  }
};

//! How many of the first `count` items of the stable merge of two sorted ranges come from the left
//! one. `goes_before(r, l)` says whether right item r sorts strictly before left item l.
//! `search(holds, first, last)` is the first i in [first, last) for which `holds(i)`, or `last`.
//! The result is possible for those lengths even if the comparison is no order.
THRUST_EXT_EITHER_SIDE
template <class Index, class GoesBefore, class Search = binary_search>
THRUST_EXT_HOST_DEVICE Index merge_path(Index count, Index lefts, Index rights,
                                        const GoesBefore& goes_before, Search search = {}) {
  return search(reversed_diagonal<Index, GoesBefore>{count - 1, goes_before},
                larger<Index>(count - rights, 0), lesser(count, lefts));
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
