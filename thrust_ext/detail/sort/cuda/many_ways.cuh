// Merges 32 sorted shares in one pass. A warp finds which piece of each belongs to a tile of the
// output, and a block spreads those pieces. The pieces are exact, so no input overfills a tile.
#pragma once

#include <thrust_ext/detail/sort/cuda/merge_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The sorted share that a lane looks after, of those whose merge a tile is part of.
struct lane_share {
  __device__ lane_share(const sort_tile& tile, std::int64_t share_tiles, std::int64_t tile_size) {
    const std::int64_t origin = (tile.number & -(warp_size * share_tiles)) * tile_size;
    const std::int64_t first =
        lesser(origin + (lane_index() * share_tiles * tile_size), tile.length);
    slot = tile.slot + first;
    length = lesser(share_tiles * tile_size, tile.length - first);
    before = (tile.number * tile_size) - origin;
    is_last =
        before + tile_size >= lesser(warp_size * share_tiles * tile_size, tile.length - origin);
  }

  std::int64_t slot;
  std::int64_t length;
  std::int64_t before;  // the merged elements before the tile
  bool is_last;
};

//! Writes how many elements of each share come before each tile. A lane keeps the stretch in which
//! its answer lies, and a likely place in the longest stretch is ranked in all of them.
template <class Rows>
__global__ void __launch_bounds__(window_threads)
    split_shares(tile_list tiles, Rows rows, std::int64_t share_tiles, std::int64_t size,
                 const typename Rows::element* from, std::int64_t* splits) {
  const std::int64_t number = thread_index() / warp_size;
  if (!tiles.has(number)) {
    return;
  }
  const sort_tile tile = tiles(static_cast<std::uint32_t>(number));
  const lane_share share(tile, share_tiles, size);
  const auto* const own = from + share.slot;
  std::int64_t first = 0;
  std::int64_t last = share_tiles * size < tile.length ? lesser(share.length, share.before) : 0;
  for (std::int64_t longest = 0; (longest = -gpu::warp_least(first - last)) > 0;) {
    const int owner = ::cuda::std::countr_zero(__ballot_sync(all_lanes, last - first == longest));
    const float likely = static_cast<float>(share.before - gpu::warp_sum(first)) /
                         static_cast<float>(gpu::warp_sum(last - first));
    // Keeping off the ends makes every stretch shrink by a part.
    const std::int64_t middle =
        first + lesser(static_cast<std::int64_t>(larger(lesser(likely, 0.92F), 0.08F) *
                                                 static_cast<float>(longest)),
                       longest - 1);
    const typename Rows::element pivot = from[__shfl_sync(all_lanes, share.slot + middle, owner)];
    const auto follows = [&](std::int64_t i) {
      return lane_index() < owner ? rows.less(pivot, own[i]) : !rows.less(own[i], pivot);
    };
    const std::int64_t place =
        lane_index() == owner ? middle : detail::first_above(follows, first, last, false);
    if (gpu::warp_sum(place) < share.before) {
      first = place + (lane_index() == owner ? 1 : 0);
    } else {
      last = place;
    }
  }
  splits[thread_index()] = first;
}

template <class Rows>
__global__ void __launch_bounds__(most_tile_threads)
    spread_pieces(tile_list tiles, Rows rows, std::int64_t share_tiles, const std::int64_t* splits,
                  const typename Rows::element* from, typename Rows::element* out) {
  const std::int64_t size = spread_block_for<Rows>::capacity();
  for (unsigned number = blockIdx.x; tiles.has(number); number += gridDim.x) {
    const sort_tile tile = tiles(number);
    if (share_tiles * size >= tile.length) {
      continue;
    }

    const lane_share share(tile, share_tiles, size);
    const std::int64_t* const own = splits + (std::int64_t{number} * warp_size) + lane_index();
    int start = 0;  // of this lane's piece in the tile
    cub::WarpScan<int>::TempStorage unused;
    cub::WarpScan<int>(unused).ExclusiveSum(
        static_cast<int>((share.is_last ? share.length : own[warp_size]) - *own), start);
    const std::int64_t origin = share.slot + *own - start;

    gpu::spread_tile(
        rows, tile, tile.number * size, warp_size * share_tiles * size >= tile.length, out,
        [&](auto i) {
          int lane = 0;
#pragma unroll
          for (int step = warp_size / 2; step > 0; step /= 2) {
            lane += __shfl_sync(all_lanes, start, lane + step) <= static_cast<int>(i) ? step : 0;
          }
          return from[__shfl_sync(all_lanes, origin, lane) + i];
        });
  }
}

template <class Rows>
void enqueue_many_way_sort(gpu_executor executor, const Rows& rows, const tile_plan& plan) {
  const tile_list& tiles = plan.lists[split_list];
  const std::int64_t size = plan.rule.size;
  auto* from = executor.take<typename Rows::element>(plan.merged_rows);
  auto* to =
      executor.take<typename Rows::element>(plan.longest > warp_size * size ? plan.merged_rows : 0);
  auto* const splits = executor.take<std::int64_t>(tiles.count * warp_size);
  gpu::enqueue_tiles(executor, rows, plan, from, nullptr);
  for (std::int64_t share = 1; share * size < plan.longest; share *= warp_size) {
    executor.trace("sort: many ways");
    executor.launch(split_shares<Rows>,
                    ::cuda::ceil_div(tiles.count * warp_size, std::int64_t{window_threads}),
                    window_threads, tiles, rows, share, size, from, splits);
    gpu::launch_on_tiles(executor, spread_pieces<Rows>, tiles,
                         gpu::spread_shape<Rows>(static_cast<int>(size / plan.rule.each)), rows,
                         share, splits, from, to);
    std::swap(from, to);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
