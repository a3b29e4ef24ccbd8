// The window route for floating-point items.
//
// A thread runs the loop itself through the
// chunk for each segment of up to 1024 items that could be open at the cut. That assumes nothing
// about the items, and costs the mean segment length per item. Where the true segment at a cut is
// longer, the loop is run from there until it is back within a window.
//
// Element `(chunk << float_window_shift) + count - 1` of the chain stands for an open segment of
// `count` items at that chunk's cut, and element 0 for the state that the batch starts from.
#pragma once

#include <thrust_ext/detail/wrap/cuda/float_crossing.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Runs the loop over the staged items [first, last), which are whole groups.
template <class Input, class Item>
__device__ void run_staged(const Input& input, bool has_forced_cuts, cursor<Item>& open,
                           const Item* staged, int first, int last) {
  for (int position = first; position < last; position += warp_size) {
    gpu::run_staged_group(input, has_forced_cuts, open, staged, position);
  }
}

template <class Input>
__global__ void __launch_bounds__(float_route_threads)
    map_float_windows(Input batch, chain links,
                      const wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  alignas(widest_access) __shared__ item staged[float_window + float_chunk];

  if (!links.route.is_open()) {
    return;
  }
  const auto chunk = static_cast<int>(blockIdx.x);
  // Positions count from the start of the window.
  const int cut = chunk > 0 ? float_window : 0;
  const Input input = batch.from((chunk << float_chunk_shift) - cut);
  const int end = cut + float_chunk;
  const bool is_last = chunk == links.node_count(0) - 1;
  for (int i = thread_in_block(); i < end && !is_last; i += float_route_threads) {
    staged[i] = detail::read(input.items, i);
  }
  __syncthreads();

  const auto carried = control->so_far.state;
  const bool has_forced_cuts = input.breaks.exists() || input.step.is_capped(carried);
  for (int slot = thread_in_block(); slot < float_window; slot += float_route_threads) {
    const int element = (chunk << float_window_shift) + slot;
    int jump = is_last ? links.size : element;
    cursor<item> open = input.step.enter(carried);
    bool is_entry = !is_last && (chunk > 0 || slot == 0);
    if (chunk > 0 && !is_last) {
      // Each lane starts a segment at its own item; one that ends before the cut is no entry.
      const int head = cut - 1 - slot;
      open = {0, head & -warp_size};
      gpu::run_staged_group(input, true, open, staged, head & -warp_size, 1U << (head % warp_size));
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

//! The state at a cut in a longer segment was stored when that was crossed.
struct count_in_window {
  const int* entries;

  __device__ int operator()(int chunk) const {
    const int count = entries[chunk] - (chunk << float_window_shift) + 1;
    return count <= float_window ? count : 0;
  }
};

//! A call that `waits` anyway may turn to the host.
template <class Input>
auto enqueue_float_route(gpu_executor& executor, const Input& input, int n, bool waits,
                         wrap_control<typename Input::item_type>* control) {
  const auto chunks = gpu::take_chunk_states<typename Input::item_type>(
      executor, n, float_chunk_shift, gpu::gate_for(control, by_window, by_host));
  gpu_executor inner = executor;
  chain links = gpu::take_chain(inner, chunks.count << float_window_shift, float_window_shift,
                                false, gpu::gate_for(control, by_window, by_window));
  inner.launch(map_float_windows<Input>, chunks.count, float_route_threads, input, links, control);
  enqueue_chain_tables(inner, links);
  inner.launch(cross_long_segments<Input>, 1, crossing_threads, input, links, chunks,
               waits ? chunks.count / crossed_share_divisor : chunks.count, control);
  enqueue_chain_descent(inner, links);
  gpu::enqueue_seeds(inner, input, count_in_window{links.entries[0]}, chunks, links.route, control);
  if (waits) {
    executor.leave_room_for(
        [&](const gpu_executor& dry) { gpu::find_states_on_host(dry, input, chunks, {}); });
    if (const auto found = executor.try_fetch(control); found && found->flags.route == by_host) {
      gpu::find_states_on_host(executor, input, chunks, found->so_far.state);
    }
  }
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
