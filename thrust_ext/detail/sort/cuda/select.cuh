// Fills a `rank_table` on the GPU. Short segments are sorted, and blocks select from the others.
#pragma once

#include <thrust_ext/detail/sort/rank_table.h>
#include <thrust_ext/detail/sort/cuda/nth.cuh>
#include <thrust_ext/detail/sort/cuda/segments.cuh>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Keys, class Index, class Compare, class Table>
struct ranked_rows : numbered_rows<Keys, Index, Compare> {
  using typename numbered_rows<Keys, Index, Compare>::element;

  Table table;

  __device__ void store(const sorted_place& to, const element& sorted) const {
    if (to.rank < table.k || table.ranks != nullptr) {
      table.write(table.segments.segment_of(to.first), to.length, to.rank,
                  static_cast<std::int64_t>(sorted.row));
    }
  }
};

//! Returns false, having written nothing, if the job needs a whole sort.
template <bool IsTop, class Keys, class Order, class Table>
bool select_ranks(gpu_executor& executor, const Keys& keys, const Order& order,
                  const Table& table) {
  using block = select_block<code_t<value_t<Keys>>>;
  const std::int64_t n = table.segments.item_count();

  // A block must hold what passes a bar: about twice k.
  const int most = gpu::most_threads(block::shape);
  const std::int64_t least = ::cuda::ceil_div(
      (5 * lesser<std::int64_t>(table.k, INT32_MAX) / 2) + 128, std::int64_t{block::each});
  if (least > most) {
    return false;
  }
  const std::int64_t size =
      larger(std::clamp(n / selecting_blocks, shortest_selected_tile, longest_selected_tile),
             16 * table.k);
  const std::int64_t rows_each =
      n < fewest_rows_for_all_classes ? selected_rows / 4 : selected_rows;
  const std::int64_t wanted =
      larger(least, lesser(n / table.segments.segment_count(), size) / rows_each);
  const int threads = std::clamp(
      static_cast<int>(::cuda::std::bit_ceil(static_cast<std::uint64_t>(wanted))), warp_size, most);

  const segment_plan<decltype(table.segments)> plan(
      executor, table.segments, {0, 0, size}, INT64_MAX,
      table.k <= warp_size ? shortest_selected_row : longest_short_segment + 1);
  if (!IsTop && plan.tiles.longest > UINT32_MAX) {
    return false;
  }
  executor.trace("select");
  executor.reserve([&](const gpu_executor& inner) {
    table.fill_empty(inner);
    detail::with_index_type(n, [&](auto index) {
      gpu::enqueue_short_sort(
          inner, ranked_rows<Keys, decltype(index), Order, Table>{{{keys, order}, nullptr}, table},
          plan.tiles.short_segments);
    });
    if constexpr (IsTop) {
      gpu::enqueue_top_k<Order>(inner, keys, table, plan.tiles, threads);
    } else {
      gpu::enqueue_nth<Order>(inner, keys, table, plan.tiles, threads);
    }
  });
  return true;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
