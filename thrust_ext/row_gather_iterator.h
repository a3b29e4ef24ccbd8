#pragma once

#include <thrust_ext/detail/matrix/row_gather.h>
#include <thrust_ext/detail/primitives/transform/stock.h>
#include <thrust_ext/matrix_shape.h>

THRUST_EXT_NAMESPACE_BEGIN

//! A matrix, of the same layout, whose row i is row `rows_first[i]` of `matrix`.
//!
//!     a b | c d | e f, rows 2 0 0   ->   e f | a b | a b
//!
//! Lazy, and writable if `matrix` is, which is a scatter. The rows are not checked, as in
//! `thrust::permutation_iterator`. Throws `std::overflow_error` for more than 2^63 - 1 elements.
template <class Matrix, class Rows>
auto make_row_gather_iterator(Matrix matrix, const matrix_shape& shape, Rows rows_first,
                              Rows rows_last) {
  detail::require_integers<Rows>();
  const matrix_shape result(detail::length_of(rows_first, rows_last), shape.columns(),
                            shape.is_row_major() ? layout::row_major : layout::column_major);
  using access = detail::row_gather_access<Matrix, Rows>;
  return detail::indexed_iterator<access>(
      access{matrix, shape.size(), shape.line_length(), shape.is_row_major(), rows_first,
             detail::uniform_index(result.line_count(), result.line_length())});
}

THRUST_EXT_NAMESPACE_END
