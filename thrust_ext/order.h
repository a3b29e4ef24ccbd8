// The sort order: stable; -0.0 equal to +0.0; NaN of either sign last, in both directions.
#pragma once

#include <thrust_ext/detail/keys/compare.h>

THRUST_EXT_NAMESPACE_BEGIN

//! One direction for every key column. The type of `ascending` and `descending`.
template <bool Descending>
struct direction : detail::order_comparator<direction<Descending>> {
  static constexpr int direction_count = 0;
  THRUST_EXT_HOST_DEVICE static constexpr bool descends(int /*column*/) { return Descending; }
};

THRUST_EXT_CONSTANT direction<false> ascending{};
THRUST_EXT_CONSTANT direction<true> descending{};

//! A direction for each key column. The result of `order_by`.
template <bool... Descending>
struct column_order : detail::order_comparator<column_order<Descending...>> {
  static constexpr int direction_count = sizeof...(Descending);

  THRUST_EXT_HOST_DEVICE static constexpr bool descends(int column) {
    constexpr bool directions[] = {Descending...};
    return directions[column];
  }
};

//! `order_by(ascending, descending)` sorts by the first key column upwards, and its ties by the
//! second downwards. Like those two it is also a comparator, for stock `merge`, `lower_bound` and
//! `is_sorted` over sorted data.
template <bool First, bool... Rest>
THRUST_EXT_HOST_DEVICE constexpr column_order<First, Rest...> order_by(
    direction<First> /*first*/, direction<Rest>... /*rest*/) {
  return {};
}

THRUST_EXT_NAMESPACE_END
