// The one entry of every sort and of `soa_permute`, and the choice of system.
#pragma once

#include <thrust_ext/detail/sort/host.h>
#include <thrust_ext/detail/system/find.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/sort.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Executor, class Request, class Compare, class Hint = no_hint>
void sort_rows(Executor& executor, const Request& request, const Compare& compare,
               [[maybe_unused]] const Hint& hint = {}) {
  if constexpr (detail::require_sortable<Request, Compare>()) {
    const auto order = detail::as_order<value_t<decltype(Request::keys)>>(compare);
    if (request.size == 0) {
      return;
    }
    if constexpr (is_host_executor_v<Executor>) {
      detail::sort_on_host(executor, request, order);
    } else {
#ifdef __CUDACC__
      gpu::sort_rows(executor, request, order, hint);
#endif
    }
  }
}

template <class Policy, class Request, class Compare>
void run_sort(const thrust::execution_policy<Policy>& policy, const Request& request,
              const Compare& compare) {
  auto executor = detail::make_executor<decltype(request.columns())>(policy, false);
  detail::sort_rows(executor, request, compare);
}

template <class Indices>
struct is_bad_index {
  Indices indices;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t i) const {
    // A negative index converts to 2^63 or more.
    return static_cast<std::uint64_t>(detail::read(indices, i)) >= static_cast<std::uint64_t>(size);
  }
};

template <class Policy, class Columns, class Indices>
void permute_rows(const thrust::execution_policy<Policy>& policy, const Columns& columns,
                  std::int64_t n, const Indices& indices) {
  auto executor = detail::make_executor<Columns>(policy);
  if (const std::int64_t bad =
          detail::first_position(executor, n, is_bad_index<Indices>{indices, n});
      bad < n) {
    detail::fail<std::invalid_argument>("the index at position ", bad, ", ",
                                        detail::fetch_element(executor, indices, bad),
                                        ", is outside [0, ", n, ")");
  }
  detail::with_index_type(n, [&](auto index) {
    // A copy, because the indices may themselves be one of the columns.
    const auto permutation = detail::make_scratch<decltype(index)>(executor, n);
    executor.for_each(n, copy_one<Indices, decltype(index)>{indices, permutation.data()});
    detail::move_rows(executor, columns, permutation.data(), n);
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
