// The prefix sum at the start of every strip, and a 32-way tree of the largest sums within strips.
// Together they tell in which strip a segment ends, without any sum per item in device memory.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/strip_jumps.cuh>

#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The peak of a strip in which the key changes: every open segment ends there.
template <class Sum>
__device__ constexpr Sum above_every_sum() {
  return (detail::sum_bound<Sum>() - 1) + detail::sum_bound<Sum>();
}

template <class Sum>
struct strip_index {
  Sum* totals;  // of each strip
  Sum* bases;   // the sum before each strip
  Sum* peaks;   // three levels, one after another: the largest prefix sum that the rule tests
  int count;

  __host__ __device__ int size_of(int level) const { return ((count - 1) >> (5 * level)) + 1; }

  __host__ __device__ int start_of(int level) const {
    return (level > 0 ? size_of(0) : 0) + (level > 1 ? size_of(1) : 0);
  }

  //! The first strip at or after `strip` whose peak is above `bound`, or `count`. For a whole warp.
  __device__ int first_above(int strip, Sum bound) const {
    int level = 0;
    int node = strip;
    const auto look = [&] {
      const int k = (node & -warp_size) + lane_index();
      const bool above = k >= node && k < size_of(level) && peaks[start_of(level) + k] > bound;
      const int lane = __ffs(static_cast<int>(__ballot_sync(all_lanes, above))) - 1;
      node = (node & -warp_size) + (lane < 0 ? warp_size : lane);
      return lane >= 0;
    };
    while (!look()) {
      if (node >= size_of(level)) {
        return count;
      }
      if (level < 2) {
        ++level;
        node /= warp_size;
      }
    }
    while (level > 0) {
      --level;
      node *= warp_size;
      look();
    }
    return node;
  }
};

//! The position of the first key break in a strip, or one past any batch. For a whole warp.
__device__ inline int first_break_in(const start_bitmap& breaks, int strip, int n) {
  return (strip << strip_shift) + breaks_by_group(breaks, strip, n).of_lane(0).first_after(-1);
}

template <class Sum>
struct strip_summary {
  Sum total;
  Sum peak;
};

//! Of the strip of which each lane has consecutive items; right in the last lane.
template <int OwnItemTested, class Sum, class Items>
__device__ strip_summary<Sum> summarize(const Items& own) {
  Sum total = 0;
  Sum peak = OwnItemTested == 1 ? Sum{own.at[0]} : 0;
#pragma unroll
  for (int k = 0; k < strip_groups; ++k) {
    total += own.at[k];
    peak = k + 1 < strip_groups + OwnItemTested ? larger(peak, total) : peak;
  }
  const Sum inclusive = gpu::warp_inclusive_sum(total);
  return {inclusive, gpu::warp_running_max(peak + (inclusive - total))};
}

//! A warp to a strip. Also clears the marks of the strip's pages, and chooses the route.
template <class Input, class Sum>
__global__ void __launch_bounds__(summary_threads)
    summarize_strips(Input input, int n, strip_index<Sum> index, chain links,
                     wrap_control<typename Input::item_type>* control) {
  constexpr int own_item_tested = Input::step_type::own_item_tested;
  if (!links.route.is_open()) {
    return;
  }
  int route = sizeof(typename Input::item_type) <= 4 ? by_narrow_sums : by_wide_sums;
  for (int strip = warp_index(); strip < index.count; strip += warp_count()) {
    const int first = strip << strip_shift;
    const auto own =
        detail::load_span<strip_groups>(input.items, first + (lane_index() * strip_groups), n)
            .unpacked();
    typename Input::item_type bits = 0;
    unsigned small_total = 0;
    for (const auto item : own.at) {
      bits |= item;
      small_total += static_cast<unsigned>(item);
    }
    strip_summary<Sum> summary{};
    if (__any_sync(all_lanes, Sum{bits} < 0 || Sum{bits} >= item_bound<std::int32_t>())) {
      const bool rises = Sum{bits} >= 0 && Sum{bits} < item_bound<std::int64_t>();
      route = larger<int>(route, rises ? by_wide_sums : by_tree);
      summary = gpu::summarize<own_item_tested, Sum>(own);
    } else {
      summary.total = warp_inclusive_sum(small_total);
      summary.peak = summary.total - (own_item_tested == 1 ? 0 : own.at[strip_groups - 1]);
    }
    const bool has_break = __any_sync(all_lanes, gpu::strip_breaks(input.breaks, strip, n) != 0);
    if (lane_index() == warp_size - 1) {
      index.totals[strip] = summary.total;
      index.peaks[strip] = has_break ? gpu::above_every_sum<Sum>() : summary.peak;
    }
    if (lane_index() < strip_size >> page_shift) {
      links.sources[(first >> page_shift) + lane_index()] = nowhere;
    }
  }
  route = gpu::warp_max(route);
  if (route != by_narrow_sums && lane_index() == 0) {
    ::atomicMax(&control->flags.route, route);
  }
}

//! CUB's scan cannot be skipped with the route, so it is given zeros then.
template <class Sum>
struct gated_total {
  const Sum* totals;
  gate route;
  __device__ Sum operator()(std::int64_t strip) const {
    return route.is_open() ? totals[strip] : 0;
  }
};

//! A block to a node of the top level.
template <class Sum>
__global__ void __launch_bounds__(summary_threads)
    build_peak_tree(strip_index<Sum> index, gate route) {
  __shared__ Sum of_group[warp_size];
  if (!route.is_open()) {
    return;
  }
#pragma unroll
  for (int turn = 0; turn < warp_size * warp_size / summary_threads; ++turn) {
    const int group = (turn * (summary_threads / warp_size)) + warp_in_block();
    const int node = (static_cast<int>(blockIdx.x) * warp_size) + group;
    const int strip = (node * warp_size) + lane_index();
    Sum peak = -gpu::above_every_sum<Sum>();
    if (strip < index.count) {
      peak = index.peaks[strip];
      peak += peak == gpu::above_every_sum<Sum>() ? 0 : index.bases[strip];
      index.peaks[strip] = peak;
    }
    peak = gpu::warp_max(peak);
    if (lane_index() == 0) {
      of_group[group] = peak;
      if (strip < index.count) {
        index.peaks[index.start_of(1) + node] = peak;
      }
    }
  }
  __syncthreads();
  const Sum peak = gpu::warp_max(of_group[lane_index()]);
  if (threadIdx.x == 0) {
    index.peaks[index.start_of(2) + blockIdx.x] = peak;
  }
}

template <class Input>
auto enqueue_strip_index(gpu_executor& executor, const Input& input, int n, const chain& links,
                         wrap_control<typename Input::item_type>* control) {
  using sum = batch_sum_t<typename Input::item_type>;
  strip_index<sum> index{};
  index.count = links.node_count(0);
  index.totals = executor.take<sum>(index.count);
  index.bases = executor.take<sum>(index.count);
  index.peaks = executor.take<sum>(index.start_of(2) + index.size_of(2));

  executor.launch_resident(summarize_strips<Input, sum>,
                           ::cuda::ceil_div(index.count, summary_threads / warp_size),
                           summary_threads, input, n, index, links, control);
  const auto totals = detail::make_computed_iterator<thrust::any_system_tag, sum>(
      gated_total<sum>{index.totals, links.route});
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, totals, index.bases, index.count,
                                         executor.stream());
  });
  executor.launch(build_peak_tree<sum>, index.size_of(2), summary_threads, index, links.route);
  return index;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
