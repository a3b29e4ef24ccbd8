// A key is one value, or a tuple or pair of keys. Its fields are the values, numbered from the
// left.
#pragma once

#include <thrust_ext/detail/keys/code.h>

#include <thrust/memory.h>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include <tuple>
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

struct plain_pair {
  template <class Pair>
  THRUST_EXT_HOST_DEVICE static auto get(const Pair& key) {
    return ::cuda::std::tie(key.first, key.second);
  }
};

template <class First, class Second>
struct plain<::cuda::std::pair<First, Second>> : plain_pair {};

template <class First, class Second>
struct plain<std::pair<First, Second>> : plain_pair {};

template <class... Parts>
struct plain<std::tuple<Parts...>> {
  static constexpr auto get(const std::tuple<Parts...>& key) {
    return std::apply([](const auto&... parts) { return ::cuda::std::tie(parts...); }, key);
  }
};

//! One step towards a plain key: a value that is no proxy, or a `cuda::std::tuple`.
template <class T>
using plain_t = std::decay_t<decltype(plain<std::decay_t<T>>::get(::cuda::std::declval<T>()))>;

template <class Key, class Plain = plain_t<Key>>
struct key_traits : key_traits<Plain> {};

template <class Key>
struct key_traits<Key, Key> {
  using plain_type = Key;
  static constexpr bool is_tuple = false;
  static constexpr int fields = 1;
  static constexpr bool has_codes = has_code_v<Key>;
  static constexpr int bits = code_bits<Key>;
  static constexpr std::size_t widest = sizeof(Key);
};

template <class... Parts>
struct key_traits<::cuda::std::tuple<Parts...>, ::cuda::std::tuple<Parts...>> {
  using plain_type = ::cuda::std::tuple<Parts...>;
  static constexpr bool is_tuple = true;
  static constexpr int fields = (0 + ... + key_traits<Parts>::fields);
  static constexpr bool has_codes = (key_traits<Parts>::has_codes && ...);
  static constexpr int bits = (0 + ... + key_traits<Parts>::bits);
  static constexpr std::size_t widest = ((key_traits<Parts>::widest > 4) || ...) ? 8 : 4;
};

//! Calls `visit(field, a_field, b_field)` on the fields of two keys in turn, with `field` an
//! `integral_constant`, until it returns something other than 0. Returns that.
THRUST_EXT_EITHER_SIDE
template <int Field = 0, std::size_t Part = 0, class A, class B, class Visit>
THRUST_EXT_HOST_DEVICE int visit_fields(const A& a, const B& b, const Visit& visit) {
  if constexpr (!std::is_same_v<plain_t<A>, A> || !std::is_same_v<plain_t<B>, B>) {
    return detail::visit_fields<Field>(plain<A>::get(a), plain<B>::get(b), visit);
  } else if constexpr (!key_traits<A>::is_tuple) {
    return visit(std::integral_constant<int, Field>{}, a, b);
  } else if constexpr (Part < ::cuda::std::tuple_size<A>::value) {
    constexpr int fields = key_traits<::cuda::std::tuple_element_t<Part, A>>::fields;
    const int result =
        detail::visit_fields<Field>(::cuda::std::get<Part>(a), ::cuda::std::get<Part>(b), visit);
    return result != 0 ? result : detail::visit_fields<Field + fields, Part + 1>(a, b, visit);
  } else {
    return 0;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
