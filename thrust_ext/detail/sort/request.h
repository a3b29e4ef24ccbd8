// From the arguments of a public sort to a request, with the checks that need no data.
#pragma once

#include <thrust_ext/detail/core/conversion.h>
#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/detail/sort/comparison.h>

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

//! Makes a permutation that moves nothing. A flag in `only_if` can leave it as it is.
template <class Index>
struct number_rows {
  Index* permutation;
  const std::uint32_t* only_if = nullptr;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t row) const {
    if (only_if == nullptr || *only_if != 0) {
      permutation[row] = static_cast<Index>(row);
    }
  }
};

template <class Index, class Indices>
struct write_index {
  const Index* permutation;
  Indices indices;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    detail::write(indices, i, static_cast<written_index_t<Indices>>(permutation[i]));
  }
};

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
