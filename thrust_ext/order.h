// The sort order: stable; -0.0 equal to +0.0; NaN of either sign last, in both directions.
#pragma once

#include <thrust_ext/detail/keys/fields.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! -1, 0 or 1 as field `a` sorts before, with or after field `b`.
THRUST_EXT_EITHER_SIDE
template <bool Descending, class A, class B>
THRUST_EXT_HOST_DEVICE int compare_field(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B> && fraction_bits<A> != 0) {
    const auto code_a = key_code<Descending>(a);
    const auto code_b = key_code<Descending>(b);
    return code_a < code_b ? -1 : code_a != code_b;
  } else if constexpr (!std::is_same_v<A, B> && is_integer_v<A> && is_integer_v<B>) {
    return compare_field<Descending>(int128{a}, int128{b});
  } else if constexpr (!std::is_same_v<A, B> && std::is_arithmetic_v<A> &&
                       std::is_arithmetic_v<B>) {
    using common = std::common_type_t<A, B>;
    return compare_field<Descending>(static_cast<common>(a), static_cast<common>(b));
  } else {
    if constexpr (std::is_floating_point_v<A>) {
      if (is_nan(a) || is_nan(b)) {
        return int{is_nan(a)} - int{is_nan(b)};
      }
    }
    constexpr int sign = Descending ? -1 : 1;
    return a < b ? -sign : b < a ? sign : 0;
  }
}

template <class Order>
struct compare_fields {
  template <int Field, class A, class B>
  THRUST_EXT_HOST_DEVICE int operator()(std::integral_constant<int, Field> /*field*/, const A& a,
                                        const B& b) const {
    return compare_field<Order::descends(Field)>(a, b);
  }
};

template <class Order, class Key>
THRUST_EXT_HOST_DEVICE constexpr bool require_directions() {
  constexpr bool fits =
      Order::direction_count == 0 || Order::direction_count == key_traits<Key>::fields;
  static_assert(fits, "thrust_ext: order_by needs exactly one direction for each key column");
  return fits;
}

//! What the order objects share: they compare keys as the sort does, on host and device.
template <class Order>
struct order_comparator {
  template <class A, class B>
  THRUST_EXT_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    if constexpr (require_directions<Order, A>()) {
      return visit_fields(a, b, compare_fields<Order>{}) < 0;
    } else {
      return false;
    }
  }
};

}  // namespace detail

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
