// Finds where one chain of forward jumps enters every cell of an array, in linear work.
//
// Elements are grouped into cells, cells into nodes of level 1, those into nodes of level 2, and so
// on, 32 at a time. Going up, each level gets a table from the possible entries of a node to the
// first element past it; all entries are followed, so chains need never merge. Coming down, the
// true entry of a node gives the true entries of its children.
//
// Tables only save hops. An entry that a table leaves out is followed through the levels below.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int chain_levels = 3;
inline constexpr int fan_shift = 5;

struct chain_facts {
  int shortest_hop;  // about the shortest of the jumps
  int first_element;
};

struct chain {
  int* jumps = nullptr;  // a later element for each; itself if that is unknown
  int size = 0;
  int cell_shift = 0;
  int top = 0;                             // the highest level with more than one node
  int* tables[chain_levels + 1] = {};      // by level, from 1
  int table_shift[chain_levels + 1] = {};  // a table covers this many bits of its node's offsets
  int* entries[chain_levels + 1] = {};  // by level: the chain's first element at or past each node
  int* sources = nullptr;  // for each page, the first element that jumps into it; null for any
  chain_facts* facts = nullptr;
  gate route;

  __host__ __device__ int node_shift(int level) const { return cell_shift + (fan_shift * level); }
  __host__ __device__ int node_count(int level) const {
    return ((size - 1) >> node_shift(level)) + 1;
  }

  __host__ __device__ int page_count() const { return node_count(0) << (cell_shift - page_shift); }

  __device__ int first_element() const { return facts == nullptr ? 0 : facts->first_element; }

  //! The lowest level whose tables exist. Where a node takes at most four hops, a table saves
  //! little.
  __device__ int lowest_table() const {
    int level = 1;
#pragma unroll
    for (int l = 1; l <= chain_levels; ++l) {
      level += sources != nullptr && (facts->shortest_hop >> (node_shift(l) - 2)) != 0 ? 1 : 0;
    }
    return level;
  }

  //! Where to read the longest hop from `element`, reached from `from`, within levels up to
  //! `Level`. A table holds only entries: elements reached from before their node.
  template <int Level>
  __device__ const int* hop(int lowest, int from, int element) const {
    const int* address = jumps + element;
#pragma unroll
    for (int l = 1; l <= Level; ++l) {
      const int node = element >> node_shift(l);
      const int start = node << node_shift(l);
      if (l >= lowest && l <= top && from < start && ((element - start) >> table_shift[l]) == 0) {
        address = tables[l] + ((node << table_shift[l]) + (element - start));
      }
    }
    return address;
  }
};

template <int Level>
__global__ void __launch_bounds__(chain_threads) build_chain_tables(chain links) {
  constexpr int each = (1 << page_shift) / warp_size;
  if (!links.route.is_open() || Level < links.lowest_table()) {
    return;
  }
  const int lowest = links.lowest_table();
  const int node_shift = links.node_shift(Level);
  const int page_bits = links.table_shift[Level] - page_shift;
  const int pages = links.node_count(Level) << page_bits;
  const auto start_of = [&](int page) { return (page >> page_bits) << node_shift; };
  const auto first_of = [&](int page) {
    return start_of(page) + ((page & ((1 << page_bits) - 1)) << page_shift);
  };

  // An odd stride spreads the first pages of the nodes, often the only ones wanted, over all
  // warps.
  const int stride = warp_count() - 1;
  for (int base = warp_index(); warp_index() < stride && base < pages; base += stride * warp_size) {
    const int candidate = base + (lane_index() * stride);
    const bool wanted = candidate < pages && first_of(candidate) < links.size &&
                        (links.sources == nullptr ||
                         links.sources[first_of(candidate) >> page_shift] < start_of(candidate));
    for (unsigned todo = __ballot_sync(all_lanes, wanted); todo != 0; todo &= todo - 1) {
      const int page = base + ((__ffs(static_cast<int>(todo)) - 1) * stride);
      const int end = static_cast<int>(
          lesser<std::int64_t>(start_of(page) + (std::int64_t{1} << node_shift), links.size));
      int from[each];
      int element[each];
#pragma unroll
      for (int k = 0; k < each; ++k) {
        from[k] = start_of(page) - 1;
        element[k] = first_of(page) + (k * warp_size) + lane_index();
      }
      for (bool moving = true; moving;) {
        int to[each];
        moving = false;
#pragma unroll
        for (int k = 0; k < each; ++k) {
          to[k] =
              element[k] < end ? *links.hop<Level - 1>(lowest, from[k], element[k]) : element[k];
        }
#pragma unroll
        for (int k = 0; k < each; ++k) {
          moving |= to[k] != element[k] && to[k] < end;
          from[k] = element[k];
          element[k] = to[k];
        }
      }
#pragma unroll
      for (int k = 0; k < each; ++k) {
        links.tables[Level][(page << page_shift) + (k * warp_size) + lane_index()] = element[k];
      }
    }
  }
}

//! Takes the true entry of a node above `Level`, and finds those of its children. A warp to a node,
//! so that chains which run differently do not wait for each other.
template <int Level>
__global__ void __launch_bounds__(chain_threads) descend_chain(chain links) {
  const bool from_root = Level == links.top;
  const int parent = warp_index();
  const int first = parent << fan_shift;
  if (lane_index() != 0 || !links.route.is_open() ||
      first >= (from_root ? 1 : links.node_count(Level))) {
    return;
  }
  const int last = from_root ? links.node_count(Level)
                             : lesser(first + (1 << fan_shift), links.node_count(Level));
  const int lowest = links.lowest_table();
  int element =
      from_root ? links.first_element() : links.entries[lesser(Level + 1, chain_levels)][parent];
  int from = (first << links.node_shift(Level)) - 1;
  for (int child = first; child < last; ++child) {
    while (element < child << links.node_shift(Level)) {
      // Where a table stopped at a jump that was unknown then, the next hop reads the jump itself.
      const int to = *links.hop<Level>(lowest, from, element);
      from = element;
      element = to;
    }
    links.entries[Level][child] = element;
  }
}

//! A chain over `size` elements, as yet without tables. If it `is_sparse`, any element can be an
//! entry, and the caller sets its `sources` and `facts`. Otherwise it starts at element 0.
inline chain take_chain(gpu_executor& executor, int size, int cell_shift, bool is_sparse,
                        gate route) {
  chain links;
  links.size = size;
  links.cell_shift = cell_shift;
  links.route = route;
  links.jumps = executor.take<int>(std::int64_t{links.node_count(0)} << cell_shift);
  links.entries[0] = executor.take<int>(links.node_count(0));
  if (is_sparse) {
    links.sources = executor.take<int>(links.page_count());
    links.facts = executor.take<chain_facts>(1);
  }
  for (int level = 1; level <= chain_levels; ++level) {
    // A sparse chain's tables cover whole nodes, except the top ones, where a quarter saves memory
    // and a miss costs little. Other tables cover a node's first cell.
    links.table_shift[level] = is_sparse ? links.node_shift(level) - (level == chain_levels ? 2 : 0)
                                         : larger(cell_shift, int{page_shift});
    links.top = links.node_count(level) > 1 ? level : links.top;
  }
  return links;
}

//! Takes the tables' memory, which until now may have served to find the jumps, and fills them.
template <int Level = 1>
void enqueue_chain_tables(gpu_executor& executor, chain& links) {
  if (Level <= links.top) {
    const int size = links.node_count(Level) << links.table_shift[Level];
    links.tables[Level] = executor.take<int>(lesser(size, links.size + (1 << page_shift)));
    links.entries[Level] = executor.take<int>(links.node_count(Level));
    executor.launch_resident(build_chain_tables<Level>,
                             ::cuda::ceil_div((size >> page_shift) + 1, chain_threads / warp_size),
                             chain_threads, links);
  }
  if constexpr (Level < chain_levels) {
    gpu::enqueue_chain_tables<Level + 1>(executor, links);
  }
}

//! Fills `entries[0]`. Every jump on the true chain must be known.
template <int Level = chain_levels>
void enqueue_chain_descent(const gpu_executor& executor, const chain& links) {
  if (Level <= links.top) {
    executor.launch(
        descend_chain<Level>,
        ::cuda::ceil_div(links.node_count(Level), (chain_threads / warp_size) << fan_shift),
        chain_threads, links);
  }
  if constexpr (Level > 0) {
    gpu::enqueue_chain_descent<Level - 1>(executor, links);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
