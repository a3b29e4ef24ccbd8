// A key is one value or a tuple of keys. Its fields are the values, numbered from the left.
#pragma once

#include <thrust_ext/detail/sort/key_code.h>

#include <thrust/memory.h>
#include <cuda/std/tuple>

#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Strips proxies: a Thrust reference gives its value, and a zip's row the tuple that it is.
template <class Element, class Pointer, class Derived>
THRUST_EXT_HOST_DEVICE std::remove_const_t<Element> plain_of(
    const thrust::reference<Element, Pointer, Derived>* key) {
  return *key;
}

template <class... Parts>
THRUST_EXT_HOST_DEVICE const ::cuda::std::tuple<Parts...>& plain_of(
    const ::cuda::std::tuple<Parts...>* key) {
  return *key;
}

template <class T, class = void>
struct plain {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): used only while the key lives
  THRUST_EXT_HOST_DEVICE static const T& get(const T& key) { return key; }
};

template <class T>
struct plain<T, std::void_t<decltype(detail::plain_of(std::declval<const T*>()))>> {
  THRUST_EXT_HOST_DEVICE static decltype(auto) get(const T& key) {
    return detail::plain_of(::cuda::std::addressof(key));
  }
};

template <class T>
using plain_t = std::decay_t<decltype(plain<std::decay_t<T>>::get(std::declval<T>()))>;

template <class Key>
struct key_traits {
  static constexpr bool is_tuple = false;
  static constexpr int fields = 1;
  static constexpr bool has_codes = has_code_v<Key>;
  static constexpr int bits = code_bits<Key>;
  static constexpr std::size_t widest = sizeof(Key);
};

template <class... Parts>
struct key_traits<::cuda::std::tuple<Parts...>> {
  static constexpr bool is_tuple = true;
  static constexpr int fields = (0 + ... + key_traits<plain_t<Parts>>::fields);
  static constexpr bool has_codes = (key_traits<plain_t<Parts>>::has_codes && ...);
  static constexpr int bits = (0 + ... + key_traits<plain_t<Parts>>::bits);
  static constexpr std::size_t widest = ((key_traits<plain_t<Parts>>::widest > 4) || ...) ? 8 : 4;
};

//! Calls `visit(field, a_field, b_field)` on the fields of two keys in turn, with `field` an
//! `integral_constant`, until it returns something other than 0. Returns that.
THRUST_EXT_EITHER_SIDE
template <int Field = 0, std::size_t Part = 0, class A, class B, class Visit>
THRUST_EXT_HOST_DEVICE int visit_fields(const A& key_a, const B& key_b, const Visit& visit) {
  const auto& a = plain<A>::get(key_a);
  const auto& b = plain<B>::get(key_b);
  if constexpr (!key_traits<plain_t<A>>::is_tuple) {
    return visit(std::integral_constant<int, Field>{}, a, b);
  } else if constexpr (Part < ::cuda::std::tuple_size<plain_t<A>>::value) {
    constexpr int fields =
        key_traits<plain_t<::cuda::std::tuple_element_t<Part, plain_t<A>>>>::fields;
    const int result =
        detail::visit_fields<Field>(::cuda::std::get<Part>(a), ::cuda::std::get<Part>(b), visit);
    return result != 0 ? result : detail::visit_fields<Field + fields, Part + 1>(a, b, visit);
  } else {
    return 0;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
