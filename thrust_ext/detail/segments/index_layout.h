// Builds the index that segment_view.h reads, one cell at a time.
#pragma once

#include <thrust_ext/detail/segments/index.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! With the offsets and the table of non-empty segments this keeps memory within 64 bytes a
//! segment. The slack lets small inputs of any shape use rank words, within 4 KiB.
inline constexpr std::int64_t rank_words_per_segment = 6;
inline constexpr std::int64_t spare_cells = 256;

//! Fewer cells crowd more of them; more cells fall out of cache.
inline constexpr std::int64_t directory_cells_per_segment = 4;

struct index_layout {
  bool has_rank_words;
  int shift;
  std::int64_t cell_count;
};

inline index_layout choose_index(std::int64_t segment_count, std::int64_t item_count) {
  const std::int64_t words = ::cuda::ceil_div(item_count, 1 << rank_word_shift);
  if (larger(segment_count, words) <= UINT32_MAX &&
      words <= (segment_count * rank_words_per_segment) + spare_cells) {
    return {true, rank_word_shift, words};
  }
  int shift = 0;
  while ((item_count >> shift) > (segment_count * directory_cells_per_segment) + spare_cells) {
    ++shift;
  }
  // One entry past the last cell bounds the search in it.
  return {false, shift, ::cuda::ceil_div(item_count, std::int64_t{1} << shift) + 1};
}

struct is_non_empty {
  const std::int64_t* offsets;
  THRUST_EXT_HOST_DEVICE bool operator()(std::uint32_t segment) const {
    return offsets[segment] != offsets[std::int64_t{segment} + 1];
  }
};

struct start_of_non_empty {
  const std::int64_t* offsets;
  const std::uint32_t* non_empty;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t rank) const {
    return offsets[non_empty == nullptr ? rank : non_empty[rank]];
  }
};

struct build_rank_word {
  start_of_non_empty start;
  std::int64_t start_count;
  std::uint64_t* words;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t cell) const {
    const std::int64_t first = cell << rank_word_shift;
    std::int64_t rank = first_above(start, 0, start_count, first - 1);
    std::uint64_t word = static_cast<std::uint64_t>(rank) << 32;
    for (; rank < start_count && start(rank) - first < 32; ++rank) {
      word |= std::uint64_t{1} << (start(rank) - first);
    }
    words[cell] = word;
  }
};

struct build_directory_entry {
  values_at<const std::int64_t*> offsets;
  std::int64_t segment_count;
  index_layout layout;
  std::uint64_t* entries;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t cell) const {
    if (cell == layout.cell_count - 1) {
      entries[cell] = static_cast<std::uint64_t>(segment_count - 1 - cell) << layout.shift;
      return;
    }
    const std::int64_t size = std::int64_t{1} << layout.shift;
    const std::int64_t first = cell * size;
    const std::int64_t used = lesser(size, offsets(segment_count) - first);
    const std::int64_t segment = first_above(offsets, 0, segment_count, first) - 1;
    const std::int64_t own = offsets(segment + 1) - first;
    std::uint64_t entry = static_cast<std::uint64_t>(segment) << layout.shift;
    if (own < used) {
      entry |= offsets(segment + 2) - first < used ? crowded_cell : size - own;
    }
    entries[cell] = entry - first;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
