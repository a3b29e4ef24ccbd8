// `reduce_segments` along one axis of a matrix. Along the storage order it reads at full speed;
// across it, reads are a line apart.
#pragma once

#include <thrust_ext/detail/primitives/fold/dispatch.h>
#include <thrust_ext/transpose_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct multiple_of {
  std::int64_t step;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return i * step; }
};

template <class Policy, class Matrix, class Output, class T, class Operation>
Output reduce_axis(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                   const matrix_shape& shape, bool along_lines, Output out, const T& init,
                   const Operation& operation) {
  const auto reduce = [&](auto items, std::int64_t count, std::int64_t length) {
    return reduce_between(policy, items, shape.size(), make_computed_iterator(multiple_of{length}),
                          count, out, init, operation);
  };
  return along_lines ? reduce(matrix, shape.line_count(), shape.line_length())
                     : reduce(thrust_ext::make_transpose_iterator(matrix, shape),
                              shape.line_length(), shape.line_count());
}

}  // namespace detail

//! One result per row: `init` combined with the row's elements in order. Returns the end of `out`.
template <class Policy, class Matrix, class Output, class T = detail::accumulator_t<Matrix, Output>,
          class Operation = ::cuda::std::plus<>>
Output reduce_rows(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                   const matrix_shape& shape, Output out, T init = T(),
                   Operation operation = Operation()) {
  return detail::reduce_axis(policy, matrix, shape, shape.is_row_major(), out, init, operation);
}

template <class Matrix, class Output, class T = detail::accumulator_t<Matrix, Output>,
          class Operation = ::cuda::std::plus<>>
Output reduce_rows(Matrix matrix, const matrix_shape& shape, Output out, T init = T(),
                   Operation operation = Operation()) {
  return thrust_ext::reduce_rows(detail::policy_for<Matrix, Output>(), matrix, shape, out, init,
                                 operation);
}

//! One result per column: `init` combined with the column's elements in order. Returns the end of
//! `out`.
template <class Policy, class Matrix, class Output, class T = detail::accumulator_t<Matrix, Output>,
          class Operation = ::cuda::std::plus<>>
Output reduce_columns(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                      const matrix_shape& shape, Output out, T init = T(),
                      Operation operation = Operation()) {
  return detail::reduce_axis(policy, matrix, shape, !shape.is_row_major(), out, init, operation);
}

template <class Matrix, class Output, class T = detail::accumulator_t<Matrix, Output>,
          class Operation = ::cuda::std::plus<>>
Output reduce_columns(Matrix matrix, const matrix_shape& shape, Output out, T init = T(),
                      Operation operation = Operation()) {
  return thrust_ext::reduce_columns(detail::policy_for<Matrix, Output>(), matrix, shape, out, init,
                                    operation);
}

THRUST_EXT_NAMESPACE_END
