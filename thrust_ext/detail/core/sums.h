// The one rule for sums: the types that they are formed in, and the range that they lie in.
//
// Integers are summed as mathematical numbers. Floats are summed in `float` or wider over a few
// thousand items, by a short tree, and in `double` from there on.
#pragma once

#include <thrust_ext/detail/core/conversion.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The widest sum that an output of unknown range is given.
template <class Item>
using wide_sum_t =
    std::conditional_t<is_real_v<Item>, holds_both_t<Item, float>,
                       std::conditional_t<sizeof(Item) <= 4, std::int64_t, widest_whole_t<Item>>>;

//! The types in which a reduction or a scan by segment sums `Item`s, from an `Init` into `Output`.
template <class Item, class Init, class Output, bool = is_real_v<Item>>
struct sum_types {
  using wide = holds_both_t<wide_sum_t<Item>, std::conditional_t<is_real_v<Init>, Init, float>>;
  //! Within a tile, of at most 2^15 items.
  using local = holds_both_t<wide, result_t<Output, wide>>;
  //! Across tiles.
  using carry = holds_both_t<local, double>;
  //! With the `init`.
  using total = carry;
};

template <class Item, class Init, class Output>
struct sum_types<Item, Init, Output, false> {
  using wide = std::conditional_t<is_real_v<Init>, holds_both_t<holds_both_t<Item, float>, Init>,
                                  wide_sum_t<Item>>;
  using carry = std::conditional_t<sizeof(Item) <= 8, int128, exact_number>;
  using local = std::conditional_t<sizeof(Item) <= 2, int,
                                   std::conditional_t<sizeof(Item) <= 4, std::int64_t, carry>>;
  using total = std::conditional_t<is_integer_v<Init>, carry, exact_number>;
};

//! The integers that some sums lie between.
struct sum_range {
  int128 least;
  int128 greatest;

  //! For `start` plus up to `count` integers of type `Item`.
  template <class Item>
  static sum_range of(int128 start, std::int64_t count) {
    // No input comes near this many items, and the products stay within 128 bits.
    const int128 items = lesser(count, std::int64_t{1} << 60);
    return {start + (items * std::numeric_limits<Item>::min()),
            start + (items * std::numeric_limits<Item>::max())};
  }

  template <class Result>
  bool fits() const {
    constexpr int128 bound = int128{1} << lesser(digits<Result>, 126);
    return greatest < bound && least >= (has_sign_v<Result> ? -bound : 0);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
