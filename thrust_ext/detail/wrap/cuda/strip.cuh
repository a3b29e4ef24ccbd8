// What one warp does with a strip of integers on chip: prefix sums, the search for where each
// item's segment would end, and following those links to the end of the strip.
//
// Lane l handles items l, l + 32, ...; each 32 consecutive items are a group.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

#include <cub/util_ptx.cuh>
#include <cub/warp/warp_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int strip_shift = 9;
inline constexpr int strip_size = 1 << strip_shift;
inline constexpr int strip_groups = strip_size / warp_size;
//! Sums are formed a slice at a time, four consecutive items to a lane.
inline constexpr int slice_size = 4 * warp_size;
inline constexpr int strip_slices = strip_size / slice_size;
//! Past every position in a batch, with room to add an item limit.
inline constexpr int nowhere = longest_batch * 2;

//! Items below this in magnitude keep the sums of two strips below `sum_bound<Local>()`.
template <class Local>
__host__ __device__ constexpr Local item_bound() {
  return detail::sum_bound<Local>() >> (strip_shift + 1);
}

template <class T>
__device__ T lane_value(T value, int lane) {
  return cub::ShuffleIndex<warp_size>(value, lane, all_lanes);
}

// CUB's scans of a whole warp work by shuffles, and leave their storage untouched.
template <class T>
__device__ T warp_inclusive_sum(T value) {
  typename cub::WarpScan<T>::TempStorage unused;
  cub::WarpScan<T>(unused).InclusiveSum(value, value);
  return value;
}

template <class T>
__device__ T warp_running_max(T value) {
  typename cub::WarpScan<T>::TempStorage unused;
  cub::WarpScan<T>(unused).InclusiveScan(value, value, [](T a, T b) { return larger(a, b); });
  return value;
}

template <class T>
__device__ T warp_max(T value) {
  return gpu::lane_value(gpu::warp_running_max(value), warp_size - 1);
}

//! For each of this lane's items, `total` plus the slice's items before it. Adds the slice to
//! `total`.
template <class Local>
__device__ vector<Local, 4> slice_sums(const vector<Local, 4>& items, Local& total) {
  const Local own = items.at[0] + items.at[1] + items.at[2] + items.at[3];
  const Local inclusive = gpu::warp_inclusive_sum(own);
  vector<Local, 4> sums;
  sums.at[0] = total + (inclusive - own);
#pragma unroll
  for (int k = 1; k < 4; ++k) {
    sums.at[k] = sums.at[k - 1] + items.at[k - 1];
  }
  total += gpu::lane_value(inclusive, warp_size - 1);
  return sums;
}

template <class Local>
__device__ void scan_slice(const vector<Local, 4>& items, Local* before, Local& total) {
  reinterpret_cast<vector<Local, 4>*>(before)[lane_index()] = gpu::slice_sums(items, total);
}

//! One step of a binary search in shared memory. As a conditional expression it would cost a fourth
//! instruction, and these steps are most of what the kernels execute.
template <int Step>
__device__ void search_step(unsigned& address, std::int32_t value, std::int32_t bound) {
  asm("{.reg .pred p; setp.le.s32 p, %1, %2; @p add.u32 %0, %0, %3;}"
      : "+r"(address)
      : "r"(value), "r"(bound), "n"(Step));
}

template <int Step, class Local>
__device__ void search_step(unsigned& address, Local value, Local bound) {
  address += value <= bound ? Step : 0;
}

template <int Span, class Local>
__device__ unsigned search_from(unsigned address, Local bound) {
  if constexpr (Span > 1) {
    const auto* const values = static_cast<const Local*>(__cvta_shared_to_generic(address));
    gpu::search_step<Span / 2 * sizeof(Local)>(address, values[(Span / 2) - 1], bound);
    return gpu::search_from<Span / 2>(address, bound);
  } else {
    return address;
  }
}

//! How many leading values of the non-decreasing `values`, in shared memory, are at most `bound`;
//! up to `Span` - 1.
template <int Span, class Local>
__device__ int count_at_most(const Local* values, Local bound) {
  const auto first = static_cast<unsigned>(__cvta_generic_to_shared(values));
  return static_cast<int>((gpu::search_from<Span>(first, bound) - first) / sizeof(Local));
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
    next[g] =
        lesser(next[g], later != 0 ? before_group + __ffs(static_cast<int>(later)) : following);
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
