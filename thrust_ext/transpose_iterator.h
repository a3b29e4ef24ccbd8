#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/matrix_shape.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct transposed_position {
  divisor line_count;
  std::int64_t line_length = 0;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    const auto [place, line] = line_count.divide(position);
    return (line * line_length) + place;
  }
};

}  // namespace detail

//! Walks a matrix, stored as `shape` says, in the other storage order.
//!
//!     a b c d e f, row_major(2, 3)   ->   a d b e c f
//!
//! Lazy, and writable if `matrix` is.
THRUST_EXT_EITHER_SIDE
template <class Matrix>
THRUST_EXT_HOST_DEVICE auto make_transpose_iterator(Matrix matrix, const matrix_shape& shape) {
  return detail::make_permuting_iterator(
      matrix,
      detail::transposed_position{detail::divisor(shape.line_count()), shape.line_length()});
}

THRUST_EXT_NAMESPACE_END
