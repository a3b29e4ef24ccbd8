// From the arguments of a public sort to a request and an order, with the checks that need no data.
#pragma once

#include <thrust_ext/detail/core/conversion.h>
#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/core/operations.h>
#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/order.h>

#include <cuda/std/functional>

#include <functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The keys of a sort, and what it does with the permutation that it finds.
template <class Keys, class KeyColumns, class ValueColumns>
struct sort_request {
  Keys keys;
  KeyColumns key_columns;  // the keys again, if they move
  ValueColumns value_columns;
  std::int64_t size;

  auto columns() const { return ::cuda::std::tuple_cat(key_columns, value_columns); }

  sort_request slice(std::int64_t first, std::int64_t length) const {
    return {keys + first, detail::columns_from(key_columns, first),
            detail::columns_from(value_columns, first), length};
  }
};

template <class Keys, class Indices>
struct argsort_request {
  Keys keys;
  Indices indices;
  std::int64_t size;

  auto columns() const { return ::cuda::std::make_tuple(indices); }
};

struct no_hint {};

//! The integers that an output of indices or positions is given.
template <class Indices>
using written_index_t = std::conditional_t<is_stored_v<Indices>, value_t<Indices>, std::int64_t>;

template <class Index, class Indices>
struct write_index {
  const Index* permutation;
  Indices indices;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    detail::write(indices, i, static_cast<written_index_t<Indices>>(permutation[i]));
  }
};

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

template <class Keys, class KeyColumns, class ValueColumns>
constexpr bool require_outputs(const sort_request<Keys, KeyColumns, ValueColumns>* /*type*/) {
  return detail::require_writable_columns<
      decltype(std::declval<sort_request<Keys, KeyColumns, ValueColumns>>().columns())>();
}

template <class Keys, class Indices>
constexpr bool require_outputs(const argsort_request<Keys, Indices>* /*type*/) {
  return detail::require_integers<written_index_t<Indices>*>() &&
         detail::require_writable<Indices, written_index_t<Indices>>();
}

template <class Request, class Compare>
constexpr bool require_sortable() {
  return detail::require_order<decltype(Request::keys), Compare>() &&
         detail::require_outputs(static_cast<const Request*>(nullptr));
}

template <class Keys, class ValueColumns>
auto make_sort_request(Keys first, Keys last, const ValueColumns& values) {
  return sort_request<decltype(detail::unwrap(first)), decltype(detail::columns_of(first)),
                      ValueColumns>{detail::unwrap(first), detail::columns_of(first), values,
                                    detail::length_of(first, last)};
}

template <class Keys, class Indices>
auto make_argsort_request(Keys first, Keys last, Indices indices) {
  const std::int64_t n = detail::length_of(first, last);
  if constexpr (is_integer_v<written_index_t<Indices>>) {
    if (n > 0 && !detail::in_range<written_index_t<Indices>>(n - 1)) {
      fail<std::overflow_error>("the index type cannot hold ", n - 1, ", the last of ", n, " rows");
    }
  }
  return argsort_request<decltype(detail::unwrap(first)), decltype(detail::unwrap(indices))>{
      detail::unwrap(first), detail::unwrap(indices), n};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
