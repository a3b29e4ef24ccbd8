// One block carries the state of the loop across a tile of floats, in segments of any length.
//
// While a sum keeps its exponent, each item moves it by the same rounded amount wherever it stands,
// ties aside. So the block first guesses all sums of a tile by a scan, and checks each against one
// step of the loop. From the first wrong guess on, one thread adds in order. From the first head
// on, one warp takes a group of 32 items at a time.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int float_tile = 1024;

//! The segment that is open after the 32 staged items around `head`, if one starts there.
template <class Step, class Item>
__device__ __forceinline__ cursor<Item> run_from_head(const Step& step, const Item* staged,
                                                      int head, std::uint32_t breaks) {
  const int first = head & -warp_size;
  const auto group = *reinterpret_cast<const vector<Item, warp_size>*>(staged + first);
  cursor<Item> open{0, first};
  gpu::run_group<true>(
      step, open, first, breaks | (1U << (head % warp_size)), [&](int k) { return group.at[k]; },
      [](int, bool) {});
  return open;
}

//! For a block of `float_tile` threads, one to an item.
template <class Step, class Item>
class tile_loop {
 public:
  using block_scan = cub::BlockScan<Item, float_tile>;

  static constexpr int groups = float_tile / warp_size;

  struct storage {
    alignas(widest_access) Item items[float_tile];
    alignas(widest_access) Item guesses[float_tile + 1];  // of the sum before each item
    cursor<Item> exits[float_tile];   // from the item's group, if the item is a head
    std::uint32_t breaks[warp_size];  // of each group
    bool is_wrong[warp_size];         // whether a group has a wrong guess or a head
    cursor<Item> last;
    typename block_scan::TempStorage scan;
  };

  __device__ tile_loop(const Step& step, storage& chip) : step_(step), chip_(chip) {}

  //! Returns the segment that is open after the tile. Positions count from the tile's start, and
  //! `breaks` are the key bits of this thread's group.
  __device__ __forceinline__ cursor<Item> run(cursor<Item> open, Item item,
                                              std::uint32_t breaks) const {
    const int place = thread_in_block();
    Item moved = detail::exact_add(detail::exact_add(open.sum, item), -open.sum);
    block_scan(chip_.scan).InclusiveSum(moved, moved);
    chip_.guesses[place + 1] = detail::exact_add(open.sum, moved);
    chip_.items[place] = item;
    if (lane_index() == 0) {
      chip_.breaks[warp_in_block()] = breaks;
    }
    if (place == 0) {
      chip_.guesses[0] = open.sum;
    }
    int first_group = check_guesses(open.head, item, breaks);
    if (first_group < groups) {
      if (place == 0) {
        add_in_order(first_group * warp_size);
      }
      first_group = check_guesses(open.head, item, breaks);
    }
    if (first_group == groups) {
      return {chip_.guesses[float_tile], open.head};
    }

    if (warp_in_block() >= first_group) {
      chip_.exits[place] = gpu::run_from_head(step_, chip_.items, place, breaks);
    }
    __syncthreads();
    if (warp_in_block() == 0) {
      open.sum = chip_.guesses[first_group * warp_size];
#pragma unroll 2
      for (int group = first_group; group < groups; ++group) {
        open = cross_group(open, group);
      }
      if (place == 0) {
        chip_.last = open;
      }
    }
    __syncthreads();
    return chip_.last;
  }

 private:
  __device__ static int first_lane(unsigned lanes) { return __ffs(static_cast<int>(lanes)) - 1; }

  __device__ bool take(cursor<Item>& open, Item item, int place, std::uint32_t breaks) const {
    return step_.advance(open, item, place,
                         step_.is_full(open, place) | (((breaks >> lane_index()) & 1) != 0));
  }

  //! Returns the first group with a wrong guess or a head, or `groups`.
  __device__ int check_guesses(int head, Item item, std::uint32_t breaks) const {
    using bits = unsigned_t<sizeof(Item)>;
    const int place = thread_in_block();
    __syncthreads();
    cursor<Item> own{chip_.guesses[place], head};
    const bool starts = take(own, item, place, breaks);
    const bool is_wrong =
        __any_sync(all_lanes, starts || ::cuda::std::bit_cast<bits>(own.sum) !=
                                            ::cuda::std::bit_cast<bits>(chip_.guesses[place + 1]));
    if (lane_index() == 0) {
      chip_.is_wrong[warp_in_block()] = is_wrong;
    }
    return __syncthreads_or(is_wrong) == 0
               ? groups
               : first_lane(__ballot_sync(all_lanes, chip_.is_wrong[lane_index()]));
  }

  //! Replaces the guesses after `first` by plain sums, until it sees that the limit was passed.
  __device__ __forceinline__ void add_in_order(int first) const {
    constexpr int width = 64 / sizeof(Item);  // two batches fit the registers
    using batch = vector<Item, width>;
    const auto load = [&](int place) {
      return *reinterpret_cast<const batch*>(chip_.items + (place % float_tile));
    };
    Item sum = chip_.guesses[first];
    batch items = load(first);
    int place = first;
#pragma unroll 2
    for (bool passed = false; place < float_tile && !passed; place += width) {
      const batch next = load(place + width);
      cursor<Item> tried{sum, 0};
      passed = step_.advance(tried, items.at[0], 0, false);
      batch before;
#pragma unroll
      for (int k = 0; k < width; ++k) {
        before.at[k] = sum;
        sum = detail::exact_add(sum, items.at[k]);
      }
      *reinterpret_cast<batch*>(chip_.guesses + place) = before;
      items = next;
    }
    chip_.guesses[place] = sum;
  }

  //! Each lane sums up to its own item, and the first that starts a segment gives its exit. So only
  //! additions wait for each other, however many segments end in the group.
  __device__ __forceinline__ cursor<Item> cross_group(cursor<Item> open, int group) const {
    const int place = (group * warp_size) + lane_index();
    const auto items = reinterpret_cast<const vector<Item, warp_size>*>(chip_.items)[group];
    const cursor<Item> exit = chip_.exits[place];
#pragma unroll
    for (int k = 0; k < warp_size - 1; ++k) {
      open.sum = detail::exact_add(open.sum, k < lane_index() ? items.at[k] : -Item{0});
    }
    const bool starts = take(open, chip_.items[place], place, chip_.breaks[group]);
    const int lane = first_lane(__ballot_sync(all_lanes, starts || lane_index() == warp_size - 1));
    open = starts ? exit : open;
    return {__shfl_sync(all_lanes, open.sum, lane), __shfl_sync(all_lanes, open.head, lane)};
  }

  Step step_;
  storage& chip_;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
