// When a wrap-around scan restarts, and what it carries from one chunk of a stream to the next.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/core/exact_float.h>

THRUST_EXT_NAMESPACE_BEGIN

enum class wrap_mode : std::uint8_t { before, after, padded };

//! Made by `wrap_before`, `wrap_after` and `wrap_padded`. It is data only, and deliberately not
//! callable: the step it describes is not associative, so `thrust::inclusive_scan` would silently
//! get it wrong.
template <class Threshold, wrap_mode Mode>
class wrap_rule {
  static_assert(detail::is_integer_v<Threshold> || std::is_floating_point_v<Threshold>,
                "thrust_ext: a rule is a number, wrap_before(number) or wrap_after(number)");

 public:
  //! Throws `std::invalid_argument` for a NaN.
  explicit wrap_rule(Threshold threshold) : threshold_(threshold) {
    if (detail::is_nan(threshold)) {
      detail::fail<std::invalid_argument>("the threshold is NaN");
    }
  }

  //! A copy of this rule that also ends a segment at `count` items, a number of any integer type.
  //! Throws `std::invalid_argument` if that is below 1.
  [[nodiscard]] wrap_rule max_items(detail::int128 count) const {
    if (count < 1) {
      detail::fail<std::invalid_argument>("max_items must be at least 1, but is ", count);
    }
    wrap_rule copy = *this;
    copy.item_limit_ = detail::clamp_to<std::int64_t>(count, INT64_MAX);
    return copy;
  }

  Threshold threshold() const { return threshold_; }
  std::int64_t item_limit() const { return item_limit_; }

 private:
  Threshold threshold_;
  std::int64_t item_limit_ = INT64_MAX;
};

//! The item that would take the sum past `threshold` starts a segment. A bare number means this.
//!
//!     4 6 3 5 4 2, threshold 10   ->   4 10 | 3 8 | 4 6
template <class Threshold>
wrap_rule<Threshold, wrap_mode::before> wrap_before(Threshold threshold) {
  return wrap_rule<Threshold, wrap_mode::before>(threshold);
}

//! The item that takes the sum to `threshold` or beyond ends its segment.
//!
//!     4 6 3 5 4 2, threshold 10   ->   4 10 | 3 8 12 | 2
template <class Threshold>
wrap_rule<Threshold, wrap_mode::after> wrap_after(Threshold threshold) {
  return wrap_rule<Threshold, wrap_mode::after>(threshold);
}

//! For `wrap_segments` of non-negative integers. A segment costs its item count times its largest
//! item, and the item that would take that past `threshold` starts a segment.
//!
//!     2 2 7 1 3, threshold 12   ->   2 2 | 7 | 1 3
template <class Threshold>
wrap_rule<Threshold, wrap_mode::padded> wrap_padded(Threshold threshold) {
  return wrap_rule<Threshold, wrap_mode::padded>(threshold);
}

//! The segment that is still open after the items of type `T` scanned so far. Trivially copyable.
template <class T>
struct wrap_state {
  using sum_type = std::conditional_t<std::is_floating_point_v<T>, T, detail::int128>;

  sum_type sum = 0;
  std::int64_t count = 0;  //!< Items in the open segment; 0 before the first item.
};

THRUST_EXT_NAMESPACE_END
