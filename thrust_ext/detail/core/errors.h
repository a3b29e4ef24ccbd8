// The wording of exceptions.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#ifndef __CUDACC_RTC__
#include <cstdio>
#include <stdexcept>
#include <string>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

#ifndef __CUDACC_RTC__
inline std::string to_text(int128 value) {
  const bool negative = value < 0;
  std::string digits;
  for (; value != 0 || digits.empty(); value /= 10) {
    const auto digit = static_cast<int>(value % 10);
    digits.insert(digits.begin(), static_cast<char>('0' + (negative ? -digit : digit)));
  }
  return negative ? "-" + digits : digits;
}

template <class T>
std::string to_text(const T& part) {
  if constexpr (std::is_integral_v<T>) {
    return to_text(static_cast<int128>(part));
  } else if constexpr (std::is_floating_point_v<T>) {
    char text[32];
    std::snprintf(text, sizeof text, "%.17g", static_cast<double>(part));
    return text;
  } else {
    return part;
  }
}

//! Throws an `Exception` whose message is the parts, text and numbers, one after another.
template <class Exception, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Exception((std::string("thrust_ext: ") + ... + detail::to_text(parts)));
}
#endif

//! Checks a size argument. Device code cannot throw, so there a negative one traps.
THRUST_EXT_HOST_DEVICE inline std::int64_t non_negative([[maybe_unused]] const char* name,
                                                        std::int64_t value) {
  if (value < 0) {
#ifdef __CUDA_ARCH__
    __trap();
#else
    fail<std::invalid_argument>(name, " is negative: ", value);
#endif
  }
  return value;
}

//! Checks that `rows` by `columns` elements can be numbered. In device code it traps.
THRUST_EXT_HOST_DEVICE inline void require_size(std::int64_t rows, std::int64_t columns) {
  if (int128{rows} * columns > INT64_MAX) {
#ifdef __CUDA_ARCH__
    __trap();
#else
    detail::fail<std::overflow_error>("a shape of ", rows, " by ", columns,
                                      " has more than 2^63 - 1 elements");
#endif
  }
}

#ifndef __CUDACC_RTC__
//! The length of [first, last).
template <class Iterator>
std::int64_t length_of(const Iterator& first, const Iterator& last) {
  return non_negative("the length of a range", static_cast<std::int64_t>(last - first));
}
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
