// Stable sorts of tables held as columns. Keys and values may each be one column, a `zip` or a
// `thrust::zip_iterator`. `order` is `ascending`, `descending` or an `order_by`; `less` and
// `greater` mean the first two, and any other comparator gets a comparison sort. See order.h for
// NaN and -0.0.
//
// All scratch is allocated before anything moves, so a throw leaves every column as it was.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/sort/host.h>
#include <thrust_ext/order.h>
#include <thrust_ext/zip.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/sort.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Request, class Compare>
void run_sort(const thrust::execution_policy<Policy>& policy, const Request& request,
              const Compare& compare) {
  if constexpr (require_sortable<Request, Compare>()) {
    auto executor = make_executor(policy);
    if (request.size > 0) {
      sort_rows(executor, request, as_order<value_t<decltype(Request::keys)>>(compare));
    }
  }
}

//! A tuple or pair of references, as `tie` gives, becomes one of values.
template <class Key, bool = key_traits<Key>::is_tuple>
struct stored_key {
  using type = Key;
};

template <template <class...> class Tuple, class... Parts>
struct stored_key<Tuple<Parts...>, true> {
  using type = Tuple<typename stored_key<std::decay_t<Parts>>::type...>;
};

template <class Rows, class KeyOf>
struct key_of_row {
  using key = typename stored_key<
      std::decay_t<::cuda::std::invoke_result_t<KeyOf&, const value_t<Rows>&>>>::type;

  Rows rows;
  mutable KeyOf key_of;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE key operator()(std::int64_t i) const {
    const value_t<Rows>& row = *(rows + i);
    return ::cuda::std::invoke(key_of, row);
  }
};

}  // namespace detail

//! Sorts the keys, and the values with them: a drop-in for `thrust::stable_sort_by_key`. A column
//! may be among both.
template <class Policy, class Keys, class Values, class Order = direction<false>>
void soa_sort_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                     Keys keys_last, Values values, Order order = Order()) {
  detail::run_sort(policy, detail::make_sort_request(keys_first, keys_last, detail::columns_of(values)),
                   order);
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
  detail::run_sort(policy, detail::make_sort_request(keys_first, keys_last, detail::no_columns{}),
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
  constexpr bool runs_on_gpu =
      detail::is_cuda_v<detail::policy_system_t<Policy>> && !std::is_member_object_pointer_v<KeyOf>;
  detail::require_device_code<runs_on_gpu, KeyOf, const detail::value_t<Rows>>();
  using function = detail::key_of_row<decltype(detail::unwrap(first)), KeyOf>;
  auto keys = detail::make_computed_iterator<detail::system_t<Rows>, typename function::key>(
      function{detail::unwrap(first), key_of});
  using request =
      detail::sort_request<decltype(keys), detail::no_columns, decltype(detail::columns_of(first))>;
  detail::run_sort(policy, request{keys, {}, detail::columns_of(first), detail::length_of(first, last)},
                   order);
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
  const auto request = detail::make_argsort_request(keys_first, keys_last, indices);
  detail::run_sort(policy, request, order);
  return indices + request.size;
}

template <class Keys, class Indices, class Order = direction<false>>
Indices argsort(Keys keys_first, Keys keys_last, Indices indices, Order order = Order()) {
  return thrust_ext::argsort(detail::policy_for<Keys, Indices>(), keys_first, keys_last, indices,
                             order);
}

THRUST_EXT_NAMESPACE_END
