// The search route's jumps for any integers. Prefix sums may fall, so they are stored under a tree
// of maxima, in which each item searches for the first that is too far above its own.
#pragma once

#include <thrust_ext/detail/wrap/cuda/build_tree.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Leaf i is the prefix sum that the rule tests at item i. A key break raises it above every bound.
template <class Input, class Sum>
__global__ void __launch_bounds__(summary_threads)
    store_tested_sums(Input input, int n, const Sum* bases, max_tree<Sum, int> tree, gate route) {
  if (!route.is_open()) {
    return;
  }
  for (int strip = warp_index(); strip << strip_shift < n; strip += warp_count()) {
    const auto items = gpu::load_strip(input.items, strip << strip_shift, n);
    Sum total = bases[strip];
#pragma unroll
    for (int r = 0; r < strip_slices; ++r) {
      const int first = (strip << strip_shift) + (r * slice_size) + (4 * lane_index());
      const std::uint32_t breaks = first < n ? input.breaks.around(first) >> (first % 32) : 0;
      vector<Sum, 4> sums = gpu::tested_sums<Input>(gpu::cast_slice<Sum>(items.at[r]), total);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        sums.at[k] += (breaks >> k) % 2 != 0 ? detail::sum_bound<Sum>() : 0;
      }
      *reinterpret_cast<vector<Sum, 4>*>(tree.level(0) + first) = sums;
    }
  }
}

template <class Sum, int OwnItemTested>
struct next_by_sums {
  static constexpr Sum above_batch = detail::sum_bound<Sum>() / 2;

  max_tree<Sum, int> tree;
  Sum limit;
  int max_items;
  int n;

  __device__ int operator()(int item, int /*guess*/) const {
    const Sum leaf = item < OwnItemTested ? 0 : tree.level(0)[item - OwnItemTested];
    const Sum before = leaf < above_batch ? leaf : leaf - detail::sum_bound<Sum>();
    return tree.first_above(item + 1, lesser(item + max_items, n), before + limit);
  }
};

template <class Input, class Sum>
void enqueue_tree_links(gpu_executor executor, const Input& input, int n,
                        const strip_index<Sum>& index, const chain& links, gate route) {
  using next_head = next_by_sums<Sum, Input::step_type::own_item_tested>;
  const auto tree = gpu::take_tree<Sum>(executor, index.count << strip_shift);
  executor.launch_resident(store_tested_sums<Input, Sum>,
                           ::cuda::ceil_div(index.count, summary_threads / warp_size),
                           summary_threads, input, n, index.bases, tree, route);
  gpu::enqueue_tree(executor, tree, route);
  gpu::enqueue_links(executor,
                     next_head{tree, clamp_to(input.step.strict_limit(), next_head::above_batch),
                               input.step.local_max_items(), n},
                     links, route);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
