// What a warp does with a tile of items, a round at a time.
//
// Each lane folds its consecutive items between their start bits. One scan by shuffles, which a
// ballot stops at the lanes that have a start, joins the lanes. The warp carries what is still open
// to the next round. Items that are not dense are read by neighbouring lanes, and turned on chip.
#pragma once

#include <thrust_ext/detail/primitives/fold/cuda/join.cuh>

#include <cub/util_ptx.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Fold, class Items, class Index>
class warp_rounds {
 public:
  using local = typename Fold::local;
  static constexpr int each = fold_lane_items<value_t<Items>, local>;
  static constexpr int round_size = each * warp_size;

  __device__ warp_rounds(const Fold& fold, const Items& items, const Index& index)
      : fold_(fold), items_(items), index_(index) {}

  std::int64_t first;  // of this lane's items
  start_bits starts;
  unsigned starting_lanes;
  local values[each];

  local before;  // the open segment up to this lane's items, within the tile
  bool has_before;
  local open;  // the same after the round
  bool has_open = false;

  //! Positions past the end repeat the last item, and each is a start.
  __device__ void load(std::int64_t round_first) {
    const std::int64_t n = index_.item_count();
    first = round_first + (lane_index() * each);
    const bool is_quiet = !index_.has_ordinals() && round_first + round_size <= next_start_;
    if (is_dense ? first + each <= n : round_first + round_size <= n) {
      constexpr int width = is_dense ? lesser(read_width<Items>, int{each}) : 1;
      constexpr int stride = is_dense ? width : warp_size;
      const std::int64_t own = is_dense ? first : round_first + lane_index();
      const span_starts<each / width> at{
          detail::tabulate<each / width>([&](int v) { return own + (v * stride); }), stride};
      const auto spans = detail::read_spans<width>(items_, at);
      starts = is_quiet ? start_bits{0, 0} : index_.template starts_at<each>(first);
#pragma unroll
      for (int k = 0; k < each; ++k) {
        values[k] = fold_.lift(spans.at[k / width][k % width]);
      }
      if constexpr (!is_dense) {
        turn();
      }
    } else {
      load_last(n);
    }
    if (!index_.has_ordinals() && !is_quiet && round_first + round_size <= n) {
      next_start_ = index_.offset(index_.segment_of(round_first + round_size - 1) + 1);
    }
    starting_lanes = __ballot_sync(all_lanes, starts.bits != 0);
  }

  __device__ bool starts_at(int k) const { return ((starts.bits >> k) & 1) != 0; }

  //! Folds the round. Calls `close(sum)` with the lane's items before each of its starts, except
  //! one at its first item, and sets `before` and `open`.
  template <class Close>
  __device__ void fold(const Close& close) {
    local sum = values[0];
    if (starting_lanes == 0) {
#pragma unroll
      for (int k = 1; k < each; ++k) {
        sum = fold_.join(sum, values[k]);
      }
    } else {
#pragma unroll
      for (int k = 1; k < each; ++k) {
        if (starts_at(k)) {
          close(sum);
        }
        sum = starts_at(k) ? values[k] : fold_.join(sum, values[k]);
      }
    }

    const unsigned so_far = starting_lanes << (warp_size - 1 - lane_index());
    const int lanes_in_reach = so_far == 0 ? lane_index() : __clz(static_cast<int>(so_far));
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const local earlier = cub::ShuffleUp<warp_size>(sum, distance, 0, all_lanes);
      if (distance <= lanes_in_reach) {
        sum = fold_.join(earlier, sum);
      }
    }
    if (so_far == 0 && has_open) {
      sum = fold_.join(open, sum);
    }
    before = cub::ShuffleUp<warp_size>(sum, 1, 0, all_lanes);
    if (lane_index() == 0 && has_open) {
      before = open;
    }
    has_before = lane_index() > 0 || has_open;
    open = cub::ShuffleIndex<warp_size>(sum, warp_size - 1, all_lanes);
    has_open = true;
  }

  //! Folds the round for a scan. `running(previous, k)` is then the open segment up to this lane's
  //! item k, within the tile, given that up to the item before.
  __device__ void scan() {
    if constexpr (adds_reals_v<Fold>) {
      add_up();
    } else {
      fold([](const local&) {});
    }
  }

  __device__ local running(const local& previous, int k) const {
    return !adds_reals_v<Fold> && (k > 0 || has_before) && !starts_at(k)
               ? fold_.join(previous, values[k])
               : values[k];
  }

 private:
  static constexpr bool is_dense = is_dense_v<Items> || each == 1;

  //! From `values[k]` of lane l at position 32 k + l of the round, to consecutive ones in each
  //! lane.
  __device__ void turn() {
    // A gap after every 32 keeps clear of bank conflicts.
    __shared__ cub::Uninitialized<local[round_size + each]> storage[fold_warps];
    auto& staged = storage[warp_in_block()].Alias();
#pragma unroll
    for (int k = 0; k < each; ++k) {
      staged[(k * (warp_size + 1)) + lane_index()] = values[k];
    }
    __syncwarp();
    const int own = lane_index() * each;
#pragma unroll
    for (int k = 0; k < each; ++k) {
      values[k] = staged[own + (own / warp_size) + k];
    }
    __syncwarp();
  }

  //! Running sums of floats, as `rounds + (lanes + own)`. Each of the three is added up one after
  //! another, so what a lane or a round hands on is, bit for bit, its last result. Rounding keeps
  //! order, so sums of non-negative items never fall.
  __device__ void add_up() {
#pragma unroll
    for (int k = 1; k < each; ++k) {
      values[k] = starts_at(k) ? values[k] : values[k - 1] + values[k];
    }
    constexpr local nothing = -0.0;
    const unsigned below = (1U << lane_index()) - 1;
    const unsigned earlier = starting_lanes & below;
    local lanes = nothing;
    if (starting_lanes == all_lanes) {
      const local neighbour = __shfl_up_sync(all_lanes, values[each - 1], 1);
      lanes = lane_index() > 0 ? neighbour : nothing;
    } else {
      const unsigned in_reach = below & (~0U << (31 - __clz(static_cast<int>(earlier | 1))));
      // Unrolled in full this takes a predicate a lane, and ptxas can then fail to allocate them.
#pragma unroll 4
      for (int lane = 0; lane < warp_size; ++lane) {
        const local sum = __shfl_sync(all_lanes, values[each - 1], lane);
        if (((in_reach >> lane) & 1) != 0) {
          lanes += sum;
        }
      }
    }
    const local rounds = earlier == 0 && has_open ? open : nothing;
    const std::uint32_t continuing = (starts.bits - 1) & ~starts.bits;
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (((continuing >> k) & 1) != 0) {
        values[k] = rounds + (lanes + values[k]);
      }
    }
    before = rounds + lanes;
    has_before = lane_index() > 0 || has_open;
    open = __shfl_sync(all_lanes, values[each - 1], warp_size - 1);
    has_open = true;
  }

  __device__ void load_last(std::int64_t n) {
    // A loop keeps this rare case short, and shifting keeps the values in registers.
#pragma unroll
    for (int k = 0; k < each; ++k) {
      values[k] = local{};
    }
#pragma unroll 1
    for (int done = 0; done < each; ++done) {
#pragma unroll
      for (int k = 1; k < each; ++k) {
        values[k - 1] = values[k];
      }
      values[each - 1] = fold_.lift(detail::read(items_, lesser(first + done, n - 1)));
    }
    starts = detail::starts_up_to_end<each>(index_, first);
  }

  const Fold& fold_;
  const Items& items_;
  const Index& index_;
  std::int64_t next_start_ = 0;  // where segments are long, the rounds before this need no look-up
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
