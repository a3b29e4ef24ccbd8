// Reduces the rows of each segment, in storage order. In a row-major matrix that is the fold of
// rows. In a column-major one each column is a flat range with the same segments.
#pragma once

#include <thrust_ext/detail/segments/fold.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! An index, over and over.
template <class Index>
class repeated_index {
 public:
  repeated_index(const Index& index, std::int64_t times)
      : index_(index),
        times_(times),
        items_(index.item_count()),
        segments_(index.segment_count()) {}

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const {
    return index_.segment_count() * times_;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return index_.item_count() * times_; }
  THRUST_EXT_HOST_DEVICE std::int64_t longest() const { return index_.longest(); }
  THRUST_EXT_HOST_DEVICE bool may_have_empty() const { return index_.may_have_empty(); }
  THRUST_EXT_HOST_DEVICE static bool has_ordinals() { return false; }
  THRUST_EXT_HOST_DEVICE static std::int64_t segment_of_ordinal(std::int64_t ordinal) {
    return ordinal;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    const auto [time, own] = segments_.divide(segment);
    return (time * index_.item_count()) + index_.offset(own);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    const auto [time, own] = items_.divide(position);
    return (time * index_.segment_count()) + index_.segment_of(own);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_after(std::int64_t segment) const {
    return segment_of(offset(segment + 1));
  }

  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_at(std::int64_t position) const {
    const std::int64_t own = items_.remainder(position);
    return own + N <= index_.item_count() ? index_.template starts_at<N>(own)
                                          : detail::walk_starts<N>(*this, position);
  }

 private:
  Index index_;
  std::int64_t times_;
  divisor items_;
  divisor segments_;
};

template <class Policy, class Matrix, class Index, class Output, class Fold>
Output reduce_row_groups(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                         bool is_row_major, std::int64_t columns, const Index& rows, Output out,
                         const Fold& fold) {
  if constexpr (detail::require_reachable<Policy, typename Index::system>()) {
    detail::require_size(rows.segment_count(), columns);
    if (is_row_major && columns > 1) {
      return detail::reduce_by_segment(policy, matrix, rows, columns, out, fold);
    }
    if constexpr (is_uniform_v<Index>) {
      return detail::reduce_by_segment(
          policy, matrix, uniform_index(rows.segment_count() * columns, rows.longest()),
          one_column{}, out, fold);
    } else {
      return detail::reduce_by_segment(policy, matrix, repeated_index<Index>(rows, columns),
                                       one_column{}, out, fold);
    }
  } else {
    return out;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
