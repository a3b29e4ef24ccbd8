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
    Local bounds[widest_window];  // the largest of the strip's sums that the open segment takes
    ages chains[widest_window];
    std::uint16_t last[strip_size];
    group_breaks breaks[strip_groups];
  };

  __device__ chain_bundle(const Input& input, int n, storage& memory)
      : input_(input),
        n_(n),
        memory_(memory),
        limit_(larger<Local>(clamp_to(input.step.strict_limit(), sum_bound<Local>() - 1), -1)),
        max_items_(input.step.local_max_items()) {
    constexpr Local largest = largest_stand_in<Local>;
    // Under a larger limit, items must be so small that no segment within a cell comes near it.
    constexpr auto too_large = static_cast<bits>(-(sum_bound<Local>() >> (longest_cell_shift + 1)));
    stand_in_ = static_cast<bits>(lesser<std::uint64_t>(lesser(limit_ + 1, largest), ~bits{0}));
    forbidden_ = sign_bit | (limit_ < largest ? 0 : too_large);
  }

  __device__ int count() const { return count_; }

  //! Starts the one chain that is open before the batch, whose sum is not negative.
  __device__ void open(const wrap_state<item_type>& carried) {
    __syncwarp();
    if (lane_index() == 0) {
      memory_.bounds[0] = larger<Local>(
          clamp_to(input_.step.strict_limit() - carried.sum, sum_bound<Local>() - 1), -1);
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
    for (count_ = 0; count_ < most; count_ += warp_size) {
      const int age = count_ + lane_index() + 1;
      const Local item = narrow(detail::read(input_.items, cut - age));
      const Local sum = younger + gpu::warp_inclusive_sum(item);
      if (Input::step_type::own_item_tested == 0 && count_ == 0) {
        untested = gpu::lane_value(item, 0);
      }
      memory_.bounds[age - 1] = limit_ - sum;
      memory_.chains[age - 1] = {static_cast<std::uint16_t>(age), static_cast<std::uint16_t>(age)};
      const unsigned oldest =
          __ballot_sync(all_lanes, sum - untested > limit_ || age >= max_items_ || age == cut ||
                                       input_.breaks.at(cut - age));
      if (oldest != 0) {
        count_ += __ffs(static_cast<int>(oldest));
        return true;
      }
      younger = gpu::lane_value(sum, warp_size - 1);
    }
    return false;
  }

  //! Takes the chains through the whole strips [first, cut), stores in `table` the age that each
  //! has reached, and merges them. Returns false if a segment is too long or an item unsuitable.
  __device__ bool run(int first, int cut, std::uint16_t* table) {
    if (first != fetched_from_) {
      fetched_ = gpu::load_strip(input_.items, first, n_);
    }
    for (; first < cut; first += strip_size) {
      const Local total = scan_fetched();
      fetched_ = gpu::load_strip(input_.items, first + strip_size, n_);
      cross_strip(first, total);
    }
    fetched_from_ = cut;
    const bool too_old = merge(table, lesser(cut, int{widest_window}));
    return !__any_sync(all_lanes, too_old || (seen_ & forbidden_) != 0);
  }

  //! For strips that the chains skip.
  __device__ bool has_negative(int first, int last) const {
    bits seen = 0;
#pragma unroll 2
    for (; sign_bit != 0 && first < last; first += strip_size) {
      for (const auto& slice : gpu::load_strip(input_.items, first, INT32_MAX).at) {
        seen |= slice.at[0] | slice.at[1] | slice.at[2] | slice.at[3];
      }
    }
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
      const auto& items = fetched_.at[r].at;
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

  //! Where the item limit or a key ends the segment that begins at `head`.
  __device__ int forced_end(int head) const {
    if (!input_.breaks.exist()) {
      return head + max_items_;
    }
    return lesser(head + max_items_, memory_.breaks[larger(head, 0) / warp_size].first_after(head));
  }

  //! The head after `head`, or any place past the strip.
  __device__ int next_head(int head, Local bound, Local top, int forced) const {
    const int found = larger(gpu::count_at_most<strip_size>(tested(), bound), head + 1);
    return bound < top ? lesser(found, forced) : forced;
  }

  __device__ const Local* tested() const {
    return memory_.before + Input::step_type::own_item_tested;
  }

  __device__ void cross_strip(int first, Local total) {
    const Local top = tested()[strip_size - 1];
    // Where segments are short, it is faster to link every item to the last head on its chain.
    const int hops_shift = count_ > warp_size ? dense_hops_shift - 1 : dense_hops_shift;
    const int keys = input_.breaks.exist() ? stage_breaks(first) : 0;
    const bool is_dense = total >> hops_shift > limit_ || max_items_ <= strip_size >> hops_shift ||
                          keys >> hops_shift != 0;
    if (is_dense) {
      int next[strip_groups];
#pragma unroll
      for (int g = 0; g < strip_groups; ++g) {
        const int place = (g * warp_size) + lane_index();
        next[g] = next_head(place, memory_.before[place] + limit_, top, forced_end(place));
      }
      gpu::follow_links(next, strip_size, memory_.last);
    }
    for (int k = lane_index(); k < count_; k += warp_size) {
      Local bound = memory_.bounds[k];
      int head = -memory_.chains[k].now;
      for (int forced = forced_end(head); bound < top || forced < strip_size;
           forced = forced_end(head)) {
        const int next = next_head(head, bound, top, forced);
        if (next >= strip_size) {
          break;
        }
        head = is_dense ? memory_.last[next] : next;
        bound = memory_.before[head] + limit_;
      }
      memory_.bounds[k] = bound - total;
      memory_.chains[k].now = static_cast<std::uint16_t>(strip_size - head);
    }
  }

  //! Returns whether a chain of this lane's is older than `most`.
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
    return too_old;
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
  int fetched_from_ = -1;
  strip_items<item_type> fetched_{};
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
