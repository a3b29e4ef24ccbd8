// From floats to the fixed-point numbers whose prefix sums are exact.
#pragma once

#include <thrust_ext/detail/core/exact_float.h>

#include <cmath>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Measures items in a power of two that makes the threshold at least 1 and below 2.
struct float_scale {
  //! Anything larger ends a segment just as this does, and so does a key break.
  static constexpr double largest = 4;

  double per_item = 0;  // or the threshold does not suit
  double threshold = 0;
  double per_unit = 0;  // a power of two, from that measure to fixed point

  template <class Item>
  static float_scale for_threshold(Item limit) {
    const ieee_scope scope;
    const volatile Item given = limit;
    const double exact = given;
    if (detail::is_nan(exact) || exact < 0x1p-500 || exact > 0x1p500) {
      return {};
    }
    const double power = std::ldexp(1.0, -std::ilogb(exact));
    return {power, exact * power};
  }

  template <class Item>
  THRUST_EXT_HOST_DEVICE double measure(Item item) const {
    return lesser(detail::exact_double(item) * per_item, largest);
  }

  //! The finest units in which about this `total` stays below 2^61.
  THRUST_EXT_HOST_DEVICE float_scale fitted_to(double total) const {
    const int bits = ::cuda::std::bit_width(static_cast<std::uint64_t>(total + (2 * largest)));
    return {per_item, threshold, static_cast<double>(std::uint64_t{1} << (60 - bits))};
  }

  THRUST_EXT_HOST_DEVICE std::int64_t units(double measured) const {
    return static_cast<std::int64_t>(measured * per_unit);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
