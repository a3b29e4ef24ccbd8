#pragma once

#include <thrust_ext/detail/iterator/contents.h>
#include <thrust_ext/detail/primitives/transform/stock.h>
#include <thrust_ext/matrix_shape.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Walks a matrix, stored as `shape` says, in the other storage order.
//!
//!     a b c d e f, row_major(2, 3)   ->   a d b e c f
//!
//! Lazy, and writable if `matrix` is.
THRUST_EXT_EITHER_SIDE
template <class Matrix>
THRUST_EXT_HOST_DEVICE auto make_transpose_iterator(Matrix matrix, const matrix_shape& shape) {
  return detail::make_segmented_iterator<true>(
      detail::transposed_contents<Matrix>{matrix, shape.line_count(), shape.line_length()},
      detail::uniform_index(shape.line_length(), shape.line_count()));
}

THRUST_EXT_NAMESPACE_END
