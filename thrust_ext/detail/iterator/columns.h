// A table as a flat tuple of column iterators, whichever zips it came in.
#pragma once

#include <thrust_ext/detail/iterator/adaptors.h>
#include <thrust_ext/detail/iterator/zip.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator>
auto columns_of(const Iterator& given);

template <class Tuple>
auto columns_from(const Tuple& iterators, std::int64_t row) {
  return ::cuda::std::apply(
      [row](const auto&... each) {
        return ::cuda::std::tuple_cat(detail::columns_of(each + row)...);
      },
      iterators);
}

template <class Iterator>
auto columns_of(const Iterator& given) {
  const auto rows = detail::iterator_of(given);
  using rows_type = std::decay_t<decltype(rows)>;
  if constexpr (is_zip_v<rows_type>) {
    return detail::columns_from(rows.access().columns, rows.position());
  } else if constexpr (is_stock_zip_v<rows_type>) {
    return detail::columns_from(adaptor<rows_type>::parts(rows), 0);
  } else {
    return ::cuda::std::make_tuple(detail::unwrap(rows));
  }
}

using no_columns = ::cuda::std::tuple<>;

//! Given at most one column and then a stand-in: that column, or else the stand-in.
template <class First, class... Rest>
First first_of(First first, Rest... /*rest*/) {
  return first;
}

template <class Columns>
inline constexpr bool are_writable_v = false;
template <class... Iterators>
inline constexpr bool are_writable_v<::cuda::std::tuple<Iterators...>> =
    (is_writable_v<Iterators> && ...);

template <class Columns>
inline constexpr bool are_copyable_v = false;
template <class... Iterators>
inline constexpr bool are_copyable_v<::cuda::std::tuple<Iterators...>> =
    (std::is_copy_constructible_v<value_t<Iterators>> && ...);

template <class Columns>
constexpr bool require_writable_columns() {
  static_assert(
      are_writable_v<Columns>,
      "thrust_ext: a sort moves its keys and values, but a column is read-only. Use argsort "
      "for keys that are read-only or computed");
  static_assert(are_copyable_v<Columns>,
                "thrust_ext: rows are copied before any is overwritten, but a column cannot be "
                "copied. Use argsort, and move that column yourself");
  return are_writable_v<Columns> && are_copyable_v<Columns>;
}

template <class Iterator>
inline constexpr bool shares_words_v = is_packed_v<reference_t<Iterator>, value_t<Iterator>>;
template <class... Iterators>
inline constexpr bool shares_words_v<::cuda::std::tuple<Iterators...>> =
    (shares_words_v<Iterators> || ...);

//! Calls `function` with a value of the narrowest type that numbers `size` rows.
template <class Function>
void with_index_type(std::int64_t size, const Function& function) {
  if (size <= UINT32_MAX) {
    function(std::uint32_t{});
  } else {
    function(std::uint64_t{});
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
