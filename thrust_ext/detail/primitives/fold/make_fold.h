// The one rule that picks a fold and its types from a call's items, `init` and operation. No item,
// `init` or partial result is ever converted to a type that would change it.
#pragma once

#include <thrust_ext/detail/core/operations.h>
#include <thrust_ext/detail/primitives/fold/folds.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Stands for a fold that did not compile, so that its message is the only one.
struct no_fold {};

//! Whether `plus<T>` or its kin takes an `Item` unchanged.
template <class Operation, class Item, class T = operand_t<Operation>>
constexpr bool takes_as_is() {
  if constexpr (is_number_v<T>) {
    return holds_v<T, Item>;
  } else {
    return std::is_void_v<T>;
  }
}

template <class Operation>
inline constexpr bool is_unsigned_plus_v =
    is_plus_v<Operation> && is_whole_v<operand_t<Operation>> && !has_sign_v<operand_t<Operation>>;

//! The number that an operation returns for two `T`s. `T` stands in where it returns none, or hides
//! it. Bitwise operations promote narrow integers, but stay in their range.
template <class Operation, class T,
          bool = hides_result_v<Operation> ||
                 (is_bitwise_v<Operation> && std::is_void_v<operand_t<Operation>>),
          class = void>
struct returned {
  using type = T;
};
template <class Operation, class T>
struct returned<Operation, T, false,
                std::void_t<std::invoke_result_t<Operation&, const T&, const T&>>> {
  using given = std::decay_t<std::invoke_result_t<Operation&, const T&, const T&>>;
  using type = std::conditional_t<is_number_v<given>, given, T>;
};
template <class Operation, class T>
using returned_t = typename returned<Operation, T>::type;

//! `T`, widened until it also holds what the operation returns for two of it.
template <class Operation, class T, class Wider = holds_both_t<T, returned_t<Operation, T>>>
struct partial_result : partial_result<Operation, Wider> {};
template <class Operation, class T>
struct partial_result<Operation, T, T> {
  using type = T;
};

//! The type in which an operation starts on the items and the `init`. Integer items do not follow
//! the `init` into a type that would round them, unless the operation or the output rounds anyway,
//! nor into one from which the operation would cut the `init` back.
template <class Item, class Init, class Output, class Operation>
auto starting_value() {
  using both = holds_both_t<Item, Init>;
  if constexpr (is_real_v<Item>) {
    constexpr bool is_usable =
        std::disjunction_v<std::bool_constant<!is_narrow_real_v<both> || hides_result_v<Operation>>,
                           std::is_invocable<Operation&, const both&, const both&>>;
    return std::conditional_t<is_usable, both, float>{};
  } else if constexpr (is_whole_v<Init>) {
    return std::conditional_t<holds_v<both, Item>, both, Item>{};
  } else if constexpr (is_whole_v<returned_t<Operation, both>>) {
    return holds_both_t<Item, returned_t<Operation, both>>{};
  } else if constexpr (holds_v<both, Item> || is_real_v<result_t<Output, Item>>) {
    return both{};
  } else {
    return std::conditional_t<is_real_v<returned_t<Operation, Item>>, both, Item>{};
  }
}

template <class Item, class Output, class Init, class Operation>
auto make_own_fold(const Init& init, const Operation& operation) {
  constexpr bool has_init = !std::is_same_v<Init, no_init>;
  using start = decltype(detail::starting_value<Item, std::conditional_t<has_init, Init, Item>,
                                                Output, Operation>());
  using value = typename partial_result<Operation, start>::type;
  using held = std::conditional_t<has_init, value, no_init>;
  using fold =
      std::conditional_t<is_unsigned_plus_v<Operation>, wrapping_fold<value, held, Operation>,
                         number_fold<Item, returned_t<Operation, value>, value, held, Operation>>;
  return fold{{detail::convert_argument<held>("the init", init), operation}};
}

//! For items or an `init` that are not numbers.
template <class Item, class Init, class Operation>
auto make_object_fold(const Init& init, const Operation& operation) {
  constexpr bool has_init = !std::is_same_v<Init, no_init>;
  using given = std::conditional_t<has_init, Init, Item>;
  using value =
      std::conditional_t<is_number_v<given> && std::is_convertible_v<given, Item>, Item, given>;
  using held = std::conditional_t<has_init, value, no_init>;
  constexpr bool is_init = std::is_constructible_v<value, const Item&>;
  static_assert(is_init, "thrust_ext: pass an init that can hold an item, and then the operation");
  constexpr bool can_join =
      std::disjunction_v<std::bool_constant<!is_init || !is_plus_v<Operation>>,
                         std::is_invocable<const Operation&, const value&, const value&>>;
  static_assert(
      can_join,
      "thrust_ext: rows of a zip, and other items without +, need an operation of your own");
  if constexpr (is_init && can_join) {
    return plain_fold<value, held, Operation>{static_cast<held>(init), operation};
  } else {
    return no_fold{};
  }
}

//! The fold for a call's `init`, which may be `no_init`, and its operation.
template <class Item, class Output, class Init, class Operation>
auto make_fold([[maybe_unused]] const Init& init, [[maybe_unused]] const Operation& operation) {
  constexpr bool has_init = !std::is_same_v<Init, no_init>;
  using given = std::conditional_t<has_init, Init, Item>;
  using operand = operand_t<Operation>;
  if constexpr (!is_number_v<Item> || !is_number_v<given>) {
    return detail::make_object_fold<Item>(init, operation);
  } else if constexpr (is_plus_v<Operation> && !is_unsigned_plus_v<Operation> &&
                       detail::takes_as_is<Operation, Item>()) {
    static_assert(!is_fp8_v<result_t<Output, float>>,
                  "thrust_ext: an fp8 output would cap the sums without a word, so sum into float");
    using summand = std::conditional_t<is_real_v<Item> && is_real_v<operand>, operand, Item>;
    using fold =
        sum_fold<summand,
                 std::conditional_t<has_init, Init, std::conditional_t<is_real_v<Item>, Item, int>>,
                 Output>;
    if constexpr (has_init) {
      return fold{detail::number_cast<typename fold::total>(init)};
    } else {
      // Adding -0 leaves every floating-point number as it is.
      return fold{detail::number_cast<typename fold::total>(-0.0F)};
    }
  } else if constexpr ((is_maximum_v<Operation> || is_minimum_v<Operation>) &&
                       (detail::takes_as_is<Operation, Item>() ||
                        (is_real_v<Item> && is_real_v<operand>))) {
    // Floating-point items and results round an integer `init` anyway.
    constexpr bool rounds = is_real_v<Item> && is_real_v<result_t<Output, float>>;
    using fold = extreme_fold<Item, std::conditional_t<rounds, holds_both_t<Item, given>, given>,
                              is_maximum_v<Operation>>;
    if constexpr (has_init) {
      return fold{detail::number_cast<typename fold::total>(init)};
    } else {
      return fold{fold::neutral()};
    }
  } else {
    return detail::make_own_fold<Item, Output>(init, operation);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
