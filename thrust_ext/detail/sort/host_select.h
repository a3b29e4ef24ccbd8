// Fills a `rank_table` on the CPU systems, a thread to a segment.
#pragma once

#include <thrust_ext/detail/sort/host_segments.h>

#include <algorithm>
#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Leaves the best `k` rows of [first, last) sorted in `rows`. `less` is `by_key` with ties broken.
//! Few are kept in order. Otherwise candidates gather until the `room` is full, and the best of
//! those set a new bar, which takes linear time even if every row passes the bar.
template <class Index, class ByKey, class Less>
void keep_best(Index first, Index last, std::int64_t k, const ByKey& by_key, const Less& less,
               Index* rows, std::int64_t room) {
  if (k <= longest_insertion) {
    for (std::int64_t i = 0; i < k; ++i) {
      detail::insert_row(rows, rows + i, static_cast<Index>(first + i), by_key);
    }
    Index bar = rows[k - 1];
    for (auto row = static_cast<Index>(first + k); row < last; ++row) {
      if (by_key(row, bar)) {
        detail::insert_row(rows, rows + k - 1, row, by_key);
        bar = rows[k - 1];
      }
    }
    return;
  }
  Index* end = rows + room;
  std::iota(rows, end, first);
  for (auto row = static_cast<Index>(first + room); end != rows + k;) {
    std::nth_element(rows, rows + k - 1, end, less);
    const Index bar = rows[k - 1];
    for (end = rows + k; row < last && end != rows + room; ++row) {
      if (by_key(row, bar)) {
        *end++ = row;
      }
    }
  }
  std::sort(rows, end, less);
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
  const bool fits_stack = IsTop && table.k <= most_rows_on_stack / 2;
  const auto spare =
      detail::make_scratch<Index>(executor, fits_stack ? 0 : table.segments.item_count());
  table.fill_empty(executor);

  detail::for_each_filled_segment(
      executor, table.segments, [&](std::int64_t segment, std::int64_t first, std::int64_t last) {
        const std::int64_t count = IsTop ? lesser(table.k, last - first) : last - first;
        const std::int64_t room = lesser(2 * count, last - first);
        Index on_stack[most_rows_on_stack];
        Index* const rows = room <= most_rows_on_stack ? on_stack : spare.data() + first;
        if constexpr (IsTop) {
          detail::keep_best(static_cast<Index>(first), static_cast<Index>(last), count, by_key,
                            less, rows, room);
          for (std::int64_t rank = 0; rank < count; ++rank) {
            table.write(segment, last - first, rank, static_cast<std::int64_t>(rows[rank]));
          }
        } else if (const std::int64_t rank = table.first_rank(segment); rank < count) {
          std::iota(rows, rows + count, static_cast<Index>(first));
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
