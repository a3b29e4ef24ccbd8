// Writes the offsets and start words of `segments` in one sweep over counts, or over start bits.
#pragma once

#include <thrust_ext/detail/segments/index_layout.h>
#include <thrust_ext/detail/segments/cuda/sum_counts.cuh>

#include <cub/block/block_store.cuh>
#include <cub/warp/warp_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

struct add_valid_sums {
  __device__ count_sums operator()(const count_sums& a, const count_sums& b) const {
    return {a.items + b.items, a.non_empty + b.non_empty};
  }
};

//! A block writes the segments of one tile. Counts that do not add up to the layout's total give
//! one segment of all items, and then empty ones.
template <class Source>
__device__ void write_segment_tile(const Source& source, const tile_sums& sums,
                                   const index_layout& layout, const start_bitmap& starts,
                                   const tile_sums& word_sums, std::int64_t tile) {
  using block_scan = cub::BlockScan<count_sums, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using block_store = cub::BlockStore<std::int64_t, count_threads, counts_per_thread,
                                      cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ typename block_scan::TempStorage scan_storage;
  __shared__ typename block_store::TempStorage store_storage;

  const std::int64_t first = (tile * count_tile) + (thread_in_block() * counts_per_thread);
  const auto counts = source.load(first);
  count_sums before = sums.before(tile);
  vector<std::int64_t, counts_per_thread> offsets;
  if (sums.total() == static_cast<std::uint64_t>(layout.item_count)) {
    block_scan(scan_storage)
        .ExclusiveScan(detail::sum_of(counts), before, before, add_valid_sums{});
    offsets = detail::mark_segments(counts, first, before, layout, starts, word_sums);
  } else {
    before = {first == 0 ? 0 : static_cast<std::uint64_t>(layout.item_count), 0};
    offsets = detail::mark_segments(
        vector<std::int64_t, counts_per_thread>{{first == 0 ? layout.item_count : 0}}, first,
        before, layout, starts, word_sums);
  }
  const std::int64_t left = layout.segment_count + 1 - (tile * count_tile);
  block_store(store_storage)
      .Store(layout.offsets + (tile * count_tile), offsets.at,
             static_cast<int>(lesser<std::int64_t>(left, count_tile)));
}

//! Last tile first, since the counts just summed are still in cache.
template <class Source>
__global__ void __launch_bounds__(count_threads)
    write_segments(Source source, tile_sums sums, index_layout layout, start_bitmap starts,
                   tile_sums word_sums) {
  gpu::write_segment_tile(source, sums, layout, starts, word_sums, gridDim.x - 1 - blockIdx.x);
}

//! Lists the starts of a word in each lane, of which `earlier` come before this lane's and `total`
//! are in the warp. Where they are dense it takes one word at a time, to write side by side.
__device__ inline void list_round(std::uint32_t own, int earlier, int total,
                                  std::int64_t first_word, std::int64_t* starts) {
  if (total <= most_sparse_starts) {
    for (; own != 0; own &= own - 1) {
      starts[earlier++] = ((first_word + lane_index()) * 32) + __ffs(static_cast<int>(own)) - 1;
    }
    return;
  }
#pragma unroll 4
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t word = __shfl_sync(all_lanes, own, lane);
    const int slot =
        __shfl_sync(all_lanes, earlier, lane) + __popc(word & ((1U << lane_index()) - 1));
    if (((word >> lane_index()) & 1) != 0) {
      starts[slot] = ((first_word + lane) * 32) + lane_index();
    }
  }
}

//! A block takes one tile of words, before which are `base` starts. `starts` may be null. Of the
//! rounds of each warp it writes those that `rounds` has a bit for.
__device__ inline void list_tile(const start_bitmap& marked, std::int64_t tile, std::uint64_t base,
                                 const index_layout& layout, std::int64_t* starts,
                                 std::uint32_t rounds = ~0U) {
  __shared__ int warp_totals[count_threads / warp_size];
  const std::int64_t first =
      (tile * count_tile) + (warp_in_block() * warp_size * counts_per_thread);
  vector<std::uint32_t, counts_per_thread> words;
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    words.at[k] = marked.word(first + (k * warp_size) + lane_index());
  }

  typename cub::WarpScan<int>::TempStorage unused;
  int earlier[counts_per_thread];
  int totals[counts_per_thread];
  int total = 0;
#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    cub::WarpScan<int>(unused).ExclusiveSum(__popc(words.at[k]), earlier[k], totals[k]);
    total += totals[k];
  }
  if (lane_index() == 0) {
    warp_totals[warp_in_block()] = total;
  }
  __syncthreads();

  for (int warp = 0; warp < warp_in_block(); ++warp) {
    base += warp_totals[warp];
  }

#pragma unroll
  for (int k = 0; k < counts_per_thread; ++k) {
    const std::int64_t round_first = first + (k * warp_size);
    const bool is_own = ((rounds >> k) & 1) != 0;
    if (is_own && layout.has_start_words && round_first + lane_index() < layout.cell_count) {
      layout.cells[round_first + lane_index()] = ((base + earlier[k]) << 32) | words.at[k];
    }
    if (is_own && starts != nullptr) {
      gpu::list_round(words.at[k], earlier[k], totals[k], round_first, starts + base);
    }
    base += totals[k];
  }
}

//! Where `starts` are listed and are more than the layout's segments, all items form one segment.
//! A tile has one block, or one for each round.
template <class Bitmap>
__global__ void __launch_bounds__(count_threads)
    list_starts(Bitmap marked, tile_sums sums, index_layout layout, std::int64_t* starts) {
  const bool fits =
      starts == nullptr || sums.total() <= static_cast<std::uint64_t>(layout.segment_count);
  if (fits) {
    const bool is_split = gridDim.x > sums.tiles;
    const std::int64_t tile = is_split ? blockIdx.x / counts_per_thread : blockIdx.x;
    gpu::list_tile(marked, tile, sums(tile), layout, starts,
                   is_split ? 1U << (blockIdx.x % counts_per_thread) : ~0U);
  } else {
    for (std::int64_t cell = thread_index(); layout.has_start_words && cell < layout.cell_count;
         cell += std::int64_t{gridDim.x} * count_threads) {
      layout.cells[cell] = cell == 0 ? 1 : std::uint64_t{1} << 32;
    }
    if (thread_index() == 0) {
      starts[0] = 0;
    }
  }
  if (thread_index() == 0 && starts != nullptr) {
    starts[fits ? sums.total() : 1] = layout.item_count;
  }
}

//! One block builds the whole index of a few counts, in `memory` that is enough for any layout. So
//! the host need not wait for their total first. `words` is scratch for starts that do not fit on
//! chip.
template <class Source>
__global__ void __launch_bounds__(count_threads)
    build_in_block(check_total<Source> check, std::int64_t* memory, std::uint32_t* words) {
  constexpr int most_word_tiles =
      (((most_tiles_summed_in_block * count_tile * start_words_per_segment) + spare_cells) /
       count_tile) +
      1;
  __shared__ cub::Uninitialized<count_sums[most_tiles_summed_in_block]> ends;
  __shared__ cub::Uninitialized<count_sums[most_word_tiles]> word_ends;
  __shared__ std::uint32_t near_words[start_words_on_chip];
  check.sums.ends = ends.Alias();
  gpu::total_in_block(check);
  const count_sums all = check.sums.ends[check.sums.tiles - 1];
  // The host has a summary exactly if it waits, and then throws for bad counts.
  if (check.summary != nullptr && all.items == bad_total) {
    return;
  }
  const std::int64_t n = check.source.size;
  const index_layout layout =
      (check.summary != nullptr ? index_layout::for_sums(n, all)
                                : index_layout::for_total(n, check.rule.bound))
          .placed_at(memory);
  const start_bitmap starts{layout.cell_count <= start_words_on_chip ? near_words : words,
                            layout.has_start_words ? layout.item_count : 0};
  const tile_sums noted{word_ends.Alias(), tile_sums::tiles_for(layout.cell_count - 1)};
  for (int k = thread_in_block(); k < start_bitmap::words_for(starts.size); k += count_threads) {
    starts.words[k] = 0;
  }
  for (int tile = 0; tile < check.sums.tiles; ++tile) {
    __syncthreads();
    gpu::write_segment_tile(check.source, check.sums, layout, starts, noted, tile);
  }
  __syncthreads();
  if (layout.has_start_words) {
    for (int tile = 0; tile < noted.tiles; ++tile) {
      gpu::list_tile(starts, tile, noted(tile), layout, nullptr);
      __syncthreads();
    }
  } else {
    for (int group = thread_in_block(); group * cells_per_search < layout.cell_count;
         group += count_threads) {
      build_directory{layout}(group);
    }
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
