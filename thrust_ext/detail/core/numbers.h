// The kinds of number, and which type holds which. The standard traits leave out the half types,
// and 128-bit integers in strict mode.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <limits>

// Only declared, so that the CUDA headers stay the user's choice.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
inline constexpr bool is_half_v = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <class T>
inline constexpr bool is_real_v = std::is_floating_point_v<T> || is_half_v<T>;

template <class T>
inline constexpr bool is_whole_v =
    std::is_integral_v<T> || std::is_same_v<T, int128> || std::is_same_v<T, uint128>;

template <class T>
inline constexpr bool is_number_v = is_whole_v<T> || is_real_v<T>;

template <class T>
inline constexpr bool has_sign_v = std::is_signed_v<T> || std::is_same_v<T, int128> || is_half_v<T>;

//! The type holds every integer from 0 to 2^digits - 1.
template <class T>
inline constexpr int digits = std::is_same_v<T, __half>          ? 11
                              : std::is_same_v<T, __nv_bfloat16> ? 8
                              : std::is_same_v<T, int128>        ? 127
                              : std::is_same_v<T, uint128>       ? 128
                                                                 : std::numeric_limits<T>::digits;

//! Whether the number type `To` holds every value of `From`.
template <class To, class From>
inline constexpr bool holds_v =
    std::is_same_v<To, From> ||
    (digits<To> >= digits<From> && (has_sign_v<To> || !has_sign_v<From>) &&
     (is_whole_v<From> || std::is_floating_point_v<To>));

template <class... Types>
using widest_real_t =
    std::conditional_t<(std::is_same_v<Types, long double> || ...), long double, double>;

//! The first of the types that holds `A` and `B`, or else the last.
template <class A, class B, class First, class... Rest>
auto first_that_holds() {
  if constexpr (sizeof...(Rest) == 0 || (holds_v<First, A> && holds_v<First, B>)) {
    return First{};
  } else {
    return detail::first_that_holds<A, B, Rest...>();
  }
}

//! `double` stands in where nothing holds both a 64-bit integer and a fraction.
template <class A, class B>
using holds_both_t = std::conditional_t<
    is_whole_v<A> && is_whole_v<B>,
    decltype(detail::first_that_holds<A, B, A, B, int, std::int64_t, int128>()),
    decltype(detail::first_that_holds<A, B, A, B, float, widest_real_t<A, B>>())>;

//! `static_cast`, for any two number types.
template <class To, class From>
THRUST_EXT_HOST_DEVICE To number_cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_half_v<From>) {
    return static_cast<To>(static_cast<float>(value));
  } else if constexpr (is_half_v<To> && !std::is_same_v<From, float>) {
    return static_cast<To>(static_cast<double>(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
