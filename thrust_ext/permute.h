#pragma once

#include <thrust_ext/detail/system/find.h>
#include <thrust_ext/detail/primitives/rows/host.h>
#include <thrust_ext/detail/sort/request.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Indices>
struct is_bad_index {
  Indices indices;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t i) const {
    // A negative index converts to 2^63 or more.
    return static_cast<std::uint64_t>(detail::read(indices, i)) >= static_cast<std::uint64_t>(size);
  }
};

}  // namespace detail

//! In place, row i becomes the old row `indices[i]`. Indices may repeat.
//!
//!     rows     a b c
//!     indices  2 0 0   ->   c a a
//!
//! Throws `std::invalid_argument` for an index out of range, before anything moves.
template <class Policy, class Rows, class Indices>
void soa_permute(const thrust::execution_policy<Policy>& policy, Rows first, Rows last,
                 Indices indices) {
  const auto columns = detail::columns_of(first);
  if constexpr (detail::require_integers<Indices>() &&
                detail::require_writable_columns<std::decay_t<decltype(columns)>>()) {
    const std::int64_t n = detail::length_of(first, last);
    auto order = detail::unwrap(indices);
    auto executor = detail::make_executor(policy);
    const std::int64_t bad =
        detail::first_position(executor, n, detail::is_bad_index<decltype(order)>{order, n});
    if (bad < n) {
      detail::fail<std::invalid_argument>("the index at position ", bad, ", ",
                                          detail::fetch_element(executor, order, bad),
                                          ", is outside [0, ", n, ")");
    }
    move_rows(executor, columns, order, n);
  }
}

template <class Rows, class Indices>
void soa_permute(Rows first, Rows last, Indices indices) {
  thrust_ext::soa_permute(detail::policy_for<Rows, Indices>(), first, last, indices);
}

THRUST_EXT_NAMESPACE_END
