// Float segments that are too long for the window. Only the loop itself can tell where they end, so
// one block runs it through them. A host core is faster at that, and takes over if it may.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/wrap/host_loop.h>
#include <thrust_ext/detail/wrap/cuda/chain.cuh>
#include <thrust_ext/detail/wrap/cuda/seeds.cuh>

#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int float_window = 1 << float_window_shift;
inline constexpr int float_chunk = 1 << float_chunk_shift;

//! Runs the loop over the 32 staged items at `position`.
template <class Input, class Item>
__device__ __forceinline__ void run_staged_group(const Input& input, bool has_forced_cuts,
                                                 cursor<Item>& open, const Item* staged,
                                                 int position, std::uint32_t heads = 0) {
  const auto group = *reinterpret_cast<const vector<Item, warp_size>*>(staged + position);
  const auto read = [&](int k) { return group.at[k]; };
  const auto ignore = [](int, bool) {};
  if (has_forced_cuts) {
    gpu::run_group<true>(input.step.local(), open, position, input.breaks.around(position) | heads,
                         read, ignore);
  } else {
    gpu::run_group<false>(input.step.local(), open, position, 0, read, ignore);
  }
}

//! The state after the first chunk of `input`. Every thread of the block works it out.
template <class Input, class Item>
__device__ __forceinline__ wrap_state<Item> cross_chunk(const Input& input,
                                                        const wrap_state<Item>& from) {
  __shared__ vector<Item, float_chunk> staged;
  __syncthreads();
#pragma unroll 16
  for (int i = thread_in_block(); i < float_chunk; i += crossing_threads) {
    staged.at[i] = detail::read(input.items, i);
  }
  __syncthreads();
  const auto step = input.step.local();
  const bool has_forced_cuts = input.breaks.exists() || input.step.is_capped(from);
  cursor<Item> open = input.step.enter(from);
  for (int position = 0; position < float_chunk; position += warp_size) {
    // Most groups end no segment, and then no addition need wait for a comparison.
    Item sum = open.sum;
    bool wraps = input.breaks.around(position) != 0 || step.is_full(open, position + warp_size - 1);
#pragma unroll
    for (int k = 0; k < warp_size; ++k) {
      cursor<Item> tried{sum, 0};
      wraps |= step.advance(tried, staged.at[position + k], 0, false);
      sum = detail::exact_add(sum, staged.at[position + k]);
    }
    if (wraps) {
      gpu::run_staged_group(input, has_forced_cuts, open, staged.at, position);
    } else {
      open.sum = sum;
    }
  }
  return Input::step_type::leave(from, open, float_chunk);
}

//! Follows the true chain and fills in the unknown jumps that it meets, with the states at the cuts
//! that they pass. Gives up rather than cross more than `most_chunks` chunks.
template <class Input, class Item = typename Input::item_type>
__global__ void __launch_bounds__(crossing_threads)
    cross_long_segments(Input input, chain links, chunk_states<Item> chunks, int most_chunks,
                        wrap_control<Item>* control) {
  if (__syncthreads_or(static_cast<int>(links.route.is_open())) == 0) {
    return;
  }
  for (int from = -1, element = 0; element < links.size;) {
    int to = *links.hop<chain_levels>(1, from, element);
    if (to == element && from == element) {
      int chunk = element >> float_window_shift;
      const int count = (element % float_window) + 1;
      wrap_state<Item> state = control->so_far.state;
      if (chunk > 0) {
        state = {gpu::sum_segment(input.items, chunk * float_chunk, count), count};
      }
      do {
        if (--most_chunks < 0) {
          control->flags.route = by_host;
          return;
        }
        state = gpu::cross_chunk(input.from(chunk++ * float_chunk), state);
        if (threadIdx.x == 0) {
          chunks.entries[chunk] = {state.sum, state.count};
        }
      } while (state.count > float_window && chunk < chunks.count - 1);
      to = state.count > float_window
               ? links.size
               : (chunk << float_window_shift) + static_cast<int>(state.count) - 1;
      if (threadIdx.x == 0) {
        links.jumps[element] = to;
      }
    }
    from = element;
    element = to;
  }
}

//! Finds the state at every cut by the loop on the host, from copies of the items. A dry run only
//! takes its scratch.
template <class Input, class Item>
void find_states_on_host(gpu_executor executor, const Input& input,
                         const chunk_states<Item>& chunks, const wrap_state<Item>& carried) {
  const int n = (chunks.count - 1) << chunks.shift;
  const int each_copy = lesser(n, int{floats_per_copy});
  constexpr bool is_contiguous = std::is_convertible_v<decltype(input.items), const Item*>;
  [[maybe_unused]] Item* const gathered = executor.take<Item>(is_contiguous ? 0 : each_copy);
  if (!executor.may_wait()) {
    return;
  }
  std::vector<Item> items(each_copy);
  std::vector<std::uint32_t> breaks(input.breaks.exists() ? each_copy / 32 : 0);
  std::vector<wrap_state<Item>> states = {carried};
  const wrap_input<typename Input::step_type, const Item*> copied{
      input.step, items.data(), {breaks.empty() ? nullptr : breaks.data(), each_copy}, {}};
  const ieee_scope scope;
  for (int first = 0; first < n; first += each_copy) {
    const int length = lesser(each_copy, n - first);
    if constexpr (is_contiguous) {
      executor.copy<Item>(items.data(), input.items + first, length);
    } else {
      executor.for_each(length,
                        copy_one<decltype(input.items), Item>{input.items + first, gathered});
      executor.copy(items.data(), gathered, length);
    }
    if (!breaks.empty()) {
      executor.copy(breaks.data(), input.breaks.from(first).words, length / 32);
    }
    executor.wait();
    for (int cut = 0; cut < length; cut += 1 << chunks.shift) {
      states.push_back(
          detail::run_serially(copied, cut, cut + (1 << chunks.shift), {states.back()}).state);
    }
  }
  executor.copy(chunks.entries, states.data(), chunks.count);
  executor.wait();
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
