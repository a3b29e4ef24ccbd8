// Turns the next head after each item into a chain of jumps, a strip at a time. An item's jump is
// the last head of its chain within the strip or, if it is that head itself, the next head.
#pragma once

#include <thrust_ext/detail/wrap/cuda/chain.cuh>
#include <thrust_ext/detail/wrap/cuda/strip.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Records that an item of the strip at `first` leads to `next`. For a whole warp.
__device__ inline void mark_landing(const chain& links, int first, int next) {
  const int page = next >= first + strip_size && next < links.size ? next >> page_shift : -1;
  const bool is_new = page != __shfl_up_sync(all_lanes, page, 1) || lane_index() == 0;
  if (is_new && page >= 0) {
    atomicMin(&links.sources[page], first);
  }
}

__device__ inline void note_shortest_hop(const chain& links, int own) {
  const int shortest = warp_min(own);
  if (lane_index() == 0 && shortest != nowhere) {
    atomicMin(&links.facts->shortest_hop, shortest);
  }
}

//! `heads` has the next head after each item of the strip at `first`; `last` is room on chip.
template <class Head>
__device__ void store_jumps(const chain& links, int first, const Head* heads, std::uint16_t* last) {
  const int length = lesser(int{strip_size}, links.size - first);
  int places[strip_groups];
#pragma unroll
  for (int g = 0; g < strip_groups; ++g) {
    places[g] = static_cast<int>(heads[(g * warp_size) + lane_index()]) - first;
  }
  follow_links(places, length, last);
#pragma unroll
  for (int g = 0; g < strip_groups; ++g) {
    const int place = (g * warp_size) + lane_index();
    links.jumps[first + place] = first + (places[g] < length ? last[place] : places[g]);
  }
}

//! Links items under any rule. `next_head(item, guess)` is past the item, and at most the chain's
//! size; `guess` is the length of a segment nearby.
template <class NextHead>
__global__ void __launch_bounds__(link_warps* warp_size)
    link_items(NextHead next_head, chain links, gate route) {
  __shared__ struct {
    int heads[strip_size];
    std::uint16_t last[strip_size];
  } memory[link_warps];
  if (!route.is_open()) {
    return;
  }
  auto& own = memory[warp_in_block()];
  int shortest_hop = nowhere;
  int length = 1;
  for (int first = warp_index() << strip_shift; first < links.size;
       first += warp_count() << strip_shift) {
#pragma unroll 1
    for (int place = lane_index(); place < strip_size; place += warp_size) {
      const int item = first + place;
      const int next = item < links.size ? next_head(item, length) : links.size;
      length = next - item;
      shortest_hop = next < links.size ? lesser(shortest_hop, length) : shortest_hop;
      own.heads[place] = next;
      gpu::mark_landing(links, first, next);
    }
    gpu::store_jumps(links, first, own.heads, own.last);
    __syncwarp();
  }
  gpu::note_shortest_hop(links, shortest_hop);
}

template <class NextHead>
void enqueue_links(const gpu_executor& executor, const NextHead& next_head, const chain& links,
                   gate route) {
  executor.launch_resident(link_items<NextHead>, ::cuda::ceil_div(links.node_count(0), link_warps),
                           link_warps * warp_size, next_head, links, route);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
