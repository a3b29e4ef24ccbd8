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

template <class T>
__device__ T warp_min(T value) {
  return -gpu::warp_max(-value);
}

template <class Item>
struct strip_items {
  span<Item, 4> at[strip_slices];
};

//! This lane's part of the slice at `first`, with zeros from position `n` on.
template <class Items>
__device__ auto load_slice(const Items& items, int first, int n) {
  return detail::load_span<4>(items, first + (4 * lane_index()), n);
}

template <class Items>
__device__ strip_items<value_t<Items>> load_strip(const Items& items, int first, int n) {
  strip_items<value_t<Items>> loaded;
#pragma unroll
  for (int r = 0; r < strip_slices; ++r) {
    loaded.at[r] = gpu::load_slice(items, first + (r * slice_size), n);
  }
  return loaded;
}

template <class To, class From>
__device__ vector<To, 4> cast_slice(const span<From, 4>& items) {
  return detail::tabulate<4>([&](int k) { return static_cast<To>(items[k]); });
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

//! The same, but the sums that the rule of `Input` tests.
template <class Input, class Local>
__device__ vector<Local, 4> tested_sums(const vector<Local, 4>& items, Local& total) {
  vector<Local, 4> sums = gpu::slice_sums(items, total);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    sums.at[k] += Input::step_type::own_item_tested * items.at[k];
  }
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

//! The key bits of a group, and the place in the strip of the first break in a later group.
struct group_breaks {
  std::uint32_t word;
  int later;

  //! For a place in this group or, in the first, before it. `nowhere` if the strip has none.
  __device__ int first_after(int place) const {
    const std::uint32_t after = place < 0 ? word : word & (~1U << (place & 31));
    return after != 0 ? (larger(place, 0) & -warp_size) + __ffs(static_cast<int>(after)) - 1
                      : later;
  }

  __device__ group_breaks of_lane(int lane) const {
    return {lane_value(word, lane), lane_value(later, lane)};
  }
};

//! Lane g gets the key bits of the strip's group g.
__device__ inline std::uint32_t strip_breaks(const start_bitmap& breaks, int strip, int n) {
  const int position = (strip << strip_shift) + (lane_index() * warp_size);
  return lane_index() < strip_groups && position < n ? breaks.around(position) : 0;
}

//! Lane g gets those of the strip's group g.
__device__ inline group_breaks breaks_by_group(const start_bitmap& breaks, int strip, int n) {
  const std::uint32_t word = strip_breaks(breaks, strip, n);
  const unsigned later = __ballot_sync(all_lanes, word != 0) & (~1U << lane_index());
  const int own = (lane_index() * warp_size) + __ffs(static_cast<int>(word)) - 1;
  const int found = lane_value(own, (__ffs(static_cast<int>(later)) - 1) & 31);
  return {word, later != 0 ? found : nowhere};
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
      if (const int twice = __shfl_sync(all_lanes, lane, lane);
          __any_sync(all_lanes, twice != lane)) {
        lane = twice;
#pragma unroll
        for (int hops = 2; hops < warp_size; hops *= 2) {
          lane = __shfl_sync(all_lanes, lane, lane);
        }
      }
      result = __shfl_sync(all_lanes, result, lane);
    }
    last[first + lane_index()] = static_cast<std::uint16_t>(result);
    __syncwarp();
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
