#pragma once

#include <thrust_ext/detail/segments/for_each.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Calls `function(position, segment, rank)` once for every position, in parallel. Work is split
//! evenly whatever the segments' lengths. `runs` is any kind of segments, and `function` is
//! copyable and callable where the policy runs. Throws `std::invalid_argument` unless
//! `runs.first_offset()` is 0.
template <class Policy, class Segments, class Function, class = detail::index_t<Segments>>
void for_each_item(const thrust::execution_policy<Policy>& policy, const Segments& runs,
                   Function function) {
  THRUST_EXT_NVTX_RANGE();
  detail::visit_items(policy, detail::index_for_items(runs), function);
}

template <class Segments, class Function, class = detail::index_t<Segments>>
void for_each_item(const Segments& runs, Function function) {
  thrust_ext::for_each_item(detail::policy_on<Segments>(), runs, function);
}

THRUST_EXT_NAMESPACE_END
