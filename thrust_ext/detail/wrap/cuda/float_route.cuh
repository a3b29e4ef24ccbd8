// The window route for floating-point items.
//
// Rounding makes differences of prefix sums useless, so a thread runs the loop itself through the
// chunk for each segment of up to 1024 items that could be open at the cut. That assumes nothing
// about the items, and costs the mean segment length per item. Where the true segment at a cut is
// longer, one block runs the loop from there until it is back within a window.
//
// Element `(chunk << float_window_shift) + count - 1` of the chain stands for an open segment of
// `count` items at that chunk's cut, and element 0 for the state that the batch starts from.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/chain.cuh>
#include <thrust_ext/detail/wrap/cuda/float_tile.cuh>
#include <thrust_ext/detail/wrap/cuda/window.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int float_window_shift = 10;
inline constexpr int float_window = 1 << float_window_shift;
//! Chunks are four windows long: trying the window's heads then adds little, and both fit on chip.
inline constexpr int float_chunk_shift = float_window_shift + 2;
inline constexpr int float_chunk = 1 << float_chunk_shift;

//! Runs the loop over the staged items [first, last), whole groups, at their positions in the
//! batch.
template <class Input, class Item>
__device__ void run_staged(const Input& input, bool has_forced_cuts, cursor<Item>& open,
                           const Item* staged, int first, int last) {
  const auto step = input.step.local();
  const auto ignore = [](int, bool) {};
  for (int position = first; position < last; position += warp_size) {
    const auto group = *reinterpret_cast<const vector<Item, warp_size>*>(staged + position);
    const auto read = [&](int k) { return group.at[k]; };
    if (has_forced_cuts) {
      gpu::run_group<true>(step, open, position, input.breaks.word(position), read, ignore);
    } else {
      gpu::run_group<false>(step, open, position, 0, read, ignore);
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
  const bool has_forced_cuts = input.breaks.exist() || input.step.is_capped(carried);
  for (int slot = thread_in_block(); slot < float_window; slot += float_route_threads) {
    const int element = (chunk << float_window_shift) + slot;
    int jump = is_last ? links.size : element;
    cursor<item> open = input.step.enter(carried);
    bool is_entry = !is_last && (chunk > 0 || slot == 0);
    if (chunk > 0 && !is_last) {
      // Each lane starts a segment at its own item; one that ends before the cut is no entry.
      const int head = cut - 1 - slot;
      open = gpu::run_from_head(input.step.local(), staged, head, input.breaks.word(head));
      for (int position = (head & -warp_size) + warp_size;
           position < cut && __any_sync(all_lanes, open.head == head); position += warp_size) {
        gpu::run_staged(input, has_forced_cuts, open, staged, position, position + warp_size);
      }
      is_entry = open.head == head;
    }
    if (__any_sync(all_lanes, is_entry)) {
      // Only a head in the last window can be named, so until then only the sum matters.
      if (has_forced_cuts) {
        gpu::run_staged(input, true, open, staged, cut, end - float_window);
      } else {
        gpu::run_staged(input, false, open, staged, cut, end - float_window);
        open.head = cut - 1;
      }
      gpu::run_staged(input, has_forced_cuts, open, staged, end - float_window, end);
      if (is_entry && end - open.head <= float_window) {
        jump = ((chunk + 1) << float_window_shift) + (end - open.head - 1);
      }
    }
    links.jumps[element] = jump;
  }
}

//! Runs the loop from the state that `element` stands for until the segment at a cut is within the
//! window again. Stores the states at the cuts that it passes, and returns the element reached.
template <class Input, class Item>
__device__ __forceinline__ int cross_from(const Input& input, const chain& links,
                                          const chunk_states<Item>& chunks,
                                          const wrap_state<Item>& carried, int element) {
  static_assert(float_window == float_tile);
  using loop_type = tile_loop<decltype(input.step.local()), Item>;
  __shared__ typename loop_type::storage memory;
  const loop_type loop(input.step.local(), memory);

  // After the first chunk, the open segment is summed again from its head in the tile before.
  int chunk = element >> float_window_shift;
  const int head = chunk > 0 ? (chunk << float_chunk_shift) - 1 - (element % float_window) : -1;
  int first = larger(head, 0) & -float_tile;
  cursor<Item> open = chunk > 0 ? cursor<Item>{0, first} : input.step.enter(carried);

  const int last_cut = (chunks.count - 1) << float_chunk_shift;
  Item item = detail::read(input.items, first + thread_in_block());
  std::uint32_t breaks = input.breaks.word(first + thread_in_block());
  breaks |= (first + thread_in_block()) >> 5 == head >> 5 ? 1U << (head & 31) : 0;
  while (true) {
    for (const int cut = ++chunk << float_chunk_shift; first < cut; first += float_tile) {
      const int ahead = lesser(first + float_tile + thread_in_block(), last_cut);
      const Item next_item = detail::read(input.items, ahead);
      const std::uint32_t next_breaks = input.breaks.word(ahead);
      open = loop.run({open.sum, open.head - first}, item, breaks);
      open.head += first;
      item = next_item;
      breaks = next_breaks;
    }
    const auto state = Input::step_type::leave(carried, open, first);
    if (threadIdx.x == 0) {
      chunks.entries[chunk] = state;
    }
    if (state.count <= float_window) {
      return (chunk << float_window_shift) + static_cast<int>(state.count) - 1;
    }
    if (first == last_cut) {
      return links.size;
    }
  }
}

//! One block follows the true chain, and fills in the unknown jumps that it meets.
template <class Input>
__global__ void __launch_bounds__(float_tile)
    cross_long_segments(Input input, chain links, chunk_states<typename Input::item_type> chunks,
                        const wrap_control<typename Input::item_type>* control) {
  for (int from = -1, element = 0; element < links.size;) {
    int to = *links.hop<chain_levels>(1, from, element);
    if (to == element && from == element) {
      to = gpu::cross_from(input, links, chunks, control->so_far.state, element);
      if (threadIdx.x == 0) {
        links.jumps[element] = to;
      }
    }
    from = element;
    element = to;
  }
}

//! The state at a cut in a longer segment was stored when that was crossed.
struct count_in_window {
  const int* entries;

  __device__ int operator()(int chunk) const {
    const int count = entries[chunk] - (chunk << float_window_shift) + 1;
    return count <= float_window ? count : 0;
  }
};

template <class Input>
auto enqueue_float_route(workspace& space, const Input& input, int n,
                         wrap_control<typename Input::item_type>* control) {
  const auto chunks =
      gpu::take_chunk_states<typename Input::item_type>(space, n, float_chunk_shift, {});
  workspace inner = space;
  const chain links = gpu::take_chain(inner, chunks.count << float_window_shift, float_window_shift,
                                      false, &control->flags, {});
  inner.launch(map_float_windows<Input>, chunks.count, float_route_threads, input, links, control);
  enqueue_chain_tables(inner, links);
  inner.launch(cross_long_segments<Input>, 1, float_tile, input, links, chunks, control);
  enqueue_chain_descent(inner, links);
  gpu::enqueue_seeds(inner, input, count_in_window{links.entries[0]}, chunks, control);
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
