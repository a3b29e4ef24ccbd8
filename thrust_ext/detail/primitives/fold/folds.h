// What a segmented fold computes.
//
// A fold `lift`s each item to a `local` value and `join`s those within a tile. It `widen`s a local
// to a `carry` and joins carries across tiles. `finish` makes a segment's result from its carry,
// and `empty()` is the result without one. Operands are joined in order, unless the fold
// `commutes`.
#pragma once

#include <thrust_ext/detail/core/sums.h>

#include <thrust/functional.h>
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/limits>

#include <functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The exact, or accurately rounded, sum of numbers.
template <class Item, class Init, class Output>
struct sum_fold {
  using types = sum_types<Item, Init, Output>;
  using local = typename types::local;
  using carry = typename types::carry;
  using total = typename types::total;
  using result = typename types::result;
  static constexpr bool commutes = true;
  static constexpr bool is_checked = is_whole_v<result>;
  static constexpr const char* result_name = "sum";

  total init;

  THRUST_EXT_HOST_DEVICE static local lift(const Item& item) {
    return detail::number_cast<local>(item);
  }
  THRUST_EXT_HOST_DEVICE static local neutral() { return 0; }
  THRUST_EXT_HOST_DEVICE static carry widen(local sum) { return sum; }

  template <class T>
  THRUST_EXT_HOST_DEVICE static T join(T a, T b) {
    return a + b;
  }

  THRUST_EXT_HOST_DEVICE total finish(carry sum) const { return init + static_cast<total>(sum); }
  THRUST_EXT_HOST_DEVICE total empty() const { return init; }

  //! Whether a segment of `longest` items can give a sum that the output does not hold.
  bool may_overflow([[maybe_unused]] std::int64_t longest) const {
    if constexpr (is_checked && is_whole_v<total>) {
      return !sum_range::of<Item>(init, longest).template fits<result>();
    } else {
      return is_checked;
    }
  }
};

//! What the folds share whose results are assigned to the output as they are.
struct unchecked_fold {
  static constexpr bool is_checked = false;
  static bool may_overflow(std::int64_t /*longest*/) { return false; }
};

//! `minimum` or `maximum` of numbers, under which a NaN stays.
template <class Item, class Init, class Operation, bool IsMaximum>
struct extreme_fold : unchecked_fold {
  using local = std::conditional_t<is_half_v<Item>, float, Item>;
  using carry = holds_both_t<local, Init>;
  // An operation on a narrower type may not leave `neutral()` neutral.
  static constexpr bool commutes =
      std::is_same_v<std::decay_t<std::invoke_result_t<const Operation&, local, local>>, local>;

  carry init;
  Operation operation;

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

  THRUST_EXT_EITHER_SIDE
  template <class T>
  THRUST_EXT_HOST_DEVICE T join(T a, T b) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float> && std::is_same_v<local, float> && commutes) {
      if constexpr (IsMaximum) {
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      } else {
        asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      }
      return a;
    } else
#endif
    {
      return detail::is_nan(a) ? a : detail::is_nan(b) ? b : static_cast<T>(operation(a, b));
    }
  }

  THRUST_EXT_HOST_DEVICE carry finish(carry value) const { return join(init, value); }
  THRUST_EXT_HOST_DEVICE carry empty() const { return init; }
};

template <class Fold>
struct without_init : Fold {
  THRUST_EXT_HOST_DEVICE static typename Fold::carry finish(typename Fold::carry value) {
    return value;
  }
};

//! Stands for the `init` of an inclusive scan.
struct no_init {};

//! The user's own operation, on values of type `T`.
template <class T, class Init, class Operation>
struct plain_fold : unchecked_fold {
  using local = T;
  using carry = T;
  static constexpr bool commutes = false;

  Init init;
  mutable Operation operation;

  THRUST_EXT_EITHER_SIDE
  template <class Item>
  THRUST_EXT_HOST_DEVICE static T lift(const Item& item) {
    if constexpr (is_number_v<Item> && is_number_v<T>) {
      return detail::number_cast<T>(item);
    } else {
      return static_cast<T>(item);
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static T widen(T value) { return value; }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE T join(const T& a, const T& b) const {
    return static_cast<T>(operation(a, b));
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
};

template <class Operation, template <class> class Function>
inline constexpr bool is_instance_v = false;
template <template <class> class Function, class T>
inline constexpr bool is_instance_v<Function<T>, Function> = true;

// Thrust 3 made its own function objects aliases of these.
#if THRUST_VERSION < 300000
template <class Operation, class T>
inline constexpr bool is_thrust_plus_v = std::is_same_v<Operation, thrust::plus<T>>;
template <class Operation>
inline constexpr bool is_maximum_v =
    is_instance_v<Operation, ::cuda::maximum> || is_instance_v<Operation, thrust::maximum>;
template <class Operation>
inline constexpr bool is_minimum_v =
    is_instance_v<Operation, ::cuda::minimum> || is_instance_v<Operation, thrust::minimum>;
#else
template <class Operation, class T>
inline constexpr bool is_thrust_plus_v = false;
template <class Operation>
inline constexpr bool is_maximum_v = is_instance_v<Operation, ::cuda::maximum>;
template <class Operation>
inline constexpr bool is_minimum_v = is_instance_v<Operation, ::cuda::minimum>;
#endif

template <class Operation, class T>
inline constexpr bool is_plus_v =
    std::is_same_v<Operation, ::cuda::std::plus<T>> || std::is_same_v<Operation, std::plus<T>> ||
    is_thrust_plus_v<Operation, T>;

//! `plus` of an unsigned type is left to wrap around, as its user may intend.
template <class Operation, class Item>
inline constexpr bool is_sum_v =
    (is_integer_v<Item> || is_real_v<Item>) &&
    (is_plus_v<Operation, void> || (is_plus_v<Operation, Item> && has_sign_v<Item>));

//! Stands for a fold that did not compile, so that its message is the only one.
struct no_fold {};

//! The fold for a call's `init`, which may be `no_init`, and its operation.
template <class Item, class Output, class Init, class Operation>
auto make_fold(const Init& init, const Operation& operation) {
  constexpr bool has_init = !std::is_same_v<Init, no_init>;
  using given = std::conditional_t<has_init, Init, Item>;
  if constexpr (!is_number_v<Item> || !is_number_v<given>) {
    using value =
        std::conditional_t<is_number_v<given> && std::is_convertible_v<given, Item>, Item, given>;
    using held = std::conditional_t<has_init, value, no_init>;
    constexpr bool is_init = std::is_constructible_v<value, const Item&>;
    static_assert(is_init,
                  "thrust_ext: pass an init that can hold an item, and then the operation");
    constexpr bool can_join =
        std::disjunction_v<std::bool_constant<!is_init || !is_plus_v<Operation, void>>,
                           std::is_invocable<const Operation&, const value&, const value&>>;
    static_assert(
        can_join,
        "thrust_ext: rows of a zip, and other items without +, need an operation of your own");
    if constexpr (is_init && can_join) {
      return plain_fold<value, held, Operation>{{}, static_cast<held>(init), operation};
    } else {
      return no_fold{};
    }
  } else if constexpr (is_sum_v<Operation, Item>) {
    using fold = sum_fold<Item, given, Output>;
    using total = typename fold::total;
    if constexpr (has_init) {
      return fold{detail::number_cast<total>(init)};
    } else {
      // Adding -0 leaves every floating-point number as it is.
      return fold{-total{0}};
    }
  } else if constexpr (is_maximum_v<Operation> || is_minimum_v<Operation>) {
    using fold = extreme_fold<Item, given, Operation, is_maximum_v<Operation>>;
    if constexpr (has_init) {
      return fold{{}, detail::number_cast<typename fold::carry>(init), operation};
    } else {
      return without_init<fold>{{{}, {}, operation}};
    }
  } else if constexpr (has_init) {
    using value = holds_both_t<Item, Init>;
    return plain_fold<value, value, Operation>{{}, detail::number_cast<value>(init), operation};
  } else {
    return plain_fold<Item, no_init, Operation>{{}, init, operation};
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
