// Reduces the rows of each segment, in storage order. In a row-major matrix that is the fold of
// rows. In a column-major one each column is a flat range with the same segments.
#pragma once

#include <thrust_ext/detail/index/repeated.h>
#include <thrust_ext/detail/segments/fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Matrix, class Index, class Output, class Fold>
Output reduce_row_groups(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                         bool is_row_major, std::int64_t columns, const Index& rows, Output out,
                         const Fold& fold) {
  constexpr fold_kind kind = fold_kind::reduction;
  detail::require_size(rows.segment_count(), columns);
  if (is_row_major && columns > 1) {
    return detail::fold_by_segment<kind>(policy, matrix, rows, columns, out, fold);
  }
  if constexpr (is_uniform_v<Index>) {
    return detail::fold_by_segment<kind>(
        policy, matrix, uniform_index(rows.segment_count() * columns, rows.longest()), one_column{},
        out, fold);
  } else {
    return detail::fold_by_segment<kind>(policy, matrix, repeated_index<Index>(rows, columns),
                                         one_column{}, out, fold);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
