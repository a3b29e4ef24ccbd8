// The arithmetic by which a GPU sorts segments of each length.
#pragma once

#include <thrust_ext/detail/core/integer.h>
#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/sort/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Places in a block's window of positions.
struct short_segment {
  int first;
  int length;
};

//! The segment around `place`, whose start word is `word`. The nearest starts in other words are
//! at `before` and `after`.
THRUST_EXT_HOST_DEVICE inline short_segment segment_around(int place, std::uint32_t word,
                                                           int before, int after) {
  const std::uint32_t earlier = word << (~place & 31);
  const std::uint32_t later = (word >> (place & 31)) >> 1;
  const int first = earlier != 0 ? place - ::cuda::std::countl_zero(earlier) : before;
  return {first, (later != 0 ? place + 1 + ::cuda::std::countr_zero(later) : after) - first};
}

//! Where the element at `place` belongs in its share. `goes_before(other, other_tie, own_tie)`
//! compares the element at another place with it; of equal keys, the one with the lower tie does.
//! If it `Unrolls`, it may also look at the place after the segment.
THRUST_EXT_EITHER_SIDE
template <bool Unrolls, class GoesBefore>
THRUST_EXT_HOST_DEVICE int counted_place(short_segment segment, int place,
                                         const GoesBefore& goes_before) {
  const int own = (place - segment.first) & (counted_share - 1);
  const int first = place - own;
  const int size = segment.first + segment.length - first;
  int found = first;
  THRUST_EXT_UNROLL_BY(Unrolls ? counted_share : 1)
  for (int k = 0; k < counted_share; ++k) {
    // Leaving at any step would make the compiler count the steps, and not unroll short shares.
    if ((!Unrolls || k % 2 == 1) && k >= size) {
      break;
    }
    const bool is_before = goes_before(first + k, k, own);
    found += is_before && k < size ? 1 : 0;
  }
  return lesser(found, first + size - 1);  // even if the element goes before itself
}

//! Where it belongs once the sorted shares of `Width` places are merged in pairs.
THRUST_EXT_EITHER_SIDE
template <bool Unrolls, int Width, class GoesBefore>
THRUST_EXT_HOST_DEVICE int merged_place(short_segment segment, int place,
                                        const GoesBefore& goes_before) {
  const int rank = place - segment.first;
  const int sibling = segment.first + ((rank & -Width) ^ Width);
  const int last = segment.first + segment.length - 1;
  if (sibling > last) {
    return place;
  }
  int passed = sibling;
  THRUST_EXT_UNROLL_BY(Unrolls ? Width : 1)
  for (int left = Width; left > 0; left /= 2) {
    const int step = (left + 1) / 2;
    if (goes_before(lesser(passed + step - 1, last), 0, rank & Width)) {
      passed += step;
    }
  }
  return place - (rank & Width) + (lesser(passed, last + 1) - sibling);
}

//! The rows of a tile, if each of a block's threads holds `each`.
THRUST_EXT_HOST_DEVICE constexpr std::int64_t tile_rows(int each, int threads = merge_threads) {
  return std::int64_t{each} * threads;
}

//! Lists below this one hold whole segments, for blocks of `32 << list` threads. This one holds
//! segments that may have several tiles.
inline constexpr int split_list = tile_classes;

//! Which list takes a segment.
struct tile_rule {
  int each;                                  // rows a thread
  unsigned classes;                          // a bit for each list of whole segments that is in use
  std::int64_t size;                         // of a tile in the `split_list`
  int shortest = longest_short_segment + 1;  // that is listed

  THRUST_EXT_HOST_DEVICE int list_of(std::int64_t length) const {
    int found = 0;
    while (found < split_list &&
           (((classes >> found) & 1) == 0 || length > gpu::tile_rows(each, 32 << found))) {
      ++found;
    }
    return found;
  }

  //! The most tiles that a list can get from `n` rows in so many segments.
  std::int64_t most_tiles(int list, std::int64_t n, std::int64_t segments) const {
    const int below = ::cuda::std::bit_width(classes & ((1U << list) - 1));
    const std::int64_t listed =
        lesser(segments, n / (below == 0 ? shortest : 1 + gpu::tile_rows(each, 16 << below)));
    if (list < split_list) {
      return ((classes >> list) & 1) != 0 ? listed : 0;
    }
    return listed == 0 ? 0 : listed + (n / size);
  }
};

//! One block's part of a segment.
struct sort_tile {
  std::int64_t first;  // of the segment, as are the next two
  std::int64_t length;
  std::int64_t slot;  // in scratch, if it has several tiles
  std::int64_t number;
};

//! The two sorted shares of `share_tiles` tiles whose merge a tile is part of.
struct share_pair {
  THRUST_EXT_HOST_DEVICE share_pair(const sort_tile& tile, std::int64_t share_tiles,
                                    std::int64_t tile_size) {
    const std::int64_t origin = (tile.number & -(2 * share_tiles)) * tile_size;
    slot = tile.slot + origin;
    left = lesser(share_tiles * tile_size, tile.length - origin);
    right = lesser(share_tiles * tile_size, tile.length - origin - left);
    before = (tile.number * tile_size) - origin;
  }

  std::int64_t slot;
  std::int64_t left;  // the lengths of the two
  std::int64_t right;
  std::int64_t before;  // the merged elements before the tile
};

//! Tiles that are listed or, if `listed` is null, those of equal segments.
struct tile_list {
  const sort_tile* listed = nullptr;
  std::int64_t count = 0;
  std::int64_t length = 0;
  std::uint32_t tiles_each = 1;
  const unsigned long long* counted = nullptr;  // on the device, where `count` is only a bound

  THRUST_EXT_HOST_DEVICE bool has(std::int64_t i) const {
    return counted != nullptr ? static_cast<unsigned long long>(i) < *counted : i < count;
  }

  THRUST_EXT_HOST_DEVICE sort_tile operator()(std::uint32_t i) const {
    if (listed != nullptr) {
      return listed[i];
    }
    const std::uint32_t segment = tiles_each == 1 ? i : i / tiles_each;
    return {segment * length, length, segment * length, i - (segment * tiles_each)};
  }
};

//! The work of a sort within segments, but for its giants.
struct tile_plan {
  tile_rule rule;
  start_bitmap short_segments{};
  tile_list lists[split_list + 1] = {};
  std::int64_t merged_rows = 0;  // in segments of several tiles
  std::int64_t longest = 0;
};

inline tile_plan plan_equal_segments(std::int64_t count, std::int64_t length,
                                     const tile_rule& rule) {
  tile_plan plan{rule};
  const int list = rule.list_of(length);
  const std::int64_t tiles = list == split_list ? ::cuda::ceil_div(length, rule.size) : 1;
  plan.lists[list] = {nullptr, count * tiles, length, static_cast<std::uint32_t>(tiles)};
  plan.merged_rows = tiles > 1 ? count * length : 0;
  plan.longest = tiles > 1 ? length : 0;
  return plan;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
