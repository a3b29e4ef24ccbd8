// What one warp does with a strip of integers on chip: prefix sums, the search for where each
// item's segment would end, and following those links to the end of the strip.
//
// Lane l handles items l, l + 32, ...; each 32 consecutive items are a group.
#pragma once

#include <thrust_ext/detail/cuda/vector.cuh>
#include <thrust_ext/detail/cuda/wrap/control.cuh>

#include <cub/util_ptx.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int strip_shift = 9;
inline constexpr int strip_size = 1 << strip_shift;
inline constexpr int strip_groups = strip_size / warp_size;
//! Sums are formed a row at a time, four consecutive items to a lane.
inline constexpr int row_size = 4 * warp_size;
inline constexpr int strip_rows = strip_size / row_size;
//! Past every position in a batch, with room to add an item limit.
inline constexpr int nowhere = longest_run * 2;

//! Items below this in magnitude keep the sums of two strips below `sum_bound<Local>()`.
template <class Local>
__host__ __device__ constexpr Local item_bound() {
  return sum_bound<Local>() >> (strip_shift + 1);
}

template <class T>
__device__ T lane_value(T value, int lane) {
  return cub::ShuffleIndex<warp_size>(value, lane, all_lanes);
}

template <class T, class Operation>
__device__ T warp_scan(T value, Operation operation) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = cub::ShuffleUp<warp_size>(value, distance, 0, all_lanes);
    value = lane_index() >= distance ? operation(earlier, value) : value;
  }
  return value;
}

template <class T>
__device__ T warp_inclusive_sum(T value) {
  return warp_scan(value, [](T a, T b) { return a + b; });
}

template <class T>
__device__ T warp_running_max(T value) {
  return warp_scan(value, [](T a, T b) { return larger(a, b); });
}

template <class T>
__device__ T warp_max(T value) {
  return lane_value(warp_running_max(value), warp_size - 1);
}

//! Stores at `before[i]` the sum of `total` and the row's items before i, and adds the row to `total`.
template <class Local>
__device__ void scan_row(const vector<Local, 4>& items, Local* before, Local& total) {
  const Local own = items.at[0] + items.at[1] + items.at[2] + items.at[3];
  const Local inclusive = warp_inclusive_sum(own);
  vector<Local, 4> sums;
  sums.at[0] = total + (inclusive - own);
#pragma unroll
  for (int k = 1; k < 4; ++k) {
    sums.at[k] = sums.at[k - 1] + items.at[k - 1];
  }
  reinterpret_cast<vector<Local, 4>*>(before)[lane_index()] = sums;
  total += lane_value(inclusive, warp_size - 1);
}

//! How many leading values of the non-decreasing `values` are at most `bound`, up to `Span` - 1.
template <int Span, class Local>
__device__ int count_at_most(const Local* values, Local bound) {
  const Local* found = values;
#pragma unroll
  for (int step = Span / 2; step > 0; step /= 2) {
    found += found[step - 1] <= bound ? step : 0;
  }
  return static_cast<int>(found - values);
}

//! Ends each item's segment at the next key break, if that comes first. Lane g holds in `words` the
//! key bits of group g, which starts at position `first` + 32 g.
template <int Groups>
__device__ void stop_at_breaks(int (&next)[Groups], std::uint32_t words, int first) {
  int following = nowhere;
#pragma unroll
  for (int g = Groups - 1; g >= 0; --g) {
    const std::uint32_t word = lane_value(words, g);
    const std::uint32_t later = word & (~1U << lane_index());
    const int before_group = first + (g * warp_size) - 1;
    next[g] = lesser(next[g], later != 0 ? before_group + __ffs(static_cast<int>(later)) : following);
    following = word != 0 ? before_group + __ffs(static_cast<int>(word)) : following;
  }
}

//! Sets `last[i]` to the last place below `end` on the chain i, next(i), next(next(i)), ...
//! Groups are taken backwards, so only links within a group are still unknown.
template <int Groups>
__device__ void follow_links(const int (&next)[Groups], int end, std::uint16_t* last) {
#pragma unroll
  for (int g = Groups - 1; g >= 0; --g) {
    const int first = g * warp_size;
    const bool leaves = next[g] >= end;
    const bool stays = !leaves && next[g] < first + warp_size;
    int result = leaves || stays ? first + lane_index() : last[next[g]];
    if (__any_sync(all_lanes, stays)) {
      int lane = stays ? next[g] - first : lane_index();
#pragma unroll
      for (int hops = 1; hops < warp_size; hops *= 2) {
        lane = __shfl_sync(all_lanes, lane, lane);
      }
      result = __shfl_sync(all_lanes, result, lane);
    }
    last[first + lane_index()] = static_cast<std::uint16_t>(result);
    __syncwarp();
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
