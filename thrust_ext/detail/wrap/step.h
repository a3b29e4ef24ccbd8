// One step of the defining loop, and the numbers that it is run in. The parallel paths work out
// states from which to run it; only the one-block scan of integers forms its sums another way.
#pragma once

#include <thrust_ext/detail/core/exact_float.h>
#include <thrust_ext/detail/core/traits.h>
#include <thrust_ext/wrap_rule.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The most items handled in one batch. Positions in a batch fit an `int`, and its 32-bit items sum
//! to less than 2^60.
inline constexpr int longest_batch_shift = 28;
inline constexpr int longest_batch = 1 << longest_batch_shift;

template <class Item>
using state_sum_t = typename wrap_state<Item>::sum_type;

//! The cheapest type that sums a batch exactly, given a carried sum that `wrap_step::is_ordinary`.
template <class Item>
using batch_sum_t = std::conditional_t<std::is_integral_v<Item> && sizeof(Item) <= 4, std::int64_t,
                                       state_sum_t<Item>>;

//! Above every sum of a batch in `Sum`, with room to add another such sum.
template <class Sum>
THRUST_EXT_HOST_DEVICE constexpr Sum sum_bound() {
  return Sum{1} << ((8 * sizeof(Sum)) - 2);
}

//! Whether `length` 64-bit items of this size sum to at most 2^60, as a batch of 32-bit items does.
template <class Item>
THRUST_EXT_HOST_DEVICE bool is_small_for_batch(Item item, int length) {
  const std::uint64_t bound =
      (std::uint64_t{1} << 59) >> ::cuda::std::bit_width(static_cast<unsigned>(length));
  return static_cast<std::uint64_t>(item) + (std::is_signed_v<Item> ? bound : 0) < 2 * bound;
}

//! `value`, but a host compiler cannot tell. One that sees several things follow from a comparison
//! makes it a branch, which mispredicts at every wrap.
template <class T>
THRUST_EXT_HOST_DEVICE T hidden_from_optimizer(T value) {
#ifndef __CUDA_ARCH__
  if constexpr (sizeof(T) <= 8) {
    auto bits = ::cuda::std::bit_cast<unsigned_t<sizeof(T)>>(value);
    asm("" : "+r"(bits));
    value = ::cuda::std::bit_cast<T>(bits);
  }
#endif
  return value;
}

//! The open segment within a batch: its sum, and where it began, from the start of the batch.
template <class Sum>
struct cursor {
  Sum sum;
  int head;
};

template <class Sum, wrap_mode Mode>
struct local_step {
  Sum limit;
  int max_items;

  THRUST_EXT_HOST_DEVICE bool is_full(const cursor<Sum>& open, int position) const {
    return position - open.head >= max_items;
  }

  //! Takes in the item at `position` and returns whether it starts a segment. Where that
  //! `IsRare` a branch is faster, since the next sum need not wait for the comparison.
  template <bool IsRare = false>
  THRUST_EXT_HOST_DEVICE bool advance(cursor<Sum>& open, Sum item, int position,
                                      bool forced) const {
    constexpr bool after = Mode == wrap_mode::after;
    const Sum total = detail::exact_add(open.sum, item);
    Sum tested = after ? open.sum : total;
    Sum bound = limit;
#ifndef __CUDA_ARCH__
    if constexpr (!after && !IsRare && std::is_same_v<Sum, std::int64_t>) {
      // A CPU core then compares and adds at once.
      tested = open.sum;
      bound = limit - item;
    }
#endif
    if constexpr (IsRare) {
      if (__builtin_expect(detail::exact_greater<after>(tested, bound) || forced, false)) {
        open = {detail::hidden_from_optimizer(item), position};
        return true;
      }
      open.sum = total;
      return false;
    } else {
      open.sum = detail::exact_greater<after>(tested, bound) || forced ? item : total;
      const bool starts =
          detail::exact_greater<after>(detail::hidden_from_optimizer(tested), bound) || forced;
      open.head = starts ? position : open.head;
      if constexpr (std::is_same_v<Sum, std::int64_t>) {
        open.sum = detail::hidden_from_optimizer(open.sum);
      }
      return starts;
    }
  }
};

//! A rule, with its threshold restated in the type of the sums.
template <class Item, wrap_mode Mode>
struct wrap_step {
  using item_type = Item;
  using state = wrap_state<Item>;
  static constexpr wrap_mode mode = Mode;
  //! For integers, a segment that begins at i ends before the first j > i at which the sum of
  //! items [i, j + `own_item_tested`) passes `strict_limit()`.
  static constexpr int own_item_tested = Mode == wrap_mode::before ? 1 : 0;

  state_sum_t<Item> limit;
  std::int64_t max_items;

  THRUST_EXT_HOST_DEVICE int128 strict_limit() const { return limit - 1 + own_item_tested; }

  THRUST_EXT_HOST_DEVICE int local_max_items() const {
    return static_cast<int>(lesser<std::int64_t>(max_items, std::int64_t{longest_batch} * 4));
  }

  //! Whether the rule's item limit can end a segment in a batch that starts from `from`.
  THRUST_EXT_HOST_DEVICE bool is_capped(const state& from) const {
    return max_items - from.count <= longest_batch;
  }

  //! Whether a batch from this state can keep its sums in `Sum`.
  template <class Sum = batch_sum_t<Item>>
  THRUST_EXT_HOST_DEVICE static bool is_ordinary(const state& from) {
    if constexpr (std::is_same_v<Sum, state_sum_t<Item>>) {
      return true;
    } else {
      return clamp_to(from.sum, sum_bound<std::int64_t>() / 2) == from.sum;
    }
  }

  template <class Sum = batch_sum_t<Item>>
  THRUST_EXT_HOST_DEVICE local_step<Sum, Mode> local() const {
    if constexpr (std::is_floating_point_v<Item>) {
      return {limit, local_max_items()};
    } else {
      return {clamp_to(limit, detail::sum_bound<Sum>()), local_max_items()};
    }
  }

  //! How many more items the open segment may take, or at least a whole batch.
  THRUST_EXT_HOST_DEVICE int room(const state& from) const {
    return static_cast<int>(larger<std::int64_t>(
        lesser<std::int64_t>(max_items - from.count, std::int64_t{longest_batch} * 2), 0));
  }

  //! The head is placed so that the item limit falls where it should. It is negative if the open
  //! segment has items.
  template <class Sum = batch_sum_t<Item>>
  THRUST_EXT_HOST_DEVICE cursor<Sum> enter(const state& from) const {
    return {static_cast<Sum>(from.sum), room(from) - local_max_items()};
  }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE static state leave(const state& from, const cursor<Sum>& open,
                                            int length) {
    return {open.sum, open.head >= 0 ? length - open.head : from.count + length};
  }
};

//! An empty segment to which the first item can be added like any other: for floats that takes -0,
//! the only value that leaves every item's bits alone.
template <class Item>
wrap_state<Item> with_neutral_sum(wrap_state<Item> state) {
  if (state.count == 0) {
    if constexpr (std::is_floating_point_v<Item>) {
      // Volatile, because -ffast-math treats a -0 that it can see as +0.
      const volatile auto sign = unsigned_t<sizeof(Item)>{1} << ((8 * sizeof(Item)) - 1);
      state.sum = ::cuda::std::bit_cast<Item>(unsigned_t<sizeof(Item)>{sign});
    } else {
      state.sum = 0;
    }
  }
  return state;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
