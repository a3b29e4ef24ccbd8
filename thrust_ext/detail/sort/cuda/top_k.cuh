// The best k rows of each tile, in one read: a sample gives a bar, and the rows that pass it are
// sorted on chip. Further launches select in the same way from the tiles' results.
#pragma once

#include <thrust_ext/detail/sort/cuda/select_block.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Code>
struct candidate {
  Code code;
  std::int64_t position;
};

template <class Code>
struct candidate_source {
  static constexpr std::uint32_t first_tie = 0;

  const candidate<Code>* listed;
  int count;

  __device__ Code code(std::int64_t i) const { return listed[i].code; }
  __device__ std::int64_t position(int i) const { return listed[i].position; }
};

//! A segment's tiles are of equal length, so each of several has at least half of `size` rows.
struct even_tile {
  __device__ even_tile(const sort_tile& tile, std::int64_t size)
      : count(static_cast<int>(tile.length)) {
    if (tile.length > size) {
      tiles = ::cuda::ceil_div(tile.length, size);
      const std::int64_t least = tile.length / tiles;
      const std::int64_t longer = tile.length - (least * tiles);
      done = (tile.number * least) + lesser(tile.number, longer);
      count = static_cast<int>(least + (tile.number < longer ? 1 : 0));
      slot = tile.slot / (size / 2);
    }
  }

  int count;
  std::int64_t tiles = 1;
  std::int64_t done = 0;  // the rows before it
  std::int64_t slot = 0;  // of the first of the segment's tiles, in a table of `slots`

  static std::int64_t slots(const tile_plan& plan) {
    return plan.merged_rows / (plan.rule.size / 2);
  }
};

template <class Code, class Table>
struct top_job {
  Table table;
  std::int64_t size;
  sample_plan sample;
  candidate<Code>* out;

  //! Selects for the table if it `is_final`, and else for the list of k candidates at `slot`.
  template <class Source>
  __device__ void run(const Source& source, const sort_tile& tile, bool is_final,
                      std::int64_t slot) const {
    const auto k = static_cast<int>(table.k);
    const std::int64_t segment = table.segments.segment_of(tile.first);
    select_block<Code>::select_top(source, k, sample);
    for (int rank = thread_in_block(); rank < k; rank += block_threads()) {
      const coded_row<Code> found = select_block<Code>::rows()[rank];
      const std::int64_t position =
          rank < source.count ? source.position(static_cast<int>(found.tie)) : -1;
      if (is_final) {
        table.set((segment * k) + rank, position);
      } else {
        out[(slot * k) + rank] = {found.code, position};
      }
    }
    __syncthreads();
  }
};

template <class Keys, class Order, class Job>
__global__ void __launch_bounds__(most_tile_threads)
    select_top(tile_list tiles, Keys keys, Job job) {
  for (unsigned number = blockIdx.x; tiles.has(number); number += gridDim.x) {
    const sort_tile tile = tiles(number);
    const even_tile own(tile, job.size);
    job.run(key_source<Keys, Order>{keys, tile.first + own.done, own.count}, tile, own.tiles == 1,
            own.slot + tile.number);
  }
}

//! Each list in `from` has the best of `covered` tiles.
template <class Code, class Job>
__global__ void __launch_bounds__(most_tile_threads)
    join_top(tile_list tiles, std::int64_t covered, const candidate<Code>* from, Job job) {
  for (unsigned number = blockIdx.x; tiles.has(number); number += gridDim.x) {
    const sort_tile tile = tiles(number);
    if (tile.length <= covered * job.size || (tile.number & ((covered * top_fan) - 1)) != 0) {
      continue;
    }
    const even_tile own(tile, job.size);
    const std::int64_t first = tile.number / covered;
    const std::int64_t lists = ::cuda::ceil_div(own.tiles, covered);
    job.run(candidate_source<Code>{from + ((own.slot + first) * job.table.k),
                                   static_cast<int>(lesser<std::int64_t>(lists - first, top_fan) *
                                                    job.table.k)},
            tile, lists <= top_fan, own.slot + (first / top_fan));
  }
}

template <class Order, class Keys, class Table>
void enqueue_top_k(gpu_executor executor, const Keys& keys, const Table& table,
                   const tile_plan& plan, int threads) {
  using code = code_t<value_t<Keys>>;
  const tile_list& tiles = plan.lists[split_list];
  const launch_shape shape = select_block<code>::shape(threads);
  auto* from = executor.take<candidate<code>>(even_tile::slots(plan) * table.k);
  top_job<code, Table> job{table, plan.rule.size,
                           sample_plan::choose(static_cast<int>(table.k), threads),
                           executor.take<candidate<code>>(even_tile::slots(plan) * table.k)};
  gpu::launch_on_tiles(executor, select_top<Keys, Order, decltype(job)>, tiles, shape, keys, job);
  for (std::int64_t covered = 1; covered * job.size < plan.longest; covered *= top_fan) {
    executor.trace("select: joins");
    std::swap(from, job.out);
    gpu::launch_on_tiles(executor, join_top<code, decltype(job)>, tiles, shape, covered, from, job);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
