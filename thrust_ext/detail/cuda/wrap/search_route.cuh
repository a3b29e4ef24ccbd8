// The route for any integers, with segments of any length.
//
// If a segment starts at i, the next starts at the first later item whose prefix sum is more than
// the limit above the prefix sum before i. A warp finds that for every item of a strip: first within
// the strip, and then in each later strip that the index points to, whose sums it rebuilds on chip.
// An item's jump is the last head of its chain within the strip or, if it is that head itself, the
// next head. The chain of jumps gives each strip its last true head, and so every strip its state.
#pragma once

#include <thrust_ext/detail/cuda/wrap/strip_index.cuh>
#include <thrust_ext/detail/search.h>
#include <thrust_ext/detail/wrap/max_tree.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int search_warps = 2;

//! One warp's work on one strip, with sums within a strip held as `Local`. Strip -1 has a single
//! item, which stands for the segment that is open when the batch starts.
template <class Local, class Input>
class strip_search {
 public:
  using sum_type = run_sum_t<typename Input::item_type>;

  struct storage {
    alignas(widest_access) Local before[strip_size + 1];
    union {
      Local inner[strip_size];
      std::uint16_t last[strip_size];
    };
  };

  __device__ strip_search(const Input& input, int n, const strip_index<sum_type>& index, storage& memory)
      : input_(input), n_(n), index_(index), memory_(memory), tested_(memory.before + Input::step_type::reach) {}

  //! The next head after each item, as a position in the batch: at most n.
  int next[strip_groups];

  __device__ void search(int strip, const typename Input::state& carried) {
    const int first = strip * strip_size;
    const bool is_carried = strip < 0;
    const int max_items = is_carried ? input_.step.room(carried) + 1 : input_.step.local_max_items();
    const auto origin = clamp_to(input_.step.strict_limit() + (is_carried ? -carried.sum : int128{index_.bases[strip]}),
                                 sum_bound<sum_type>());
    const bool has_negative = !is_carried && load(strip);
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      low_[g] = is_carried ? 0 : memory_.before[(g * warp_size) + lane_index()];
      next[g] = nowhere;
    }
    int target = strip;
    if (has_negative) {
      search_falling(first, offset_in(strip, origin));
    }

    // No segment runs past the item limit, so no strip beyond it matters.
    const int horizon = lesser(n_, first + strip_size + max_items);
    for (bool resolves = !is_carried && !has_negative;; resolves = true) {
      if (resolves) {
        search_rising(target, target != strip, offset_in(target, origin));
      }
      Local lowest = endless<Local>();
#pragma unroll
      for (int g = 0; g < strip_groups; ++g) {
        lowest = next[g] == nowhere ? lesser(lowest, low_[g]) : lowest;
      }
      lowest = -warp_max(-lowest);
      target = lowest == endless<Local>() ? index_.count : index_.first_above(target + 1, origin + lowest);
      if (target << strip_shift >= horizon) {
        break;
      }
      if (load(target)) {
        keep_running_max();
      }
    }

    if (input_.breaks.exist() && !is_carried) {
      stop_at_breaks(next, strip_breaks(input_.breaks, strip, n_), first);
    }
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int own = first + (g * warp_size) + lane_index();
      next[g] = lesser(lesser(larger(next[g], own + 1), own + max_items), n_);
    }
    __syncwarp();
  }

 private:
  //! Puts the strip's prefix sums on chip, and returns whether it has a negative item.
  __device__ bool load(int strip) {
    vector<typename Input::item_type, 4> rows[strip_rows];
#pragma unroll
    for (int r = 0; r < strip_rows; ++r) {
      rows[r] = load_vector<4>(input_.items, (strip << strip_shift) + (r * row_size) + (4 * lane_index()), n_);
    }
    __syncwarp();
    Local total = 0;
    Local signs = 0;
#pragma unroll
    for (int r = 0; r < strip_rows; ++r) {
      vector<Local, 4> row;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        row.at[k] = static_cast<Local>(rows[r].at[k]);
        signs |= row.at[k];
      }
      scan_row(row, memory_.before + (r * row_size), total);
    }
    if (lane_index() == 0) {
      memory_.before[strip_size] = total;
    }
    __syncwarp();
    return __any_sync(all_lanes, signs < 0);
  }

  //! What to add to `low_` for the bound among the sums of strip `target`.
  __device__ Local offset_in(int target, sum_type origin) const {
    return clamp_to(origin - index_.bases[target], sum_bound<Local>());
  }

  //! The first sum above a bound is also the first running maximum above it, and those never fall.
  __device__ void keep_running_max() {
    Local peak = -endless<Local>();
    for (int i = lane_index(); i < strip_size; i += warp_size) {
      tested_[i] = larger(peak, warp_running_max(tested_[i]));
      peak = lane_value(tested_[i], warp_size - 1);
    }
    __syncwarp();
  }

  //! Settles the items whose segments end in `target`, whose tested sums do not fall.
  __device__ void search_rising(int target, bool is_later, Local offset) {
    const int first = target << strip_shift;
    int first_break = nowhere;
    if (is_later && input_.breaks.exist()) {
      const std::uint32_t word = strip_breaks(input_.breaks, target, n_);
      first_break = -warp_max(word == 0 ? -nowhere : 1 - first - (lane_index() * warp_size) - __ffs(static_cast<int>(word)));
    }
    const Local top = tested_[strip_size - 1];
    constexpr int batch = 4;  // searches in flight
#pragma unroll
    for (int g = 0; g < strip_groups; g += batch) {
      bool ends_here[batch];
      bool any = false;
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const bool has_items_ahead = is_later || g + k < strip_groups - 1 || lane_index() < warp_size - 1;
        ends_here[k] = next[g + k] == nowhere && low_[g + k] + offset < top && has_items_ahead;
        any |= ends_here[k];
      }
      if (__any_sync(all_lanes, any)) {
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          const int found = first + count_at_most<strip_size>(tested_, low_[g + k] + offset);
          next[g + k] = ends_here[k] ? found : next[g + k];
        }
      }
    }
    if (first_break != nowhere) {
#pragma unroll
      for (int& head : next) {
        head = lesser(head, first_break);
      }
    }
  }

  //! Settles the items whose segments end in their own strip, which has negative items.
  __device__ void search_falling(int first, Local offset) {
    const max_tree<Local, strip_size> tree{memory_.inner, tested_};
    for (int level = strip_size / 2; level > 0; level /= 2) {
      for (int k = level + lane_index(); k < 2 * level; k += warp_size) {
        tree.set(k);
      }
      __syncwarp();
    }
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int found = tree.first_above((g * warp_size) + lane_index() + 1, low_[g] + offset);
      next[g] = found < strip_size ? first + found : nowhere;
    }
  }

  const Input& input_;
  int n_;
  const strip_index<sum_type>& index_;
  storage& memory_;
  Local* tested_;           // the sum that the rule tests at each item
  Local low_[strip_groups];  // the sum before each item, from the start of its strip
};

template <class Local, class Input, class Sum>
__global__ void __launch_bounds__(search_warps* warp_size)
    link_strips(Input input, int n, strip_index<Sum> index, chain links,
                const wrap_control<typename Input::item_type>* control) {
  using search_type = strip_search<Local, Input>;
  __shared__ typename search_type::storage memory[search_warps];
  if (!links.route.is_open() || (links.flags->has_large_item != 0) != (sizeof(Local) > 4)) {
    return;
  }
  search_type found(input, n, index, memory[warp_in_block()]);
  std::uint16_t* const last = memory[warp_in_block()].last;
  int shortest_hop = nowhere;

  for (int strip = warp_index() - 1; strip < index.count; strip += warp_count()) {
    found.search(strip, control->so_far.state);
    if (strip < 0) {
      const int head = found.next[strip_groups - 1];
      if (lane_index() == warp_size - 1) {
        links.flags->first_element = head;
        if (head < n) {
          atomicMin(&links.sources[head >> piece_shift], -1);
        }
      }
      continue;
    }
    const int first = strip << strip_shift;
    const int length = lesser(int{strip_size}, n - first);
    int places[strip_groups];
    bool has_link = false;
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      places[g] = found.next[g] - first;
      has_link |= places[g] < length;
      const int piece = places[g] >= length && found.next[g] < n ? found.next[g] >> piece_shift : -1;
      if (piece != __shfl_up_sync(all_lanes, piece, 1) || lane_index() == 0) {
        if (piece >= 0) {
          atomicMin(&links.sources[piece], first);
        }
      }
      shortest_hop = lesser(shortest_hop, found.next[g] < n ? places[g] - (g * warp_size) - lane_index() : nowhere);
    }
    if (__any_sync(all_lanes, has_link)) {
      follow_links(places, length, last);
    }
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      links.jumps[first + place] = places[g] < length ? first + last[place] : found.next[g];
    }
    __syncwarp();
  }
  shortest_hop = -warp_max(-shortest_hop);
  if (lane_index() == 0) {
    atomicMin(&links.flags->shortest_hop, shortest_hop);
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
      run_sum_t<typename Input::item_type> sum = 0;
#pragma unroll
      for (int g = 1; g <= strip_groups; ++g) {
        const int i = end - (g * warp_size) + lane_index();
        sum += i >= first ? detail::read(input.items, i) : 0;
      }
      sum = warp_inclusive_sum(sum);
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
  const run_sum_t<Item>* bases;
  const wrap_state<Item>* tails;
  const wrap_control<Item>* control;
  wrap_state<Item>* entries;

  __device__ void operator()(std::int64_t strip) const {
    if (!links.route.is_open()) {
      return;
    }
    // The strips since the last head all lead to the same next head.
    const integers_at<const int*> next_head{links.entries[0]};
    const bool follows_head = strip > 0 && next_head(strip - 1) != next_head(strip);
    const std::int64_t since = follows_head ? strip : first_above(next_head, 0, strip, next_head(strip) - 1);
    const wrap_state<Item> open = since == 0 ? control->so_far.state : tails[since - 1];
    entries[strip] = {open.sum + (bases[strip] - bases[since]), open.count + ((strip - since) << strip_shift)};
  }
};

//! Leaves the entry states if `needs_search` is set.
template <class Input>
auto enqueue_search_route(workspace& space, const Input& input, int n, wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  using sum = run_sum_t<item>;
  const gate route{&control->flags.needs_search, true};
  const auto chunks = take_chunk_states<item>(space, n, strip_shift, route);
  workspace inner = space;
  auto* const tails = inner.take<wrap_state<item>>(chunks.count);
  const chain links = take_chain(inner, n, strip_shift, true, &control->flags, route);
  const auto index = enqueue_strip_index(inner, input, n, links);

  const auto link = [&](auto kernel) {
    inner.launch_resident(kernel, divide_up(chunks.count + 1, search_warps), search_warps * warp_size,
                          input, n, index, links, control);
  };
  link(link_strips<std::int32_t, Input, sum>);
  if constexpr (sizeof(item) >= 4) {
    link(link_strips<sum, Input, sum>);
  }
  enqueue_chain_tables(inner, links);
  enqueue_chain_descent(inner, links);
  inner.launch_resident(sum_strip_tails<Input>, divide_up(chunks.count, 8 * summary_threads / warp_size),
                        summary_threads, input, links, tails);
  inner.for_each(chunks.count, seed_from_tails<item>{links, index.bases, tails, control, chunks.entries});
  return chunks;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
