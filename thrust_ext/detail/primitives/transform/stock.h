// Takes over `thrust::copy`, `copy_n` and `transform` when an input or the output is one of our
// iterators.
//
// Thrust calls each algorithm unqualified, with its policy as the most derived type.
// Argument-dependent lookup finds these overloads, and they bind that type exactly where Thrust's
// own bind a base. They accept only Thrust's own policies, so a user's system keeps its own
// overloads, whatever their form.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/primitives/transform/dispatch.h>
#include <thrust_ext/detail/system/stock_policy.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator, class = void>
inline constexpr bool has_random_access_v = false;
template <class Iterator>
inline constexpr bool has_random_access_v<
    Iterator, std::void_t<decltype(std::declval<const Iterator&>() + std::int64_t{})>> = true;

//! Left to Thrust are `thrust::seq` and users' policies, copies between systems, iterators without
//! random access and values that cannot be copied.
template <class Policy, class Output, class... Inputs>
constexpr bool takes_over() {
  if constexpr ((is_stock_host_policy_v<Policy> || is_stock_cuda_policy_v<Policy>) &&
                (is_ours_v<Output> || ... || is_ours_v<Inputs>) &&
                (has_random_access_v<Output> && ... && has_random_access_v<Inputs>)) {
    return (is_stock_cuda_policy_v<Policy> ||
            !(is_cuda_v<system_t<Output>> || ... || is_cuda_v<system_t<Inputs>>)) &&
           (std::is_copy_constructible_v<value_t<Inputs>> && ...);
  } else {
    return false;
  }
}

template <class Policy, class Output, class... Inputs>
using if_taken_over = std::enable_if_t<detail::takes_over<Policy, Output, Inputs...>(), int>;

template <class Policy>
inline constexpr passing stock_passing =
    is_stock_cuda_policy_v<Policy> ? passing::like_thrust_on_gpu : passing::like_thrust_on_host;

//! What Thrust's kernel does at a position, for `require_device_code`.
struct transform_directly {
#ifdef __CUDACC__
  template <class Output, class Operation, class... Inputs>
  __device__ void operator()(Output out, Operation operation, Inputs... inputs) const {
    *out = operation(thrust::raw_reference_cast(*inputs)...);
  }
#endif
};

template <class Policy, class Output, class Operation, class... Inputs>
void run_stock_call(Policy& policy, std::int64_t n, const Output& out, const Operation& operation,
                    const Inputs&... inputs) {
  THRUST_EXT_TRACE("stock call");
  constexpr bool is_copy = std::is_same_v<Operation, same_value>;
  detail::require_device_code<is_stock_cuda_policy_v<Policy> && !is_copy, transform_directly,
                              Output, Operation, Inputs...>();
  auto executor = detail::make_executor<Output>(policy, false);
  const auto write = [&](const auto& target, const auto&... sources) {
    if constexpr (is_copy) {
      detail::copy_items(executor, n, target, sources...);
    } else {
      detail::transform_items<stock_passing<Policy>>(executor, n, target, operation, sources...);
    }
  };
  // Only an operation on rows of references, or on proxies, may refuse copies.
  constexpr bool takes_copies = std::disjunction_v<
      std::bool_constant<is_copy ||
                         !((is_row_v<reference_t<Inputs>> || has_odd_reference_v<Inputs>) || ...)>,
      std::is_invocable<Operation&, value_t<Inputs>&...>>;
  detail::write_safely<takes_copies>(executor, n, out, write, inputs...);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Output, class Operation, class... Inputs>
THRUST_EXT_HOST_DEVICE Output stock_call(Policy& policy, std::int64_t n, Output out,
                                         Operation operation, const Inputs&... inputs) {
  constexpr bool is_read_only =
      is_ours_v<Output> && std::is_same_v<reference_t<Output>, value_t<Output>>;
  static_assert(!is_read_only, "thrust_ext: this call writes to an iterator that is read-only");
  if constexpr (!is_read_only) {
    // Device code loops, as it does in Thrust.
    if (is_on_host && n > 0) {
      detail::run_stock_call(policy, n, detail::unwrap(out), operation, detail::unwrap(inputs)...);
    }
#ifdef __CUDA_ARCH__
    for (std::int64_t i = 0; i < n; ++i) {
      detail::transform_one<stock_passing<Policy>>(i, out, operation, inputs...);
    }
#endif
  }
  return out + larger<std::int64_t>(n, 0);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Input, class Output, if_taken_over<Policy, Output, Input> = 0>
THRUST_EXT_HOST_DEVICE Output copy(Policy& policy, Input first, Input last, Output out) {
  return detail::stock_call(policy, last - first, out, same_value{}, first);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Input, class Size, class Output,
          if_taken_over<Policy, Output, Input> = 0>
THRUST_EXT_HOST_DEVICE Output copy_n(Policy& policy, Input first, Size n, Output out) {
  return detail::stock_call(policy, static_cast<std::int64_t>(n), out, same_value{}, first);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Input, class Output, class Operation,
          if_taken_over<Policy, Output, Input> = 0>
THRUST_EXT_HOST_DEVICE Output transform(Policy& policy, Input first, Input last, Output out,
                                        Operation operation) {
  return detail::stock_call(policy, last - first, out, operation, first);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class First, class Second, class Output, class Operation,
          if_taken_over<Policy, Output, First, Second> = 0>
THRUST_EXT_HOST_DEVICE Output transform(Policy& policy, First first, First last, Second second,
                                        Output out, Operation operation) {
  return detail::stock_call(policy, last - first, out, operation, first, second);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
