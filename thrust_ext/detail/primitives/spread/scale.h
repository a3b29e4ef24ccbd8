// The arithmetic of spreading: a map, in order, from the rows of a tile to its bins.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A key's code, and what orders the rows that share it.
template <class Code>
struct alignas(lesser<std::size_t>(2 * sizeof(Code), 16)) coded_row {
  std::uint32_t tie;
  Code code;

  THRUST_EXT_HOST_DEVICE static coded_row last() { return {~0U, ~Code{0}}; }

  //! Adds 1 to `count` if this row goes before `other`.
  THRUST_EXT_HOST_DEVICE void count_if_before(const coded_row& other, std::uint32_t& count) const {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Code) == 4) {
      // The compiler's own form takes two more instructions, in the innermost loop.
      asm("{.reg .pred p; setp.lt.u64 p, %1, %2; @p add.u32 %0, %0, 1;}"
          : "+r"(count)
          : "l"(::cuda::std::bit_cast<std::uint64_t>(*this)),
            "l"(::cuda::std::bit_cast<std::uint64_t>(other)));
    } else
#endif
    {
      count += *this < other ? 1 : 0;
    }
  }

  THRUST_EXT_HOST_DEVICE bool operator<(const coded_row& other) const {
    if constexpr (sizeof(Code) == 4) {
      return ((std::uint64_t{code} << 32) | tie) < ((std::uint64_t{other.code} << 32) | other.tie);
    } else {
      return (code < other.code) | ((code == other.code) & (tie < other.tie));
    }
  }
};

template <class Code>
inline constexpr int bits_in = 8 * sizeof(Code);

//! The code of zero, for a signed number.
template <class Code>
THRUST_EXT_HOST_DEVICE constexpr Code middle_code() {
  return Code{1} << (bits_in<Code> - 1);
}

template <class Code>
THRUST_EXT_HOST_DEVICE int significant_bits(Code code) {
  if constexpr (sizeof(Code) > 8) {
    const auto high = static_cast<std::uint64_t>(code >> 64);
    return high != 0 ? 64 + detail::significant_bits(high)
                     : detail::significant_bits(static_cast<std::uint64_t>(code));
  } else {
    return static_cast<int>(::cuda::std::bit_width(code));
  }
}

THRUST_EXT_HOST_DEVICE inline std::uint32_t high_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32);
#endif
}

//! Each of these is a minimum over some codes: how close they come to either end of all codes, and
//! to the middle from either side.
template <class Code>
struct code_gaps {
  Code from_least;
  Code from_greatest;
  Code above_middle;
  Code below_middle;

  THRUST_EXT_HOST_DEVICE static code_gaps of(Code code) {
    constexpr Code middle = detail::middle_code<Code>();
    return {code, ~code, code - middle - 1, middle - 1 - code};
  }

  THRUST_EXT_HOST_DEVICE code_gaps with(const code_gaps& other) const {
    return {lesser(from_least, other.from_least), lesser(from_greatest, other.from_greatest),
            lesser(above_middle, other.above_middle), lesser(below_middle, other.below_middle)};
  }
};

inline constexpr int bin_fraction_bits = 16;

//! Maps rows, in order, to the fixed-point numbers from 0 to below `bins`, which is under 2^15.
//!
//! Floats of both signs leave most codes around zero unused, so that gap is closed first. Where the
//! codes then span fewer than 32 bits the ties supply the rest, which spreads equal keys too.
template <class Code>
class spread_scale {
 public:
  THRUST_EXT_HOST_DEVICE spread_scale(const code_gaps<Code>& gaps, std::uint32_t tie_count,
                                      std::uint32_t bins)
      : above_(gaps.above_middle),
        below_(gaps.below_middle),
        least_(closed(gaps.from_least)),

        tie_shift_(32 - detail::significant_bits((tie_count - 1) | 1)),
        width_(detail::significant_bits<Code>(closed(~gaps.from_greatest) - least_)),
        factor_(((bins << 16) / ((leading(~gaps.from_greatest, ~0U) >> 16) + 1))
                << bin_fraction_bits) {}

  THRUST_EXT_HOST_DEVICE std::uint32_t operator()(const coded_row<Code>& row) const {
    return detail::high_product(leading(row.code, row.tie << tie_shift_), factor_);
  }

 private:
  THRUST_EXT_HOST_DEVICE Code closed(Code code) const {
    constexpr Code middle = detail::middle_code<Code>();
    return code > middle ? code - above_ : code < middle ? code + below_ : code;
  }

  THRUST_EXT_HOST_DEVICE std::uint32_t leading(Code code, std::uint32_t tie) const {
    const Code distance = closed(code) - least_;
    if (sizeof(Code) > 4 && width_ > 32) {
      return static_cast<std::uint32_t>(distance >> (width_ - 32));
    }
    return static_cast<std::uint32_t>(((static_cast<std::uint64_t>(distance) << 32) | tie) >>
                                      width_);
  }

  Code above_;
  Code below_;
  Code least_;

  int tie_shift_;
  int width_;
  std::uint32_t factor_;
};

//! The fine bins of one coarse bin: the first in the low half, and their number in the high one.
THRUST_EXT_HOST_DEVICE inline std::uint32_t fine_bins(std::uint32_t first, std::uint32_t last) {
  return first | ((last - first) << 16);
}

THRUST_EXT_HOST_DEVICE inline std::uint32_t fine_bin(std::uint32_t bins, std::uint32_t place) {
  return (bins & 0xffff) + (((place & 0xffff) * (bins >> 16)) >> bin_fraction_bits);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
