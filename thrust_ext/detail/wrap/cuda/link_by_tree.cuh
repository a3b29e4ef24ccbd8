// The search route's jumps for any integers, in sums that cannot overflow.
//
// A warp finds where the segment of each item of a strip would end: first within the strip, and
// then in each later strip that the index points to, whose sums it rebuilds on chip.
#pragma once

#include <thrust_ext/detail/wrap/max_tree.h>
#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/strip_jumps.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! One warp's work on one strip. Strip -1 has a single item, which stands for the segment that is
//! open when the batch starts.
template <class Input>
class strip_search {
 public:
  using sum_type = batch_sum_t<typename Input::item_type>;

  struct storage {
    alignas(widest_access) sum_type before[strip_size + 1];
    union {
      sum_type inner[strip_size];
      std::uint16_t last[strip_size];
    };
  };

  __device__ strip_search(const Input& input, int n, const strip_index<sum_type>& index,
                          storage& memory)
      : input_(input),
        n_(n),
        index_(index),
        memory_(memory),
        tested_(memory.before + Input::step_type::own_item_tested) {}

  //! The next head after each item, as a position in the batch: at most n.
  int next[strip_groups];

  __device__ void search(int strip, const typename Input::state& carried) {
    const int first = strip * strip_size;
    const bool is_carried = strip < 0;
    const int max_items =
        is_carried ? input_.step.room(carried) + 1 : input_.step.local_max_items();
    const auto origin = clamp_to(
        input_.step.strict_limit() + (is_carried ? -carried.sum : int128{index_.bases[strip]}),
        detail::sum_bound<sum_type>());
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
      sum_type lowest = gpu::above_every_sum<sum_type>();
#pragma unroll
      for (int g = 0; g < strip_groups; ++g) {
        lowest = next[g] == nowhere ? lesser(lowest, low_[g]) : lowest;
      }
      lowest = -gpu::warp_max(-lowest);
      target = lowest == gpu::above_every_sum<sum_type>()
                   ? index_.count
                   : index_.first_above(target + 1, origin + lowest);
      if (target << strip_shift >= horizon) {
        break;
      }
      if (load(target)) {
        keep_running_max();
      }
    }

    if (input_.breaks.exist() && !is_carried) {
      gpu::stop_at_breaks(next, gpu::strip_breaks(input_.breaks, strip, n_), first);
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
    vector<typename Input::item_type, 4> slices[strip_slices];
#pragma unroll
    for (int r = 0; r < strip_slices; ++r) {
      slices[r] = detail::load_vector<4>(
          input_.items, (strip << strip_shift) + (r * slice_size) + (4 * lane_index()), n_);
    }
    __syncwarp();
    sum_type total = 0;
    sum_type signs = 0;
#pragma unroll
    for (int r = 0; r < strip_slices; ++r) {
      vector<sum_type, 4> slice;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        slice.at[k] = static_cast<sum_type>(slices[r].at[k]);
        signs |= slice.at[k];
      }
      gpu::scan_slice(slice, memory_.before + (r * slice_size), total);
    }
    if (lane_index() == 0) {
      memory_.before[strip_size] = total;
    }
    __syncwarp();
    return __any_sync(all_lanes, signs < 0);
  }

  //! What to add to `low_` for the bound among the sums of strip `target`.
  __device__ sum_type offset_in(int target, sum_type origin) const {
    return origin - index_.bases[target];
  }

  //! The first sum above a bound is also the first running maximum above it, and those never fall.
  __device__ void keep_running_max() {
    sum_type peak = -gpu::above_every_sum<sum_type>();
    for (int i = lane_index(); i < strip_size; i += warp_size) {
      tested_[i] = larger(peak, gpu::warp_running_max(tested_[i]));
      peak = gpu::lane_value(tested_[i], warp_size - 1);
    }
    __syncwarp();
  }

  //! Settles the items whose segments end in `target`, whose tested sums do not fall.
  __device__ void search_rising(int target, bool is_later, sum_type offset) {
    const int first = target << strip_shift;
    const int first_break = is_later && input_.breaks.exist()
                                ? gpu::first_break_in(input_.breaks, target, n_)
                                : nowhere;
    const sum_type top = tested_[strip_size - 1];
    constexpr int batch = 4;  // searches in flight
#pragma unroll
    for (int g = 0; g < strip_groups; g += batch) {
      bool ends_here[batch];
      bool any = false;
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const bool has_items_ahead =
            is_later || g + k < strip_groups - 1 || lane_index() < warp_size - 1;
        ends_here[k] = next[g + k] == nowhere && low_[g + k] + offset < top && has_items_ahead;
        any |= ends_here[k];
      }
      if (__any_sync(all_lanes, any)) {
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          const int found = first + gpu::count_at_most<strip_size>(tested_, low_[g + k] + offset);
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
  __device__ void search_falling(int first, sum_type offset) {
    const max_tree<sum_type, strip_size> tree{memory_.inner, tested_};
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
  sum_type* tested_;            // the sum that the rule tests at each item
  sum_type low_[strip_groups];  // the sum before each item, from the start of its strip
};

template <class Input, class Sum>
__global__ void __launch_bounds__(search_warps* warp_size)
    link_by_tree(Input input, int n, strip_index<Sum> index, chain links,
                 const wrap_control<typename Input::item_type>* control) {
  using search_type = strip_search<Input>;
  __shared__ typename search_type::storage memory[search_warps];
  if (!links.route.is_open()) {
    return;
  }
  search_type found(input, n, index, memory[warp_in_block()]);
  std::uint16_t* const last = memory[warp_in_block()].last;
  int shortest_hop = nowhere;

  // The carried segment is always this kernel's; the strips only if the other cannot take them.
  const int strips = links.flags->has_negative_or_large != 0 ? index.count : 0;
  for (int strip = warp_index() - 1; strip < strips; strip += warp_count()) {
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
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int next = found.next[g];
      mark_landing(links, first, next);
      shortest_hop =
          lesser(shortest_hop, next < n ? next - first - (g * warp_size) - lane_index() : nowhere);
    }
    gpu::store_jumps(links, first, found.next, last);
    __syncwarp();
  }
  note_shortest_hop(links, shortest_hop);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
