// Summing counts with their checks folded in. A negative count and a total past 2^63 - 1 both turn
// the sum into `bad_total`, which then stays; so one scan finds the offsets or the first fault.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr std::uint64_t largest_total = INT64_MAX;
inline constexpr std::uint64_t bad_total = largest_total + 1;

template <class Count>
THRUST_EXT_HOST_DEVICE std::uint64_t as_total(Count count) {
  // A negative count converts to 2^63 or more.
  return lesser(static_cast<std::uint64_t>(count), bad_total);
}

struct add_totals {
  THRUST_EXT_HOST_DEVICE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return ((a | b | (a + b)) & bad_total) != 0 ? bad_total : a + b;
  }
};

//! Throws for the count at which the total became `bad_total`.
[[noreturn]] inline void fail_count(std::int64_t position, int128 count) {
  if (count < 0) {
    fail<std::invalid_argument>("the count at position ", position, " is negative: ", count);
  }
  fail<std::overflow_error>("the count at position ", position, ", ", count,
                            ", takes the total past 2^63 - 1");
}

[[noreturn]] inline void fail_capacity(std::int64_t position, int128 count, std::int64_t capacity,
                                       std::int64_t total) {
  fail<std::length_error>("the counts add up to ", total, " but the output holds ", capacity,
                          "; the first count that does not fit is ", count, " at position ",
                          position);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
