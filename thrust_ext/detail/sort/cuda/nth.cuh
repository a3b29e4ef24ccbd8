// One rank of each segment. Histograms narrow a bracket around it until few rows are left, which
// are sorted on chip. A segment of several tiles takes one such step a launch: its blocks add up
// their work in scratch, and the last of them to finish goes on.
#pragma once

#include <thrust_ext/detail/sort/cuda/top_k.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The state of a segment of several tiles. It starts as zeros.
template <class Code>
struct nth_state {
  bracket<Code> within;    // or all rows, while its count is 0
  std::uint32_t finished;  // blocks in this launch
  std::uint32_t gathered;
  bool is_done;
};

template <class Code>
struct nth_scratch {
  nth_state<Code>* states;  // for each slot, as are the others
  std::uint32_t* histograms;
  coded_row<Code>* few;
  Code* ends;  // two
};

//! Takes a step for one tile. Returns how many rows of the last bracket it has staged, if any.
template <class Code, class Source>
__device__ int step_tile(const Source& source, const sort_tile& tile, const even_tile& own,
                         std::uint32_t rank, const nth_scratch<Code>& scratch,
                         bracket<Code>& within) {
  using block = select_block<Code>;
  nth_state<Code>& state = scratch.states[own.slot];
  if (state.is_done) {
    return 0;
  }
  within = state.within.count > 0 ? state.within
                                  : bracket<Code>::of_all(static_cast<std::uint32_t>(tile.length));
  const bool are_few = within.count <= block::few_rows(block_threads());
  const int bins = block::own_bins * block_threads();
  std::uint32_t* const histogram = scratch.histograms + (own.slot * bins);
  coded_row<Code>* const few = scratch.few + (own.slot * block::few_rows(block_threads()));
  Code* const all_ends = scratch.ends + (2 * own.slot);

  Code ends[2];
  if (are_few) {
    const int count =
        block::gather(source, [&](const coded_row<Code>& row) { return within.holds(row); });
    gpu::for_own_places<2>(count, [&](int /*k*/, auto i) {
      few[::atomicAdd(&state.gathered, 1U)] = block::rows()[i];
    });
  } else {
    block::count_rows(source, within, ends);
    gpu::for_own_places<block::own_bins>(bins, [&](int /*k*/, auto bin) {
      if (block::counts()[bin] != 0) {
        ::atomicAdd(histogram + bin, block::counts()[bin]);
      }
    });
    if (threadIdx.x == 0) {
      all_ends[2 * tile.number] = ends[0];
      all_ends[(2 * tile.number) + 1] = ends[1];
    }
  }

  __threadfence();
  __syncthreads();
  const auto last = static_cast<unsigned>(own.tiles - 1);
  if (__syncthreads_or(
          static_cast<int>(threadIdx.x == 0 && ::atomicInc(&state.finished, last) == last)) == 0) {
    return 0;
  }
  __threadfence();

  if (are_few) {
    gpu::for_own_places<2>(static_cast<int>(within.count),
                           [&](int /*k*/, auto i) { block::rows()[i] = few[i]; });
    if (threadIdx.x == 0) {
      state.is_done = true;
    }
    return static_cast<int>(within.count);
  }
  gpu::for_own_places<block::own_bins>(
      bins, [&](int /*k*/, auto bin) { block::counts()[bin] = ::atomicExch(histogram + bin, 0U); });
  for (std::int64_t other = thread_in_block(); other < own.tiles; other += block_threads()) {
    ends[0] = lesser(ends[0], all_ends[2 * other]);
    ends[1] = lesser(ends[1], all_ends[(2 * other) + 1]);
  }
  gpu::block_least(ends, block::template per_warp<Code[2]>());
  within = block::choose_bin(within, ends, rank);
  if (threadIdx.x == 0) {
    state.within = within;
  }
  return 0;
}

//! Segments of one tile are done in the launch that `is_first`.
template <class Keys, class Order, class Table, class Code>
__global__ void __launch_bounds__(most_tile_threads)
    select_nth(tile_list tiles, Keys keys, Table table, std::int64_t size, bool is_first,
               nth_scratch<Code> scratch) {
  using block = select_block<Code>;
  for (unsigned number = blockIdx.x; tiles.has(number); number += gridDim.x) {
    const sort_tile tile = tiles(number);
    const std::int64_t segment = table.segments.segment_of(tile.first);
    if ((!is_first && tile.length <= size) || table.first_rank(segment) >= tile.length) {
      continue;
    }

    const auto rank = static_cast<std::uint32_t>(table.first_rank(segment));
    const even_tile own(tile, size);
    const key_source<Keys, Order> source{keys, tile.first + own.done, own.count,
                                         static_cast<std::uint32_t>(own.done)};
    bracket<Code> within{};
    int count = 0;
    if (own.tiles > 1) {
      count = gpu::step_tile(source, tile, own, rank, scratch, within);
    } else {
      within = block::narrow(source, rank);
      count = block::gather(source, [&](const coded_row<Code>& row) { return within.holds(row); });
    }
    if (count > 0) {
      block::sort(count, static_cast<std::uint32_t>(tile.length));
      if (threadIdx.x == 0) {
        table.set(segment, tile.first + block::rows()[rank - within.before].tie);
      }
    }
  }
}

//! For segments of fewer than 2^32 rows.
template <class Order, class Keys, class Table>
void enqueue_nth(gpu_executor executor, const Keys& keys, const Table& table, const tile_plan& plan,
                 int threads) {
  using code = code_t<value_t<Keys>>;
  using block = select_block<code>;
  const std::int64_t slots = even_tile::slots(plan);
  const std::int64_t bins = slots * block::own_bins * threads;
  const nth_scratch<code> scratch{executor.take<nth_state<code>>(slots),
                                  executor.take<std::uint32_t>(bins),
                                  executor.take<coded_row<code>>(slots * block::few_rows(threads)),
                                  executor.take<code>(2 * slots)};
  executor.clear(scratch.states, slots);
  executor.clear(scratch.histograms, bins);
  const int steps = slots > 0 ? bracket<code>::most_steps(block::histogram_bits(threads)) : 0;
  for (int step = 0; step <= steps; ++step) {
    executor.trace(step == 0 ? "select: nth" : "select: steps");
    gpu::launch_on_tiles(executor, select_nth<Keys, Order, Table, code>, plan.lists[split_list],
                         block::shape(threads), keys, table, plan.rule.size, step == 0, scratch);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
