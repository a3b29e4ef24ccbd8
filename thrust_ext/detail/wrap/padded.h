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
using padded_step =
    wrap_step<std::conditional_t<std::is_floating_point_v<Item>, double, Item>, wrap_mode::padded>;

//! An item as its cost is formed from it. Reports one that is negative or a NaN, and gives 0.
template <class Item>
THRUST_EXT_HOST_DEVICE auto padded_size(Item item, std::int64_t position,
                                        const fault_status& faults) {
  if constexpr (std::is_floating_point_v<Item>) {
    if (detail::exact_greater<true>(item, Item{0})) {
      return detail::exact_double(item);
    }
  } else if (int128{item} >= 0) {
    return static_cast<std::uint64_t>(item);
  }
  faults.report(fault_kind::negative_padded_item, position, item);
  return std::conditional_t<std::is_floating_point_v<Item>, double, std::uint64_t>{0};
}

THRUST_EXT_HOST_DEVICE inline bool is_over(std::int64_t count, std::uint64_t size, int128 limit) {
  return static_cast<int128>(static_cast<uint128>(count) * size) > limit;
}

THRUST_EXT_HOST_DEVICE inline bool is_over(std::int64_t count, double size, double limit) {
  return detail::hidden_from_optimizer(static_cast<double>(count) * size) > limit;
}

//! The most items of this size, up to `cap`, whose cost is not over the limit, which is not
//! negative.
THRUST_EXT_HOST_DEVICE inline std::int64_t most_padded(std::uint64_t size, int128 limit,
                                                       std::int64_t cap) {
  if (size == 0) {
    return cap;
  }
  return static_cast<std::int64_t>(lesser<int128>(
      cap, detail::in_range<std::uint64_t>(limit) ? static_cast<std::uint64_t>(limit) / size
                                                  : limit / size));
}

THRUST_EXT_HOST_DEVICE inline std::int64_t most_padded(double size, double limit,
                                                       std::int64_t cap) {
  if (!detail::is_over(cap, size, limit)) {
    return cap;
  }
  // The quotient and the costs are rounded, so the answer may be a step or two from it.
  auto most = lesser(static_cast<std::int64_t>(limit / size) + 2, cap);
  while (most > 0 && detail::is_over(most, size, limit)) {
    --most;
  }
  return most;
}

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
    const auto size = detail::padded_size(detail::read(items, i), i, faults);
    const std::int64_t most =
        step.limit < 0 ? 0
                       : detail::most_padded(size, step.limit,
                                             lesser<std::int64_t>(step.max_items, tree.size));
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
  const ieee_scope scope;
  std::int64_t count = 0;
  decltype(detail::padded_size(value_t<Items>{}, 0, faults)) largest = 0;
  for (std::int64_t i = 0; i < heads.size; ++i) {
    const auto size = detail::padded_size(detail::read(items, i), i, faults);
    largest = larger(largest, size);
    const bool starts = i == 0 || detail::is_over(count + 1, largest, step.limit) ||
                        count == step.max_items || breaks.from(i).at(static_cast<int>(i % 32));
    count = starts ? 1 : count + 1;
    largest = starts ? size : largest;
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
