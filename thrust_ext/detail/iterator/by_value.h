// Tells the operations that cannot see their arguments' addresses, and so may be given copies.
#pragma once

#include <thrust_ext/detail/core/numbers.h>

#include <cuda/functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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

//! `cuda::std::plus<>` and its kin, of any type.
template <class Operation>
inline constexpr bool is_standard_operator_v = false;
template <template <class> class Function, class T>
inline constexpr bool is_standard_operator_v<Function<T>> =
    // NOLINTNEXTLINE(modernize-use-transparent-functors): CCCL marks only the typed ones
    ::cuda::proclaims_copyable_arguments<Function<int>>::value;

template <class Operation, class Value>
inline constexpr bool takes_copies_v =
    takes_values_v<Operation> || ::cuda::proclaims_copyable_arguments<Operation>::value ||
    (is_standard_operator_v<Operation> && is_number_v<Value>);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
