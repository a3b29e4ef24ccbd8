#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/scratch_objects.h>
#include <thrust_ext/matrix_shape.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/transform/cuda/spans.cuh>
#endif

#include <functional>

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
  if constexpr (!is_host_executor_v<Executor> && gpu::is_vectorizable_pointer_v<Matrix> &&
                gpu::is_vectorizable_pointer_v<Output> &&
                gpu::is_vectorizable_v<value_t<Operand>>) {
    gpu::enqueue_broadcast(executor.stream(), matrix, size, index, operand, out, operation);
  } else
#endif
  {
    require_device_code<!is_host_executor_v<Executor>, Operation, value_t<Matrix>,
                        value_t<Operand>>();
    executor.for_each(size, broadcast_one<Matrix, Operand, Output, Operation>{
                                matrix, index, operand, out, operation});
  }
}

//! False only if writing `size` elements of `out` cannot change `count` elements of `operand`.
template <class Operand, class Output>
bool may_overlap(Operand operand, std::int64_t count, Output out, std::int64_t size) {
  if constexpr (std::is_pointer_v<Operand> && std::is_pointer_v<Output>) {
    const auto is_before = [](const void* a, const void* b) { return std::less<>{}(a, b); };
    return is_before(operand, out + size) && is_before(out, operand + count);
  } else {
    return !std::is_same_v<system_t<Operand>, thrust::any_system_tag>;
  }
}

//! Calls `use` with the operand or, where the output may overwrite that, with a copy of it.
template <class Executor, class Operand, class Output, class Use>
void with_safe_operand(Executor& executor, Operand operand, std::int64_t count, Output out,
                       std::int64_t size, const Use& use) {
  using value = value_t<Operand>;
  if constexpr (std::is_trivially_destructible_v<value> || is_host_executor_v<Executor>) {
    if (size > 0 && detail::may_overlap(operand, count, out, size)) {
      scratch_objects<value, Executor> copy(executor, count);
      copy.construct(values_at<Operand, value>{operand});
      // A pointer keeps its type, so that both calls share one kernel.
      use(std::conditional_t<std::is_pointer_v<Operand>, Operand, value*>{copy.data()});
      return;
    }
  }
  use(operand);
}

template <class Policy, class Matrix, class Operand, class Output, class Operation>
Output broadcast(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                 const matrix_shape& shape, const coordinate& index, Operand operand, Output out,
                 Operation operation) {
  if constexpr (require_writable<Output, value_or_t<Output, value_t<Matrix>>>()) {
    auto executor = make_executor(policy);
    const std::int64_t count = index.is_line() ? shape.line_count() : shape.line_length();
    with_safe_operand(executor, detail::unwrap(operand), count, detail::unwrap(out), shape.size(),
                      [&](auto safe) {
                        broadcast_items(executor, detail::unwrap(matrix), shape.size(), index, safe,
                                        detail::unwrap(out), operation);
                        executor.wait();
                      });
  }
  return out + shape.size();
}

}  // namespace detail

//! `out(i, j) = operation(matrix(i, j), row[j])`; returns the end of `out`, which may be `matrix`.
//! `row` may be part of that too: its values are those from before the call.
template <class Policy, class Matrix, class Row, class Output, class Operation>
Output transform_with_row(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                          const matrix_shape& shape, Row row, Output out, Operation operation) {
  return detail::broadcast(policy, matrix, shape, column_of(shape), row, out, operation);
}

template <class Matrix, class Row, class Output, class Operation>
Output transform_with_row(Matrix matrix, const matrix_shape& shape, Row row, Output out,
                          Operation operation) {
  return thrust_ext::transform_with_row(detail::policy_for<Matrix, Row, Output>(), matrix, shape,
                                        row, out, operation);
}

//! `out(i, j) = operation(matrix(i, j), column[i])`; returns the end of `out`, which may be
//! `matrix`. `column` may be part of that too: its values are those from before the call.
template <class Policy, class Matrix, class Column, class Output, class Operation>
Output transform_with_column(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                             const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  return detail::broadcast(policy, matrix, shape, row_of(shape), column, out, operation);
}

template <class Matrix, class Column, class Output, class Operation>
Output transform_with_column(Matrix matrix, const matrix_shape& shape, Column column, Output out,
                             Operation operation) {
  return thrust_ext::transform_with_column(detail::policy_for<Matrix, Column, Output>(), matrix,
                                           shape, column, out, operation);
}

THRUST_EXT_NAMESPACE_END
