#pragma once

#include <thrust_ext/detail/iterator/segmented.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! One coordinate of a position in storage order: its line, or its place in the line.
class coordinate {
 public:
  coordinate() = default;
  THRUST_EXT_HOST_DEVICE coordinate(std::int64_t line_count, std::int64_t line_length, bool is_line)
      : lines_(line_count, line_length), is_line_(is_line) {}

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    return is_line_ ? lines_.segment_of(position) : lines_.locate(position).rank;
  }

  THRUST_EXT_HOST_DEVICE const uniform_index& lines() const { return lines_; }
  THRUST_EXT_HOST_DEVICE bool is_line() const { return is_line_; }

 private:
  uniform_index lines_;
  bool is_line_ = true;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
