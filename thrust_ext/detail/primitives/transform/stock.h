// Takes over `thrust::copy`, `copy_n` and `transform` when an input or the output is one of our
// iterators.
//
// Thrust calls each algorithm unqualified, with its policy as the most derived type.
// Argument-dependent lookup finds these overloads, and they bind that type exactly where Thrust's
// own bind a base. An overload for the user's own policy is more specialised, and still wins.
#pragma once

#include <thrust_ext/detail/primitives/transform/dispatch.h>
#include <thrust_ext/detail/primitives/transform/stock_sum.h>

#include <thrust/system/cpp/detail/execution_policy.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator, class = void>
inline constexpr bool has_random_access_v = false;
template <class Iterator>
inline constexpr bool has_random_access_v<
    Iterator, std::void_t<decltype(std::declval<const Iterator&>() + std::int64_t{})>> = true;

//! Left to Thrust are `thrust::seq`, copies between systems, iterators without random access and
//! values that cannot be copied.
template <class Policy, class Output, class... Inputs>
constexpr bool takes_over() {
  // NOLINTBEGIN(bugprone-branch-clone): a later condition may not compile unless those before fail
  if constexpr (std::is_const_v<Policy> || !(is_ours_v<Output> || ... || is_ours_v<Inputs>) ||
                !(has_random_access_v<Output> && ... && has_random_access_v<Inputs>)) {
    return false;
  } else if constexpr (std::is_base_of_v<thrust::system::cpp::execution_policy<Policy>, Policy>) {
    return !is_cuda_v<system_t<Output>> &&
           ((!is_cuda_v<system_t<Inputs>> && std::is_copy_constructible_v<value_t<Inputs>>) && ...);
#ifdef __CUDACC__
  } else if constexpr (std::is_base_of_v<thrust::cuda::execution_policy<Policy>, Policy>) {
    return (std::is_copy_constructible_v<value_t<Inputs>> && ...);
#endif
  } else {
    return false;
  }
  // NOLINTEND(bugprone-branch-clone)
}

template <class Policy, class Output, class... Inputs>
using if_taken_over = std::enable_if_t<detail::takes_over<Policy, Output, Inputs...>(), int>;

template <class Policy, class Output, class Operation, class... Inputs>
void run_stock_call(Policy& policy, std::int64_t n, const Output& out, const Operation& operation,
                    const Inputs&... inputs) {
  THRUST_EXT_TRACE("stock call");
  auto executor = detail::make_executor<Output>(policy, false);
  const auto write = [&](const auto& target) {
    if constexpr (std::is_same_v<Operation, same_value>) {
      detail::copy_items(executor, n, target, inputs...);
    } else {
      detail::transform_items<passing::like_thrust>(executor, n, target, operation, inputs...);
    }
  };
  detail::write_safely(executor, n, out, write, inputs...);
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Output, class Operation, class... Inputs>
THRUST_EXT_HOST_DEVICE Output stock_call(Policy& policy, std::int64_t n, Output out,
                                         Operation operation, const Inputs&... inputs) {
  // Device code loops, as it does in Thrust.
  if (is_on_host && n > 0) {
    detail::run_stock_call(policy, n, detail::unwrap(out), operation, detail::unwrap(inputs)...);
  }
#ifdef __CUDA_ARCH__
  for (std::int64_t i = 0; i < n; ++i) {
    detail::transform_one<passing::like_thrust>(i, out, operation, inputs...);
  }
#endif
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
