// Follows a chain through a small input in one launch. A block takes a tile, a thread to an item,
// and doubles each item's link to the head after it. All blocks do that at once, so relaying the
// chain from one to the next then takes only a look-up.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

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
    *static_cast<volatile int*>(&is_set) = 1;
  }

  __device__ T take() const {
    while (*static_cast<const volatile int*>(&is_set) == 0) {
    }
    __threadfence();
    return value;
  }
};

//! The links within a tile, by 1, 2, 4 and more hops. An item whose next head lies past the tile
//! links to itself. For all threads of a block, once a kernel.
class tile_links {
 public:
  __device__ tile_links(int next, int length) {
    int reached = next < length ? next : thread_in_block();
#pragma unroll
    for (int level = 0; level <= small_tile_shift; ++level) {
      table()[level][threadIdx.x] = static_cast<std::uint16_t>(reached);
      __syncthreads();
      reached = table()[level][reached];
    }
  }

  //! The last head of the tile on the chain from `first`.
  __device__ static int last_from(int first) { return table()[small_tile_shift][first]; }

  //! The head of this thread's item on that chain, or -1 if the item comes before `first`.
  __device__ static int own_head(int first) {
    if (first > thread_in_block()) {
      return -1;
    }
#pragma unroll
    for (int level = small_tile_shift - 1; level >= 0; --level) {
      first = table()[level][first] <= thread_in_block() ? table()[level][first] : first;
    }
    return first;
  }

 private:
  using level_type = std::uint16_t[small_tile];

  __device__ static level_type* table() {
    __shared__ level_type levels[small_tile_shift + 1];
    return levels;
  }
};

//! Stores a warp's word of a tile's heads.
__device__ inline void store_heads(std::uint32_t* words, int length, int own_head) {
  const std::uint32_t heads =
      __ballot_sync(all_lanes, thread_in_block() < length && own_head == thread_in_block());
  if (lane_index() == 0 && thread_in_block() < length) {
    words[warp_in_block()] = heads;
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
