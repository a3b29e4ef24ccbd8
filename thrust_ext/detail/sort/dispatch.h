// The one entry of every flat sort, and the choice of system.
#pragma once

#include <thrust_ext/detail/sort/host.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/sort.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! `hint` has a `least` and a `greatest` key, or is `no_hint`.
template <class Policy, class Request, class Compare, class Hint = no_hint>
void sort_rows(const Policy& policy, const Request& request, const Compare& compare,
               [[maybe_unused]] const Hint& hint = {}) {
  if constexpr (detail::require_sortable<Request, Compare>()) {
    auto executor = detail::make_executor<decltype(request.columns())>(policy, false);
    const auto order = detail::as_order<value_t<decltype(Request::keys)>>(compare);
    if (request.size == 0) {
      return;
    }
    if constexpr (is_host_executor_v<decltype(executor)>) {
      detail::sort_on_host(executor, request, order);
    } else {
#ifdef __CUDACC__
      gpu::sort_rows(executor, request, order, hint);
#endif
    }
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
