// `soa_sort_by`: a sort by a function of each row.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/sort/dispatch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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

//! Compares rows by their keys, while both rows live.
template <class KeyOf, class Key, class Compare>
struct compare_keys_of {
  mutable KeyOf key_of;
  mutable Compare compare;

  THRUST_EXT_EITHER_SIDE
  template <class Row>
  THRUST_EXT_HOST_DEVICE bool operator()(const Row& a, const Row& b) const {
    return compare(Key(::cuda::std::invoke(key_of, a)), Key(::cuda::std::invoke(key_of, b)));
  }
};

template <class Policy, class Rows, class KeyOf, class Compare>
void sort_by_key_of(const thrust::execution_policy<Policy>& policy, Rows first, std::int64_t n,
                    const KeyOf& key_of, const Compare& compare) {
  constexpr bool runs_on_gpu =
      is_cuda_v<policy_system_t<Policy>> && !std::is_member_object_pointer_v<KeyOf>;
  detail::require_device_code<runs_on_gpu, KeyOf, const value_t<Rows>>();
  using function = key_of_row<unwrapped_t<Rows>, KeyOf>;
  using key = typename function::key;
  const auto sort = [&](auto keys, const auto& order) {
    const auto columns = detail::columns_of(first);
    detail::sort_rows(policy,
                      sort_request<decltype(keys), no_columns, std::decay_t<decltype(columns)>>{
                          keys, {}, columns, n},
                      order);
  };
  // A row behind a proxy is a temporary, and a key that is not just numbers may point into it.
  if constexpr (std::is_lvalue_reference_v<reference_t<unwrapped_t<Rows>>> ||
                key_traits<key>::has_codes) {
    sort(detail::make_computed_iterator<system_t<Rows>, key>(
             function{detail::unwrap(first), key_of}),
         compare);
  } else {
    const auto order = detail::as_order<key>(compare);
    using order_type = std::decay_t<decltype(order)>;
    detail::require_key_comparison<is_cuda_v<policy_system_t<Policy>>, order_type, key>();
    sort(first, compare_keys_of<KeyOf, key, order_type>{key_of, order});
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
