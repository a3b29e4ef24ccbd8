#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The first i in [first, last) with `values(i) > bound`, or `last`. `values` must not decrease.
//! Unlike `thrust::upper_bound` it needs no system, so one definition serves a host thread that
//! reads device memory as well as a kernel.
THRUST_EXT_EITHER_SIDE
template <class Values, class Bound>
THRUST_EXT_HOST_DEVICE std::int64_t first_above(const Values& values, std::int64_t first,
                                                std::int64_t last, Bound bound) {
  while (first < last) {
    const std::int64_t middle = first + ((last - first) >> 1);
    if (values(middle) > bound) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
