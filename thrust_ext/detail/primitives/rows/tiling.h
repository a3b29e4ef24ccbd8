// Cuts a matrix into the tiles through which it is transposed.
#pragma once

#include <thrust_ext/detail/core/divisor.h>
#include <thrust_ext/detail/primitives/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct matrix_tile {
  std::int64_t first_line;
  std::int64_t first_place;
  int lines;
  int places;
};

//! Tiles are square, or take short lines whole, on either side of the transpose. Those that are
//! numbered one after another are neighbours along the axis with fewer, so that a memory sector
//! which two of them share is still in the cache.
template <int Side>
class matrix_tiling {
 public:
  static constexpr int most_items = Side * Side;

  matrix_tiling(std::int64_t line_count, std::int64_t line_length)
      : line_count_(line_count), line_length_(line_length) {
    const auto fitting = [](std::int64_t other) {
      return static_cast<int>(most_items / other / (Side / 2) * (Side / 2));
    };
    if (line_length < 2 * Side && line_length <= line_count) {
      places_ = static_cast<int>(line_length);
      lines_ = fitting(line_length);
    } else if (line_count < 2 * Side) {
      lines_ = static_cast<int>(line_count);
      places_ = fitting(line_count);
    }
    const std::int64_t down = ::cuda::ceil_div(line_count, lines_);
    const std::int64_t across = ::cuda::ceil_div(line_length, places_);
    tile_count_ = down * across;
    goes_down_ = down < across;
    inner_ = divisor(lesser(down, across));
  }

  THRUST_EXT_HOST_DEVICE std::int64_t line_count() const { return line_count_; }
  THRUST_EXT_HOST_DEVICE std::int64_t line_length() const { return line_length_; }
  std::int64_t tile_count() const { return tile_count_; }

  THRUST_EXT_HOST_DEVICE matrix_tile operator()(std::int64_t tile) const {
    const auto [outer, inner] = inner_.divide(tile);
    const std::int64_t line = (goes_down_ ? inner : outer) * lines_;
    const std::int64_t place = (goes_down_ ? outer : inner) * places_;
    return {line, place, static_cast<int>(lesser<std::int64_t>(lines_, line_count_ - line)),
            static_cast<int>(lesser<std::int64_t>(places_, line_length_ - place))};
  }

 private:
  std::int64_t line_count_;
  std::int64_t line_length_;
  int lines_ = Side;
  int places_ = Side;
  std::int64_t tile_count_;
  bool goes_down_;
  divisor inner_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
