// Integer types and small arithmetic for host and device.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cuda/std/bit>
#ifndef __CUDACC_RTC__
#include <cuda/cmath>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

using int128 = __int128_t;
using uint128 = __uint128_t;

template <std::size_t Bytes>
using unsigned_t = std::conditional_t<
    Bytes <= 1, std::uint8_t,
    std::conditional_t<Bytes <= 2, std::uint16_t,
                       std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>>;

template <class T>
inline constexpr bool is_integer_v = std::is_integral_v<T> && sizeof(T) <= 8;

// These take and return values: device code cannot bind a reference to a host constant.
template <class T>
THRUST_EXT_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
THRUST_EXT_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

//! `value` limited to [-bound, bound].
template <class To, class From>
THRUST_EXT_HOST_DEVICE constexpr To clamp_to(From value, To bound) {
  return value > bound ? bound : value < -bound ? -bound : static_cast<To>(value);
}

//! A word whose lowest `count` bits are set, for `count` from 0 to 64.
THRUST_EXT_HOST_DEVICE constexpr std::uint64_t low_bits(int count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

//! Whether the integer type `To` can hold `value`.
template <class To, class From>
THRUST_EXT_HOST_DEVICE constexpr bool in_range(From value) {
  const auto narrowed = static_cast<To>(value);
  return static_cast<int128>(narrowed) == static_cast<int128>(value);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
