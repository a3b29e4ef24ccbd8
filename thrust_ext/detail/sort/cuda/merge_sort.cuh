// A stable merge sort within segments; a flat sort is one segment. Blocks sort tiles on chip, and
// each pass then merges pairs of sorted shares, a tile of output to a block. A segment is stored by
// the pass that completes it.
//
// It stands in for cub::DeviceMergeSort, whose kernels race on sm_90 and later in CCCL before 3.3.4
// and 3.4.2. A comparator that is no order may make it repeat elements, but never invent one.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/sort/lengths.h>
#include <thrust_ext/detail/sort/cuda/spread_tiles.cuh>
#include <thrust_ext/detail/system/cuda/executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Rows>
__device__ void store_tile(const merge_block<Rows>& block, const Rows& rows, const sort_tile& tile,
                           std::int64_t done, bool is_final, typename Rows::element* out,
                           std::uint32_t* broken) {
  using element = typename Rows::element;
  const std::int64_t rank = done + thread_in_block();
  if (is_final) {
    block.store(broken, false, [&](int step, const element& sorted) {
      rows.store({tile.first, tile.length, rank + step}, sorted);
    });
  } else {
    element* const own = out + (tile.slot + rank);
    block.store(broken, true, [&](int step, const element& sorted) { own[step] = sorted; });
  }
}

template <class Rows>
__global__ void __launch_bounds__(merge_threads)
    sort_tiles(Rows rows, tile_list tiles, typename Rows::element* out, std::uint32_t* broken) {
  if (!tiles.has(blockIdx.x)) {
    return;
  }
  const sort_tile tile = tiles(blockIdx.x);
  const std::int64_t size = gpu::tile_rows(rows_per_thread<Rows>, static_cast<int>(blockDim.x));
  const std::int64_t done = tile.number * size;
  merge_block<Rows> block(rows, static_cast<int>(blockDim.x),
                          static_cast<int>(lesser(tile.length - done, size)));
  block.load([&](int i, int /*step*/) { return rows.load(tile.first + done + i); });
  block.sort();
  gpu::store_tile(block, rows, tile, done, tile.length <= size, out, broken);
}

//! A `search` for `merge_path` by a whole warp, which probes 32 places at a time.
struct warp_search {
  template <class Holds>
  __device__ std::int64_t operator()(const Holds& holds, std::int64_t first,
                                     std::int64_t last) const {
    while (first < last) {
      const std::int64_t step = ::cuda::ceil_div(last - first, std::int64_t{warp_size});
      const std::int64_t probe = first + (lane_index() * step);
      const int passed =
          ::cuda::std::countr_one(__ballot_sync(all_lanes, probe < last && !holds(probe)));
      last = lesser(last, first + (passed * step));
      first += passed == 0 ? 0 : ((passed - 1) * step) + 1;
    }
    return first;
  }
};

//! How many of the first `before` merged elements come from the left share.
template <class Search, class Rows>
__device__ std::int64_t split_merge(const Rows& rows, const typename Rows::element* from,
                                    const share_pair& pair, std::int64_t before) {
  const auto* const left = from + pair.slot;
  return detail::merge_path(
      before, pair.left, pair.right,
      [&](std::int64_t r, std::int64_t l) { return rows.less(left[pair.left + r], left[l]); },
      Search{});
}

template <class Rows>
inline constexpr std::int64_t tile_size = gpu::tile_rows(rows_per_thread<Rows>);

template <class Rows>
struct split_tile {
  Rows rows;
  tile_list tiles;
  std::int64_t share_tiles;
  const typename Rows::element* from;
  std::int64_t* splits;

  __device__ void operator()(std::int64_t i) const {
    if (!tiles.has(i)) {
      return;
    }
    const share_pair pair(tiles(static_cast<std::uint32_t>(i)), share_tiles, tile_size<Rows>);
    splits[i] = gpu::split_merge<binary_search>(rows, from, pair, pair.before);
  }
};

//! Rows that a bad comparator could lose are overwritten only once every block has checked.
template <class Rows>
inline constexpr bool stores_late_v = Rows::is_carried && !Rows::has_known_order;

//! `known` holds the split at each tile's start, or is null.
template <class Rows>
__global__ void __launch_bounds__(merge_threads)
    merge_tiles(Rows rows, tile_list tiles, std::int64_t share_tiles, const std::int64_t* known,
                const typename Rows::element* from, typename Rows::element* out,
                std::uint32_t* broken) {
  __shared__ std::int64_t splits[2];
  if (!tiles.has(blockIdx.x)) {
    return;
  }
  const sort_tile tile = tiles(blockIdx.x);
  const std::int64_t share = share_tiles * tile_size<Rows>;
  if (share >= tile.length) {
    return;
  }
  const std::int64_t done = tile.number * tile_size<Rows>;
  const auto count = static_cast<int>(lesser(tile.length - done, tile_size<Rows>));
  const share_pair pair(tile, share_tiles, tile_size<Rows>);
  if (warp_in_block() < 2) {
    const std::int64_t before = pair.before + (warp_in_block() * count);
    const std::int64_t split = known == nullptr || before == pair.left + pair.right
                                   ? gpu::split_merge<warp_search>(rows, from, pair, before)
                                   : known[blockIdx.x + warp_in_block()];
    if (lane_index() == 0) {
      splits[warp_in_block()] = split;
    }
  }
  __syncthreads();
  const auto lefts =
      static_cast<int>(larger<std::int64_t>(lesser<std::int64_t>(splits[1] - splits[0], count), 0));
  if (!Rows::has_known_order && lefts != splits[1] - splits[0]) {
    *broken = 1;
  }
  const auto* const left = from + (pair.slot + splits[0] + thread_in_block());
  const auto* const right =
      from + (pair.slot + pair.left + pair.before - splits[0] - lefts + thread_in_block());
  merge_block<Rows> block(rows, merge_threads, count);
  block.load([&](int i, int step) { return i < lefts ? left[step] : right[step]; });
  block.merge(0, lefts, count, merge_threads);
  gpu::store_tile(block, rows, tile, done, 2 * share >= tile.length && !stores_late_v<Rows>, out,
                  broken);
}

template <class Rows>
struct store_unless_broken {
  Rows rows;
  const typename Rows::element* sorted;
  const std::uint32_t* broken;

  __device__ void operator()(std::int64_t i) const {
    if (*broken == 0) {
      rows.store({i, 1, 0}, sorted[i]);
    }
  }
};

//! For a sort of `n` rows in all, whose split segments have tiles for blocks of `threads`.
template <class Rows>
tile_rule tile_rule_for(std::int64_t n, int threads = merge_threads) {
  unsigned classes = (2 * merge_threads / warp_size) - 1;
  if constexpr (spreads_v<Rows>) {
    const unsigned largest = gpu::most_threads(gpu::spread_shape<Rows>) / warp_size;
    classes = n < fewest_rows_for_all_classes ? largest | (largest / 8) : (2 * largest) - 1;
  }
  return {rows_per_thread<Rows>, classes, gpu::tile_rows(rows_per_thread<Rows>, threads)};
}

//! Completes the segments of one tile, and leaves the sorted tiles of the others in `out`.
template <class Rows>
void enqueue_tiles(const gpu_executor& executor, const Rows& rows, const tile_plan& plan,
                   typename Rows::element* out, [[maybe_unused]] std::uint32_t* broken) {
  for (int k = split_list; k >= 0; --k) {
    const int threads =
        k == split_list ? static_cast<int>(plan.rule.size / plan.rule.each) : warp_size << k;
    if (plan.lists[k].count == 0) {
      continue;
    }
    executor.trace("sort: tiles");
    if constexpr (spreads_v<Rows>) {
      gpu::launch_on_tiles(executor, spread_tiles<Rows>, plan.lists[k],
                           gpu::spread_shape<Rows>(threads), rows, out);
    } else {
      executor.launch(sort_tiles<Rows>, plan.lists[k].count, merge_block<Rows>::shape(threads),
                      rows, plan.lists[k], out, broken);
    }
  }
}

//! Sorts the plan's tiles, which for rows that are stored late are those of one segment.
template <class Rows>
void enqueue_merge_sort(gpu_executor executor, const Rows& rows, const tile_plan& plan,
                        std::uint32_t* broken = nullptr) {
  auto* from = executor.take<typename Rows::element>(plan.merged_rows);
  auto* to = executor.take<typename Rows::element>(plan.merged_rows);
  gpu::enqueue_tiles(executor, rows, plan, from, broken);

  const tile_list& tiles = plan.lists[split_list];
  const bool splits_first = plan.merged_rows >= fewest_rows_to_split_first;
  auto* const splits = executor.take<std::int64_t>(splits_first ? tiles.count : 0);
  for (std::int64_t share = 1; share * plan.rule.size < plan.longest; share *= 2) {
    executor.trace("sort: merge");
    executor.for_each(splits_first ? tiles.count : 0,
                      split_tile<Rows>{rows, tiles, share, from, splits});
    executor.launch(merge_tiles<Rows>, tiles.count, merge_block<Rows>::shape(merge_threads), rows,
                    tiles, share, splits_first ? splits : nullptr, from, to, broken);
    std::swap(from, to);
  }
  if constexpr (stores_late_v<Rows>) {
    executor.for_each(plan.merged_rows, store_unless_broken<Rows>{rows, from, broken});
  }
}

template <class Rows>
void enqueue_merge_sort(const gpu_executor& executor, const Rows& rows, std::int64_t n,
                        std::uint32_t* broken = nullptr) {
  gpu::enqueue_merge_sort(
      executor, rows,
      gpu::plan_equal_segments(1, n, gpu::tile_rule_for<Rows>(fewest_rows_for_all_classes)),
      broken);
}

struct report_no_order {
  const std::uint32_t* broken;
  fault_status faults;

  __device__ void operator()(std::int64_t /*only*/) const {
    if (*broken != 0) {
      faults.report_alone(fault{fault_kind::no_order});
    }
  }
};

//! Runs `sort(executor, broken)` on `n` rows. If their comparator proves to be no order, that is
//! reported, and a permutation of the rows moves nothing.
template <class Rows, class Sort>
void with_order_check(gpu_executor executor, [[maybe_unused]] const Rows& rows,
                      [[maybe_unused]] std::int64_t n, const Sort& sort) {
  if constexpr (Rows::has_known_order) {
    sort(executor, nullptr);
  } else {
    auto* const broken = executor.take<std::uint32_t>(1);
    executor.clear(broken, 1);
    sort(executor, broken);
    const fault_status faults = executor.faults();
    executor.for_each(faults.guard != nullptr ? 1 : 0, report_no_order{broken, faults});
    executor.finish();
    if constexpr (!Rows::is_carried) {
      using index = std::remove_pointer_t<decltype(rows.permutation)>;
      executor.for_each(executor.waits() ? 0 : n, number_rows<index>{rows.permutation, broken});
    }
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
