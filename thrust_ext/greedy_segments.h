#pragma once

#include <thrust_ext/detail/wrap/greedy.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

namespace detail {

template <class Policy, class Fits, class Allocator>
auto make_greedy_segments(const thrust::execution_policy<Policy>& policy, std::int64_t n,
                          const Fits& fits, std::optional<std::int64_t> limit,
                          const Allocator& allocator) {
  return detail::make_marked_segments<true>(policy, allocator,
                                            detail::non_negative("the item count", n), limit,
                                            [&](auto& executor, const start_bitmap& starts) {
                                              detail::mark_greedy_heads(executor, fits, starts);
                                            });
}

}  // namespace detail

//! Cuts positions 0 to `n` greedily: from its first position, each segment is the longest for which
//! `fits(first, last)` holds, and has at least one item.
//!
//! `fits` is called only with 0 <= first < last <= n, in any order and in parallel. Once it is
//! false it must stay so as `last` grows; otherwise the cuts are valid but unspecified. Throws
//! `std::invalid_argument` for a negative `n`.
template <class Policy, class Fits, class Allocator = detail::policy_allocator_t<Policy>,
          detail::if_allocator<Allocator> = 0>
auto greedy_segments(const thrust::execution_policy<Policy>& policy, std::int64_t n, Fits fits,
                     const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_greedy_segments(policy, n, fits, std::nullopt, allocator);
}

template <class Policy, class Fits, class Allocator = detail::policy_allocator_t<Policy>>
auto greedy_segments(const thrust::execution_policy<Policy>& policy, std::int64_t n, Fits fits,
                     at_most limit, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_greedy_segments(policy, n, fits, limit.count, allocator);
}

//! On the device system.
template <class Fits, class... Rest>
auto greedy_segments(std::int64_t n, Fits fits, const Rest&... rest) {
  return thrust_ext::greedy_segments(thrust::device_system_tag{}, n, fits, rest...);
}

THRUST_EXT_NAMESPACE_END
