// The window route for non-negative integers whose segments are short: one read of the input, and a
// table of 64 entries for each chunk.
//
// A warp slides along its chunk a strip at a time, with the 64 items before the strip still on
// chip. It searches prefix sums for every item's next head and follows those links, which maps each
// of the 64 items to the last head in the strip. The route gives up, for the whole batch, at the
// first negative item or the first segment of 64 items or more, whether or not that is on the true
// chain.
#pragma once

#include <thrust_ext/detail/cuda/wrap/strip.cuh>
#include <thrust_ext/detail/cuda/wrap/window.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int short_window_shift = 6;
inline constexpr int short_window = 1 << short_window_shift;
inline constexpr int short_route_warps = 4;

//! One warp's view: places 0 to 63 are the window, and the strip follows.
template <class Local, class Input>
class short_strip {
 public:
  using item_type = typename Input::item_type;
  static constexpr int places = short_window + strip_size;
  static constexpr int groups = places / warp_size;

  struct storage {
    // The sum before each place. A row is loaded for the first window, and a search may run past
    // the end.
    alignas(widest_access) Local before[row_size + strip_size + short_window + 4];
    std::uint16_t last[places];
  };

  __device__ short_strip(const Input& input, storage& memory)
      : input_(input),
        memory_(memory),
        before_(memory.before + (row_size - short_window)),
        limit_(static_cast<Local>(larger<int128>(
            lesser<int128>(input.step.strict_limit(), sum_bound<Local>() - 1), -1))) {
    for (int k = lane_index(); k < short_window; k += warp_size) {
      before_[places + 1 + k] = (sum_bound<Local>() - 1) + sum_bound<Local>();
    }
  }

  //! Loads the window before `cut`. Before the batch it holds one item: the open segment's sum.
  __device__ void start(int cut, const wrap_state<item_type>& carried) {
    vector<Local, 4> row{};
    if (cut > 0) {
      row = narrow(load_vector<4>(input_.items, cut - row_size + (4 * lane_index()), INT32_MAX));
    } else if (lane_index() == warp_size - 1) {
      row.at[3] = narrow(carried.sum);
    }
    total_ = 0;
    scan_row(row, memory_.before, total_);
  }

  __device__ void fetch(int first) {
#pragma unroll
    for (int r = 0; r < strip_rows; ++r) {
      fetched_[r] =
          load_vector<4>(input_.items, first + (r * row_size) + (4 * lane_index()), INT32_MAX);
    }
  }

  __device__ void scan_fetched() {
#pragma unroll
    for (int r = 0; r < strip_rows; ++r) {
      scan_row(narrow(fetched_[r]), before_ + short_window + (r * row_size), total_);
    }
    if (lane_index() == 0) {
      before_[places] = total_;
    }
    __syncwarp();
  }

  //! Fills `last` for the strip at `first`. Returns false if the route must give up.
  __device__ bool link(int first, int carried_room) {
    const int max_items = input_.step.local_max_items();
    int next[groups];
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      const Local* const tested = before_ + place + 1 + Input::step_type::reach;
      const int length = 1 + count_at_most<short_window>(tested, before_[place] + limit_);
      const bool is_carried = g == 1 && first == 0 && place == short_window - 1;
      next[g] = place + lesser(length, is_carried ? carried_room + 1 : max_items);
    }
    if (input_.breaks.exist()) {
      const int position = first - short_window + (lane_index() * warp_size);
      stop_at_breaks(next,
                     position >= 0 && lane_index() < groups ? input_.breaks.word(position) : 0, 0);
    }
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      const bool exists = g >= 2 || first > 0 || place == short_window - 1;
      gives_up_ |= exists && next[g] - place >= short_window;
    }
    follow_links(next, places, memory_.last);
    return !__any_sync(all_lanes, gives_up_);
  }

  //! The place in the next strip's window of the last head on the chain through `place`.
  __device__ int last_head(int place) const { return memory_.last[place] - strip_size; }

  //! Makes the end of the strip the next window.
  __device__ void slide() {
    const Local base = before_[strip_size];
    for (int k = lane_index(); k < short_window; k += warp_size) {
      before_[k] = before_[strip_size + k] - base;
    }
    total_ -= base;
    __syncwarp();
  }

 private:
  //! Any item past the limit ends a segment just as limit + 1 does.
  template <class T>
  __device__ Local narrow(T item) {
    using wide = std::conditional_t<(sizeof(T) > sizeof(Local)), T, Local>;
    using bits = std::conditional_t<sizeof(wide) == 16, uint128, unsigned_t<sizeof(wide)>>;
    const auto clamped = lesser(static_cast<bits>(item), static_cast<bits>(limit_) + 1);
    gives_up_ |= int128{item} < 0 || clamped >= static_cast<bits>(item_bound<Local>());
    return static_cast<Local>(clamped & (item_bound<Local>() - 1));
  }

  __device__ vector<Local, 4> narrow(const vector<item_type, 4>& items) {
    return {{narrow(items.at[0]), narrow(items.at[1]), narrow(items.at[2]), narrow(items.at[3])}};
  }

  const Input& input_;
  storage& memory_;
  Local* before_;
  Local limit_;
  Local total_ = 0;
  bool gives_up_ = false;
  vector<item_type, 4> fetched_[strip_rows];
};

template <class Local, class Input>
__global__ void __launch_bounds__(short_route_warps* warp_size)
    map_short_windows(Input input, chain links, int chunk_shift,
                      wrap_control<typename Input::item_type>* control) {
  using strip_type = short_strip<Local, Input>;
  __shared__ typename strip_type::storage memory[short_route_warps];
  strip_type strip(input, memory[warp_in_block()]);
  volatile int& gave_up = control->flags.needs_search;
  const int carried_room = input.step.room(control->so_far.state);

  // The last chunk needs no table, so every strip here is whole.
  const int chunks = links.node_count(0);
  for (int chunk = warp_index(); chunk < chunks && !__any_sync(all_lanes, gave_up != 0);
       chunk += warp_count()) {
    int places[2] = {short_window - 1 - lane_index(), warp_size - 1 - lane_index()};
    if (chunk < chunks - 1) {
      const int end = (chunk + 1) << chunk_shift;
      strip.fetch(chunk << chunk_shift);
      strip.start(chunk << chunk_shift, control->so_far.state);
      for (int first = chunk << chunk_shift; first < end; first += strip_size) {
        strip.scan_fetched();
        if (first + strip_size < end) {
          strip.fetch(first + strip_size);
        }
        if (!strip.link(first, carried_room)) {
          gave_up = 1;
          return;
        }
        places[0] = strip.last_head(places[0]);
        places[1] = strip.last_head(places[1]);
        strip.slide();
      }
    }
    int* const jumps = links.jumps + (chunk << short_window_shift);
    jumps[lane_index()] = ((chunk + 2) << short_window_shift) - 1 - places[0];
    jumps[lane_index() + warp_size] = ((chunk + 2) << short_window_shift) - 1 - places[1];
  }
}

//! Leaves the entry states, unless it sets `needs_search`.
template <class Input>
auto enqueue_short_route(workspace& space, const Input& input, int n,
                         wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  const gate route{&control->flags.needs_search, false};
  const auto chunks = take_chunk_states<item>(space, n, window_chunk_shift(n, strip_shift), route);
  workspace inner = space;
  const chain links = take_chain(inner, chunks.count << short_window_shift, short_window_shift,
                                 false, &control->flags, route);

  auto kernel = map_short_windows<std::int32_t, Input>;
  if constexpr (sizeof(item) >= 4) {
    if (input.step.strict_limit() + 1 >= item_bound<std::int32_t>()) {
      kernel = map_short_windows<std::int64_t, Input>;
    }
  }
  inner.launch_resident(kernel, divide_up(chunks.count, short_route_warps),
                        short_route_warps * warp_size, input, links, chunks.shift, control);
  enqueue_chain_tables(inner, links);
  enqueue_chain_descent(inner, links);
  inner.for_each(chunks.count, seed_from_window<Input>{input, links, chunks, control});
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
