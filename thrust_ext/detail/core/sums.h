// The one rule for sums: the types that they are formed in, and what an output can hold.
//
// Integers are summed as mathematical numbers. Floats are summed in `float` or wider over a few
// thousand items, by a short tree, and in `double` from there on.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/core/exact_float.h>
#include <thrust_ext/detail/core/traits.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The number type that an output stores, or `Wide` if it transforms or discards its input, or
//! stores something else.
template <class Output, class Wide>
using result_t =
    std::conditional_t<is_stored_v<Output> && is_number_v<value_t<Output>>, value_t<Output>, Wide>;

//! The widest sum that an output of unknown range is given.
template <class Item>
using wide_sum_t = std::conditional_t<is_real_v<Item>, holds_both_t<Item, float>,
                                      std::conditional_t<sizeof(Item) <= 4, std::int64_t, int128>>;

//! The types in which a reduction or a scan by segment sums `Item`s, from an `Init` into `Output`.
template <class Item, class Init, class Output>
struct sum_types {
  using real_init = std::conditional_t<is_real_v<Init>, Init, float>;
  using wide =
      std::conditional_t<is_real_v<Item> || is_real_v<Init>,
                         holds_both_t<holds_both_t<Item, float>, real_init>, wide_sum_t<Item>>;
  using result = result_t<Output, wide>;

  //! Within a tile, of at most 2^15 items.
  using local = std::conditional_t<is_real_v<Item>, holds_both_t<wide, result>,
                                   std::conditional_t<sizeof(Item) <= 2, int, wide_sum_t<Item>>>;
  //! Across tiles.
  using carry = std::conditional_t<is_real_v<Item>, holds_both_t<local, double>, int128>;
  //! With the `init`.
  using total = std::conditional_t<is_real_v<Init>, holds_both_t<carry, Init>, carry>;
};

//! Converts `sum` and returns whether `result` then has exactly its value.
template <class Result, class Sum>
THRUST_EXT_HOST_DEVICE bool convert_exactly(Sum sum, Result& result) {
  if constexpr (std::is_same_v<Result, Sum>) {
    result = sum;
    return true;
  } else if constexpr (is_half_v<Result>) {
    float single = 0;
    const bool fits = detail::convert_exactly(sum, single);
    result = static_cast<Result>(single);
    return fits && (detail::is_nan(single) || detail::exact_double(static_cast<float>(result)) ==
                                                  detail::exact_double(single));
  } else if constexpr (is_whole_v<Sum>) {
    result = static_cast<Result>(sum);
    if constexpr (has_sign_v<Sum> && !has_sign_v<Result>) {
      return static_cast<Sum>(result) == sum && sum >= 0;
    } else {
      return static_cast<Sum>(result) == sum;
    }
  } else if constexpr (std::is_same_v<Result, float>) {
    result = detail::exact_float(sum);
    return detail::is_nan(sum) || detail::exact_double(result) == sum;
  } else if constexpr (is_real_v<Result>) {
    result = detail::exact_double(sum);
    return true;
  } else {
    const double wide = detail::exact_double(sum);
    const int128 whole =
        !detail::is_nan(sum) && wide > -0x1p126 && wide < 0x1p126 ? static_cast<int128>(wide) : 0;
    return detail::convert_exactly(whole, result) && !detail::is_nan(sum) &&
           static_cast<double>(whole) == wide;
  }
}

//! The same, except that a floating-point result is rounded and always fits.
template <class Result, class Sum>
THRUST_EXT_HOST_DEVICE bool convert_rounding(Sum sum, Result& result) {
  if constexpr (is_real_v<Result>) {
    result = detail::number_cast<Result>(sum);
    return true;
  } else {
    return detail::convert_exactly(sum, result);
  }
}

//! The integers that some sums lie between.
struct sum_range {
  int128 least;
  int128 greatest;

  //! For `start` plus up to `count` integers of type `Item`.
  template <class Item>
  static sum_range of(int128 start, std::int64_t count) {
    // No input comes near this many items, and the products stay within 128 bits.
    const int128 items = lesser(count, std::int64_t{1} << 60);
    return {start + (items * std::numeric_limits<Item>::min()),
            start + (items * std::numeric_limits<Item>::max())};
  }

  template <class Result>
  bool fits() const {
    constexpr int128 bound = int128{1} << lesser(digits<Result>, 126);
    return greatest < bound && least >= (has_sign_v<Result> ? -bound : 0);
  }
};

template <class Sum>
[[noreturn]] void fail_unfit(const char* what, std::int64_t position, Sum value) {
  detail::fail<std::overflow_error>("the output type cannot hold the ", what, " at position ",
                                    position, ": ", value);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
