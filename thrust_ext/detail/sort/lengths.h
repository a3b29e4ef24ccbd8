// The arithmetic by which a GPU sorts segments of each length.
#pragma once

#include <thrust_ext/detail/core/integer.h>
#include <thrust_ext/detail/sort/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A bit for each position that starts a segment, as the first and all from `size` on do.
struct start_words {
  const std::uint32_t* words;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE std::uint32_t operator()(std::int64_t word) const {
    const std::int64_t left = size - (word * 32);
    return left <= 0 ? ~0U : words[word] | (word == 0 ? 1 : 0) | (left < 32 ? ~0U << left : 0);
  }
};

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

//! Where the element at `place` belongs in its piece. `goes_before(other, is_earlier)` compares the
//! element at another place with it.
THRUST_EXT_EITHER_SIDE
template <class GoesBefore>
THRUST_EXT_HOST_DEVICE int counted_place(short_segment segment, int place,
                                         const GoesBefore& goes_before) {
  const int first = segment.first + ((place - segment.first) & -counted_piece);
  const int last = lesser(first + counted_piece, segment.first + segment.length);
  int found = first;
  for (int other = first; other < last; ++other) {
    found += goes_before(other, other < place) ? 1 : 0;
  }
  return lesser(found, last - 1);  // even if the element goes before itself
}

//! Where it belongs once the sorted pieces of `width` places are merged in pairs.
THRUST_EXT_EITHER_SIDE
template <class GoesBefore>
THRUST_EXT_HOST_DEVICE int merged_place(short_segment segment, int place, int width,
                                        const GoesBefore& goes_before) {
  const int rank = place - segment.first;
  const bool is_right = (rank & width) != 0;
  const int sibling = (rank & -width) ^ width;
  const int size = lesser(segment.length - sibling, width);
  int passed = 0;
  for (int step = width / 2; step > 0; step /= 2) {
    if (passed + step <= size &&
        goes_before(segment.first + sibling + passed + step - 1, is_right)) {
      passed += step;
    }
  }
  passed += passed < size && goes_before(segment.first + sibling + passed, is_right) ? 1 : 0;
  return segment.first + (rank & ~width) + passed;
}

//! The list that takes a segment which is not short, if a thread holds `each` rows.
THRUST_EXT_HOST_DEVICE constexpr int tile_class(std::int64_t length, int each) {
  int found = 0;
  while (found + 1 < tile_classes && length > (32 << found) * std::int64_t{each}) {
    ++found;
  }
  return found;
}

//! One block's part of a segment.
struct sort_tile {
  std::int64_t first;  // of the segment, as are the next two
  std::int64_t length;
  std::int64_t slot;  // in scratch, if it has several tiles
  std::int64_t number;
};

//! Tiles that are listed or, if `listed` is null, those of equal segments.
struct tile_list {
  const sort_tile* listed = nullptr;
  std::int64_t count = 0;
  std::int64_t length = 0;
  std::uint32_t tiles_each = 1;

  THRUST_EXT_HOST_DEVICE sort_tile operator()(std::uint32_t i) const {
    if (listed != nullptr) {
      return listed[i];
    }
    const std::int64_t first = (i / tiles_each) * length;
    return {first, length, first, i % tiles_each};
  }
};

//! The work of a sort within segments, but for its giants.
struct tile_plan {
  int each;
  start_words short_segments{nullptr, 0};
  tile_list lists[tile_classes] = {};
  std::int64_t merged_rows = 0;  // in segments of several tiles
  std::int64_t longest = 0;

  THRUST_EXT_HOST_DEVICE std::int64_t tile_size() const {
    return std::int64_t{each} * merge_threads;
  }
};

inline tile_plan plan_equal_segments(std::int64_t count, std::int64_t length, int each) {
  tile_plan plan{each};
  const std::int64_t tiles = ::cuda::ceil_div(length, plan.tile_size());
  plan.lists[gpu::tile_class(length, each)] = {nullptr, count * tiles, length,
                                               static_cast<std::uint32_t>(tiles)};
  plan.merged_rows = tiles > 1 ? count * length : 0;
  plan.longest = length;
  return plan;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
