// What a wrap-around scan can write: its sums, its heads, or nothing.
#pragma once

#include <thrust_ext/detail/core/exact_float.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Converts `sum` and returns whether `result` then has exactly its value.
template <class Result, class Sum>
THRUST_EXT_HOST_DEVICE bool convert_sum(Sum sum, Result& result) {
  if constexpr (std::is_same_v<Result, Sum>) {
    result = sum;
    return true;
  } else if constexpr (!std::is_floating_point_v<Sum>) {
    result = static_cast<Result>(sum);
    return static_cast<Sum>(result) == sum && (std::is_signed_v<Result> || sum >= 0);
  } else if constexpr (std::is_same_v<Result, float>) {
    result = exact_float(sum);
    return is_nan(sum) || exact_double(result) == sum;
  } else if constexpr (std::is_floating_point_v<Result>) {
    result = exact_double(sum);
    return true;
  } else {
    const double wide = exact_double(sum);
    const int128 whole =
        !is_nan(sum) && wide > -0x1p65 && wide < 0x1p65 ? static_cast<int128>(wide) : 0;
    return convert_sum(whole, result) && !is_nan(sum) && static_cast<double>(whole) == wide;
  }
}

//! Receives the running sums.
template <class Output, class Item>
struct sum_sink {
  static constexpr bool takes_sums = true;
  //! An output that is not of numbers, such as a discard iterator, is given the widest of the kind.
  using widest = std::conditional_t<
      std::is_floating_point_v<Item>, Item,
      std::conditional_t<std::is_same_v<Item, std::uint64_t>, Item, std::int64_t>>;
  using value_type =
      std::conditional_t<std::is_arithmetic_v<value_t<Output>>, value_t<Output>, widest>;

  Output out;

  THRUST_EXT_HOST_DEVICE sum_sink from(std::int64_t position) const { return {out + position}; }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int position, Sum sum, bool /*starts*/) const {
    value_type result{};
    if (!convert_sum(sum, result)) {
      return false;
    }
    detail::write(out, position, result);
    return true;
  }
};

//! Receives a bit for each item that starts a segment. Passes start on word boundaries, and store
//! every word that they reach.
struct head_sink {
  static constexpr bool takes_sums = false;
  using value_type = char;

  std::uint32_t* words;

  THRUST_EXT_HOST_DEVICE head_sink from(std::int64_t position) const {
    return {words + (position / 32)};
  }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int position, Sum /*sum*/, bool starts) const {
    std::uint32_t& word = words[position / 32];
    word = (position % 32 == 0 ? 0 : word) | (std::uint32_t{starts} << (position % 32));
    return true;
  }
};

//! For passes that only want the state.
struct no_sink {
  THRUST_EXT_HOST_DEVICE static no_sink from(std::int64_t /*position*/) { return {}; }
  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int /*position*/, Sum /*sum*/, bool /*starts*/) const {
    return true;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
