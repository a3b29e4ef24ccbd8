// The fold of `argmin_segments` and `argmax_segments`.
#pragma once

#include <thrust_ext/detail/primitives/fold/folds.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Some consecutive items: their first extreme or NaN, their number, and how many follow that one.
template <class Item>
struct extreme_of_many {
  Item value;
  std::int64_t count;
  std::int64_t after;
};

//! The same within a tile: `count` in the high half of a word and `after` in the low half.
template <class Item>
struct extreme_of_few {
  Item value;
  std::uint32_t both;
};

template <class Item, bool IsMaximum>
struct extreme_rank_fold {
  using value = computed_as_t<Item>;
  using local = extreme_of_few<value>;
  using carry = extreme_of_many<value>;
  using wide = std::int64_t;
  static constexpr bool commutes = false;

  static constexpr fault_kind unfit = fault_kind::unfit_rank;

  template <class Result>
  static bool may_overflow(const stretch_lengths& lengths) {
    return !sum_range{-1, lengths.longest - 1}.fits<Result>();
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static local lift(const Item& item) {
    return {detail::number_cast<value>(item), 1U << 16};
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static carry widen(const local& part) {
    return {part.value, part.both >> 16, part.both & 0xffff};
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static local join(const local& a, const local& b) {
    const bool is_later = replaces(a.value, b.value);
    return {is_later ? b.value : a.value,
            is_later ? (a.both & 0xffff0000U) + b.both : a.both + ((b.both >> 16) * 0x10001)};
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static carry join(const carry& a, const carry& b) {
    const bool is_later = replaces(a.value, b.value);
    return {is_later ? b.value : a.value, a.count + b.count,
            is_later ? b.after : a.after + b.count};
  }

  THRUST_EXT_HOST_DEVICE static std::int64_t finish(const carry& whole) {
    return whole.count - 1 - whole.after;
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t empty() { return -1; }

 private:
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static bool replaces(const value& best, const value& later) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<value, float>) {
      // Two comparisons, which no compiler flag changes: above or unordered, and `best` a number.
      int result = 0;
      asm("{.reg .pred p; setp.num.f32 p, %3, %3; setp.gtu.and.f32 p, %1, %2, p; selp.s32 %0, 1, "
          "0, p;}"
          : "=r"(result)
          : "f"(IsMaximum ? later : best), "f"(IsMaximum ? best : later), "f"(best));
      return result != 0;
    } else
#endif
        if constexpr (std::is_floating_point_v<value>) {
      const bool exceeds = IsMaximum ? detail::exact_greater<false>(later, best)
                                     : detail::exact_greater<false>(best, later);
      return !detail::is_nan(best) && (detail::is_nan(later) || exceeds);
    } else {
      return !detail::is_nan(best) &&
             (detail::is_nan(later) || (IsMaximum ? best < later : later < best));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
