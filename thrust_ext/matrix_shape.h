#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/coordinate.h>

THRUST_EXT_NAMESPACE_BEGIN

enum class layout : std::uint8_t { row_major, column_major };

//! The size and storage order of a dense matrix. A *line* is what lies contiguous in storage: a row
//! of a row-major matrix, a column of a column-major one.
class matrix_shape {
 public:
  matrix_shape() = default;

  //! Throws `std::invalid_argument` for a negative extent and `std::overflow_error` for more than
  //! 2^63 - 1 elements. In device code those trap.
  THRUST_EXT_HOST_DEVICE matrix_shape(std::int64_t rows, std::int64_t columns, layout storage)
      : rows_(detail::non_negative("the number of rows", rows)),
        columns_(detail::non_negative("the number of columns", columns)),
        layout_(storage) {
    detail::require_size(rows, columns);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t rows() const { return rows_; }
  THRUST_EXT_HOST_DEVICE std::int64_t columns() const { return columns_; }
  THRUST_EXT_HOST_DEVICE std::int64_t size() const { return rows_ * columns_; }
  THRUST_EXT_HOST_DEVICE bool is_row_major() const { return layout_ == layout::row_major; }
  THRUST_EXT_HOST_DEVICE std::int64_t line_count() const {
    return is_row_major() ? rows_ : columns_;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t line_length() const {
    return is_row_major() ? columns_ : rows_;
  }

 private:
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  layout layout_ = layout::row_major;
};

THRUST_EXT_HOST_DEVICE inline matrix_shape row_major(std::int64_t rows, std::int64_t columns) {
  return {rows, columns, layout::row_major};
}

THRUST_EXT_HOST_DEVICE inline matrix_shape column_major(std::int64_t rows, std::int64_t columns) {
  return {rows, columns, layout::column_major};
}

//! A function object from a position in storage order to its row, with no hardware division.
struct row_of : detail::coordinate {
  row_of() = default;
  THRUST_EXT_HOST_DEVICE explicit row_of(const matrix_shape& shape)
      : coordinate(shape.line_count(), shape.line_length(), shape.is_row_major()) {}
};

//! A function object from a position in storage order to its column, with no hardware division.
struct column_of : detail::coordinate {
  column_of() = default;
  THRUST_EXT_HOST_DEVICE explicit column_of(const matrix_shape& shape)
      : coordinate(shape.line_count(), shape.line_length(), !shape.is_row_major()) {}
};

THRUST_EXT_NAMESPACE_END
