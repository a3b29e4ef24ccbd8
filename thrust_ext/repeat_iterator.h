#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/contents.h>
#include <thrust_ext/detail/primitives/transform/stock.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Repeats every value `times` times: position i reads `values[i / times]`.
//!
//!     a b c, 2 times   ->   a a b b c c
//!
//! Lazy. Throws `std::invalid_argument` if `times` is negative.
THRUST_EXT_EITHER_SIDE
template <class Values>
THRUST_EXT_HOST_DEVICE auto make_repeat_iterator(Values values, std::int64_t times) {
  return detail::make_segmented_iterator(
      detail::repeated(values), detail::uniform_index(0, detail::non_negative("times", times)));
}

//! Repeats the first `length` values without end: position i reads `values[i % length]`.
//!
//!     a b c, length 3   ->   a b c a b c ...
//!
//! Lazy. Throws `std::invalid_argument` if `length` is negative.
THRUST_EXT_EITHER_SIDE
template <class Values>
THRUST_EXT_HOST_DEVICE auto make_cycle_iterator(Values values, std::int64_t length) {
  return detail::make_segmented_iterator(
      detail::cycled(values), detail::uniform_index(0, detail::non_negative("length", length)));
}

THRUST_EXT_NAMESPACE_END
