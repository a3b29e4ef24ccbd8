// The sort order of one key, as an unsigned code whose plain order is the documented one. Codes are
// formed from bits alone, so no compiler flag changes the order.
#pragma once

#include <thrust_ext/detail/core/exact_float.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The bits of a floating-point type's fraction, or 0 for a type whose layout is not known.
template <class T,
          bool = (std::is_floating_point_v<T> && sizeof(T) <= 8) || is_half_v<T> || is_fp8_v<T>>
inline constexpr int fraction_bits = 0;
template <class T>
inline constexpr int fraction_bits<T, true> = digits<T> - 1;

template <class T>
inline constexpr bool has_code_v =
    is_integer_v<T> || (std::is_enum_v<T> && sizeof(T) <= 8) || fraction_bits<T> != 0;

template <class T>
inline constexpr int code_bits = std::is_same_v<T, bool> ? 1 : static_cast<int>(8 * sizeof(T));

//! A NaN has the largest code in either direction, which no floating-point number has.
template <bool Descending, class T>
THRUST_EXT_HOST_DEVICE unsigned_t<sizeof(T)> key_code(const T& key) {
  using code = unsigned_t<sizeof(T)>;
  constexpr auto all = static_cast<code>(low_bits(code_bits<T>));
  constexpr auto sign = static_cast<code>(all - (all >> 1));
  constexpr code flip = Descending ? all : 0;
  if constexpr (std::is_enum_v<T>) {
    return detail::key_code<Descending>(static_cast<std::underlying_type_t<T>>(key));
  } else if constexpr (fraction_bits<T> == 0) {
    return static_cast<code>(static_cast<code>(key) ^ (std::is_signed_v<T> ? sign : 0) ^ flip);
  } else {
    // The largest magnitude that is no NaN. e4m3 has no infinity, and only one NaN of each sign.
    constexpr auto infinity = static_cast<code>(
        (all >> 1) & ~low_bits(std::is_same_v<T, __nv_fp8_e4m3> ? 1 : fraction_bits<T>));
    const auto bits = ::cuda::std::bit_cast<code>(key);
    const auto magnitude = static_cast<code>(bits & ~sign);
    const auto ordered = static_cast<code>(bits == magnitude ? sign + magnitude : sign - magnitude);
    return magnitude > infinity ? all : static_cast<code>(ordered ^ flip);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
