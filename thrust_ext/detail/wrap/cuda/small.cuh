// A whole scan in one launch, for inputs so small that launches would be most of the cost.
//
// Blocks relay the state as relay.cuh has it. For integers each thread searches for the head that
// would follow its item. Floats are run through the loop by one thread of each block in turn.
#pragma once

#include <thrust_ext/detail/wrap/cuda/relay.cuh>

#include <thrust_ext/detail/wrap/cuda/build_tree.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Item>
struct tile_relays {
  relay<wrap_state<Item>> state;      // known before the tile is written
  relay<wrap_outcome<Item>> outcome;  // of all tiles so far
};

//! Leaves the tile's own `outcome`. `take_state()` waits for the state before it.
template <class Job, class TakeState>
__device__ __forceinline__ void scan_integer_tile(const Job& job, int length,
                                                  const TakeState& take_state,
                                                  relay<typename Job::state>& after,
                                                  typename Job::outcome& outcome) {
  using sum_type = batch_sum_t<typename Job::item_type>;
  using sum_scan = cub::BlockScan<sum_type, small_tile, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int own_item_tested = Job::step_type::own_item_tested;
  __shared__ typename sum_scan::TempStorage storage;
  __shared__ sum_type nodes[max_tree<sum_type, int>::node_count(small_tile)];
  __shared__ int first_head;
  __shared__ int first_unfit;
  const int own = thread_in_block();
  const max_tree<sum_type, int> tree{nodes, small_tile};

  // The leaves are the sums that the rule tests, raised above every bound at a key break.
  const sum_type item = own < length ? detail::read(job.items, own) : 0;
  sum_type before = 0;
  sum_type total = 0;
  sum_scan(storage).ExclusiveSum(item, before, total);
  constexpr sum_type raised = detail::sum_bound<sum_type>();
  tree.level(0)[own] =
      before + (item * own_item_tested) + (own < length && job.breaks.at(own) ? raised : 0);
  gpu::build_subtree<small_tile_shift>(tree, 0, 0);
  __syncthreads();
  const auto sum_before = [&](int i) {
    const sum_type leaf = i < own_item_tested ? 0 : tree.level(0)[i - own_item_tested];
    return leaf < raised / 2 ? leaf : leaf - raised;
  };
  const auto bound = [&](int128 base) {
    return clamp_to(job.step.strict_limit() + base, raised / 2);
  };
  const tile_links links(
      own < length ? tree.first_above(own + 1, lesser(own + job.step.local_max_items(), length),
                                      bound(before))
                   : length,
      length);

  if (own == 0) {
    outcome = {take_state()};
    first_head = lesser(job.step.room(outcome.state), length);
    first_unfit = small_tile;
  }
  __syncthreads();
  const auto carried = outcome.state;
  const unsigned above = __ballot_sync(all_lanes, tree.level(0)[own] > bound(-carried.sum));
  if (above != 0 && lane_index() == 0) {
    ::atomicMin(&first_head, own + ::cuda::std::countr_zero(above));
  }
  __syncthreads();
  if (own == 0) {
    using state = typename Job::state;
    const int last = first_head < length ? tile_links::last_from(first_head) : -1;
    after.put(last < 0 ? state{carried.sum + total, carried.count + length}
                       : state{total - sum_before(last), length - last});
  }

  const int head = tile_links::own_head(first_head);
  const int128 sum = before + item + (head < 0 ? carried.sum : -int128{sum_before(head)});
  if constexpr (takes_sums_v<typename Job::sink_type>) {
    if (own < length && !job.sink.put(own, sum)) {
      atomicMin(&first_unfit, own);
    }
  } else {
    gpu::store_heads(job.sink.words, length, head);
  }
  __syncthreads();
  if (own == lesser(first_unfit, length - 1)) {
    outcome.state = {sum, head < 0 ? carried.count + length : length - head};
    outcome.unfit_position = own == first_unfit ? own : Job::outcome::none;
  }
}

template <class Job, class TakeState>
__device__ __forceinline__ void scan_float_tile(const Job& job, int length,
                                                const TakeState& take_state,
                                                relay<typename Job::state>& after,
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
    outcome = on_chip.run(take_state(), length);
    after.put(outcome.state);
  }
}

//! Does nothing if an earlier launch has `checked` the sums and failed. Leaves the state after the
//! items in `last`, unless that is null.
template <class Job, class Item = typename Job::item_type>
__global__ void __launch_bounds__(small_tile)
    scan_small(Job job, int n, wrap_state<Item> start, tile_relays<Item>* relays,
               const wrap_outcome<Item>* checked, bool checks_first, fault_status faults,
               wrap_state<Item>* last) {
  __shared__ cub::Uninitialized<wrap_outcome<Item>> storage;
  if (checked != nullptr && checked->failed()) {
    return;
  }
  const int first = static_cast<int>(blockIdx.x) * small_tile;
  tile_relays<Item>* const own = relays + blockIdx.x;
  const auto take_state = [&] { return first == 0 ? start : own[-1].state.take(); };
  if constexpr (std::is_integral_v<Item>) {
    gpu::scan_integer_tile(job.from(first), lesser(n - first, int{small_tile}), take_state,
                           own->state, storage.Alias());
  } else {
    gpu::scan_float_tile(job.from(first), lesser(n - first, int{small_tile}), take_state,
                         own->state, storage.Alias());
  }
  __syncthreads();

  if (threadIdx.x == 0) {
    wrap_outcome<Item> so_far = first == 0 ? wrap_outcome<Item>{} : own[-1].outcome.take();
    if (!so_far.failed()) {
      so_far = storage.Alias();
      so_far.unfit_position += so_far.failed() ? first : 0;
    }
    own->outcome.put(so_far);
    if (blockIdx.x + 1 == gridDim.x) {
      faults.report_written(n);
      so_far.report(faults, checks_first);
      if (last != nullptr) {
        *last = so_far.state;
      }
    }
  }
}

//! A scan that writes sums finishes, and returns the state after the items if the executor waits.
template <class Job, class Item>
wrap_state<Item> wrap_few_items(gpu_executor& executor, const Job& job, int n,
                                const wrap_state<Item>& start, bool checks_first) {
  executor.trace("wrap: small");
  const std::int64_t tiles = larger(::cuda::ceil_div(n, small_tile), 1);
  const auto memory = detail::make_scratch<tile_relays<Item>>(executor, 2 * tiles);
  tile_relays<Item>* const relays = memory.data();
  auto* const last =
      takes_sums_v<typename Job::sink_type> ? executor.mailbox<wrap_state<Item>>() : nullptr;
  executor.clear(relays, tiles > 1 ? 2 * tiles : 0);
  if (checks_first) {
    executor.launch(scan_small<Job>, tiles, small_tile, detail::only_checking(job), n, start,
                    relays + tiles, nullptr, true, executor.faults(), nullptr);
  }
  executor.launch(scan_small<Job>, tiles, small_tile, job, n, start, relays,
                  checks_first ? &relays[(2 * tiles) - 1].outcome.value : nullptr, checks_first,
                  executor.faults(), last);
  if (last == nullptr) {
    return start;
  }
  executor.finish();
  return n > 0 ? *last : start;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
