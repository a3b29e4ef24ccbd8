// What the window route and the float route share. Both try every short segment that could be open
// at a cut, and so learn only how many items the true one has there. Its sum is found from those
// items.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The sum, in order, of the `count` items before `cut`.
template <class Items>
__device__ batch_sum_t<value_t<Items>> sum_segment(const Items& items, int cut, int count) {
  using sum_type = batch_sum_t<value_t<Items>>;
  constexpr int width = lesser<int>(cache_line_bytes / sizeof(value_t<Items>), warp_size);
  const int head = cut - count;
  sum_type sum = 0;
  for (int first = head & -width; first < cut; first += width) {
    const auto line = detail::load_span<width>(items, first, INT32_MAX).unpacked();
#pragma unroll
    for (int k = 0; k < width; ++k) {
      sum = first + k <= head ? line.at[k] : detail::exact_add<sum_type>(sum, line.at[k]);
    }
  }
  return sum;
}

template <class Input, class OpenCount, class Item = typename Input::item_type>
__global__ void __launch_bounds__(seed_threads)
    seed_chunks(Input input, OpenCount open_count, chunk_states<Item> chunks, gate route,
                const wrap_control<Item>* control) {
  const auto chunk = static_cast<int>(thread_index());
  if (chunk >= chunks.count || !route.is_open()) {
    return;
  }
  if (chunk == 0) {
    chunks.entries[0] = control->so_far.state;
  } else if (const int count = open_count(chunk); count > 0) {
    chunks.entries[chunk] = {gpu::sum_segment(input.items, chunk << chunks.shift, count), count};
  }
}

//! `open_count(chunk)` is the length of the segment open at its cut, or 0 if its state is stored.
template <class Input, class OpenCount, class Item>
void enqueue_seeds(const gpu_executor& executor, const Input& input, const OpenCount& open_count,
                   const chunk_states<Item>& chunks, gate route,
                   const wrap_control<Item>* control) {
  executor.launch(seed_chunks<Input, OpenCount>, ::cuda::ceil_div(chunks.count, seed_threads),
                  seed_threads, input, open_count, chunks, route, control);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
