// The search route's jumps for non-negative items below `item_bound<Local>()`.
//
// Their prefix sums never fall, so the head after item i + 1 is never before the head after item i.
// A warp therefore merges two streams: it takes a few strips in a turn, 32 items at a time, and
// slides a window of prefix sums along the place where their segments end, however far ahead that
// is. Each item costs a search of 64 sums on chip. The strip index moves the window over long gaps.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A turn pays once for placing its window, so it is as long as leaves work for every warp.
inline int strips_per_turn(int strips) {
  return larger(lesser(strips >> 13, 8), 1);
}

//! The sums that the rule tests from `position` on, less `base`: two slices in a ring on chip,
//! whose start is repeated at its end so that a search need not wrap.
template <class Local, class Input, class Sum>
class sum_window {
 public:
  static constexpr int span = 64;
  static constexpr int ring_size = 2 * slice_size;
  using storage = vector<Local, ring_size + span>;

  __device__ sum_window(const Input& input, int n, const strip_index<Sum>& index, storage& ring)
      : input_(input), n_(n), index_(index), ring_(ring.at) {}

  int position = 0;  // no segment still to be searched for ends before this

  //! Bounds are sums from the start of a strip, plus `origin`.
  __device__ void set_origin(Sum origin) {
    origin_ = origin;
    offset_ =
        static_cast<Local>(larger<Sum>(lesser<Sum>(origin - base_, above_all), -restart_from));
  }

  //! Moves on to the first strip in which a segment with the sum `low` before it can end.
  __device__ void seek(Local low) {
    position =
        larger(position, index_.first_above(position >> strip_shift, origin_ + low) << strip_shift);
    if (position >= loaded_) {
      restart();
    }
  }

  __device__ void start(int first, Sum origin) {
    position = first;
    loaded_ = 0;
    origin_ = origin;
    seek(0);
  }

  //! How far from `position` the segment ends; `span` - 1 if not nearer.
  __device__ int search(Local low) {
    while (position + span > loaded_) {
      load_slice();
    }
    return gpu::count_at_most<span>(ring_ + (position & (ring_size - 1)), low + offset_);
  }

 private:
  static constexpr Local restart_from = detail::sum_bound<Local>();
  //! Adding a strip's sum to this still fits.
  static constexpr Local above_all = restart_from + (restart_from / 4);

  __device__ void restart() {
    const int strip = lesser(position >> strip_shift, index_.count - 1);
    loaded_ = strip << strip_shift;
    base_ = index_.bases[strip];
    total_ = 0;
    ahead_ = gpu::load_slice(input_.items, loaded_, n_);
    set_origin(origin_);
  }

  __device__ void load_slice() {
    if (total_ >= restart_from) {
      restart();
    }
    const auto sums = gpu::tested_sums<Input>(gpu::cast_slice<Local>(ahead_), total_);
    auto* const slices = reinterpret_cast<vector<Local, 4>*>(ring_);
    const int slot = ((loaded_ & (ring_size - 1)) / 4) + lane_index();
    __syncwarp();
    slices[slot] = sums;
    if (slot < span / 4) {
      slices[slot + (ring_size / 4)] = sums;
    }
    __syncwarp();
    loaded_ += slice_size;
    ahead_ = gpu::load_slice(input_.items, loaded_, n_);
  }

  const Input& input_;
  int n_;
  const strip_index<Sum>& index_;
  Local* ring_;
  Sum origin_ = 0;
  Sum base_ = 0;
  Local offset_ = 0;
  int loaded_ = 0;  // the ring ends here
  Local total_ = 0;
  detail::span<typename Input::item_type, 4> ahead_{};
};

//! Replaces the sum before each item of the strip at `first` by the next head after the item.
//! `cap_of(place)` is where the item's segment ends at the latest; it does not fall either.
template <class Window, class Local, class CapOf>
__device__ void find_next_heads(Window& window, int first, Local* slots, CapOf cap_of) {
  constexpr int not_found = Window::span - 1;
  // Sliding costs about as much as a seek after this many windows.
  constexpr int most_slides = 8;
#pragma unroll 2
  for (int place = lane_index(); place < strip_size; place += warp_size) {
    const Local low = slots[place];
    const int cap = cap_of(place);
    int distance = window.search(low);
    int next = window.position + distance;
    int furthest = lane_value(next, warp_size - 1);
    if (furthest == window.position + not_found) {
      for (int slides = 1; true; ++slides) {
        const bool is_open = distance == not_found && next < cap;
        const unsigned open = __ballot_sync(all_lanes, is_open);
        if (open == 0) {
          break;
        }
        window.position += not_found;
        if (slides % most_slides == 0) {
          window.seek(gpu::lane_value(low, __ffs(static_cast<int>(open)) - 1));
        }
        const int found = window.search(low);
        distance = is_open ? found : 0;
        next = is_open ? window.position + found : next;
      }
      furthest = larger(window.position, lane_value(lesser(next, cap), warp_size - 1));
    }
    window.position = furthest;
    slots[place] = lesser(larger(next, first + place + 1), cap);
  }
  __syncwarp();
}

template <class Local, class Input, class Sum>
struct link_memory {
  typename sum_window<Local, Input, Sum>::storage ring;
  vector<Local, strip_size> slots;
  std::uint16_t last[strip_size];
};

template <class Local, class Input, class Sum>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(
    rising_warps* warp_size,
    (gpu::blocks_that_fit(rising_blocks<Sum>,
                          rising_warps * sizeof(link_memory<Local, Input, Sum>))))
    link_by_window(Input input, int n, strip_index<Sum> index, chain links, int turn, gate route) {
  using window_type = sum_window<Local, Input, Sum>;
  __shared__ link_memory<Local, Input, Sum> memory[rising_warps];
  if (!route.is_open()) {
    return;
  }
  auto& own = memory[warp_in_block()];
  Local* const slots = own.slots.at;
  window_type window(input, n, index, own.ring);
  const Sum limit = clamp_to(input.step.strict_limit(), detail::sum_bound<Sum>());
  const int max_items = input.step.local_max_items();
  int shortest_hop = nowhere;

  for (int start = warp_index() * turn; start < index.count; start += warp_count() * turn) {
    for (int strip = start; strip < lesser(start + turn, index.count); ++strip) {
      const int first = strip << strip_shift;
      const auto items = gpu::load_strip(input.items, first, n);
      const Sum origin = limit + index.bases[strip];
      Local total = 0;
      __syncwarp();
#pragma unroll
      for (int r = 0; r < strip_slices; ++r) {
        gpu::scan_slice(gpu::cast_slice<Local>(items.at[r]), slots + (r * slice_size), total);
      }
      __syncwarp();
      if (strip == start) {
        window.start(first, origin);
      }
      window.set_origin(origin);

      if (input.breaks.exists()) {
        const group_breaks breaks = gpu::breaks_by_group(input.breaks, strip, n);
        const int later_strip = index.first_above(strip + 1, gpu::above_every_sum<Sum>() - 1);
        const int beyond =
            later_strip < index.count ? gpu::first_break_in(input.breaks, later_strip, n) : n;
        gpu::find_next_heads(window, first, slots, [&](int place) {
          const int in_strip = breaks.of_lane(place / warp_size).first_after(place);
          return lesser(first + lesser(place + max_items, in_strip), beyond);
        });
      } else {
        gpu::find_next_heads(window, first, slots,
                             [&](int place) { return lesser(first + place + max_items, n); });
      }

      const auto nearest = static_cast<int>(slots[0]);
      const int furthest = lesser(static_cast<int>(slots[strip_size - 1]), n - 1);
      shortest_hop = lesser(shortest_hop, nearest < n ? nearest - first : nowhere);
      // Landings that are close together mark their whole range; scattered ones mark only their
      // own.
      if (furthest - nearest < 2 * strip_size) {
        const int page = (larger(nearest, first + strip_size) >> page_shift) + lane_index();
        if (page <= furthest >> page_shift) {
          atomicMin(&links.sources[page], first);
        }
      } else {
        for (int place = lane_index(); place < strip_size; place += warp_size) {
          mark_landing(links, first, static_cast<int>(slots[place]));
        }
      }

      if (nearest >= first + strip_size) {
#pragma unroll
        for (int k = lane_index(); k < strip_size / 4; k += warp_size) {
          reinterpret_cast<vector<int, 4>*>(links.jumps + first)[k] =
              gpu::cast_slice<int>(span<Local, 4>{reinterpret_cast<vector<Local, 4>*>(slots)[k]});
        }
      } else {
        gpu::store_jumps(links, first, slots, own.last);
      }
    }
  }
  note_shortest_hop(links, shortest_hop);
}

template <class Local, class Input, class Sum>
void enqueue_window_links(const gpu_executor& executor, const Input& input, int n,
                          const strip_index<Sum>& index, const chain& links, gate route) {
  const int turn = gpu::strips_per_turn(index.count);
  executor.launch_resident(link_by_window<Local, Input, Sum>,
                           ::cuda::ceil_div(index.count, turn * rising_warps),
                           rising_warps * warp_size, input, n, index, links, turn, route);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
