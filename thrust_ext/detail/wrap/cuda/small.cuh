// A whole scan in one launch, for inputs so small that launches would be most of the cost.
//
// A block takes a tile, a thread to an item. For integers each thread searches for the head that
// would follow its item, and doubling those links gives the last head that each leads to. All
// blocks do that at once, so relaying the state from one to the next then takes only a look-up.
// Floats are run through the loop by one thread of each block in turn.
#pragma once

#include <thrust_ext/detail/system/cuda/executor.cuh>
#include <thrust_ext/detail/wrap/cuda/build_tree.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! What a block hands to the next, which was launched after it. It starts as zeros.
template <class T>
struct relay {
  T value;
  int is_set;

  __device__ void put(const T& given) {
    value = given;
    __threadfence();
    ::atomicExch(&is_set, 1);
  }

  __device__ T take() const {
    while (*static_cast<const volatile int*>(&is_set) == 0) {
    }
    __threadfence();
    return value;
  }
};

template <class Item>
struct tile_relays {
  relay<wrap_state<Item>> state;      // known before the tile is written
  relay<wrap_outcome<Item>> outcome;  // of all tiles so far
};

//! The head of this thread's item, or -1 for the carried segment, from the `next` head after it.
//! Calls `find_first(last)` on one thread, with the last head of the tile that each item leads to.
template <class FindFirst>
__device__ __forceinline__ int find_own_head(int next, int length, const FindFirst& find_first) {
  __shared__ std::uint16_t links[small_tile_shift + 1][small_tile];  // by 1, 2, 4 and more hops
  __shared__ int first_head;
  const int own = thread_in_block();
  int reached = next < length ? next : own;
  links[0][own] = static_cast<std::uint16_t>(reached);
#pragma unroll
  for (int level = 0; level < small_tile_shift; ++level) {
    __syncthreads();
    reached = links[level][reached];
    links[level + 1][own] = static_cast<std::uint16_t>(reached);
  }
  __syncthreads();
  if (own == 0) {
    first_head = find_first(links[small_tile_shift]);
  }
  __syncthreads();

  int head = first_head;
  if (head > own) {
    return -1;
  }
#pragma unroll
  for (int level = small_tile_shift - 1; level >= 0; --level) {
    head = links[level][head] <= own ? links[level][head] : head;
  }
  return head;
}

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
  const auto first_above = [&](int first, int stop, int128 base) {
    return tree.first_above(first, lesser(stop, length),
                            clamp_to(job.step.strict_limit() + base, raised / 2));
  };

  const int next =
      own < length ? first_above(own + 1, own + job.step.local_max_items(), before) : length;
  const int head = gpu::find_own_head(next, length, [&](const std::uint16_t* last) {
    const auto carried = take_state();
    const int first = first_above(0, job.step.room(carried), -carried.sum);
    const typename Job::state unbroken{carried.sum + total, carried.count + length};
    after.put(first < length
                  ? typename Job::state{total - sum_before(last[first]), length - last[first]}
                  : unbroken);
    outcome = {carried};
    first_unfit = small_tile;
    return first;
  });

  const auto carried = outcome.state;
  const int128 sum = before + item + (head < 0 ? carried.sum : -int128{sum_before(head)});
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

//! Scans and finishes. Returns the state after the items, if the executor waits.
template <class Job, class Item>
wrap_state<Item> wrap_few_items(gpu_executor& executor, const Job& job, int n,
                                const wrap_state<Item>& start, bool checks_first) {
  executor.trace("wrap: small");
  const std::int64_t tiles = larger(::cuda::ceil_div(n, small_tile), 1);
  const auto memory = detail::make_scratch<tile_relays<Item>>(executor, 2 * tiles);
  tile_relays<Item>* const relays = memory.data();
  auto* const last = executor.mailbox<wrap_state<Item>>();
  executor.clear(relays, tiles > 1 ? 2 * tiles : 0);
  if (checks_first) {
    executor.launch(scan_small<Job>, tiles, small_tile, detail::only_checking(job), n, start,
                    relays + tiles, nullptr, true, executor.faults(), nullptr);
  }
  executor.launch(scan_small<Job>, tiles, small_tile, job, n, start, relays,
                  checks_first ? &relays[(2 * tiles) - 1].outcome.value : nullptr, checks_first,
                  executor.faults(), last);
  executor.finish();
  return last != nullptr && n > 0 ? *last : start;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
