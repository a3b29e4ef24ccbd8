// The accessor of `make_row_gather_iterator`. A row-major result is chosen lines of the matrix, and
// a column-major one is chosen elements of each line.
#pragma once

#include <thrust_ext/detail/iterator/contents.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Matrix, class Rows>
struct chosen_lines {
  static constexpr contents_kind kind = contents_kind::plain;

  Matrix matrix;
  Rows rows;
  std::int64_t line_length;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Matrix operator()(std::int64_t line) const {
    return matrix + (static_cast<std::int64_t>(detail::read(rows, line)) * line_length);
  }
};

template <class Rows>
struct chosen_row {
  values_at<Rows> rows;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return rows(i); }
};

template <class Matrix, class Rows>
struct chosen_elements {
  static constexpr contents_kind kind = contents_kind::plain;

  Matrix matrix;
  Rows rows;
  std::int64_t line_length;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t line) const {
    return detail::make_mapped_iterator<true>(matrix + (line * line_length),
                                              chosen_row<Rows>{{rows}});
  }
};

template <class Matrix, class Rows>
struct row_gather_access {
  using value_type = value_t<Matrix>;
  using reference = reference_t<Matrix>;
  using system = common_system_t<system_t<Matrix>, system_t<Rows>>;
  static constexpr bool reads_spans = true;
  static constexpr bool is_dense = true;
  static constexpr bool writes_spans = true;
  static constexpr bool may_repeat = false;

  Matrix matrix;
  std::int64_t matrix_size;
  std::int64_t line_length;  // of the matrix
  bool is_row_major;
  Rows rows;
  uniform_index lines;  // of the result

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    const place at = lines.locate(i);
    const auto row =
        static_cast<std::int64_t>(detail::read(rows, is_row_major ? at.segment : at.rank));
    return *(matrix +
             (is_row_major ? (row * line_length) + at.rank : (at.segment * line_length) + row));
  }

  THRUST_EXT_EITHER_SIDE
  template <class Use>
  THRUST_EXT_HOST_DEVICE auto with_segments(const Use& use) const {
    return is_row_major ? use(chosen_lines<Matrix, Rows>{matrix, rows, line_length}, lines)
                        : use(chosen_elements<Matrix, Rows>{matrix, rows, line_length}, lines);
  }

  template <class Visit>
  void for_each_source(std::int64_t /*first*/, std::int64_t /*count*/, const Visit& visit) const {
    visit(matrix, matrix_size, walk::scattered());
    visit(rows, is_row_major ? lines.segment_count() : lines.longest(), walk::scattered());
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
