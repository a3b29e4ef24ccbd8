// From the user's rule and item type to a `wrap_step`.
#pragma once

#include <thrust_ext/detail/core/sums.h>
#include <thrust_ext/detail/wrap/step.h>

#include <algorithm>
#include <cmath>
#include <limits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The value of the sums' type that every sum compares with as it does with `threshold`.
template <class Item, wrap_mode Mode, class Threshold>
state_sum_t<Item> threshold_as_sum(Threshold threshold) {
  constexpr bool round_up = Mode == wrap_mode::after;
  if constexpr (std::is_integral_v<Threshold>) {
    return static_cast<state_sum_t<Item>>(threshold);
  } else {
    const ieee_scope scope;
    // Volatile keeps the arithmetic inside the scope.
    const volatile Threshold given = threshold;
    const long double exact = given;
    volatile state_sum_t<Item> limit = 0;
    if constexpr (std::is_floating_point_v<Item>) {
      limit = static_cast<Item>(exact);
      const volatile long double rounded = limit;
      if (round_up ? rounded < exact : rounded > exact) {
        constexpr Item far = std::numeric_limits<Item>::infinity();
        limit = std::nextafter(Item{limit}, round_up ? far : -far);
      }
    } else {
      constexpr long double beyond_any_sum = 0x1p125L;
      limit = static_cast<int128>(std::clamp(round_up ? std::ceil(exact) : std::floor(exact),
                                             -beyond_any_sum, beyond_any_sum));
    }
    return limit;
  }
}

template <class Item, class Threshold, wrap_mode Mode>
wrap_step<Item, Mode> make_step(const wrap_rule<Threshold, Mode>& rule) {
  return {detail::threshold_as_sum<Item, Mode>(rule.threshold()), rule.item_limit()};
}

template <class Item, class Threshold>
wrap_step<Item, wrap_mode::before> make_step(const Threshold& threshold) {
  return detail::make_step<Item>(thrust_ext::wrap_before(threshold));
}

//! Whether a scan of `n` items from `start` can give a sum that `Result` does not hold.
template <class Result, class Item, wrap_mode Mode>
bool may_overflow([[maybe_unused]] const wrap_step<Item, Mode>& step,
                  [[maybe_unused]] const wrap_state<Item>& start, [[maybe_unused]] std::int64_t n) {
  if constexpr (std::is_floating_point_v<Item>) {
    return !holds_v<Result, Item>;
  } else {
    // A sum is an item alone, or passed the rule's test: with its last item under `wrap_before`.
    constexpr int128 largest = std::numeric_limits<Item>::max();
    const int128 by_rule =
        larger(largest, Mode == wrap_mode::before ? step.limit : step.limit - 1 + largest);
    const int128 by_count = sum_range::of<Item>(larger<int128>(start.sum, 0), n).greatest;
    const int128 least =
        sum_range::of<Item>(lesser<int128>(start.sum, 0), lesser(n, step.max_items)).least;
    return !sum_range{least, lesser(by_rule, by_count)}.fits<Result>();
  }
}

template <class Rule>
inline constexpr bool is_padded_v = false;

template <class Threshold>
inline constexpr bool is_padded_v<wrap_rule<Threshold, wrap_mode::padded>> = true;

//! The padded costs of floats are `double`s.
template <class Item, class Rule>
using costed_t =
    std::conditional_t<is_padded_v<Rule> && std::is_floating_point_v<Item>, double, Item>;

template <class Iterator>
constexpr bool require_summable() {
  using item = value_t<Iterator>;
  constexpr bool summable =
      is_integer_v<item> || std::is_same_v<item, float> || std::is_same_v<item, double>;
  static_assert(summable, "thrust_ext: a wrap-around scan takes integers, float or double");
  return summable;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
