// The heads of segments that cost their item count times their largest item.
#pragma once

#include <thrust_ext/detail/core/atomic.h>
#include <thrust_ext/detail/wrap/greedy.h>
#include <thrust_ext/detail/wrap/loop.h>
#include <thrust_ext/detail/wrap/max_tree.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/wrap/cuda/build_tree.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Item>
using padded_step = wrap_step<Item, wrap_mode::padded>;

//! An item's leaf is the complement of the most items that a segment with it may have, so that the
//! largest leaf sets the limit. At a key break it is that number itself, which admits no segment.
template <class Index, class Items>
struct store_padded_leaf {
  padded_step<value_t<Items>> step;
  Items items;
  key_breaks breaks;
  max_tree<Index, Index> tree;
  std::int64_t* first_negative;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const int128 item = detail::read(items, i);
    if (item < 0) {
      detail::atomic_lower(first_negative, i);
    }
    int128 most = step.limit < 0 ? 0 : lesser<std::int64_t>(step.max_items, tree.size);
    if (item > 0 && most > 0) {
      most = lesser<int128>(
          most, detail::in_range<std::uint64_t>(step.limit)
                    ? static_cast<std::uint64_t>(step.limit) / static_cast<std::uint64_t>(item)
                    : step.limit / item);
    }
    const bool is_break = breaks.from(i).at(static_cast<int>(i % 32));
    tree.level(0)[i] = static_cast<Index>(is_break ? most : ~most);
  }
};

template <class Index>
struct next_by_padding {
  max_tree<Index, Index> tree;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t head, std::int64_t /*guess*/) const {
    const auto first = static_cast<Index>(head);
    const Index own = tree.level(0)[first];
    Index most = larger(own, ~own);
    return tree.extend(first + 1, tree.size, [&](Index last, Index node) {
      const Index joined = lesser(most, ~node);
      const bool fits = last - first <= joined;
      most = fits ? joined : most;
      return fits;
    });
  }
};

//! Returns the position of the first negative item, or `n`.
template <class Items>
std::int64_t mark_padded_on_host(const padded_step<value_t<Items>>& step, const Items& items,
                                 key_breaks breaks, std::int64_t n, const head_sink& heads) {
  std::uint64_t count = 0;
  std::uint64_t largest = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    const value_t<Items> item = detail::read(items, i);
    if (int128{item} < 0) {
      return i;
    }
    const auto bit = static_cast<int>(i % 32);
    largest = larger(largest, static_cast<std::uint64_t>(item));
    const bool starts = i == 0 || static_cast<int128>(uint128{count + 1} * largest) > step.limit ||
                        static_cast<std::int64_t>(count) == step.max_items ||
                        breaks.from(i).at(bit);
    count = starts ? 1 : count + 1;
    largest = starts ? static_cast<std::uint64_t>(item) : largest;
    heads.from(i).put(bit, 0, starts);
  }
  return n;
}

//! Sets a bit in `words` for each of `n` items that starts a segment.
template <class Executor, class Items>
void mark_padded_heads(Executor& executor, const padded_step<value_t<Items>>& step,
                       const Items& items, key_breaks breaks, std::int64_t n,
                       std::uint32_t* words) {
  std::int64_t negative = n;
  if constexpr (is_host_executor_v<Executor>) {
    negative = detail::mark_padded_on_host(step, items, breaks, n, {words});
  } else {
#ifdef __CUDACC__
    const auto mark = [&](auto size) {
      using index = decltype(size);
      return executor.run([&](gpu::workspace space) {
        auto* const found = space.take<std::int64_t>(1);
        const auto tree = gpu::take_tree<index>(space, size);
        detail::store(space, found, n);
        space.for_each(n, store_padded_leaf<index, Items>{step, items, breaks, tree, found});
        gpu::enqueue_tree(space, tree, {});
        gpu::enqueue_greedy_heads(space, next_by_padding<index>{tree}, n, words);
        return space.fetch(found);
      });
    };
    negative = n <= longest_batch ? mark(static_cast<int>(n)) : mark(n);
#endif
  }
  if (negative < n) {
    detail::fail<std::invalid_argument>("wrap_padded takes no negative item, but that at position ",
                                        negative, " is ",
                                        detail::fetch_element(executor, items, negative));
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
