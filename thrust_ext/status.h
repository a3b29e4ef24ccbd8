#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN

// As wide as the other fields of a status, which then has no padding to leave unwritten.
enum class error : std::int64_t {  // NOLINT(performance-enum-size)
  none,
  negative_count,    //!< `value` is the count at `position`.
  total_overflow,    //!< The count at `position`, `value`, takes the total past 2^63 - 1.
  output_too_short,  //!< The count at `position`, `value`, is the first that does not fit.
  sum_overflow,      //!< The output type cannot hold `value`, the sum at `position`.
  wrong_total,       //!< The counts add up to `value`, which is not the item count given.
};

//! What a `nosync` call found, written to device memory in stream order.
struct status {
  error code = error::none;
  std::int64_t position = 0;  //!< The first offending position in the input.
  std::int64_t value = 0;     //!< The offending value, limited to this type's range.
  std::int64_t written = 0;   //!< How many leading output items hold results.
};

THRUST_EXT_NAMESPACE_END
