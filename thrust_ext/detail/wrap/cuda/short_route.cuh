// The window route for non-negative integers whose segments are short: one read of the input, and a
// table of 64 entries for each chunk.
//
// A warp takes its chunk a strip at a time, with the 64 items before the strip. It searches prefix
// sums for every item's next head and follows those links, which maps each of the 64 items to the
// last head in the strip. The route gives up, for the whole batch, at the first negative item or
// the first segment of 64 items or more that it sees, whether or not that is on the true chain.
//
// Strips are taken last first. On varied items all chains soon merge, and the strips before then
// need only their signs checked: if a segment from a window's first item ends within the window, so
// does any that began earlier, and the true chain is among those followed.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/strip.cuh>
#include <thrust_ext/detail/wrap/cuda/window.cuh>
#include <thrust_ext/detail/wrap/cuda/window_maps.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Enough chunks to fill the device when a thread replays each, and few enough for small tables.
inline int short_chunk_shift(int n) {
  constexpr int most_chunks_shift = 16;
  static_assert(most_chunks_shift <= map_levels * map_fan_shift);
  return larger(int{strip_shift},
                ::cuda::std::bit_width(static_cast<unsigned>(n - 1)) - most_chunks_shift);
}

//! One warp's view: places 0 to 63 are the window, and the strip follows.
template <class Local, class Input>
class short_strip {
 public:
  using item_type = typename Input::item_type;
  static constexpr int places = short_window + strip_size;
  static constexpr int groups = places / warp_size;

  struct storage {
    // The sum before each place. A whole slice is loaded for the window, and a search may run past
    // the end.
    alignas(widest_access) Local before[slice_size + strip_size + short_window + 4];
    std::uint16_t last[places];
  };

  __device__ short_strip(const Input& input, storage& memory)
      : input_(input),
        memory_(memory),
        before_(memory.before + (slice_size - short_window)),
        limit_(static_cast<Local>(larger<int128>(
            lesser<int128>(input.step.strict_limit(), detail::sum_bound<Local>() - 1), -1))) {
    for (int k = lane_index(); k < short_window; k += warp_size) {
      before_[places + 1 + k] = (detail::sum_bound<Local>() - 1) + detail::sum_bound<Local>();
    }
  }

  //! Starts the loads of the strip at `first` and of the slice before it.
  __device__ void fetch(int first) {
#pragma unroll
    for (int r = 0; r <= strip_slices; ++r) {
      const int slice = larger(first + ((r - 1) * slice_size), 0);
      fetched_[r] = detail::load_vector<4>(input_.items, slice + (4 * lane_index()), INT32_MAX);
    }
  }

  //! The window before the batch holds one item: the open segment's sum.
  __device__ void scan_fetched(int first, const wrap_state<item_type>& carried) {
    vector<Local, 4> window = narrow(fetched_[0]);
    if (first == 0) {
      window = {{0, 0, 0, lane_index() == warp_size - 1 ? narrow(carried.sum) : 0}};
    }
    Local total = 0;
    gpu::scan_slice(window, memory_.before, total);
#pragma unroll
    for (int r = 1; r <= strip_slices; ++r) {
      gpu::scan_slice(narrow(fetched_[r]), memory_.before + (r * slice_size), total);
    }
    if (lane_index() == 0) {
      before_[places] = total;
    }
    __syncwarp();
  }

  __device__ bool fetched_negative() const {
    item_type bits = 0;
#pragma unroll
    for (int r = 1; r <= strip_slices; ++r) {
      bits |= fetched_[r].at[0] | fetched_[r].at[1] | fetched_[r].at[2] | fetched_[r].at[3];
    }
    return __any_sync(all_lanes, int128{bits} < 0);
  }

  //! Fills `last` for the strip at `first`. Returns false if the route must give up.
  __device__ bool link(int first, int carried_room) {
    const int max_items = input_.step.local_max_items();
    int next[groups];
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      const Local* const tested = before_ + place + 1 + Input::step_type::own_item_tested;
      const int length = 1 + gpu::count_at_most<short_window>(tested, before_[place] + limit_);
      const bool is_carried = g == 1 && first == 0 && place == short_window - 1;
      next[g] = place + lesser(length, is_carried ? carried_room + 1 : max_items);
    }
    if (input_.breaks.exist()) {
      const int position = first - short_window + (lane_index() * warp_size);
      gpu::stop_at_breaks(
          next, position >= 0 && lane_index() < groups ? input_.breaks.word(position) : 0, 0);
    }
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      const bool exists = g >= 2 || first > 0 || place == short_window - 1;
      gives_up_ |= exists && next[g] - place >= short_window;
    }
    gpu::follow_links(next, places, memory_.last);
    return !__any_sync(all_lanes, gives_up_);
  }

  //! From each place of the window to the last head on its chain, in the next strip's window.
  __device__ window_map last_heads() const {
    return window_map::of([&](int place) { return memory_.last[place] - strip_size; });
  }

 private:
  //! Any item past the limit ends a segment just as limit + 1 does.
  template <class T>
  __device__ Local narrow(T item) {
    using wide = std::conditional_t<(sizeof(T) > sizeof(Local)), T, Local>;
    using bits = std::conditional_t<sizeof(wide) == 16, uint128, unsigned_t<sizeof(wide)>>;
    const auto clamped = lesser(static_cast<bits>(item), static_cast<bits>(limit_) + 1);
    gives_up_ |= int128{item} < 0 || clamped >= static_cast<bits>(gpu::item_bound<Local>());
    return static_cast<Local>(clamped & (gpu::item_bound<Local>() - 1));
  }

  __device__ vector<Local, 4> narrow(const vector<item_type, 4>& items) {
    return {{narrow(items.at[0]), narrow(items.at[1]), narrow(items.at[2]), narrow(items.at[3])}};
  }

  const Input& input_;
  storage& memory_;
  Local* before_;
  Local limit_;
  bool gives_up_ = false;
  vector<item_type, 4> fetched_[strip_slices + 1];
};

template <class Local, class Input>
__global__ void __launch_bounds__(short_route_warps* warp_size)
    map_short_windows(Input input, map_tree::stored_map* maps, int chunks, int chunk_shift,
                      wrap_control<typename Input::item_type>* control) {
  using strip_type = short_strip<Local, Input>;
  __shared__ typename strip_type::storage memory[short_route_warps];
  strip_type strip(input, memory[warp_in_block()]);
  volatile int& gave_up = control->flags.needs_search;
  const int carried_room = input.step.room(control->so_far.state);

  for (int chunk = warp_index(); chunk < chunks && !__any_sync(all_lanes, gave_up != 0);
       chunk += warp_count()) {
    window_map map = window_map::identity();
    // The last chunk needs no table, so every strip here is whole.
    if (chunk < chunks - 1) {
      const int cut = chunk << chunk_shift;
      int first = cut + (1 << chunk_shift) - strip_size;
      const auto fetch_earlier = [&] {
        if (first > cut) {
          strip.fetch(first - strip_size);
        }
      };
      strip.fetch(first);
      // The first chunk is mapped whole, which checks the sum carried into it.
      for (; first >= cut && (chunk == 0 || !map.is_constant()); first -= strip_size) {
        strip.scan_fetched(first, control->so_far.state);
        fetch_earlier();
        if (!strip.link(first, carried_room)) {
          gave_up = 1;
          return;
        }
        map = strip.last_heads().then(map);
      }
      for (; first >= cut && std::is_signed_v<typename Input::item_type>; first -= strip_size) {
        if (strip.fetched_negative()) {
          gave_up = 1;
          return;
        }
        fetch_earlier();
      }
    }
    maps[chunk][lane_index()] = map;
  }
}

//! Leaves the entry states, unless it sets `needs_search`.
template <class Input>
auto enqueue_short_route(workspace& space, const Input& input, int n,
                         wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  const gate route{&control->flags.needs_search, false};
  const auto chunks = gpu::take_chunk_states<item>(space, n, short_chunk_shift(n), route);
  workspace inner = space;
  auto* const maps = inner.take<map_tree::stored_map>(chunks.count);

  auto kernel = map_short_windows<std::int32_t, Input>;
  if constexpr (sizeof(item) >= 4) {
    if (input.step.strict_limit() + 1 >= item_bound<std::int32_t>()) {
      kernel = map_short_windows<std::int64_t, Input>;
    }
  }
  inner.launch_resident(kernel, ::cuda::ceil_div(chunks.count, short_route_warps),
                        short_route_warps * warp_size, input, maps, chunks.count, chunks.shift,
                        control);
  const map_tree tree = gpu::enqueue_map_scan(inner, maps, chunks.count, route);
  gpu::enqueue_seeds(inner, input, tree, chunks, control);
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
