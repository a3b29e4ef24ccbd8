// The heads of segments that cost their item count times their largest item.
#pragma once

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
  start_bitmap breaks;
  max_tree<Index, Index> tree;
  fault_status faults;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const int128 item = detail::read(items, i);
    if (item < 0) {
      faults.report(fault_kind::negative_padded_item, i, item);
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

template <class Items>
void mark_padded_on_host(const padded_step<value_t<Items>>& step, const Items& items,
                         start_bitmap breaks, const start_bitmap& heads,
                         const fault_status& faults) {
  std::uint64_t count = 0;
  std::uint64_t largest = 0;
  for (std::int64_t i = 0; i < heads.size; ++i) {
    const value_t<Items> item = detail::read(items, i);
    if (int128{item} < 0) {
      faults.report(fault_kind::negative_padded_item, i, item);
      return;
    }
    const auto bit = static_cast<int>(i % 32);
    largest = larger(largest, static_cast<std::uint64_t>(item));
    const bool starts = i == 0 || static_cast<int128>(uint128{count + 1} * largest) > step.limit ||
                        static_cast<std::int64_t>(count) == step.max_items ||
                        breaks.from(i).at(bit);
    count = starts ? 1 : count + 1;
    largest = starts ? static_cast<std::uint64_t>(item) : largest;
    heads.put(i, starts);
  }
}

template <class Executor, class Items>
void mark_padded_heads(Executor& executor, const padded_step<value_t<Items>>& step,
                       const Items& items, start_bitmap breaks, const start_bitmap& heads) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::mark_padded_on_host(step, items, breaks, heads, executor.faults());
    executor.finish();
  } else {
#ifdef __CUDACC__
    const auto mark = [&](auto size) {
      using index = decltype(size);
      executor.reserve([&](gpu_executor inner) {
        const auto tree = gpu::take_tree<index>(inner, size);
        inner.for_each(size,
                       store_padded_leaf<index, Items>{step, items, breaks, tree, inner.faults()});
        gpu::enqueue_tree(inner, tree, {});
        gpu::enqueue_greedy_heads(inner, next_by_padding<index>{tree}, heads);
      });
    };
    heads.size <= longest_batch ? mark(static_cast<int>(heads.size)) : mark(heads.size);
#endif
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
