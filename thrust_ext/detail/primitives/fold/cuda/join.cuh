// Where a fold has few tiles, a launch for each level of a tree would be most of its time. A warp
// then joins each range of tails by itself: every lane takes some neighbours, and shuffles join the
// lanes in order.
#pragma once

#include <thrust_ext/detail/primitives/fold/tiles.h>

#include <cub/util_ptx.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

struct warp_joiner {
  //! For a whole warp, all of which gets the result.
  template <class Ends>
  __device__ static typename Ends::carry join(const Ends& ends, std::int64_t first,
                                              std::int64_t last, std::int64_t span,
                                              std::int64_t column) {
    const auto count = static_cast<int>(last - first);
    if (count == 1) {
      return ends.entry(0, first, column);
    }
    // The shape depends on the span alone, for the reason that `join_tails` gives.
    const int each = (static_cast<int>(span) + warp_size - 1) / warp_size;
    const std::int64_t own = first + lesser(lane_index() * each, count - 1);
    auto sum =
        ends.join_level(ends.entry(0, own, column), 0, own + 1, lesser(own + each, last), column);
#pragma unroll 1
    for (int distance = 1; distance * each < count; distance *= 2) {
      const auto later = cub::ShuffleDown<warp_size>(sum, distance, warp_size - 1, all_lanes);
      if (lane_index() % (2 * distance) == 0 && (lane_index() + distance) * each < count) {
        sum = ends.fold.join(sum, later);
      }
    }
    return cub::ShuffleIndex<warp_size>(sum, 0, all_lanes);
  }

  __device__ static bool leads() { return lane_index() == 0; }
};

struct no_work {
  __device__ void operator()(std::int64_t /*i*/) const {}
};

//! A warp to each of `joins`, and then a thread to each of `others`.
template <class Join, class Other>
__global__ void __launch_bounds__(fold_threads)
    join_by_warps(std::int64_t joins, Join join, std::int64_t others, Other other) {
  if (const std::int64_t past = thread_index() - (joins * warp_size); past < 0) {
    join(thread_index() / warp_size, warp_joiner{});
  } else if (past < others) {
    other(past);
  }
}

template <class Join, class Other = no_work>
void finish_by_warps(const gpu_executor& executor, std::int64_t joins, const Join& join,
                     std::int64_t others = 0, const Other& other = {}) {
  executor.launch(join_by_warps<Join, Other>,
                  ::cuda::ceil_div((joins * warp_size) + others, fold_threads), fold_threads, joins,
                  join, others, other);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
