// Tells the standard function objects, whose meaning the library knows, from the user's own.
#pragma once

#include <thrust_ext/detail/core/traits.h>

#include <thrust/functional.h>
#include <cuda/functional>
#include <cuda/std/functional>

#include <functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Operation, template <class> class... Functions>
inline constexpr bool is_instance_v = false;
template <template <class> class Own, class T, template <class> class... Functions>
inline constexpr bool is_instance_v<Own<T>, Functions...> =
    (std::is_same_v<Own<T>, Functions<T>> || ...);

//! The `T` of `plus<T>` and its kin.
template <class Operation>
struct operand_of {
  using type = void;
};
template <template <class> class Function, class T>
struct operand_of<Function<T>> {
  using type = T;
};
template <class Operation>
using operand_t = typename operand_of<Operation>::type;

// Thrust 3 made its own function objects aliases of libcu++'s.
#if THRUST_VERSION < 300000
#define THRUST_EXT_STOCK(space, name) space::name, thrust::name
#else
#define THRUST_EXT_STOCK(space, name) space::name
#endif
#define THRUST_EXT_STANDARD(name) std::name, THRUST_EXT_STOCK(::cuda::std, name)

template <class Operation>
inline constexpr bool is_plus_v = is_instance_v<Operation, THRUST_EXT_STANDARD(plus)>;
template <class Operation>
inline constexpr bool is_maximum_v = is_instance_v<Operation, THRUST_EXT_STOCK(::cuda, maximum)>;
template <class Operation>
inline constexpr bool is_minimum_v = is_instance_v<Operation, THRUST_EXT_STOCK(::cuda, minimum)>;
template <class Operation>
inline constexpr bool is_less_v = is_instance_v<Operation, THRUST_EXT_STANDARD(less)>;
template <class Operation>
inline constexpr bool is_greater_v = is_instance_v<Operation, THRUST_EXT_STANDARD(greater)>;
template <class Operation>
inline constexpr bool is_bitwise_v =
    is_instance_v<Operation, THRUST_EXT_STANDARD(bit_and), THRUST_EXT_STANDARD(bit_or),
                  THRUST_EXT_STANDARD(bit_xor)>;

template <class Operation>
inline constexpr bool is_standard_operator_v =
    is_plus_v<Operation> || is_maximum_v<Operation> || is_minimum_v<Operation> ||
    is_less_v<Operation> || is_greater_v<Operation> || is_bitwise_v<Operation> ||
    is_instance_v<Operation, THRUST_EXT_STANDARD(minus), THRUST_EXT_STANDARD(multiplies),
                  THRUST_EXT_STANDARD(divides), THRUST_EXT_STANDARD(modulus),
                  THRUST_EXT_STANDARD(negate), THRUST_EXT_STANDARD(equal_to),
                  THRUST_EXT_STANDARD(not_equal_to), THRUST_EXT_STANDARD(less_equal),
                  THRUST_EXT_STANDARD(greater_equal), THRUST_EXT_STANDARD(logical_and),
                  THRUST_EXT_STANDARD(logical_or), THRUST_EXT_STANDARD(logical_not)>;

#undef THRUST_EXT_STANDARD
#undef THRUST_EXT_STOCK

template <class Function>
inline constexpr bool has_value_parameters_v = false;
template <class Result, class Class, class... Parameters>
inline constexpr bool has_value_parameters_v<Result (Class::*)(Parameters...)> =
    (is_number_v<Parameters> && ...);
template <class Result, class Class, class... Parameters>
inline constexpr bool has_value_parameters_v<Result (Class::*)(Parameters...) const> =
    (is_number_v<Parameters> && ...);

template <class Operation, class = void>
inline constexpr bool takes_values_v = false;
template <class Operation>
inline constexpr bool takes_values_v<Operation, std::void_t<decltype(&Operation::operator())>> =
    has_value_parameters_v<decltype(&Operation::operator())>;

//! Whether an operation cannot see the address of a `Value`, and so may be given a copy.
template <class Operation, class Value>
inline constexpr bool takes_copies_v =
    takes_values_v<Operation> || ::cuda::proclaims_copyable_arguments<Operation>::value ||
    (is_standard_operator_v<Operation> && is_number_v<Value>);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
