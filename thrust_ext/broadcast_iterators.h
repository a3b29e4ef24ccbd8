// Iterators that walk a matrix in its storage order and yield something of each element's row or
// column. All are lazy and read-only.
#pragma once

#include <thrust_ext/detail/matrix/broadcast.h>
#include <thrust_ext/matrix_shape.h>

THRUST_EXT_NAMESPACE_BEGIN

//! `row[j]` at element (i, j): the one row, repeated down the matrix.
//!
//!     row  a b c, row_major(2, 3)   ->   a b c a b c
THRUST_EXT_EITHER_SIDE
template <class Row>
THRUST_EXT_HOST_DEVICE auto make_row_broadcast_iterator(Row row, const matrix_shape& shape) {
  return detail::make_broadcast_iterator(row, column_of(shape));
}

//! `column[i]` at element (i, j): the one column, repeated across the matrix.
//!
//!     column  a b, row_major(2, 3)   ->   a a a b b b
THRUST_EXT_EITHER_SIDE
template <class Column>
THRUST_EXT_HOST_DEVICE auto make_column_broadcast_iterator(Column column,
                                                           const matrix_shape& shape) {
  return detail::make_broadcast_iterator(column, row_of(shape));
}

//! i at element (i, j): keys for the stock `_by_key` algorithms over a row-major matrix.
THRUST_EXT_HOST_DEVICE inline auto make_row_index_iterator(const matrix_shape& shape) {
  return detail::make_broadcast_iterator(detail::positions(), row_of(shape));
}

//! j at element (i, j): keys for the stock `_by_key` algorithms over a column-major matrix.
THRUST_EXT_HOST_DEVICE inline auto make_column_index_iterator(const matrix_shape& shape) {
  return detail::make_broadcast_iterator(detail::positions(), column_of(shape));
}

THRUST_EXT_NAMESPACE_END
