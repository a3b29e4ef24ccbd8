// The first k rows of each segment's sort, for k up to the size of a warp. Short segments are
// sorted. In longer ones a warp reads a tile once and keeps its best rows, which further warps
// join.
#pragma once

#include <thrust_ext/detail/sort/top_k.h>
#include <thrust_ext/detail/sort/cuda/segments.cuh>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Keys, class Index, class Compare, class Table>
struct top_rows : numbered_rows<Keys, Index, Compare> {
  using typename numbered_rows<Keys, Index, Compare>::element;

  Table table;

  __device__ void store(const sorted_place& to, const element& sorted) const {
    if (to.rank < table.k) {
      table.write(table.segments.segment_of(to.first), to.length, to.rank,
                  static_cast<std::int64_t>(sorted.row));
    }
  }
};

//! The best rows offered so far, in order, one to a lane.
template <class Rows>
class warp_top {
 public:
  using element = typename Rows::element;

  __device__ explicit warp_top(const Rows& rows)
      : rows_(rows), k_(static_cast<int>(rows.table.k)) {}

  //! Offers `element_at(i)` for each i below `count` that `is_valid`.
  template <class IsValid, class ElementAt>
  __device__ void offer_all(int count, const IsValid& is_valid, const ElementAt& element_at) {
    constexpr int batch = 4;
    // Starting with the last few keeps keys that only get better from all being inserted.
    const int turn = larger(count - warp_size, 0);
    for (int done = lane_index(); done - lane_index() < count; done += batch * warp_size) {
      element offered[batch] = {};
      bool exists[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const int step = done + (k * warp_size);
        const int i = step < warp_size ? step + turn : step - warp_size;
        exists[k] = step < count && is_valid(i);
        if (exists[k]) {
          offered[k] = element_at(i);
        }
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        offer(offered[k], exists[k]);
      }
    }
  }

  __device__ bool has_own() const { return lane_index() < filled_; }
  __device__ const element& own() const { return own_; }

 private:
  __device__ bool beats(const element& a, const element& b) const {
    return gpu::goes_before(rows_, gpu::deciding_part<Rows>(a), a.row, gpu::deciding_part<Rows>(b),
                            b.row);
  }

  __device__ void offer(const element& offered, bool waits) {
    for (;;) {
      waits = waits && (filled_ < k_ || beats(offered, worst_));
      const unsigned waiting = __ballot_sync(all_lanes, waits);
      if (waiting == 0) {
        return;
      }
      const int lane = __ffs(static_cast<int>(waiting)) - 1;
      waits = waits && lane_index() != lane;
      const element next = cub::ShuffleIndex<warp_size>(offered, lane, all_lanes);
      const int place = __popc(__ballot_sync(all_lanes, has_own() && beats(own_, next)));
      const element above = cub::ShuffleUp<warp_size>(own_, 1, 0, all_lanes);
      own_ = lane_index() < place ? own_ : lane_index() == place ? next : above;
      filled_ = lesser(filled_ + 1, k_);
      worst_ = cub::ShuffleIndex<warp_size>(own_, k_ - 1, all_lanes);
    }
  }

  const Rows& rows_;
  int k_;
  int filled_ = 0;
  element own_{};
  element worst_{};
};

//! A warp to a tile, which ends up with the best of `covered` tiles. If that is more than one, it
//! joins the candidates that the pass before left.
template <class Rows>
__global__ void __launch_bounds__(window_threads)
    select_top(Rows rows, tile_list tiles, std::int64_t size, std::int64_t covered,
               typename Rows::element* candidates) {
  const std::int64_t number = thread_index() / warp_size;
  if (!tiles.has(number)) {
    return;
  }
  const sort_tile tile = tiles(static_cast<std::uint32_t>(number));
  const std::int64_t joined = covered / top_fan;
  if ((tile.number & (covered - 1)) != 0 || joined * size >= tile.length) {
    return;
  }
  const std::int64_t left = tile.length - (tile.number * size);
  warp_top<Rows> top(rows);
  if (covered == 1) {
    top.offer_all(
        static_cast<int>(lesser(left, size)), [](int /*i*/) { return true; },
        [&](int i) { return rows.load(tile.first + (tile.number * size) + i); });
  } else {
    top.offer_all(
        static_cast<int>(lesser<std::int64_t>(::cuda::ceil_div(left, joined * size), top_fan)) *
            warp_size,
        [&](int i) {
          return i % warp_size < lesser(rows.table.k, left - (i / warp_size * joined * size));
        },
        [&](int i) {
          return candidates[((number + (i / warp_size * joined)) * warp_size) + (i % warp_size)];
        });
  }
  if (top.has_own() && covered * size >= tile.length) {
    rows.store({tile.first, tile.length, lane_index()}, top.own());
  } else if (top.has_own()) {
    candidates[(number * warp_size) + lane_index()] = top.own();
  }
}

template <class Rows>
void enqueue_top_k(gpu_executor executor, const Rows& rows, const tile_plan& plan) {
  gpu::enqueue_short_sort(executor, rows, plan.short_segments);
  const tile_list& merged = plan.lists[tile_classes - 1];
  auto* const candidates = executor.take<typename Rows::element>(merged.count * warp_size);
  const auto select = [&](const tile_list& tiles, std::int64_t covered) {
    if (tiles.count > 0) {
      executor.trace(covered == 1 ? "top k: tiles" : "top k: joins");
      executor.launch(select_top<Rows>,
                      ::cuda::ceil_div(tiles.count, std::int64_t{window_threads / warp_size}),
                      window_threads, rows, tiles, plan.tile_size(), covered, candidates);
    }
  };
  for (const tile_list& tiles : plan.lists) {
    select(tiles, 1);
  }
  for (std::int64_t joined = 1; joined * plan.tile_size() < plan.longest; joined *= top_fan) {
    select(merged, joined * top_fan);
  }
}

//! Fills the table's rows of the segments that are not empty.
template <class Keys, class Order, class Table>
void select_top_k(gpu_executor& executor, const Keys& keys, const Order& order,
                  const Table& table) {
  detail::with_index_type(table.segments.item_count(), [&](auto index) {
    using rows = top_rows<Keys, decltype(index), Order, Table>;
    // Longer tiles insert fewer of their rows, but there must be enough of them to fill the device.
    const auto each = static_cast<int>(
        std::clamp<std::int64_t>(table.segments.item_count() / (selecting_warps * merge_threads),
                                 fewest_selected, most_selected));
    const segment_plan<decltype(table.segments)> plan(executor, table.segments, each, INT64_MAX);
    executor.reserve([&](const gpu_executor& inner) {
      table.fill_empty(inner);
      gpu::enqueue_top_k(inner, rows{{{keys, order}, nullptr}, table}, plan.tiles);
    });
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
