// Fills a `rank_table` on the CPU systems, a thread to a segment.
#pragma once

#include <thrust_ext/detail/sort/host_segments.h>

#include <algorithm>
#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Puts `row` in the place of the top of a heap of `count` rows.
template <class Index, class Less>
void replace_top(Index* heap, std::int64_t count, Index row, const Less& less) {
  std::int64_t hole = 0;
  for (std::int64_t child = 1; child < count; hole = child, child = (2 * child) + 1) {
    child += child + 1 < count && less(heap[child], heap[child + 1]) ? 1 : 0;
    if (!less(row, heap[child])) {
      break;
    }
    heap[hole] = heap[child];
  }
  heap[hole] = row;
}

//! For the library's own orders, which the standard algorithms can trust.
template <bool IsTop, class Index, class Executor, class Keys, class Order, class Table>
void select_stored(Executor& executor, const Keys& keys, const Order& order, const Table& table) {
  const compare_rows<Keys, Order> by_key{keys, order};
  const auto less = [&](Index a, Index b) {
    const value_t<Keys>& key_a = *(keys + static_cast<std::int64_t>(a));
    const value_t<Keys>& key_b = *(keys + static_cast<std::int64_t>(b));
    return a < b ? !order(key_b, key_a) : order(key_a, key_b);
  };
  const bool fits_stack = IsTop && table.k <= most_rows_on_stack;
  const auto spare =
      detail::make_scratch<Index>(executor, fits_stack ? 0 : table.segments.item_count());
  table.fill_empty(executor);

  detail::for_each_filled_segment(
      executor, table.segments, [&](std::int64_t segment, std::int64_t first, std::int64_t last) {
        const std::int64_t count = IsTop ? lesser(table.k, last - first) : last - first;
        Index on_stack[most_rows_on_stack];
        Index* const rows = count <= most_rows_on_stack ? on_stack : spare.data() + first;
        std::iota(rows, rows + count, static_cast<Index>(first));
        if constexpr (IsTop) {
          std::make_heap(rows, rows + count, less);
          for (auto row = static_cast<Index>(first + count); row < static_cast<Index>(last);
               ++row) {
            if (by_key(row, rows[0])) {
              detail::replace_top(rows, count, row, less);
            }
          }
          std::sort(rows, rows + count, less);
          for (std::int64_t rank = 0; rank < count; ++rank) {
            table.write(segment, last - first, rank, static_cast<std::int64_t>(rows[rank]));
          }
        } else if (const std::int64_t rank = table.first_rank(segment); rank < count) {
          std::nth_element(rows, rows + rank, rows + count, less);
          table.set(segment, static_cast<std::int64_t>(rows[rank]));
        }
      });
}

template <bool IsTop, class Executor, class Keys, class Order, class Table>
void select_on_host(Executor& executor, const Keys& keys, const Order& order, const Table& table) {
  THRUST_EXT_TRACE("select");
  const std::int64_t n = table.segments.item_count();
  detail::with_keys_at_hand(executor, keys, n, [&](const auto& stored) {
    detail::with_index_type(n, [&](auto index) {
      detail::select_stored<IsTop, decltype(index)>(executor, stored, order, table);
    });
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
