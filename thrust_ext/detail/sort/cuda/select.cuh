// Fills a `rank_table` on the GPU. Short segments are sorted, and blocks select from the others.
#pragma once

#include <thrust_ext/detail/sort/rank_table.h>
#include <thrust_ext/detail/sort/cuda/nth.cuh>
#include <thrust_ext/detail/sort/cuda/segments.cuh>
#include <thrust_ext/detail/sort/cuda/warp_top.cuh>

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
  constexpr bool is_uniform = is_uniform_v<decltype(table.segments)>;
  const std::int64_t n = table.segments.item_count();

  // A block must hold what passes a bar: about twice k.
  const int most = gpu::most_threads(block::shape);
  const std::int64_t least = ::cuda::ceil_div(
      (5 * lesser<std::int64_t>(table.k, INT32_MAX) / 2) + 128, std::int64_t{block::each});
  if (least > most) {
    return false;
  }
  const std::int64_t size =
      larger(std::clamp(n / selecting_blocks, shortest_selected_tile * (IsTop ? 1 : 4),
                        longest_selected_tile),
             16 * table.k);
  const std::int64_t rows_each =
      std::clamp<std::int64_t>(n / selecting_threads, fewest_selected_rows, most_selected_rows);
  const std::int64_t wanted = larger(
      least,
      lesser(n / table.segments.segment_count(), size) /
          (is_uniform ? rows_each : lesser<std::int64_t>(rows_each, most_selected_rows / 4)));
  const int threads = std::clamp(
      static_cast<int>(::cuda::std::bit_ceil(static_cast<std::uint64_t>(wanted))), warp_size, most);

  // Short segments get a warp each, or a block like the others if they are few; else they are
  // sorted.
  constexpr bool may_use_warps = IsTop && key_traits<value_t<Keys>>::bits <= 32;
  const bool uses_warps =
      may_use_warps && table.k <= warp_size &&
      (is_uniform ? table.segments.longest() <= 2 * longest_short_segment
                  : !gpu::are_mostly_long(table.segments, 8 * longest_short_segment)) &&
      gpu::are_mostly_long(table.segments, shortest_warp_row);
  // A mean length can hide a giant, which small blocks must take in short tiles.
  tile_rule rule{
      0, 0,
      is_uniform ? size
                 : larger(lesser<std::int64_t>(size, most_selected_rows * threads), 16 * table.k)};
  rule.shortest = uses_warps ? rule.shortest * (is_uniform ? 2 : 1)
                  : gpu::are_mostly_long(table.segments, longest_short_segment) ? 1
                                                                                : rule.shortest;
  const segment_plan<decltype(table.segments)> plan(executor, table.segments, rule, INT64_MAX,
                                                    !uses_warps);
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
    if constexpr (may_use_warps) {
      if (uses_warps) {
        gpu::enqueue_warp_top<Order>(inner, keys, table);
      }
    }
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
