// The accessor of `zip`.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/iterator/zip_reference.h>

#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class... Iterators>
struct zip_access {
  using value_type = ::cuda::std::tuple<value_t<Iterators>...>;
  using reference = zip_reference<reference_t<Iterators>...>;
  using system = common_system_t<system_t<Iterators>...>;

  ::cuda::std::tuple<Iterators...> columns;

  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    return row(i, std::index_sequence_for<Iterators...>{});
  }

  template <class Visit>
  void for_each_source(std::int64_t first, std::int64_t count, const Visit& visit) const {
    ::cuda::std::apply([&](const auto&... column) { (visit(column + first, count, walk{}), ...); },
                       columns);
  }

  THRUST_EXT_EITHER_SIDE
  template <std::size_t... Columns>
  THRUST_EXT_HOST_DEVICE reference row(std::int64_t i,
                                       std::index_sequence<Columns...> /*columns*/) const {
    return reference(std::in_place, *(::cuda::std::get<Columns>(columns) + i)...);
  }
};

template <class... Iterators>
using zip_iterator = indexed_iterator<zip_access<Iterators...>>;

template <class Iterator>
inline constexpr bool is_zip_v = false;
template <class... Iterators>
inline constexpr bool is_zip_v<zip_iterator<Iterators...>> = true;

template <class... Iterators>
zip_iterator<Iterators...> make_zip(const Iterators&... columns) {
  return zip_iterator<Iterators...>(zip_access<Iterators...>{{columns...}});
}

template <class Value>
inline constexpr bool holds_bool_v = std::is_same_v<Value, bool>;
template <class... Values>
inline constexpr bool holds_bool_v<::cuda::std::tuple<Values...>> = (holds_bool_v<Values> || ...);

//! Whether neighbouring elements may share a word, as the bits of a `std::vector<bool>` do. Threads
//! that write those at once lose each other's bits.
template <class Reference, class Value>
inline constexpr bool is_packed_v =
    holds_bool_v<Value> && std::is_void_v<typename referent<Reference>::type>;

template <template <class...> class Row, class... References, class... Values>
inline constexpr bool is_packed_v<Row<References...>, ::cuda::std::tuple<Values...>> =
    (holds_bool_v<Values> || ...) && (std::is_void_v<typename referent<References>::type> || ...);

}  // namespace detail
THRUST_EXT_NAMESPACE_END
