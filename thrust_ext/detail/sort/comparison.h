// From the comparator that a sort is given to the order that it runs.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/core/operations.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/order.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Compare>
inline constexpr bool is_order_v = std::is_base_of_v<order_comparator<Compare>, Compare>;

//! The order that `less` or `greater` stands for; any other comparator as it is.
template <class Key, class Compare>
auto as_order(const Compare& compare) {
  constexpr bool takes_keys =
      std::is_void_v<operand_t<Compare>> || std::is_same_v<operand_t<Compare>, Key>;
  if constexpr (takes_keys && (is_less_v<Compare> || is_greater_v<Compare>)) {
    return direction<is_greater_v<Compare>>{};
  } else {
    return compare;
  }
}

template <class Compare, class Key>
inline constexpr bool is_radix_sortable_v = is_order_v<Compare> && key_traits<Key>::has_codes;

//! Makes the calls that an order object makes on a key, for `require_device_code`.
struct use_fields {
#ifdef __CUDACC__
  template <class... Parts>
  __device__ void operator()(const Parts&... parts) const {
    (use(parts), ...);
  }

  template <class Key>
  __device__ void use(const Key& key) const {
    if constexpr (!std::is_same_v<plain_t<Key>, Key>) {
      use(plain<Key>::get(key));
    } else if constexpr (key_traits<Key>::is_tuple) {
      ::cuda::std::apply(*this, key);
    } else if constexpr (!has_code_v<Key>) {
      static_cast<void>(key < key);
    }
  }
#endif
};

template <bool OnGpu, class Compare, class Key>
void require_key_comparison() {
  detail::require_device_code<OnGpu, std::conditional_t<is_order_v<Compare>, use_fields, Compare>,
                              const Key, const Key>();
}

//! Compares row numbers by their keys.
template <class Keys, class Compare>
struct compare_rows {
  Keys keys;
  mutable Compare compare;

  THRUST_EXT_EITHER_SIDE
  template <class Index>
  THRUST_EXT_HOST_DEVICE bool operator()(Index a, Index b) const {
    // References bind to stored keys without a copy, and to the values of proxies.
    const value_t<Keys>& key_a = *(keys + static_cast<std::int64_t>(a));
    const value_t<Keys>& key_b = *(keys + static_cast<std::int64_t>(b));
    return compare(key_a, key_b);
  }
};

template <class Keys, class Compare>
constexpr bool require_order() {
  if constexpr (is_order_v<Compare>) {
    return detail::require_directions<Compare, value_t<Keys>>();
  } else {
    return true;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
