// Turns the next head after each item of a strip into the search route's chain.
#pragma once

#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Records that an item of the strip at `first` leads to `next`. For a whole warp.
__device__ inline void mark_landing(const chain& links, int first, int next) {
  const int piece = next >= first + strip_size && next < links.size ? next >> piece_shift : -1;
  const bool is_new = piece != __shfl_up_sync(all_lanes, piece, 1) || lane_index() == 0;
  if (is_new && piece >= 0) {
    atomicMin(&links.sources[piece], first);
  }
}

__device__ inline void note_shortest_hop(const chain& links, int own) {
  const int shortest = -warp_max(-own);
  if (lane_index() == 0 && shortest != nowhere) {
    atomicMin(&links.flags->shortest_hop, shortest);
  }
}

//! `last` is room on chip for the strip.
__device__ inline void store_jumps(const chain& links, int first, const int (&next)[strip_groups],
                                   std::uint16_t* last) {
  const int length = lesser(int{strip_size}, links.size - first);
  int places[strip_groups];
#pragma unroll
  for (int g = 0; g < strip_groups; ++g) {
    places[g] = next[g] - first;
  }
  follow_links(places, length, last);
#pragma unroll
  for (int g = 0; g < strip_groups; ++g) {
    const int place = (g * warp_size) + lane_index();
    links.jumps[first + place] = first + (places[g] < length ? last[place] : places[g]);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
