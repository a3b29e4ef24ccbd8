// `reduce_segments` along one axis of a matrix of either layout, which is read in storage order.
// `matrix` has `shape.size()` elements, and `out` has room for every result. Each call returns the
// end of its output.
#pragma once

#include <thrust_ext/detail/matrix/reduce.h>
#include <thrust_ext/matrix_shape.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! `runs` divides the rows. The result has the matrix's layout and one row for each segment,
//! reduced column by column. Over a row gather this is an embedding bag.
//!
//!     1 2 | 3 4 | 5 6, counts 2 0 1   ->   4 6 | 0 0 | 5 6
//!
//! Throws `std::invalid_argument` unless `runs.item_count()` is `shape.rows()`.
template <class Policy, class Matrix, class Segments, class Output,
          class T = detail::value_t<Matrix>, class Operation = ::cuda::std::plus<>,
          class = detail::index_t<Segments>>
Output reduce_row_segments(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                           const matrix_shape& shape, const Segments& runs, Output out,
                           T init = T(), Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  if (runs.item_count() != shape.rows()) {
    detail::fail<std::invalid_argument>("the segments hold ", runs.item_count(),
                                        " rows, but the matrix has ", shape.rows());
  }
  return detail::reduce_row_groups(
      policy, matrix, shape.is_row_major(), shape.columns(), detail::index_for_items(runs), out,
      detail::make_fold<detail::value_t<Matrix>, Output>(init, operation));
}

template <class Matrix, class Segments, class Output, class T = detail::value_t<Matrix>,
          class Operation = ::cuda::std::plus<>, class = detail::index_t<Segments>>
Output reduce_row_segments(Matrix matrix, const matrix_shape& shape, const Segments& runs,
                           Output out, T init = T(), Operation operation = Operation()) {
  return thrust_ext::reduce_row_segments(detail::policy_on<Segments, Matrix, Output>(), matrix,
                                         shape, runs, out, init, operation);
}

//! One result per column: `init` combined with the column's elements in order.
template <class Policy, class Matrix, class Output, class T = detail::value_t<Matrix>,
          class Operation = ::cuda::std::plus<>>
Output reduce_columns(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                      const matrix_shape& shape, Output out, T init = T(),
                      Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::reduce_row_groups(
      policy, matrix, shape.is_row_major(), shape.columns(), detail::uniform_index(1, shape.rows()),
      out, detail::make_fold<detail::value_t<Matrix>, Output>(init, operation));
}

template <class Matrix, class Output, class T = detail::value_t<Matrix>,
          class Operation = ::cuda::std::plus<>>
Output reduce_columns(Matrix matrix, const matrix_shape& shape, Output out, T init = T(),
                      Operation operation = Operation()) {
  return thrust_ext::reduce_columns(detail::policy_for<Matrix, Output>(), matrix, shape, out, init,
                                    operation);
}

//! One result per row: `init` combined with the row's elements in order.
template <class Policy, class Matrix, class Output, class T = detail::value_t<Matrix>,
          class Operation = ::cuda::std::plus<>>
Output reduce_rows(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                   const matrix_shape& shape, Output out, T init = T(),
                   Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  // These are the columns of the transpose, which has the other layout.
  return detail::reduce_row_groups(
      policy, matrix, !shape.is_row_major(), shape.rows(),
      detail::uniform_index(1, shape.columns()), out,
      detail::make_fold<detail::value_t<Matrix>, Output>(init, operation));
}

template <class Matrix, class Output, class T = detail::value_t<Matrix>,
          class Operation = ::cuda::std::plus<>>
Output reduce_rows(Matrix matrix, const matrix_shape& shape, Output out, T init = T(),
                   Operation operation = Operation()) {
  return thrust_ext::reduce_rows(detail::policy_for<Matrix, Output>(), matrix, shape, out, init,
                                 operation);
}

THRUST_EXT_NAMESPACE_END
