// `expand` with one offset per tile of counts and none per count.
//
// Summing the tiles settles the total and the checks
// before anything is written. This kernel cuts each tile's output into shares and gives a block
// to each. No block has more than a tile to read or a share to write, however the counts are
// distributed.
#pragma once

#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/detail/segments/cuda/expand_share.cuh>
#include <thrust_ext/detail/segments/cuda/sum_counts.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A share of a tile's output.
struct share_place {
  std::int64_t tile;
  std::uint64_t skipped;  // the tile's items before it
};

//! The share, not the first of its tile, that starts in the share-sized stretch at `stretch`. Its
//! `skipped` is 0 if there is none.
__device__ inline share_place later_share(const tile_sums& offsets, std::uint64_t stretch) {
  const std::int64_t tile = first_above(offsets, 0, offsets.tiles, stretch) - 1;
  const std::uint64_t skipped =
      (stretch - offsets(tile) + block_share - 1) / block_share * block_share;
  return {tile, offsets(tile) + skipped < offsets(tile + 1) ? skipped : 0};
}

//! The first `helpers` blocks take the later shares of all tiles. Each other block takes the first
//! share of one tile, last tile first, since the counts just summed are still in cache.
template <class Counts, class Values, class Output>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(count_threads, expand_blocks_per_processor)
    expand_shares(given_counts<Counts> source, Values values, Output out, std::uint64_t capacity,
                  tile_sums offsets, unsigned helpers) {
  __shared__ share_place found[count_threads];
  const std::uint64_t total = offsets.total();
  const auto write = [&](const share_place& share) {
    // Loads start before the checks, which would otherwise add a trip to memory.
    const share_writer<Counts, Values, Output> writer(source, values, share.tile * count_tile);
    const std::uint64_t first = offsets(share.tile) + share.skipped;
    const std::uint64_t length =
        lesser<std::uint64_t>(offsets(share.tile + 1) - first, block_share);
    if (total <= capacity && length > 0) {
      writer.write(out, static_cast<std::int64_t>(first), static_cast<int>(length),
                   static_cast<std::int64_t>(share.skipped));
    }
  };
  if (blockIdx.x >= helpers) {
    write({gridDim.x - 1 - blockIdx.x, 0});
    return;
  }

  // Each thread looks up one of the block's stretches, so that their searches overlap.
  const std::uint64_t stride = std::uint64_t{helpers} * block_share;
  for (std::uint64_t base = std::uint64_t{blockIdx.x} * block_share;
       base < total && total <= capacity; base += stride * count_threads) {
    const std::uint64_t stretch = base + (stride * threadIdx.x);
    if (stretch < total) {
      found[threadIdx.x] = later_share(offsets, stretch);
    }
    const int stretches = __syncthreads_count(stretch < total);
    for (int k = 0; k < stretches; ++k) {
      if (found[k].skipped != 0) {
        write(found[k]);
      }
    }
    __syncthreads();
  }
}

//! Whether each column of values can be stored wide in its own column of the output.
template <class... Values, class... Outputs>
constexpr bool are_wide(const ::cuda::std::tuple<Values...>* /*values*/,
                        const ::cuda::std::tuple<Outputs...>* /*out*/) {
  if constexpr (sizeof...(Values) == sizeof...(Outputs) && (is_wide_v<Outputs> && ...)) {
    return (is_plain_assignment_v<value_t<Outputs>, value_t<Values>> && ...);
  } else {
    return false;
  }
}

//! Once `sums` is filled. Zips of contiguous columns are written column by column.
template <class Counts, class Values, class Output>
void enqueue_expand(const gpu_executor& executor, const given_counts<Counts>& source,
                    const tile_sums& sums, const Values& values, const Output& out,
                    std::int64_t capacity) {
  const std::int64_t helpers = lesser<std::int64_t>(
      (capacity / block_share) + 1, processor_count() * expand_helpers_per_processor);
  const auto launch_on = [&](auto from, auto to) {
    executor.launch(expand_shares<Counts, decltype(from), decltype(to)>, sums.tiles + helpers,
                    count_threads, source, from, to, static_cast<std::uint64_t>(capacity), sums,
                    static_cast<unsigned>(helpers));
  };
  using value_columns = decltype(detail::columns_of(values));
  using out_columns = decltype(detail::columns_of(out));
  if constexpr (gpu::are_wide(static_cast<value_columns*>(nullptr),
                              static_cast<out_columns*>(nullptr))) {
    launch_on(detail::columns_of(values), detail::columns_of(out));
  } else if constexpr (is_wide_v<Output>) {
    // Behind an iterator, each element gets its own assignment.
    launch_on(::cuda::std::make_tuple(values),
              ::cuda::std::make_tuple(detail::make_mapped_iterator<true>(out, same_position{})));
  } else {
    launch_on(::cuda::std::make_tuple(values), ::cuda::std::make_tuple(out));
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
