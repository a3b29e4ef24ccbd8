// The system of a policy, and the policy of a call that was given none.
#pragma once

#include <thrust_ext/detail/core/traits.h>

#include <thrust/execution_policy.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class = void>
struct policy_system {
  using type = thrust::host_system_tag;  // thrust::seq
};

template <class Policy>
struct policy_system<Policy, std::void_t<typename Policy::tag_type>> {
  // A tag used as a policy inherits the `tag_type` of the system that its own builds on.
  using type = std::conditional_t<std::is_same_v<Policy, thrust::device_system_tag> ||
                                      std::is_same_v<Policy, thrust::host_system_tag>,
                                  Policy, typename Policy::tag_type>;
};

template <class Policy>
using policy_system_t = typename policy_system<Policy>::type;

//! The policy of a call that was given none.
template <class... Systems>
auto policy_for_systems() {
  using system = common_system_t<Systems...>;
  constexpr bool mixed = std::is_same_v<system, host_and_device_memory_are_mixed_so_pass_a_policy>;
  static_assert(!mixed,
                "thrust_ext: this call mixes host and device iterators. A raw pointer means the "
                "host: wrap it in thrust::device_pointer_cast, or pass thrust::device first");
  if constexpr (mixed || std::is_same_v<system, thrust::any_system_tag>) {
    return thrust::device_system_tag{};
  } else {
    return system{};
  }
}

template <class... Iterators>
auto policy_for() {
  return detail::policy_for_systems<system_t<Iterators>...>();
}

//! Whether a call under `Policy` can read memory that belongs to `System`.
template <class Policy, class System>
constexpr bool require_reachable() {
  constexpr bool reachable = std::is_same_v<System, thrust::any_system_tag> ||
                             is_cuda_v<System> == is_cuda_v<policy_system_t<Policy>>;
  static_assert(reachable,
                "thrust_ext: these segments are in another system's memory than the call runs on. "
                "Build them from iterators of that system, or with the same policy");
  return reachable;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
