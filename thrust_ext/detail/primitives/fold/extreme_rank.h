// The fold of `argmin_segments` and `argmax_segments`.
#pragma once

#include <thrust_ext/detail/primitives/fold/folds.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Some consecutive items: their number, their first extreme or NaN, and its rank among them.
template <class Item, class Count>
struct ranked {
  Item value;
  Count rank;
  Count count;
};

template <class Item, bool IsMaximum, class Output>
struct extreme_rank_fold {
  using value = std::conditional_t<is_half_v<Item>, float, Item>;
  using local = ranked<value, std::uint16_t>;
  using carry = ranked<value, std::int64_t>;
  using result = result_t<Output, std::int64_t>;
  static constexpr bool commutes = false;
  static constexpr bool is_checked = !holds_v<result, std::int64_t>;
  static constexpr const char* result_name = "rank";

  static bool may_overflow(std::int64_t longest) {
    return !sum_range{-1, longest - 1}.fits<result>();
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static local lift(const Item& item) {
    return {static_cast<value>(item), 0, 1};
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static carry widen(const local& part) {
    return {part.value, part.rank, part.count};
  }

  THRUST_EXT_EITHER_SIDE
  template <class Count>
  THRUST_EXT_HOST_DEVICE static ranked<value, Count> join(const ranked<value, Count>& a,
                                                          const ranked<value, Count>& b) {
    const bool is_later = replaces(a.value, b.value);
    return {is_later ? b.value : a.value, static_cast<Count>(is_later ? a.count + b.rank : a.rank),
            static_cast<Count>(a.count + b.count)};
  }

  THRUST_EXT_HOST_DEVICE static std::int64_t finish(const carry& whole) { return whole.rank; }
  THRUST_EXT_HOST_DEVICE static std::int64_t empty() { return -1; }

 private:
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static bool replaces(const value& best, const value& later) {
    if constexpr (std::is_floating_point_v<value>) {
      const bool exceeds = IsMaximum ? detail::exact_greater<false>(later, best)
                                     : detail::exact_greater<false>(best, later);
      return !detail::is_nan(best) && (detail::is_nan(later) || exceeds);
    } else {
      return IsMaximum ? best < later : later < best;
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
