// One warp follows all the segments that could be open at a cut through the items after it, for
// non-negative integers. Each lane takes a chain, which hops from head to head by searching the
// prefix sums of a strip. Chains keep their order, so those that meet are neighbours, and merge.
//
// A chain is named by its age: the number of items in its open segment.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/strip.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Below this, limit + 1 can stand in for any larger item and a strip's sum still fits a `Local`.
template <class Local>
inline constexpr Local largest_stand_in = detail::sum_bound<Local>() >> strip_shift;

template <class Local, class Input>
class chain_bundle {
 public:
  using item_type = typename Input::item_type;

  struct alignas(4) ages {
    std::uint16_t now;
    std::uint16_t at_cut;
  };

  struct storage {
    alignas(widest_access) Local before[strip_size + 4];  // the sum before each item of the strip
    union {
      Local bounds[widest_window];  // the largest of the strip's sums that the open segment takes
      struct {
        Local few_bounds[dense_span];
        std::uint16_t last[strip_size];
      } dense;
    };
    ages chains[widest_window];
    group_breaks breaks[strip_groups];
  };

  __device__ chain_bundle(const Input& input, int n, storage& memory)
      : input_(input),
        n_(n),
        memory_(memory),
        limit_(
            larger<Local>(clamp_to(input.step.strict_limit(), detail::sum_bound<Local>() - 1), -1)),
        max_items_(input.step.local_max_items()) {
    constexpr Local largest = largest_stand_in<Local>;
    // Under a larger limit, items must be so small that no segment within a cell comes near it.
    constexpr auto too_large =
        static_cast<bits>(-(detail::sum_bound<Local>() >> (longest_cell_shift + 1)));
    stand_in_ = static_cast<bits>(lesser<std::uint64_t>(lesser(limit_ + 1, largest), ~bits{0}));
    forbidden_ = sign_bit | (limit_ < largest ? 0 : too_large);
  }

  __device__ int count() const { return count_; }
  //! In the strip last crossed.
  __device__ bool has_short_segments() const { return has_short_segments_; }

  //! Starts the one chain that is open before the batch, whose sum is not negative.
  __device__ void open(const wrap_state<item_type>& carried) {
    __syncwarp();
    if (lane_index() == 0) {
      memory_.bounds[0] = larger<Local>(
          clamp_to(input_.step.strict_limit() - carried.sum, detail::sum_bound<Local>() - 1), -1);
      memory_.chains[0] = {
          static_cast<std::uint16_t>(lesser<std::int64_t>(carried.count, max_items_)), 1};
    }
    count_ = 1;
  }

  //! Starts a chain for each age that the segment at `cut` may have, unless that is over `most`.
  __device__ bool open(int cut, int most) {
    __syncwarp();
    Local younger = 0;
    Local untested = 0;
    for (count_ = 0; count_ < most;) {
      const auto items = detail::tabulate<4>([&](int g) {
        return detail::read(input_.items, cut - count_ - (g * warp_size) - lane_index() - 1);
      });
#pragma unroll
      for (int g = 0; g < 4 && count_ < most; ++g, count_ += warp_size) {
        const int age = count_ + lane_index() + 1;
        const Local item = narrow(items.at[g]);
        const Local sum = younger + gpu::warp_inclusive_sum(item);
        if (Input::step_type::own_item_tested == 0 && count_ == 0) {
          untested = gpu::lane_value(item, 0);
        }
        memory_.bounds[age - 1] = limit_ - sum;
        memory_.chains[age - 1] = {static_cast<std::uint16_t>(age),
                                   static_cast<std::uint16_t>(age)};
        const unsigned oldest =
            __ballot_sync(all_lanes, sum - untested > limit_ || age >= max_items_ || age == cut ||
                                         input_.breaks.at(cut - age));
        if (oldest != 0) {
          count_ += __ffs(static_cast<int>(oldest));
          return true;
        }
        younger = gpu::lane_value(sum, warp_size - 1);
      }
    }
    return false;
  }

  //! Starts loading the strip at `first`, unless that has begun.
  __device__ void fetch(int first) {
    if (first != fetched_from_) {
      fetched_ = gpu::load_strip(input_.items, first, n_);
      fetched_from_ = first;
    }
  }

  //! Takes the chains through the fetched strip, and fetches that at `following`.
  __device__ void cross(int following) {
    const int first = fetched_from_;
    const Local total = scan_fetched();
    fetch(following);
    cross_strip(first, total);
  }

  //! The age of this lane's chain, or of the last.
  __device__ int own_age() const {
    __syncwarp();
    return memory_.chains[lesser(lane_index(), count_ - 1)].now;
  }

  //! Whether the sums of the strips crossed so far were exact, and rose.
  __device__ bool were_items_suitable() const {
    return !__any_sync(all_lanes, (seen_ & forbidden_) != 0);
  }

  //! Stores in `table` the age that each chain has reached since the last cut, and merges the
  //! chains. Returns whether none is older than `most`.
  __device__ bool merge(std::uint16_t* table, int most) {
    bool too_old = false;
    int kept = 0;
    int previous = 0;
    for (int k = lane_index(); k - lane_index() < count_; k += warp_size) {
      const ages own = k < count_ ? memory_.chains[k] : ages{0, 0};
      const Local bound = k < count_ ? memory_.bounds[k] : 0;
      const int neighbour = __shfl_up_sync(all_lanes, int{own.now}, 1);
      const bool stays = k < count_ && own.now != (lane_index() == 0 ? previous : neighbour);
      const unsigned staying = __ballot_sync(all_lanes, stays);
      __syncwarp();
      if (k < count_) {
        table[own.at_cut - 1] = own.now;
      }
      if (stays) {
        const int slot = kept + __popc(staying & ((1U << lane_index()) - 1));
        memory_.chains[slot] = {own.now, own.now};
        memory_.bounds[slot] = bound;
      }
      too_old |= own.now > most;
      kept += __popc(staying);
      previous = gpu::lane_value(int{own.now}, warp_size - 1);
    }
    count_ = kept;
    return !__any_sync(all_lanes, too_old);
  }

  //! For strips that the chains skip: the fetched one, and those before it from `first` on.
  __device__ bool has_negative(int first) const {
    bits seen = 0;
    const auto note = [&](const strip_items<item_type>& items) {
      for (const auto& slice : items.at) {
        seen |= slice[0] | slice[1] | slice[2] | slice[3];
      }
    };
#pragma unroll 3
    for (; sign_bit != 0 && first < fetched_from_; first += strip_size) {
      note(gpu::load_strip(input_.items, first, INT32_MAX));
    }
    note(fetched_);
    return __any_sync(all_lanes, (seen & sign_bit) != 0);
  }

 private:
  using bits = unsigned_t<larger<std::size_t>(sizeof(item_type), 4)>;
  static constexpr bits sign_bit = std::is_signed_v<item_type> ? ~(~bits{0} >> 1) : 0;

  __device__ Local narrow(item_type item) {
    seen_ |= static_cast<bits>(item);
    return static_cast<Local>(lesser(static_cast<bits>(item), stand_in_));
  }

  //! Puts the strip's prefix sums on chip, and returns its total.
  __device__ Local scan_fetched() {
    Local total = 0;
    __syncwarp();
#pragma unroll
    for (int r = 0; r < strip_slices; ++r) {
      const auto& items = fetched_.at[r];
      gpu::scan_slice({{narrow(items[0]), narrow(items[1]), narrow(items[2]), narrow(items[3])}},
                      memory_.before + (r * slice_size), total);
    }
    if (lane_index() == 0) {
      memory_.before[strip_size] = total;
    }
    __syncwarp();
    return total;
  }

  //! Returns how many key breaks the strip has.
  __device__ int stage_breaks(int first) const {
    const group_breaks own = gpu::breaks_by_group(input_.breaks, first >> strip_shift, n_);
    if (lane_index() < strip_groups) {
      memory_.breaks[lane_index()] = own;
    }
    __syncwarp();
    return gpu::lane_value(gpu::warp_inclusive_sum(__popc(own.word)), warp_size - 1);
  }

  __device__ int next_break(int head) const {
    return memory_.breaks[larger(head, 0) / warp_size].first_after(head);
  }

  //! Sets `last` to a later head on each item's chain: the last of the strip, or the last before a
  //! long segment.
  __device__ void link_all_items() const {
    const auto start_of = [](int g) {
      const int after = (g * warp_size) + lane_index() + 1;
      return (g + 1) * warp_size <= strip_size - dense_span ? after : strip_size - dense_span;
    };
    int next[strip_groups];
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      const int place = (g * warp_size) + lane_index();
      const int start = start_of(g);
      next[g] =
          start + gpu::count_at_most<dense_span>(tested() + start, memory_.before[place] + limit_);
      next[g] = lesser(start > place ? next[g] : larger(next[g], place + 1), place + max_items_);
    }
    if (input_.breaks.exists()) {
#pragma unroll
      for (int g = 0; g < strip_groups; ++g) {
        next[g] = lesser(next[g], memory_.breaks[g].first_after((g * warp_size) + lane_index()));
      }
    }
#pragma unroll
    for (int g = 0; g < strip_groups; ++g) {
      next[g] = next[g] < start_of(g) + dense_span - 1 ? next[g] : strip_size;
    }
    gpu::follow_links(next, strip_size, memory_.dense.last);
  }

  __device__ const Local* tested() const {
    return memory_.before + Input::step_type::own_item_tested;
  }

  __device__ void cross_strip(int first, Local total) {
    const Local top = tested()[strip_size - 1];
    const int keys = input_.breaks.exists() ? stage_breaks(first) : 0;
    const auto has_hops = [&](int hops) {
      return total / hops > limit_ || keys >= hops || max_items_ <= strip_size / hops;
    };
    has_short_segments_ = has_hops(backward_hops);
    // Where there are many hops, it is faster to link every item to the last head on its chain.
    const bool is_dense =
        count_ <= dense_span &&
        (count_ > warp_size ? has_hops(strip_size / dense_span) : has_hops(dense_hops));
    if (is_dense) {
      link_all_items();
    }
    for (int k = lane_index(); k < count_; k += warp_size) {
      Local bound = memory_.bounds[k];
      int head = -memory_.chains[k].now;
      while (true) {
        int next = head + max_items_;
        if (input_.breaks.exists()) {
          next = lesser(next, next_break(head));
        }
        if (bound < top) {
          next = lesser(next, larger(gpu::count_at_most<strip_size>(tested(), bound), head + 1));
        }
        if (next >= strip_size) {
          break;
        }
        head = is_dense ? memory_.dense.last[next] : next;
        bound = memory_.before[head] + limit_;
      }
      memory_.bounds[k] = bound - total;
      memory_.chains[k].now = static_cast<std::uint16_t>(strip_size - head);
    }
  }

  const Input& input_;
  int n_;
  storage& memory_;
  Local limit_;
  int max_items_;
  bits stand_in_;   // any item past the limit ends a segment just as this does
  bits forbidden_;  // in an item
  bits seen_ = 0;
  int count_ = 0;
  bool has_short_segments_ = false;
  int fetched_from_ = -1;
  strip_items<item_type> fetched_{};
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
