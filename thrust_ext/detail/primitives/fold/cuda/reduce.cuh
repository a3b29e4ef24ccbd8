// A warp reduces a tile of items. The results of a round are staged on chip, one for each start, so
// that the warp writes them side by side.
#pragma once

#include <thrust_ext/detail/primitives/fold/cuda/rounds.cuh>

#include <cub/warp/warp_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Items, class Index, class Ends, class Sink>
__global__ void __launch_bounds__(fold_threads)
    reduce_tiles(Items items, Index index, Ends ends, Sink sink) {
  using rounds_type = warp_rounds<typename Ends::fold_type, Items, Index>;
  using local = typename rounds_type::local;
  // Large values come one to a lane, which holds its own result.
  constexpr bool is_staged = rounds_type::each > 1;
  // Equal segments put the lanes' results a regular distance apart, often all in one bank.
  constexpr int gap = is_uniform_v<Index> ? 1 : 0;
  constexpr int capacity = rounds_type::round_size + (gap * rounds_type::each);
  __shared__ cub::Uninitialized<std::conditional_t<is_staged, local, char>[capacity]>
      storage[fold_warps];

  const std::int64_t tile = thread_index() / warp_size;
  if (tile >= ends.tile_count) {
    return;
  }
  const auto& fold = ends.fold;
  rounds_type round(fold, items, index);
  bool has_front = false;
  const std::int64_t tile_first = tile * ends.tile_size.value();
  const std::int64_t tile_last =
      lesser(tile_first + ends.tile_size.value(), index.item_count() + 1);

  for (std::int64_t first = tile_first; first < tile_last; first += rounds_type::round_size) {
    round.load(first);
    if (round.starting_lanes == 0) {
      round.fold([](const local&) {});
      continue;
    }
    int slot = 0;
    int slots = 0;
    typename cub::WarpScan<int>::TempStorage unused;
    cub::WarpScan<int>(unused).ExclusiveSum(__popc(round.starts.bits), slot, slots);
    // The starts after the end of the last segment end nothing.
    slots -= larger(static_cast<int>(first + rounds_type::round_size - tile_last), 0);

    local single;
    const auto result = [&, own = &single](unsigned number) -> local& {
      static_cast<void>(own);
      if constexpr (is_staged) {
        return storage[warp_in_block()].Alias()[number + (gap * (number / warp_size))];
      } else {
        return *own;
      }
    };
    int next = slot + (round.starts_at(0) ? 1 : 0);
    round.fold([&](const local& sum) { result(next++) = sum; });
    if (round.starts_at(0)) {
      result(slot) = round.before;
    } else if (round.starts.bits != 0 && round.has_before) {
      result(slot) = fold.join(round.before, result(slot));
    }

    // The tile's first result is its front. The first tile has none.
    const int first_finished = has_front ? 0 : 1;
    if (!has_front && slot == 0 && round.starts.bits != 0 && tile > 0) {
      ends.fronts[tile] = result(slot);
    }
    has_front = true;
    if (is_staged && index.has_ordinals()) {
      const std::int64_t ordinal = __shfl_sync(all_lanes, round.starts.before, 0) - 1;
      __syncwarp();
#pragma unroll 2
      for (int k = first_finished + lane_index(); k < slots; k += warp_size) {
        sink.finish(index.segment_of_ordinal(ordinal + k), fold.widen(result(k)));
      }
      __syncwarp();
    } else {
      std::int64_t segment = -1;
      for (std::uint32_t bits = round.starts.bits; bits != 0 && slot < slots;
           bits &= bits - 1, ++slot) {
        if (slot >= first_finished) {
          segment = segment < 0 ? index.segment_of(round.first + __ffs(static_cast<int>(bits)) - 2)
                                : index.segment_after(segment);
          sink.finish(segment, fold.widen(result(slot)));
        }
      }
      __syncwarp();
    }
  }
  if (lane_index() == 0 && tile < ends.tile_count - 1) {
    ends.tails[tile] = round.open;
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
