// Every conversion of a number on its way into or out of a call. An integer type takes a number
// exactly or not at all; a floating-point type rounds it.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/core/exact_float.h>
#include <thrust_ext/detail/core/traits.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Real>
THRUST_EXT_HOST_DEVICE constexpr Real power_of_two(int exponent) {
  return exponent == 0 ? 1 : 2 * detail::power_of_two<Real>(exponent - 1);
}

//! Converts `value` and returns whether `result` then is exactly that number.
template <class Result, class From>
THRUST_EXT_HOST_DEVICE bool convert_exactly(From value, Result& result) {
  if constexpr (std::is_same_v<Result, From>) {
    result = value;
    return true;
  } else if constexpr (is_narrow_real_v<From>) {
    return detail::convert_exactly(detail::number_cast<float>(value), result);
  } else if constexpr (is_narrow_real_v<Result>) {
    float single = 0;
    const bool fits = detail::convert_exactly(value, single);
    result = detail::number_cast<Result>(single);
    return fits &&
           (detail::is_nan(single) || detail::exact_double(detail::number_cast<float>(result)) ==
                                          detail::exact_double(single));
  } else if constexpr (is_whole_v<From>) {
    result = static_cast<Result>(value);
    if constexpr (is_real_v<Result>) {
      // Rounding up to this would make the conversion back undefined.
      constexpr double too_large = detail::power_of_two<double>(digits<From>);
      return result < static_cast<Result>(too_large) && static_cast<From>(result) == value;
    } else if constexpr (has_sign_v<From> && !has_sign_v<Result>) {
      return static_cast<From>(result) == value && value >= 0;
    } else if constexpr (has_sign_v<Result> && !has_sign_v<From>) {
      return static_cast<From>(result) == value && result >= 0;
    } else {
      return static_cast<From>(result) == value;
    }
  } else if constexpr (std::is_same_v<Result, float>) {
    result = detail::exact_float(value);
    return detail::is_nan(value) || detail::exact_double(result) == value;
  } else if constexpr (is_real_v<Result>) {
    result = detail::exact_double(value);
    return detail::is_nan(value) || holds_v<double, From> || result == value;
  } else {
    using real = widest_real_t<From>;
    constexpr real bound = detail::power_of_two<real>(digits<Result>);
    const real wide = std::is_same_v<From, real> ? value : detail::exact_double(value);
    const bool is_within =
        !detail::is_nan(value) && wide < bound && wide >= (has_sign_v<Result> ? -bound : 0);
    result = is_within ? static_cast<Result>(wide) : Result{};
    return is_within && static_cast<real>(result) == wide;
  }
}

//! A number that no built-in type holds: a sum of 128-bit integers, or a 64-bit integer together
//! with a fraction or an infinity. Its value is `high` * 2^128 + `low` + `rest`.
struct exact_number {
  uint128 low;
  std::int64_t high;
  double rest;  // below 1 in magnitude; or all of the number, if that is NaN or from 2^128 up

  exact_number() = default;

  template <class T, std::enable_if_t<is_number_v<T>, int> = 0>
  THRUST_EXT_HOST_DEVICE explicit exact_number(T value) : low(0), high(0), rest(0) {
    if constexpr (is_whole_v<T>) {
      low = static_cast<uint128>(value);
      high = has_sign_v<T> && static_cast<int128>(low) < 0 ? -1 : 0;
    } else {
      const auto wide = detail::number_cast<widest_real_t<T>>(value);
      const auto magnitude = wide < 0 ? -wide : wide;
      // By halves, since clang cannot convert to 128 bits in device code. Each step is exact.
      using real = widest_real_t<T>;
      const real held = !detail::is_nan(wide) && magnitude < 0x1p128 ? magnitude : 0;
      const auto upper = static_cast<std::uint64_t>(held * 0x1p-64);
      const auto lower = static_cast<std::uint64_t>(held - (static_cast<real>(upper) * 0x1p64));
      const uint128 whole = (uint128{upper} << 64) | lower;
      const real taken = (static_cast<real>(upper) * 0x1p64) + static_cast<real>(lower);
      low = wide < 0 ? -whole : whole;
      high = wide < 0 && whole != 0 ? -1 : 0;
      rest = static_cast<double>(wide < 0 ? wide + taken : wide - taken);
    }
  }

  THRUST_EXT_HOST_DEVICE bool is_int128() const {
    return high == (static_cast<int128>(low) < 0 ? -1 : 0);
  }

  //! Rounded.
  template <class Real, std::enable_if_t<std::is_floating_point_v<Real>, int> = 0>
  THRUST_EXT_HOST_DEVICE explicit operator Real() const {
    using wide = widest_real_t<Real>;
    if (is_int128() && rest == 0 && !detail::is_nan(rest)) {
      return static_cast<Real>(static_cast<int128>(low));
    }
    const wide whole = is_int128() ? static_cast<wide>(static_cast<int128>(low))
                                   : (static_cast<wide>(high) * 0x1p128) + static_cast<wide>(low);
    return static_cast<Real>(whole + rest);
  }

  //! At most one of the two may have a `rest`.
  THRUST_EXT_HOST_DEVICE friend exact_number operator+(exact_number a, const exact_number& b) {
    a.low += b.low;
    a.high += b.high + (a.low < b.low ? 1 : 0);
    a.rest += b.rest;
    return a;
  }

  //! For numbers that are not sums.
  THRUST_EXT_HOST_DEVICE friend bool operator<(const exact_number& a, const exact_number& b) {
    const auto is_huge = [](double part) { return part <= -1 || part >= 1; };
    if (is_huge(a.rest) || is_huge(b.rest) || (a.high == b.high && a.low == b.low)) {
      return a.rest < b.rest;
    }
    return a.high != b.high ? a.high < b.high : a.low < b.low;
  }
};

//! The type in which an `A` and a `B` compare as mathematical numbers.
template <class A, class B>
using comparable_t =
    std::conditional_t<have_common_holder_v<A, B>, computed_as_t<holds_both_t<A, B>>, exact_number>;

template <class T>
THRUST_EXT_HOST_DEVICE bool is_nan_number(const T& value) {
  if constexpr (std::is_same_v<T, exact_number>) {
    return detail::is_nan(value.rest);
  } else {
    return detail::is_nan(value);
  }
}

//! The one rule for results: converts `value`, and returns false if `Result` is an integer type
//! that cannot hold it.
template <class Result, class From>
THRUST_EXT_HOST_DEVICE bool convert_result(const From& value, Result& result) {
  if constexpr (std::is_same_v<From, exact_number> && is_real_v<Result>) {
    using rounded = std::conditional_t<is_narrow_real_v<Result>, double, Result>;
    return detail::convert_result(static_cast<rounded>(value), result);
  } else if constexpr (std::is_same_v<From, exact_number>) {
    const bool fits =
        value.high == 0
            ? detail::convert_exactly(value.low, result)
            : detail::convert_exactly(static_cast<int128>(value.low), result) && value.is_int128();
    return fits && value.rest == 0 && !detail::is_nan(value.rest);
  } else if constexpr (is_real_v<Result>) {
    result = detail::number_cast<Result>(value);
    return true;
  } else {
    return detail::convert_exactly(value, result);
  }
}

template <class Result, class From>
bool can_hold(const From& value) {
  Result unused{};
  return detail::convert_result(value, unused);
}

//! The number type that an output stores, or `Wide` if it transforms or discards its input, or
//! stores something else.
template <class Output, class Wide>
using result_t =
    std::conditional_t<is_stored_v<Output> && is_number_v<value_t<Output>>, value_t<Output>, Wide>;

//! A number as `fail` takes it.
template <class T>
std::string number_text(const T& value) {
  if constexpr (std::is_same_v<T, exact_number>) {
    return value.is_int128() && value.rest == 0 ? detail::to_text(static_cast<int128>(value.low))
                                                : detail::to_text(static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, uint128>) {
    return detail::number_text(exact_number(value));
  } else if constexpr (is_whole_v<T>) {
    return detail::to_text(static_cast<int128>(value));
  } else {
    return detail::to_text(detail::number_cast<double>(value));
  }
}

//! The rule for results, applied to an argument that has to become an `Item`. Numbers in a tuple
//! are converted one by one, and other types implicitly.
template <class Item, class Given>
Item convert_argument(const char* name, const Given& given);

template <class... Items, class... Given>
::cuda::std::tuple<Items...> convert_parts(const char* name,
                                           const ::cuda::std::tuple<Given...>& given,
                                           const ::cuda::std::tuple<Items...>* /*type*/) {
  return ::cuda::std::apply(
      [&](const auto&... parts) {
        return ::cuda::std::tuple<Items...>(detail::convert_argument<Items>(name, parts)...);
      },
      given);
}

template <class Item, class Given>
Item convert_argument([[maybe_unused]] const char* name, const Given& given) {
  using referred = std::remove_cv_t<typename referent<Given>::type>;
  if constexpr (is_number_v<Item> && is_number_v<Given>) {
    Item item{};
    if (!detail::convert_result(given, item)) {
      detail::fail<std::invalid_argument>("the items' type cannot hold ", name, ", ",
                                          detail::number_text(given),
                                          "; widen the items with a transform iterator");
    }
    return item;
  } else if constexpr (is_number_v<Item> && is_number_v<referred>) {
    return detail::convert_argument<Item, referred>(name, given);
  } else if constexpr (is_number_v<Item> && std::is_enum_v<Given>) {
    return detail::convert_argument<Item>(name, static_cast<std::underlying_type_t<Given>>(given));
  } else if constexpr (is_tuple_v<Item> && is_tuple_v<Given>) {
    return detail::convert_parts(name, given, static_cast<const Item*>(nullptr));
  } else {
    return given;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
