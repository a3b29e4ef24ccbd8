// Division by a run-time constant as a multiply and a shift (Granlund and Montgomery, 1994).
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Exact for every dividend in [0, 2^63). A divisor of 0 acts as 1, since it only ever describes
//! an empty range.
class divisor {
 public:
  divisor() = default;

  THRUST_EXT_HOST_DEVICE explicit divisor(std::int64_t value)
      : value_(larger<std::int64_t>(value, 1)),
        shift_(::cuda::std::bit_width(static_cast<std::uint64_t>(value_ - 1))),
        multiplier_(static_cast<std::uint64_t>((uint128{1} << (63 + shift_)) / value_) + 1),
        narrow_multiplier_(static_cast<std::uint32_t>((multiplier_ - 1) >> 32) + 1) {}

  THRUST_EXT_HOST_DEVICE std::int64_t value() const { return value_; }

  struct result {
    std::int64_t quotient;
    std::int64_t remainder;
  };

  THRUST_EXT_HOST_DEVICE result divide(std::int64_t dividend) const {
    // A GPU's multipliers are 32 bits wide, so small numbers take a quarter of the instructions.
    if (((dividend | value_) >> 31) == 0) {
      const auto narrow = static_cast<std::uint32_t>(dividend);
      const auto whole =
          static_cast<std::uint32_t>((std::uint64_t{narrow << 1} * narrow_multiplier_) >> 32) >>
          shift_;
      return {whole, narrow - (whole * static_cast<std::uint32_t>(value_))};
    }
    const std::int64_t whole = wide_quotient(dividend);
    return {whole, dividend - (whole * value_)};
  }

  THRUST_EXT_HOST_DEVICE std::int64_t quotient(std::int64_t dividend) const {
    return divide(dividend).quotient;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t remainder(std::int64_t dividend) const {
    return divide(dividend).remainder;
  }

 private:
  THRUST_EXT_HOST_DEVICE std::int64_t wide_quotient(std::int64_t dividend) const {
    const std::uint64_t doubled = static_cast<std::uint64_t>(dividend) << 1;
#ifdef __CUDA_ARCH__
    const std::uint64_t high = __umul64hi(doubled, multiplier_);
#else
    const auto high = static_cast<std::uint64_t>((uint128{doubled} * multiplier_) >> 64);
#endif
    return static_cast<std::int64_t>(high >> shift_);
  }

  std::int64_t value_ = 1;
  int shift_ = 0;
  std::uint64_t multiplier_ = (std::uint64_t{1} << 63) + 1;
  std::uint32_t narrow_multiplier_ = (std::uint32_t{1} << 31) + 1;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
