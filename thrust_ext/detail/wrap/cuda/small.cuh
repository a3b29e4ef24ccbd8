// A whole scan in one block, for inputs so small that launches would be most of the cost.
//
// The block takes a tile at a time, a thread to an item. For integers each thread searches for the
// head that would follow its item, and doubling those links marks the true heads. Floats are run
// through the loop by one thread.
#pragma once

#include <thrust_ext/detail/wrap/cuda/build_tree.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The head of this thread's item among the tile's `length`, or -1 for the carried segment.
//! The leaves of `tree` are the sums that the rule tests, with `above_every_sum` at key breaks and
//! past the end.
template <class Job, class Sum>
__device__ __forceinline__ int find_own_head(const Job& job, const typename Job::state& carried,
                                             Sum before, const max_tree<Sum, int>& tree) {
  __shared__ std::uint16_t links[small_tile];
  __shared__ bool is_head[small_tile + 1];
  using head_scan = cub::BlockScan<int, small_tile, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename head_scan::TempStorage storage;

  const int own = thread_in_block();
  gpu::build_subtree<small_tile_shift>(tree, 0, 0);
  __syncthreads();
  const auto bound = [&](int128 base) {
    return clamp_to(job.step.strict_limit() + base, detail::sum_bound<Sum>());
  };
  int next = lesser(tree.first_above(own + 1, small_tile, bound(before)),
                    own + job.step.local_max_items());
  // Every thread can tell by itself whether its item is the first to end the carried segment.
  const int first_head =
      lesser(tree.first_above(0, small_tile, bound(-carried.sum)), job.step.room(carried));
  is_head[own] = own == first_head;
  for (int hops = 1; hops < small_tile; hops *= 2) {
    const bool reached = is_head[own];
    links[own] = static_cast<std::uint16_t>(next);
    __syncthreads();
    if (reached && next < small_tile) {
      is_head[next] = true;
    }
    next = next < small_tile ? links[next] : next;
    __syncthreads();
  }
  int head = is_head[own] ? own : -1;
  head_scan(storage).InclusiveScan(head, head, [](int a, int b) { return larger(a, b); });
  return head;
}

template <class Job>
__device__ __forceinline__ void scan_integer_tile(const Job& job, int length,
                                                  typename Job::outcome& outcome) {
  using sum_type = batch_sum_t<typename Job::item_type>;
  using sum_scan = cub::BlockScan<sum_type, small_tile, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename sum_scan::TempStorage storage;
  __shared__ sum_type nodes[max_tree<sum_type, int>::node_count(small_tile)];
  __shared__ int first_unfit;

  const int own = thread_in_block();
  const max_tree<sum_type, int> tree{nodes, small_tile};
  sum_type* const sums = tree.level(0);
  const auto carried = outcome.state;
  const sum_type item = own < length ? detail::read(job.items, own) : 0;
  sum_type before = 0;
  sum_scan(storage).ExclusiveSum(item, before);
  const bool ends_all = own >= length || job.breaks.at(own);
  sums[own] = ends_all ? gpu::above_every_sum<sum_type>()
                       : before + (item * Job::step_type::own_item_tested);
  if (own == 0) {
    first_unfit = small_tile;
  }
  const int head = gpu::find_own_head(job, carried, before, tree);
  sums[own] = before;
  __syncthreads();

  const int128 sum = before + item + (head < 0 ? carried.sum : -int128{sums[head]});
  if constexpr (takes_sums_v<typename Job::sink_type>) {
    if (own < length && !job.sink.put(own, sum)) {
      atomicMin(&first_unfit, own);
    }
  } else {
    const std::uint32_t heads = __ballot_sync(all_lanes, own < length && head == own);
    if (lane_index() == 0 && own < length) {
      job.sink.words[own / warp_size] = heads;
    }
  }
  __syncthreads();
  if (own == lesser(first_unfit, length - 1)) {
    outcome.state = {sum, head < 0 ? carried.count + length : length - head};
    outcome.unfit_position = own == first_unfit ? own : Job::outcome::none;
  }
}

template <class Job>
__device__ __forceinline__ void scan_float_tile(const Job& job, int length,
                                                typename Job::outcome& outcome) {
  using item = typename Job::item_type;
  __shared__ item staged[small_tile];
  if (thread_in_block() < length) {
    staged[threadIdx.x] = detail::read(job.items, threadIdx.x);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    const wrap_job<typename Job::step_type, const item*, typename Job::sink_type> on_chip{
        job.step, staged, job.breaks, job.sink};
    outcome = on_chip.run(outcome.state, length);
  }
}

//! Leaves the state after it in `last`, unless that is null.
template <class Job, int Threads = small_tile>
__global__ void __launch_bounds__(Threads)
    scan_small(Job job, int n, typename Job::state start, bool checks_first, fault_status faults,
               typename Job::state* last) {
  __shared__ cub::Uninitialized<typename Job::outcome> storage;
  auto& so_far = storage.Alias();
  int first = 0;
  for (bool is_final = !checks_first;; is_final = true) {
    if (threadIdx.x == 0) {
      so_far = {start};
    }
    __syncthreads();
    const Job own = is_final ? job : detail::only_checking(job);
    for (first = 0; first < n && !so_far.failed(); first += small_tile) {
      const int length = lesser(n - first, int{small_tile});
      if constexpr (std::is_integral_v<typename Job::item_type>) {
        gpu::scan_integer_tile(own.from(first), length, so_far);
      } else {
        gpu::scan_float_tile(own.from(first), length, so_far);
      }
      __syncthreads();
    }
    if (is_final || __syncthreads_or(so_far.failed()) != 0) {
      break;
    }
  }
  if (threadIdx.x == 0) {
    auto whole = so_far;
    whole.unfit_position += whole.failed() ? first - small_tile : 0;
    faults.report_written(n);
    whole.report(faults, checks_first);
    if (last != nullptr) {
      *last = whole.state;
    }
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
