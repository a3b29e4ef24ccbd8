// Lays out a `ragged_index` in one block of memory, and fills in its cells.
#pragma once

#include <thrust_ext/detail/index/ragged.h>
#include <thrust_ext/detail/segments/counts.h>

#include <new>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct index_layout {
  std::int64_t segment_count;
  std::int64_t item_count;
  std::int64_t non_empty_count;  // or an upper bound
  bool has_empty;
  bool has_start_words;
  int shift = start_word_shift;
  std::int64_t cell_count;

  std::int64_t* offsets = nullptr;
  std::uint64_t* cells = nullptr;
  std::uint32_t* non_empty = nullptr;

  THRUST_EXT_HOST_DEVICE index_layout(std::int64_t segments, std::int64_t items,
                                      std::int64_t with_items, bool may_have_empty)
      : segment_count(segments),
        item_count(items),
        non_empty_count(with_items),
        has_empty(may_have_empty),
        cell_count((items >> start_word_shift) + 1) {
    has_start_words = larger(segments, cell_count) <= UINT32_MAX &&
                      cell_count <= (segments * start_words_per_segment) + spare_cells;
    if (!has_start_words) {
      shift = 0;
      while ((items >> shift) > (int128{segments} * directory_cells_per_segment) + spare_cells) {
        ++shift;
      }
      // One entry past the last cell bounds the search in it.
      cell_count = ::cuda::ceil_div(items, std::int64_t{1} << shift) + 1;
    }
  }

  THRUST_EXT_HOST_DEVICE static index_layout for_sums(std::int64_t segments,
                                                      const count_sums& sums) {
    return {segments, static_cast<std::int64_t>(sums.items), sums.non_empty,
            sums.non_empty < segments};
  }

  //! Suits any counts with that total.
  THRUST_EXT_HOST_DEVICE static index_layout for_total(std::int64_t segments, std::int64_t items) {
    return {segments, items, segments, true};
  }

  //! Nothing but the start words of `items` positions.
  static index_layout of_start_words(std::uint64_t* words, std::int64_t items) {
    index_layout layout(0, 0, 0, false);
    layout.cell_count = (items >> start_word_shift) + 1;
    layout.cells = words;
    return layout;
  }

  //! Whatever the total. A directory has two cells more than its share, for rounding and for its
  //! end.
  static std::int64_t most_cells(std::int64_t segments) {
    return (segments * start_words_per_segment) + spare_cells + 2;
  }
  static std::int64_t most_words(std::int64_t segments) {
    return segments + 1 + most_cells(segments) + (segments / 2) + 1;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t list_words() const {
    return has_start_words && has_empty ? (non_empty_count / 2) + 1 : 0;
  }

  THRUST_EXT_HOST_DEVICE index_layout placed_at(std::int64_t* memory) const {
    index_layout placed = *this;
    placed.offsets = memory;
    placed.cells = reinterpret_cast<std::uint64_t*>(memory + segment_count + 1);
    placed.non_empty =
        list_words() > 0 ? reinterpret_cast<std::uint32_t*>(placed.cells + cell_count) : nullptr;
    return placed;
  }

  //! `allocate(count)` returns room for that many 8-byte words.
  template <class Allocate>
  index_layout allocated(const Allocate& allocate) const {
    if (segment_count > INT64_MAX / 64) {
      throw std::bad_alloc();
    }
    return placed_at(allocate(segment_count + 1 + cell_count + list_words()));
  }

  template <class System>
  ragged_index<System> index() const {
    return {{offsets},  {cells}, {non_empty},     segment_count,
            item_count, shift,   has_start_words, has_empty};
  }
};

//! Takes consecutive counts, the first of them segment `first`, past the sums `before` them. Lists
//! the non-empty ones, marks them in `starts`, which was cleared, and notes in `word_sums` the
//! starts before each tile of its words. Returns the offsets.
template <class Count, int N>
THRUST_EXT_HOST_DEVICE vector<std::int64_t, N> mark_segments(const vector<Count, N>& counts,
                                                             std::int64_t first, count_sums& before,
                                                             const index_layout& layout,
                                                             const start_bitmap& starts,
                                                             const tile_sums& word_sums) {
  constexpr std::uint64_t tile_items = std::uint64_t{count_tile} << start_word_shift;
  std::uint32_t word = 0;
  std::uint32_t bits = 0;
  const auto flush = [&] {
    if (bits != 0) {
      starts.add(word, bits);
    }
    bits = 0;
  };
  const auto offsets = detail::tabulate<N>([&](int k) {
    const std::uint64_t offset = before.items;
    before.items += static_cast<std::uint64_t>(counts.at[k]);
    if (counts.at[k] != 0 && layout.has_start_words) {
      if (const auto own = static_cast<std::uint32_t>(offset >> start_word_shift); own != word) {
        flush();
        word = own;
      }
      bits |= 1U << (offset % 32);
      if (layout.non_empty != nullptr) {
        layout.non_empty[before.non_empty] = static_cast<std::uint32_t>(first + k);
      }
      ++before.non_empty;
      THRUST_EXT_UNROLL_BY(1)
      for (auto tile = static_cast<std::uint32_t>(offset / tile_items);
           tile < static_cast<std::uint32_t>(before.items / tile_items); ++tile) {
        word_sums.ends[tile].items = static_cast<std::uint64_t>(before.non_empty);
      }
    }
    return static_cast<std::int64_t>(offset);
  });
  flush();
  return offsets;
}

//! Fills in a few consecutive cells, which mostly start in the same segment or the next.
struct build_directory {
  index_layout layout;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t group) const {
    const values_at<const std::int64_t*> offsets{layout.offsets};
    const std::int64_t size = std::int64_t{1} << layout.shift;
    std::int64_t segment = -1;
    for (std::int64_t cell = group * cells_per_search;
         cell < lesser((group + 1) * cells_per_search, layout.cell_count); ++cell) {
      if (cell == layout.cell_count - 1) {
        layout.cells[cell] = static_cast<std::uint64_t>(layout.segment_count - 1 - cell)
                             << layout.shift;
        return;
      }
      const std::int64_t first = cell * size;
      if (offsets(segment + 1) <= first) {
        segment = offsets(segment + 2) > first
                      ? segment + 1
                      : detail::first_above(offsets, 0, layout.segment_count, first) - 1;
      }
      const std::int64_t used = lesser(size, layout.item_count - first);
      const std::int64_t own = offsets(segment + 1) - first;
      std::uint64_t entry = static_cast<std::uint64_t>(segment) << layout.shift;
      if (own < used) {
        entry |= offsets(segment + 2) - first < used ? crowded_cell : size - own;
      }
      layout.cells[cell] = entry - first;
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
