// The route for any integers, with segments of any length.
//
// If a segment starts at i, the next starts at the first later item whose prefix sum is more than
// the limit above the prefix sum before i. That is found for every item, by one of two kernels.
// The chain of those links gives each strip its last true head, and so every strip its state.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/wrap/cuda/link_by_tree.cuh>
#include <thrust_ext/detail/wrap/cuda/link_by_window.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! One warp finds where the segment that is open before the batch ends.
template <class Input, class Sum>
__global__ void __launch_bounds__(warp_size)
    start_chain(Input input, int n, strip_index<Sum> index, chain links,
                const wrap_control<typename Input::item_type>* control) {
  if (!links.route.is_open()) {
    return;
  }
  const auto carried = control->so_far.state;
  const Sum bound = clamp_to(input.step.strict_limit() - carried.sum, detail::sum_bound<Sum>());
  int head = lesser(input.step.room(carried), n);
  if (const int strip = index.first_above(0, bound); strip < index.count) {
    const auto items = gpu::load_strip(input.items, strip << strip_shift, n);
    Sum total = index.bases[strip];
#pragma unroll
    for (int r = 0; r < strip_slices; ++r) {
      const int first = (strip << strip_shift) + (r * slice_size) + (4 * lane_index());
      const auto sums = gpu::tested_sums<Input>(gpu::cast_slice<Sum>(items.at[r]), total);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        head = sums.at[k] > bound ? lesser(head, first + k) : head;
      }
    }
    head = lesser(gpu::warp_min(head), gpu::first_break_in(input.breaks, strip, n));
  }
  if (lane_index() == 0) {
    *links.facts = {nowhere, head};
    links.sources[lesser(head, n - 1) >> page_shift] = -1;
  }
}

//! For a strip with a head: the state after it. A warp sums the items from the last head on.
template <class Input>
__global__ void __launch_bounds__(summary_threads)
    sum_strip_tails(Input input, chain links, typename Input::state* tails) {
  if (!links.route.is_open()) {
    return;
  }
  // Each lane looks up one strip's last head; the warp then takes those strips in turn.
  const int strips = links.node_count(0) - 1;
  for (int base = warp_index() * 8; base < strips; base += warp_count() * 8) {
    const int own = base + lane_index();
    const int own_end = (own + 1) << strip_shift;
    int head = lane_index() < 8 && own < strips ? links.entries[0][own] : nowhere * 2;
    if (head < own_end && links.jumps[head] < own_end) {
      head = links.jumps[head];
    }
    for (unsigned todo = __ballot_sync(all_lanes, head < own_end); todo != 0; todo &= todo - 1) {
      const int lane = __ffs(static_cast<int>(todo)) - 1;
      const int first = lane_value(head, lane);
      const int end = lane_value(own_end, lane);
      batch_sum_t<typename Input::item_type> sum = 0;
#pragma unroll
      for (int g = 1; g <= strip_groups; ++g) {
        const int i = end - (g * warp_size) + lane_index();
        sum += i >= first ? detail::read(input.items, i) : 0;
      }
      sum = gpu::warp_inclusive_sum(sum);
      if (lane_index() == warp_size - 1) {
        tails[base + lane] = {sum, end - first};
      }
    }
  }
}

//! The state before a strip: that after the last strip with a head, plus the whole strips since.
template <class Item>
struct seed_from_tails {
  chain links;
  const batch_sum_t<Item>* bases;
  const wrap_state<Item>* tails;
  const wrap_control<Item>* control;
  wrap_state<Item>* entries;

  __device__ void operator()(std::int64_t strip) const {
    if (!links.route.is_open()) {
      return;
    }
    // The strips since the last head all lead to the same next head.
    const values_at<const int*> next_head{links.entries[0]};
    const bool follows_head = strip > 0 && next_head(strip - 1) != next_head(strip);
    const std::int64_t since =
        follows_head ? strip : first_above(next_head, 0, strip, next_head(strip) - 1);
    // A copy here would make nvcc 12.2 loop forever.
    const wrap_state<Item>& open = since == 0 ? control->so_far.state : tails[since - 1];
    entries[strip] = {open.sum + (bases[strip] - bases[since]),
                      open.count + ((strip - since) << strip_shift)};
  }
};

//! Leaves the entry states if the window route gave up.
template <class Input>
auto enqueue_search_route(gpu_executor& executor, const Input& input, int n,
                          wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  using sum = batch_sum_t<item>;
  const gate route = gpu::gate_for(control, by_narrow_sums, by_tree);
  const auto chunks = gpu::take_chunk_states<item>(executor, n, strip_shift, route);
  gpu_executor inner = executor;
  auto* const tails = inner.take<wrap_state<item>>(chunks.count);
  chain links = gpu::take_chain(inner, n, strip_shift, true, route);
  const auto index = gpu::enqueue_strip_index(inner, input, n, links, control);
  inner.launch(start_chain<Input, sum>, 1, warp_size, input, n, index, links, control);

  const auto only = [&](route_kind kind) { return gpu::gate_for(control, kind, kind); };
  if constexpr (sizeof(item) <= 4) {
    gpu::enqueue_window_links<std::int32_t>(inner, input, n, index, links, only(by_narrow_sums));
  }
  if constexpr (sizeof(item) >= 4) {
    gpu::enqueue_window_links<std::int64_t>(inner, input, n, index, links, only(by_wide_sums));
  }
  if constexpr (std::is_signed_v<item> || sizeof(item) > 4) {
    gpu::enqueue_tree_links(inner, input, n, index, links, only(by_tree));
  }
  enqueue_chain_tables(inner, links);
  enqueue_chain_descent(inner, links);
  inner.launch_resident(sum_strip_tails<Input>,
                        ::cuda::ceil_div(chunks.count, 8 * summary_threads / warp_size),
                        summary_threads, input, links, tails);
  inner.for_each(chunks.count,
                 seed_from_tails<item>{links, index.bases, tails, control, chunks.entries});
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
