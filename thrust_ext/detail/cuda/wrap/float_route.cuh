// The window route for floating-point items.
//
// Rounding makes differences of prefix sums useless, so a thread runs the loop itself through the
// chunk for each segment of up to 1024 items that could be open at the cut. That assumes nothing
// about the items, and costs the mean segment length per item. Where the true segment at a cut is
// longer, one warp runs the loop from there until it is back within a window.
#pragma once

#include <thrust_ext/detail/cuda/vector.cuh>
#include <thrust_ext/detail/cuda/wrap/window.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int float_window_shift = 10;
inline constexpr int float_window = 1 << float_window_shift;
//! Chunks are four windows long: trying the window's heads then adds little, and both fit on chip.
inline constexpr int float_chunk_shift = float_window_shift + 2;
inline constexpr int float_chunk = 1 << float_chunk_shift;
inline constexpr int float_route_threads = 256;

//! Runs the loop over the staged items [first, last), whole groups, at their positions in the
//! batch.
template <class Input, class Item>
__device__ void run_staged(const Input& input, bool forcible, cursor<Item>& open,
                           const Item* staged, int first, int last) {
  const auto step = input.step.local();
  const auto ignore = [](int, bool) {};
  for (int position = first; position < last; position += warp_size) {
    const auto group = *reinterpret_cast<const vector<Item, warp_size>*>(staged + position);
    const auto read = [&](int k) { return group.at[k]; };
    if (forcible) {
      run_group<true>(step, open, position, input.breaks.word(position), read, ignore);
    } else {
      run_group<false>(step, open, position, 0, read, ignore);
    }
  }
}

template <class Input>
__global__ void __launch_bounds__(float_route_threads)
    map_float_windows(Input input, chain links,
                      const wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  __shared__ alignas(widest_access) item memory[float_window + float_chunk];

  const auto chunk = static_cast<int>(blockIdx.x);
  const int cut = chunk << float_chunk_shift;
  const int end = cut + float_chunk;
  const bool is_last = chunk == links.node_count(0) - 1;
  item* const staged = memory + float_window - cut;
  for (int i = larger(cut - float_window, 0) + thread_in_block(); i < end && !is_last;
       i += float_route_threads) {
    staged[i] = detail::read(input.items, i);
  }
  __syncthreads();

  const auto carried = control->so_far.state;
  const bool forcible = input.breaks.exist() || input.step.is_capped(carried);
  for (int slot = thread_in_block(); slot < float_window; slot += float_route_threads) {
    const int element = (chunk << float_window_shift) + slot;
    int jump = is_last ? links.size : element;
    cursor<item> open = input.step.enter(carried);
    bool is_entry = !is_last && (chunk > 0 || slot == 0);
    if (chunk > 0 && !is_last) {
      // Each lane starts a segment at its own item; one that ends before the cut is no entry.
      const int head = cut - 1 - slot;
      int position = head & -warp_size;
      open = {0, position};
      const std::uint32_t own = 1U << (head % warp_size);
      run_group<true>(
          input.step.local(), open, position, input.breaks.word(position) | own,
          [&](int k) { return staged[position + k]; }, [](int, bool) {});
      for (position += warp_size; position < cut && __any_sync(all_lanes, open.head == head);
           position += warp_size) {
        run_staged(input, forcible, open, staged, position, position + warp_size);
      }
      is_entry = open.head == head;
    }
    if (__any_sync(all_lanes, is_entry)) {
      // Only a head in the last window can be named, so until then only the sum matters.
      if (forcible) {
        run_staged(input, true, open, staged, cut, end - float_window);
      } else {
        run_staged(input, false, open, staged, cut, end - float_window);
        open.head = cut - 1;
      }
      run_staged(input, forcible, open, staged, end - float_window, end);
      if (is_entry && end - open.head <= float_window) {
        jump = ((chunk + 1) << float_window_shift) + (end - open.head - 1);
      }
    }
    links.jumps[element] = jump;
  }
}

//! The larger of two values, ignoring a NaN and keeping denormals.
template <class Item>
__device__ Item exact_max(Item a, Item b) {
  if constexpr (std::is_same_v<Item, float>) {
    asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  } else {
    return fmax(a, b);
  }
}

//! Every lane of one warp runs the loop over the chunk at `cut`, while the warp loads ahead.
template <class Input, class Item>
__device__ void run_chunk_serially(const Input& input, bool forcible, cursor<Item>& open, int cut) {
  constexpr int tile = 1024;
  constexpr int each = tile / warp_size;
  __shared__ alignas(widest_access) Item memory[tile];
  const auto step = input.step.local();

  Item ahead[each];
  const auto fetch = [&](int first) {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      ahead[k] = detail::read(input.items, first + (k * warp_size) + lane_index());
    }
  };
  fetch(cut);
  for (int first = cut; first < cut + float_chunk; first += tile) {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < each; ++k) {
      memory[(k * warp_size) + lane_index()] = ahead[k];
    }
    __syncwarp();
    const std::uint32_t broken =
        __ballot_sync(all_lanes, input.breaks.word(first + (lane_index() * warp_size)) != 0);
    if (first + tile < cut + float_chunk) {
      fetch(first + tile);
    }
    // Most groups end no segment: just adding keeps the comparison off the chain of dependent
    // steps.
    auto group = *reinterpret_cast<const vector<Item, warp_size>*>(memory);
#pragma unroll 2
    for (int g = 0; g < each; ++g) {
      const auto following =
          reinterpret_cast<const vector<Item, warp_size>*>(memory)[(g + 1) % each];
      const int position = first + (g * warp_size);
      Item sum = open.sum;
      Item peak = sum;
#pragma unroll
      for (const Item value : group.at) {
        sum = exact_add(sum, value);
        peak = exact_max(peak, sum);
      }
      if (exact_greater<true>(peak, step.limit) || step.is_full(open, position + warp_size - 1) ||
          ((broken >> g) & 1) != 0) {
        run_staged(input, forcible, open, memory - first, position, position + warp_size);
      } else {
        open.sum = sum;
      }
      group = following;
    }
  }
}

//! One warp follows the true chain. Where it meets an unknown jump it runs the loop, stores the
//! states at the cuts that it passes, and fills in the jump.
template <class Input>
__global__ void __launch_bounds__(warp_size)
    cross_long_segments(Input input, chain links, chunk_states<typename Input::item_type> chunks,
                        const wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  const auto carried = control->so_far.state;
  const bool forcible = input.breaks.exist() || input.step.is_capped(carried);

  for (int from = -1, element = 0; element < links.size;) {
    int to = *links.hop<chain_levels>(1, from, element);
    if (to == element && from == element) {
      int chunk = element >> float_window_shift;
      cursor<item> open = input.step.enter(carried);
      if (chunk > 0) {
        const int count = (element % float_window) + 1;
        open.head = (chunk << float_chunk_shift) - count;
        open.sum = sum_segment(input.items + open.head, count);
      }
      wrap_state<item> state;
      do {
        run_chunk_serially(input, forcible, open, chunk << float_chunk_shift);
        ++chunk;
        state = Input::step_type::leave(carried, open, chunk << float_chunk_shift);
        if (lane_index() == 0) {
          chunks.entries[chunk] = state;
        }
      } while (state.count > float_window && chunk < chunks.count - 1);
      to = state.count > float_window
               ? links.size
               : (chunk << float_window_shift) + static_cast<int>(state.count) - 1;
      if (lane_index() == 0) {
        links.jumps[element] = to;
      }
    }
    from = element;
    element = to;
  }
}

template <class Input>
auto enqueue_float_route(workspace& space, const Input& input, int n,
                         wrap_control<typename Input::item_type>* control) {
  const auto chunks = take_chunk_states<typename Input::item_type>(space, n, float_chunk_shift, {});
  workspace inner = space;
  const chain links = take_chain(inner, chunks.count << float_window_shift, float_window_shift,
                                 false, &control->flags, {});
  inner.launch(map_float_windows<Input>, chunks.count, float_route_threads, input, links, control);
  enqueue_chain_tables(inner, links);
  inner.launch(cross_long_segments<Input>, 1, warp_size, input, links, chunks, control);
  enqueue_chain_descent(inner, links);
  inner.for_each(chunks.count, seed_from_window<Input>{input, links, chunks, control});
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
