// Stable sorts of tables held as columns. Keys and values may each be one column, a `zip` or a
// `thrust::zip_iterator`. `order` is `ascending`, `descending` or an `order_by`; `less` and
// `greater` mean the first two, and any other comparator gets a comparison sort. See order.h for
// NaN and -0.0.
//
// Every column is random access and as long as the keys, and writable if it is to be moved.
// All scratch is allocated before anything moves, so a throw leaves every column as it was.
#pragma once

#include <thrust_ext/detail/sort/by_key_of.h>
#include <thrust_ext/order.h>
#include <thrust_ext/zip.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Sorts the keys, and the values with them: a drop-in for `thrust::stable_sort_by_key`. A column
//! may be among both.
template <class Policy, class Keys, class Values, class Order = direction<false>>
void soa_sort_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                     Keys keys_last, Values values, Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  detail::sort_rows(
      policy, detail::make_sort_request(keys_first, keys_last, detail::columns_of(values)), order);
}

template <class Keys, class Values, class Order = direction<false>>
void soa_sort_by_key(Keys keys_first, Keys keys_last, Values values, Order order = Order()) {
  thrust_ext::soa_sort_by_key(detail::policy_for<Keys, Values>(), keys_first, keys_last, values,
                              order);
}

//! Sorts the keys alone.
template <class Policy, class Keys, class Order = direction<false>>
void soa_sort(const thrust::execution_policy<Policy>& policy, Keys keys_first, Keys keys_last,
              Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  detail::sort_rows(policy, detail::make_sort_request(keys_first, keys_last, detail::no_columns{}),
                    order);
}

template <class Keys, class Order = direction<false>>
void soa_sort(Keys keys_first, Keys keys_last, Order order = Order()) {
  thrust_ext::soa_sort(detail::policy_for<Keys>(), keys_first, keys_last, order);
}

//! Sorts rows or structs by `key_of(row)`, a number or a tuple of numbers. `key_of` may be called
//! several times for a row, and may be a pointer to a field.
template <class Policy, class Rows, class KeyOf, class Order = direction<false>>
void soa_sort_by(const thrust::execution_policy<Policy>& policy, Rows first, Rows last,
                 KeyOf key_of, Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  detail::sort_by_key_of(policy, first, detail::length_of(first, last), key_of, order);
}

template <class Rows, class KeyOf, class Order = direction<false>>
void soa_sort_by(Rows first, Rows last, KeyOf key_of, Order order = Order()) {
  thrust_ext::soa_sort_by(detail::policy_for<Rows>(), first, last, key_of, order);
}

//! Writes the permutation that sorts the keys, and returns the end of `indices`. The keys are left
//! alone, and may be read-only or computed.
//!
//!     6 4 3 5   ->   2 1 3 0
//!
//! Throws `std::overflow_error` if the index type cannot number the rows.
template <class Policy, class Keys, class Indices, class Order = direction<false>>
Indices argsort(const thrust::execution_policy<Policy>& policy, Keys keys_first, Keys keys_last,
                Indices indices, Order order = Order()) {
  THRUST_EXT_NVTX_RANGE();
  const auto request = detail::make_argsort_request(keys_first, keys_last, indices);
  detail::sort_rows(policy, request, order);
  return indices + request.size;
}

template <class Keys, class Indices, class Order = direction<false>>
Indices argsort(Keys keys_first, Keys keys_last, Indices indices, Order order = Order()) {
  return thrust_ext::argsort(detail::policy_for<Keys, Indices>(), keys_first, keys_last, indices,
                             order);
}

THRUST_EXT_NAMESPACE_END
