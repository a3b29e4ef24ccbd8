// A bit for each position, set if a segment starts there. Builders, the wrap-around scan and the
// sorts within segments all pass starts in this form.
//
//     counts  2 3 1   ->   positions 0, 2 and 5   ->   word 0 is 100101 in binary
#pragma once

#include <thrust_ext/detail/core/atomic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A view of the words. Stored bits past `size` are 0, and that of position 0 may be either.
struct start_bitmap {
  std::uint32_t* words = nullptr;  // null if no position is marked
  std::int64_t size = 0;
  bool starts_at_zero = true;  // whatever its stored bit

  THRUST_EXT_HOST_DEVICE static std::int64_t words_for(std::int64_t positions) {
    return (positions + 31) / 32;
  }

  THRUST_EXT_HOST_DEVICE bool exists() const { return words != nullptr; }

  //! The bitmap from the word that holds `position` on.
  THRUST_EXT_HOST_DEVICE start_bitmap from(std::int64_t position) const {
    return {exists() ? words + (position / 32) : nullptr, size - (position & -32)};
  }

  //! The stored word that holds `position`.
  THRUST_EXT_HOST_DEVICE std::uint32_t around(int position) const {
    return exists() ? words[position >> 5] : 0;
  }

  THRUST_EXT_HOST_DEVICE bool at(int position) const {
    return ((around(position) >> (position & 31)) & 1) != 0;
  }

  //! Any word. All positions from `size` on are starts if `IsEndMarked`.
  template <bool IsEndMarked = false>
  THRUST_EXT_HOST_DEVICE std::uint32_t word(std::int64_t number) const {
    constexpr std::uint32_t past = IsEndMarked ? ~0U : 0;
    const std::int64_t left = size - (number * 32);
    return left <= 0 ? past
                     : words[number] | (number == 0 && starts_at_zero ? 1 : 0) |
                           (left < 32 ? past << left : 0);
  }

  //! For one thread that goes through whole words in order.
  THRUST_EXT_HOST_DEVICE void put(std::int64_t position, bool starts) const {
    std::uint32_t& own = words[position / 32];
    own = (position % 32 == 0 ? 0 : own) | (std::uint32_t{starts} << (position % 32));
  }

  //! For any thread, once the words are cleared.
  THRUST_EXT_HOST_DEVICE void add(std::int64_t number, std::uint32_t bits) const {
    detail::atomic_or(words + number, bits);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
