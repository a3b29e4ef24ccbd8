// Fills in a `max_tree` above its leaves.
#pragma once

#include <thrust_ext/detail/wrap/max_tree.h>
#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A block sets the subtree of height `Shift` above nodes [k, k + 1) * 2^Shift of level `below`.
template <int Shift, class T, class Index>
__device__ void build_subtree(const max_tree<T, Index>& tree, int below, Index k) {
  constexpr int step = max_tree<T, Index>::fan_shift;
#pragma unroll
  for (int height = step; height <= Shift; height += step) {
    __syncthreads();
    if (thread_in_block() >> (Shift - height) == 0) {
      tree.set(below + height, (k << (Shift - height)) + thread_in_block());
    }
  }
}

template <class T, class Index>
__global__ void __launch_bounds__(subtree_threads)
    build_subtrees(max_tree<T, Index> tree, int below, Index count, gate route) {
  if (route.is_open()) {
    for (auto k = static_cast<Index>(blockIdx.x); k < count; k += static_cast<Index>(gridDim.x)) {
      gpu::build_subtree<subtree_shift>(tree, below, k);
    }
  }
}

template <class T, class Index>
max_tree<T, Index> take_tree(gpu_executor& executor, Index leaves) {
  return {executor.take<T>(max_tree<T, Index>::node_count(leaves)), leaves};
}

template <class T, class Index>
void enqueue_tree(const gpu_executor& executor, const max_tree<T, Index>& tree, gate route) {
  for (int below = 0; tree.size >> below > 1; below += subtree_shift) {
    const Index count = (tree.size >> below >> subtree_shift) + 1;
    executor.launch_resident(build_subtrees<T, Index>, count, subtree_threads, tree, below, count,
                             route);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
