// The route for non-negative floats in segments of any length; float_prefix.h has its arithmetic.
//
// A survey finds whether the route suits the items. Every item is then linked to the head that
// would follow it, and the chain of those links gives each strip its last true head. From there a
// warp adds up the segment in order, and leaves its state at each cut that it crosses.
#pragma once

#include <thrust_ext/detail/primitives/spread/scale.h>
#include <thrust_ext/detail/wrap/float_prefix.h>
#include <thrust_ext/detail/primitives/spread/cuda/block.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_index.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_jumps.cuh>

#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A warp to a strip. Entry `strip + 1` of `busy` gets its busy items and key breaks.
template <class Input, class Item = typename Input::item_type>
__global__ void __launch_bounds__(summary_threads)
    survey_floats(Input input, int n, float_scale scale, int* busy, wrap_control<Item>* control) {
  double total = 0;
  bool has_light_strip = false;
  bool is_unsuitable = false;
  for (int strip = warp_index(); strip << strip_shift < n; strip += warp_count()) {
    Item items[strip_groups];
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int i = (strip << strip_shift) + (g * warp_size) + lane_index();
      items[g] = i < n ? detail::read(input.items, i) : 0;
    }
    auto count = static_cast<unsigned>(__popc(gpu::strip_breaks(input.breaks, strip, n)));
    double sum = count * float_scale::largest;
#pragma unroll
    for (const Item item : items) {
      is_unsuitable |= !detail::exact_greater<true>(item, Item{0});
      count += detail::is_busy(item) ? 1 : 0;
      sum += scale.measure(item);
    }
    sum = gpu::warp_sum(sum);
    total += sum;
    has_light_strip |= 2 * sum < scale.threshold && (strip + 1) << strip_shift <= n;
    busy[strip + 1] = static_cast<int>(gpu::warp_sum(count));
  }

  float_survey& found = control->flags.floats;
  if (__any_sync(all_lanes, is_unsuitable) != 0 && lane_index() == 0) {
    ::atomicExch(&found.is_unsuitable, 1);
  }
  if (lane_index() == 0) {
    ::atomicAdd(&found.total, total);
    if (has_light_strip && input.step.max_items > 2 * strip_size) {
      ::atomicExch(&found.has_long_segments, 1);
    }
  }
}

//! Short segments are cheaper by the window, and a few giants by the loop alone.
template <class Item>
struct choose_float_route {
  float_scale scale;
  int n;
  std::int64_t max_items;
  int* busy;
  wrap_control<Item>* control;

  __device__ void operator()(std::int64_t /*only*/) const {
    float_survey& found = control->flags.floats;
    const double segments =
        larger(found.total / scale.threshold, n / static_cast<double>(max_items));
    busy[0] = 0;
    if (found.is_unsuitable == 0 &&
        detail::exact_greater<true>(control->so_far.state.sum, Item{0}) && segments > 2 &&
        (found.has_long_segments != 0 || n > segments * longest_float_window_mean<Item>)) {
      found.scale = scale.fitted_to(found.total);
      control->flags.route = by_prefix;
    }
  }
};

template <class Input, class Item>
void enqueue_float_survey(const gpu_executor& executor, const Input& input, int n, int* busy,
                          wrap_control<Item>* control) {
  const int strips = ::cuda::ceil_div(n, strip_size);
  if (const auto scale = float_scale::for_threshold(input.step.limit); scale.per_item != 0) {
    executor.launch_resident(survey_floats<Input>,
                             ::cuda::ceil_div(strips, summary_threads / warp_size), summary_threads,
                             input, n, scale, busy, control);
    executor.for_each(1, choose_float_route<Item>{scale, n, input.step.max_items, busy, control});
  }
}

//! CUB's scan cannot be skipped with the route, so it is given zeros then.
template <class Input>
struct gated_prefix_step {
  Input input;
  const batch_flags* flags;

  __device__ std::int64_t operator()(std::int64_t i) const {
    return flags->route == by_prefix
               ? detail::prefix_step(input, flags->floats.scale, static_cast<int>(i))
               : 0;
  }
};

//! A warp to a strip. Leaves each item's next head in `jumps`, or -1 if that is in doubt, and
//! starts the chain. Gives up if the loop would have so much to settle that the window route is
//! faster.
template <class Search, class Item>
__global__ void __launch_bounds__(summary_threads)
    guess_heads(Search search, chain links, wrap_control<Item>* control) {
  const int first = warp_index() << strip_shift;
  if (first >= search.n ||
      __any_sync(all_lanes, static_cast<volatile int&>(control->flags.route) != by_prefix) != 0) {
    return;
  }
  float_survey& found = control->flags.floats;
  const float_scale scale = found.scale;
  int length = search.n / (1 + static_cast<int>(lesser(found.total / scale.threshold, 1e9)));
  unsigned doubts = 0;
  int longest = 0;
  for (int i = first + lane_index(); i < lesser(first + strip_size, search.n); i += warp_size) {
    const guessed_head next = search.guess(scale, {}, i, length);
    length = next.position - i;
    links.jumps[i] = next.doubt == 0 ? next.position : -1;
    doubts += next.doubt != 0 ? 1 : 0;
    longest = larger(longest, next.doubt);
  }
  if (lane_index() < strip_size >> page_shift) {
    links.sources[(first >> page_shift) + lane_index()] = nowhere;
  }

  doubts = gpu::warp_sum(doubts);
  const auto steps = static_cast<unsigned long long>(gpu::warp_max(longest)) *
                     ::cuda::ceil_div(doubts, unsigned{warp_size});
  if (doubts > warp_size && lane_index() == 0 &&
      (::atomicAdd(&found.doubtful_steps, steps) >
           static_cast<unsigned long long>(search.n) * most_doubtful_steps ||
       (found.has_long_segments == 0 && doubts > strip_size / 2 &&
        ::atomicAdd(&found.doubtful_strips, 1) > most_doubtful_strips))) {
    ::atomicExch(&control->flags.route, by_window);
  }
}

//! A warp lists the doubtful items of a strip, so that its lanes run their loops side by side.
template <class Search, class Item>
__global__ void __launch_bounds__(summary_threads)
    settle_doubts(Search search, chain links, const wrap_control<Item>* control) {
  __shared__ std::uint16_t memory[summary_threads / warp_size][strip_size];
  const int first = warp_index() << strip_shift;
  if (first >= search.n || !links.route.is_open()) {
    return;
  }
  std::uint16_t* const listed = memory[warp_in_block()];
  int count = 0;
#pragma unroll
  for (int place = 0; place < strip_size; place += warp_size) {
    const int i = first + place + lane_index();
    const bool is_doubtful = i < search.n && links.jumps[i] < 0;
    const unsigned doubtful = __ballot_sync(all_lanes, is_doubtful);
    if (is_doubtful) {
      listed[count + __popc(doubtful & ((1U << lane_index()) - 1))] =
          static_cast<std::uint16_t>(i - first);
    }
    count += __popc(doubtful);
  }
  __syncwarp();
  for (int k = lane_index(); k < count; k += warp_size) {
    links.jumps[first + listed[k]] = search.run({}, first + listed[k]);
  }

  if (thread_index() == 0) {
    const wrap_state<Item> carried = control->so_far.state;
    const guessed_head next = search.guess(control->flags.floats.scale, carried, -1, 1);
    const int head = next.doubt == 0 ? next.position : search.run(carried, -1);
    *links.facts = {nowhere, head};
    links.sources[lesser(head, search.n - 1) >> page_shift] = -1;
  }
}

struct stored_head {
  const int* heads;

  __device__ int operator()(int item, int /*guess*/) const { return heads[item]; }
};

//! Warp 0 takes the carried segment, and each other one the segment from a strip's last head, if it
//! has any. All lanes form the same sum, from a strip on chip.
template <class Input, class Item = typename Input::item_type>
__global__ void __launch_bounds__(summary_threads)
    sum_to_cuts(Input input, chain links, busy_table<strip_shift> busy, wrap_state<Item>* entries,
                const wrap_control<Item>* control) {
  __shared__ vector<Item, strip_size> memory[summary_threads / warp_size];
  const int strip = warp_index() - 1;
  if (strip + 1 >= busy.stretches || !links.route.is_open()) {
    return;
  }
  const Item neutral = ::cuda::std::bit_cast<Item>(detail::middle_code<unsigned_t<sizeof(Item)>>());
  wrap_state<Item> open = control->so_far.state;
  int head = 0;
  if (strip < 0) {
    entries[0] = open;
  } else if (head = links.entries[0][strip]; head < (strip + 1) << strip_shift) {
    head = links.jumps[head] < (strip + 1) << strip_shift ? links.jumps[head] : head;
    open = {neutral, 0};
  } else {
    return;
  }

  Item* const staged = memory[warp_in_block()].at;
  const int last_cut = lesser(links.entries[0][strip + 1] >> strip_shift, busy.stretches - 1);
  for (int cut = head >> strip_shift; cut < last_cut;) {
    const int first = cut << strip_shift;
    const int next = larger(cut + 1, lesser(busy.skip(first) >> strip_shift, last_cut));
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      staged[place] = first + place < head ? neutral : detail::read(input.items, first + place);
    }
    __syncwarp();
    for (int place = larger(head - first, 0) & -warp_size; place < strip_size; place += warp_size) {
      const auto group = *reinterpret_cast<const vector<Item, warp_size>*>(staged + place);
#pragma unroll
      for (const Item item : group.at) {
        open.sum = detail::exact_add(open.sum, item);
      }
    }
    __syncwarp();
    for (int later = cut + 1 + lane_index(); later <= next; later += warp_size) {
      entries[later] = {open.sum, open.count + (later << strip_shift) - head};
    }
    cut = next;
  }
}

//! Leaves the entry states if the survey chose this route, unless it gives up.
template <class Input, class Item>
chunk_states<Item> enqueue_prefix_route(gpu_executor& executor, const Input& input, int n,
                                        const int* busy_counts, wrap_control<Item>* control) {
  const gate route = gpu::gate_for(control, by_prefix, by_prefix);
  const auto chunks = gpu::take_chunk_states<Item>(executor, n, strip_shift, route);
  const std::int64_t blocks = ::cuda::ceil_div(chunks.count, summary_threads / warp_size);
  gpu_executor inner = executor;
  chain links = gpu::take_chain(inner, n, strip_shift, true, route);
  int* const busy = inner.take<int>(chunks.count + 1);
  const auto counts = detail::make_computed_iterator<thrust::any_system_tag, int>(
      gated_total<int>{busy_counts, route});
  inner.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, counts, busy, chunks.count + 1,
                                         inner.stream());
  });

  {
    gpu_executor searching = inner;
    auto* const prefix = searching.take<std::int64_t>(n);
    const auto steps = detail::make_computed_iterator<thrust::any_system_tag, std::int64_t>(
        gated_prefix_step<Input>{input, &control->flags});
    searching.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(storage, bytes, steps, prefix, n, searching.stream());
    });
    using search = float_search<Input, strip_shift>;
    const search within{input, n, prefix, {busy, chunks.count}};
    searching.launch(guess_heads<search, Item>, blocks, summary_threads, within, links, control);
    searching.launch(settle_doubts<search, Item>, blocks, summary_threads, within, links, control);
  }

  gpu::enqueue_links(inner, stored_head{links.jumps}, links, route);
  enqueue_chain_tables(inner, links);
  enqueue_chain_descent(inner, links);
  inner.launch(sum_to_cuts<Input>, blocks, summary_threads, input, links,
               busy_table<strip_shift>{busy, chunks.count}, chunks.entries, control);
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
