#pragma once

#include <thrust_ext/detail/sort/permute.h>

THRUST_EXT_NAMESPACE_BEGIN

//! In place, row i becomes the old row `indices[i]`. Indices may repeat.
//!
//!     rows     a b c
//!     indices  2 0 0   ->   c a a
//!
//! The rows are writable: one column or a `zip`. `indices` has an integer for each.
//! Throws `std::invalid_argument` for an index out of range, before anything moves.
template <class Policy, class Rows, class Indices>
void soa_permute(const thrust::execution_policy<Policy>& policy, Rows first, Rows last,
                 Indices indices) {
  THRUST_EXT_NVTX_RANGE();
  const auto columns = detail::columns_of(first);
  if constexpr (detail::require_integers<Indices>() &&
                detail::require_writable_columns<std::decay_t<decltype(columns)>>()) {
    detail::permute_rows(policy, columns, detail::length_of(first, last), detail::unwrap(indices));
  }
}

template <class Rows, class Indices>
void soa_permute(Rows first, Rows last, Indices indices) {
  thrust_ext::soa_permute(detail::policy_for<Rows, Indices>(), first, last, indices);
}

THRUST_EXT_NAMESPACE_END
