#pragma once

#include <thrust_ext/detail/matrix/broadcast.h>
#include <thrust_ext/matrix_shape.h>

THRUST_EXT_NAMESPACE_BEGIN

//! `out(i, j) = operation(matrix(i, j), row[j])`; returns the end of `out`, which may be `matrix`.
//! `row` has `shape.columns()` elements, and may be part of that too: its values are those from
//! before the call.
template <class Policy, class Matrix, class Row, class Output, class Operation>
Output transform_with_row(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                          const matrix_shape& shape, Row row, Output out, Operation operation) {
  THRUST_EXT_NVTX_RANGE();
  return detail::broadcast(policy, matrix, column_of(shape), row, out, operation);
}

template <class Matrix, class Row, class Output, class Operation>
Output transform_with_row(Matrix matrix, const matrix_shape& shape, Row row, Output out,
                          Operation operation) {
  return thrust_ext::transform_with_row(detail::policy_for<Matrix, Row, Output>(), matrix, shape,
                                        row, out, operation);
}

//! `out(i, j) = operation(matrix(i, j), column[i])`; returns the end of `out`, which may be
//! `matrix`. `column` has `shape.rows()` elements, and may be part of that too: its values are
//! those from before the call.
template <class Policy, class Matrix, class Column, class Output, class Operation>
Output transform_with_column(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                             const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  THRUST_EXT_NVTX_RANGE();
  return detail::broadcast(policy, matrix, row_of(shape), column, out, operation);
}

template <class Matrix, class Column, class Output, class Operation>
Output transform_with_column(Matrix matrix, const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  return thrust_ext::transform_with_column(detail::policy_for<Matrix, Column, Output>(), matrix,
                                           shape, column, out, operation);
}

THRUST_EXT_NAMESPACE_END
