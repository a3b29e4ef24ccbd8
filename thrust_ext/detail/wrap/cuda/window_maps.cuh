// The window route's tables. A cell maps the age of the segment that is open at its start to that
// of the one open at its end. Maps are composed a few at a time, level by level, so that a short
// walk gives the true age at any cut.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! `widest_window` entries for each node.
struct map_level {
  std::uint16_t* tables = nullptr;
  //! Cells only, whose tables have just the ages that a chain reaches. Larger ones count as this.
  std::uint16_t* widths = nullptr;
  int cells_per_node = 1;

  __device__ std::uint16_t* table(int node) const { return tables + (node * widest_window); }

  __device__ int operator()(int node, int age) const {
    return table(node)[(widths == nullptr ? age : lesser<int>(age, widths[node])) - 1];
  }
};

struct map_tree {
  static constexpr int most_levels = 4;

  map_level levels[most_levels];

  //! The age at a cell's cut. The state before the batch has the name 1.
  __device__ int operator()(int cell) const {
    int age = 1;
    int done = 0;
#pragma unroll
    for (int l = most_levels - 1; l >= 0; --l) {
      if (levels[l].tables != nullptr) {
        const int last = cell / levels[l].cells_per_node;
#pragma unroll 4
        for (int node = done / levels[l].cells_per_node; node < last; ++node) {
          age = levels[l](node, age);
        }
        done = last * levels[l].cells_per_node;
      }
    }
    return age;
  }
};

//! A block to a node of `parents`.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    compose_maps(map_level children, map_level parents, int fan, gate route) {
  if (!route.is_open()) {
    return;
  }
  constexpr int each = widest_window / Threads;
  const auto parent = static_cast<int>(blockIdx.x);
  int ages[each];
#pragma unroll
  for (int k = 0; k < each; ++k) {
    ages[k] = (k * Threads) + thread_in_block() + 1;
  }
#pragma unroll 4
  for (int child = parent * fan; child < (parent + 1) * fan; ++child) {
#pragma unroll
    for (int& age : ages) {
      age = children(child, age);
    }
  }
#pragma unroll
  for (int k = 0; k < each; ++k) {
    parents.table(parent)[(k * Threads) + thread_in_block()] = static_cast<std::uint16_t>(ages[k]);
  }
}

//! Only the first cell of a chunk maps every age, so nodes are made of whole chunks. The upper
//! levels stay in `executor`.
inline map_tree enqueue_map_tree(gpu_executor& executor, const map_level& cells, int count,
                                 int cells_per_chunk, gate route) {
  map_tree tree{{cells}};
  int fan = cells_per_chunk * larger(map_fan / cells_per_chunk, 1);
  for (int l = 1; l < map_tree::most_levels && count > 2 * fan; ++l, fan = map_fan) {
    count /= fan;
    tree.levels[l] = {executor.take<std::uint16_t>(std::int64_t{count} * widest_window), nullptr,
                      tree.levels[l - 1].cells_per_node * fan};
    executor.launch(compose_maps<compose_threads>, count, compose_threads, tree.levels[l - 1],
                    tree.levels[l], fan, route);
  }
  return tree;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
