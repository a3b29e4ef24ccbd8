// Sorts short segments, many to a block. An element stays with the thread that loaded it, which
// works out where it belongs.
#pragma once

#include <thrust_ext/detail/sort/lengths.h>
#include <thrust_ext/detail/sort/cuda/elements.cuh>
#include <thrust_ext/detail/system/cuda/executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A block sees a start word for each lane, and takes the segments that start early enough in that
//! window to end in it.
inline constexpr int window_size = 32 * warp_size;
inline constexpr int window_step = window_size - longest_short_segment;

class start_window {
 public:
  //! For a whole warp.
  __device__ explicit start_window(std::uint32_t word) : word_(word) {
    const std::uint32_t filled = __ballot_sync(all_lanes, word_ != 0);
    const short_segment words = gpu::segment_around(lane_index(), filled & ~(1U << lane_index()),
                                                    -warp_size, 2 * warp_size);
    const int next = words.first + words.length;
    before_ = (words.first * 32) + 31 -
              ::cuda::std::countl_zero(__shfl_sync(all_lanes, word_, words.first));
    after_ = (next * 32) + ::cuda::std::countr_zero(__shfl_sync(all_lanes, word_, next));
  }

  //! For a whole warp: whether any segment may be short.
  __device__ bool has_short() const {
    const int gap = after_ - ((lane_index() + 1) * 32);
    return __any_sync(all_lanes,
                      word_ != 0 && (__popc(word_) > 1 || gap < longest_short_segment)) != 0;
  }

  //! For a whole warp: a bit for each word whose segments all have one item.
  __device__ std::uint32_t words_of_singles() const {
    return __ballot_sync(all_lanes, word_ == ~0U && after_ == (lane_index() + 1) * 32);
  }

  //! For a whole warp, whose places share a word. One that leaves the window is not short.
  __device__ short_segment around(int place) const {
    return gpu::segment_around(place, __shfl_sync(all_lanes, word_, place / 32),
                               __shfl_sync(all_lanes, before_, place / 32),
                               __shfl_sync(all_lanes, after_, place / 32));
  }

 private:
  std::uint32_t word_;
  int before_;
  int after_;
};

//! Calls `round(width)` for each width of sorted shares while that returns true.
template <int Width = counted_share, class Round>
__device__ void for_each_width(const Round& round) {
  if constexpr (Width < longest_short_segment) {
    if (round(std::integral_constant<int, Width>{})) {
      gpu::for_each_width<2 * Width>(round);
    }
  }
}

template <class Rows>
__global__ void __launch_bounds__(window_threads)
    sort_short_segments(Rows rows, start_bitmap starts, std::uint32_t* broken) {
  using element = typename Rows::element;
  using part = decltype(gpu::deciding_part<Rows>(::cuda::std::declval<element>()));
  constexpr int each = window_size / window_threads;
  alignas(16) __shared__ cub::Uninitialized<part[window_size]> storage;
  __shared__ std::uint32_t taken[window_size / 32];
  part* const staged = storage.Alias();
  const std::int64_t origin = std::int64_t{blockIdx.x} * window_step;
  const auto firsts = static_cast<int>(lesser<std::int64_t>(starts.size - origin, window_step));
  const start_window window(starts.word<true>((origin / 32) + lane_index()));
  if (!window.has_short()) {
    return;
  }

  const std::uint32_t skipped = rows.is_in_place() ? window.words_of_singles() : 0;
  short_segment segments[each] = {};  // of no length if the place is not this block's to sort
  int places[each];
  element own[each];
  int longest = 0;
#pragma unroll
  for (int k = 0; k < each; ++k) {
    places[k] = thread_in_block() + (k * window_threads);
    if (((skipped >> (places[k] / 32)) & 1) == 0) {
      const short_segment found = window.around(places[k]);
      if (found.first < firsts && found.length <= longest_short_segment &&
          (found.length > 1 || !rows.is_in_place())) {
        segments[k] = found;
        own[k] = rows.load(origin + places[k]);
        longest = larger(longest, found.length);
      }
    }
  }

  if (!Rows::has_known_order && thread_in_block() < window_size / 32) {
    taken[threadIdx.x] = 0;
  }

  // Returns whether the block has segments longer than the shares that are then sorted.
  const auto move_all = [&](int sorted, int then_sorted, const auto& place_of) {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (segments[k].length > sorted) {
        staged[places[k]] = gpu::deciding_part<Rows>(own[k]);
      }
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (segments[k].length > sorted) {
        const part mine = gpu::deciding_part<Rows>(own[k]);
        places[k] = place_of(segments[k], places[k], [&](int other, int other_tie, int own_tie) {
          return gpu::goes_before(rows, staged[other], other_tie, mine, own_tie);
        });
      }
    }
    return then_sorted < longest_short_segment &&
           __syncthreads_or(static_cast<int>(longest > then_sorted)) != 0;
  };
  if (move_all(1, counted_share, [](short_segment segment, int place, const auto& compare) {
        return gpu::counted_place<Rows::has_short_number>(segment, place, compare);
      })) {
    gpu::for_each_width([&](auto known) {
      constexpr int width = decltype(known)::value;
      return move_all(width, 2 * width, [](short_segment segment, int place, const auto& compare) {
        return gpu::merged_place<Rows::has_short_number, width>(segment, place, compare);
      });
    });
  }

#pragma unroll
  for (int k = 0; k < each; ++k) {
    if (segments[k].length > 0) {
      const std::uint32_t bit = 1U << (places[k] % 32);
      if (!Rows::has_known_order && (atomicOr(taken + (places[k] / 32), bit) & bit) != 0) {
        *broken = 1;
      }
      rows.store({origin + segments[k].first, segments[k].length, places[k] - segments[k].first},
                 own[k]);
    }
  }
}

template <class Rows>
void enqueue_short_sort(const gpu_executor& executor, const Rows& rows, const start_bitmap& starts,
                        std::uint32_t* broken = nullptr) {
  static_assert(Rows::has_known_order || !Rows::is_carried);
  if (starts.size > 0) {
    executor.trace("sort: short segments");
    executor.launch(sort_short_segments<Rows>,
                    ::cuda::ceil_div(starts.size, std::int64_t{window_step}), window_threads, rows,
                    starts, broken);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
