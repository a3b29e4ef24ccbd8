// What a segmented fold computes.
//
// A fold `lift`s each item to a `local` value and `join`s those within a tile. It `widen`s a local
// to a `carry` and joins carries across tiles. `finish` makes a segment's total from its carry,
// and `empty()` is the total without one. Only neighbouring stretches of one segment are joined, in
// order, unless the fold `commutes`.
//
// A fold of numbers names the `wide` type that an output of unknown range gets, and says whether
// it `may_overflow` a result type, given the lengths of its segments. The sink does the rest.
#pragma once

#include <thrust_ext/detail/core/sums.h>
#include <thrust_ext/detail/system/faults.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! What is known of the stretches that a call has results for.
struct stretch_lengths {
  std::int64_t longest;
  bool may_be_empty;
};

//! Stands for the `init` of an inclusive scan.
struct no_init {};

//! The exact, or accurately rounded, sum of numbers.
template <class Item, class Init, class Output>
struct sum_fold {
  using types = sum_types<Item, Init, Output>;
  using local = typename types::local;
  using carry = typename types::carry;
  using total = typename types::total;
  using wide = typename types::wide;
  static constexpr bool commutes = true;
  static constexpr fault_kind unfit = fault_kind::unfit_sum;

  total init;

  template <class Stored>
  THRUST_EXT_HOST_DEVICE static local lift(const Stored& item) {
    return detail::number_cast<local>(item);
  }
  THRUST_EXT_HOST_DEVICE static local neutral() { return local{}; }
  THRUST_EXT_HOST_DEVICE static carry widen(local sum) { return sum; }

  template <class T>
  THRUST_EXT_HOST_DEVICE static T join(T a, T b) {
    return a + b;
  }

  THRUST_EXT_HOST_DEVICE total finish(carry sum) const { return init + static_cast<total>(sum); }
  THRUST_EXT_HOST_DEVICE total empty() const { return init; }

  template <class Result>
  bool may_overflow([[maybe_unused]] const stretch_lengths& lengths) const {
    if constexpr (is_integer_v<Item>) {
      std::int64_t start = 0;
      return !detail::convert_result(init, start) ||
             !sum_range::of<Item>(start, lengths.longest).template fits<Result>();
    } else {
      return true;
    }
  }
};

//! Whether a fold's joins round, so that a scan has to take care over their order.
template <class Fold>
inline constexpr bool adds_reals_v = false;
template <class Item, class Init, class Output>
inline constexpr bool adds_reals_v<sum_fold<Item, Init, Output>> = is_real_v<Item>;

//! `minimum` or `maximum` of numbers, under which a NaN stays. The items are compared in their own
//! type, and only then with the `init`.
template <class Item, class Init, bool IsMaximum>
struct extreme_fold {
  using local = computed_as_t<Item>;
  using carry = local;
  using total = comparable_t<local, Init>;
  using wide = std::conditional_t<is_number_v<total>, total,
                                  std::conditional_t<is_whole_v<Item>, Item, widest_real_t<Item>>>;
  static constexpr bool commutes = true;
  static constexpr fault_kind unfit =
      IsMaximum ? fault_kind::unfit_maximum : fault_kind::unfit_minimum;

  total init;

  THRUST_EXT_HOST_DEVICE static local lift(const Item& item) {
    return detail::number_cast<local>(item);
  }
  THRUST_EXT_HOST_DEVICE static carry widen(local value) { return value; }

  THRUST_EXT_HOST_DEVICE static local neutral() {
    using limits = ::cuda::std::numeric_limits<local>;
    if constexpr (is_real_v<local>) {
      return IsMaximum ? -limits::infinity() : limits::infinity();
    } else {
      return IsMaximum ? limits::lowest() : limits::max();
    }
  }

  template <class T>
  THRUST_EXT_HOST_DEVICE static T join(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float>) {
      if constexpr (IsMaximum) {
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      } else {
        asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      }
      return a;
    } else
#endif
    {
      const bool replaces = detail::is_nan_number(b) || (IsMaximum ? a < b : b < a);
      return replaces && !detail::is_nan_number(a) ? b : a;
    }
  }

  THRUST_EXT_HOST_DEVICE total finish(carry value) const {
    return extreme_fold::join(init, static_cast<total>(value));
  }
  THRUST_EXT_HOST_DEVICE total empty() const { return init; }

  //! An `init` that every item beats, such as an infinity, is the result of empty stretches only.
  template <class Result>
  bool may_overflow(const stretch_lengths& lengths) const {
    return !holds_v<Result, Item> ||
           !detail::can_hold<Result>(lengths.may_be_empty ? init : finish(neutral()));
  }
};

//! The user's own operation, on values of type `T`.
template <class T, class Init, class Operation>
struct plain_fold {
  using local = T;
  using carry = T;
  using wide = T;
  static constexpr bool commutes = false;
  static constexpr fault_kind unfit = fault_kind::unfit_result;

  Init init;
  mutable Operation operation;

  THRUST_EXT_EITHER_SIDE
  template <class Item>
  THRUST_EXT_HOST_DEVICE static T lift(Item&& item) {
    if constexpr (is_number_v<std::decay_t<Item>> && is_number_v<T>) {
      return detail::number_cast<T>(item);
    } else {
      return static_cast<T>(static_cast<Item&&>(item));
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static T widen(T value) { return value; }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE T join(const T& a, const T& b) const {
    return plain_fold::lift(operation(a, b));
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE T finish(const T& value) const {
    if constexpr (std::is_same_v<Init, no_init>) {
      return value;
    } else {
      return join(init, value);
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Init empty() const { return init; }

  template <class Result>
  static bool may_overflow(const stretch_lengths& /*lengths*/) {
    return true;
  }
};

//! The same on numbers. A result is what the operation `Returns`, or else a lone item or `init`.
template <class Item, class Returns, class T, class Init, class Operation>
struct number_fold : plain_fold<T, Init, Operation> {
  template <class Result>
  bool may_overflow([[maybe_unused]] const stretch_lengths& lengths) const {
    if constexpr (std::is_same_v<Init, no_init>) {
      return !holds_v<Result, Returns> || !holds_v<Result, Item>;
    } else {
      return !holds_v<Result, Returns> ||
             (lengths.may_be_empty && !detail::can_hold<Result>(this->init));
    }
  }
};

//! A sum in an unsigned type, whose user asked for it to wrap around: so does its result.
template <class T, class Init, class Operation>
struct wrapping_fold : plain_fold<T, Init, Operation> {
  static constexpr bool wraps = true;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
