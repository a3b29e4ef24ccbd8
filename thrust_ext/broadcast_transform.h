#pragma once

#include <thrust_ext/detail/executor.h>
#include <thrust_ext/matrix_shape.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/cuda/broadcast.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Matrix, class Operand, class Output, class Operation>
struct broadcast_one {
  Matrix matrix;
  coordinate index;
  Operand operand;
  Output out;
  mutable Operation operation;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    detail::write(out, i, operation(detail::read(matrix, i), detail::read(operand, index(i))));
  }
};

template <class Executor, class Matrix, class Operand, class Output, class Operation>
void broadcast_items(Executor& executor, Matrix matrix, std::int64_t size, const coordinate& index,
                     Operand operand, Output out, Operation operation) {
#ifdef __CUDACC__
  if constexpr (gpu::is_executor_v<Executor> && gpu::is_vectorizable_pointer_v<Matrix> &&
                gpu::is_vectorizable_pointer_v<Output> &&
                gpu::is_vectorizable_v<value_t<Operand>>) {
    gpu::enqueue_broadcast(executor.stream(), matrix, size, index, operand, out, operation);
  } else
#endif
  {
    executor.for_each(size, broadcast_one<Matrix, Operand, Output, Operation>{
                                matrix, index, operand, out, operation});
  }
}

template <class Policy, class Matrix, class Operand, class Output, class Operation>
Output broadcast(const thrust::execution_policy<Policy>& policy, Matrix matrix, std::int64_t size,
                 const coordinate& index, Operand operand, Output out, Operation operation) {
  if constexpr (require_writable<Output, value_or_t<Output, value_t<Matrix>>>()) {
    auto executor = make_executor(policy);
    broadcast_items(executor, detail::unwrap(matrix), size, index, detail::unwrap(operand),
                    detail::unwrap(out), operation);
    executor.wait();
  }
  return out + size;
}

}  // namespace detail

//! `out(i, j) = operation(matrix(i, j), row[j])`; returns the end of `out`, which may be `matrix`.
//! `row` must not overlap `out`.
template <class Policy, class Matrix, class Row, class Output, class Operation>
Output transform_with_row(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                          const matrix_shape& shape, Row row, Output out, Operation operation) {
  return detail::broadcast(policy, matrix, shape.size(), column_of(shape), row, out, operation);
}

template <class Matrix, class Row, class Output, class Operation>
Output transform_with_row(Matrix matrix, const matrix_shape& shape, Row row, Output out,
                          Operation operation) {
  return thrust_ext::transform_with_row(detail::policy_for<Matrix, Row, Output>(), matrix, shape,
                                        row, out, operation);
}

//! `out(i, j) = operation(matrix(i, j), column[i])`; returns the end of `out`, which may be
//! `matrix`. `column` must not overlap `out`.
template <class Policy, class Matrix, class Column, class Output, class Operation>
Output transform_with_column(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                             const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  return detail::broadcast(policy, matrix, shape.size(), row_of(shape), column, out, operation);
}

template <class Matrix, class Column, class Output, class Operation>
Output transform_with_column(Matrix matrix, const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  return thrust_ext::transform_with_column(detail::policy_for<Matrix, Column, Output>(), matrix,
                                           shape, column, out, operation);
}

THRUST_EXT_NAMESPACE_END
