// What a warp does with a tile of items, a round at a time.
//
// Each lane folds its consecutive items between their start bits. One scan by shuffles, which a
// ballot stops at the lanes that have a start, joins the lanes. The warp carries what is still open
// to the next round.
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
    if (first + each <= n) {
      constexpr int width = lesser(read_width<Items>, int{each});
      const span_starts<each / width> at{
          detail::tabulate<each / width>([&](int v) { return first + (v * width); }), width};
      const auto spans = detail::read_spans<width>(items_, at);
      starts = is_quiet ? start_bits{0, 0} : index_.template starts_at<each>(first);
#pragma unroll
      for (int k = 0; k < each; ++k) {
        values[k] = fold_.lift(spans.at[k / width][k % width]);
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

 private:
  __device__ void load_last(std::int64_t n) {
    local loaded[each];
#pragma unroll 1
    for (int k = 0; k < each; ++k) {
      loaded[k] = fold_.lift(detail::read(items_, lesser(first + k, n - 1)));
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      values[k] = loaded[k];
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
