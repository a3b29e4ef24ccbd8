// The index of segments of any lengths; see interface.h. It has their offsets, and an 8-byte entry
// for each cell of consecutive positions, in one of two forms.
//
// Short segments use *start words*. A cell is 32 positions. The low half of its entry has a bit for
// each position that starts a segment, and the high half counts the starts before the cell. With
// starts at 0, 30, 33 and 36, cell 1 has bits 1 and 4 set and a count of 2. For position 35, one of
// those bits lies at or below it, so it is in the third non-empty segment: ordinal 2 + 1 - 1. If
// some segments are empty, one more list turns an ordinal into a segment. The steps of `locate` are
// `starts_in_words`, `segment_of_ordinal` and `rank_in_words`.
//
// Long segments use a *directory*, whose cells of 2^shift positions are a fraction of the mean
// length. Adding a position to its cell's entry, and shifting, gives the segment. Take cells of 8,
// and segment 5 ending before position 19. Cell 2 holds positions 16 to 23, of which 5 lie in
// segment 6, so its entry is 5 * 8 + 5 - 16 = 29. Then (29 + 18) / 8 is 5, and (29 + 19) / 8 is 6.
// A cell that reaches into a third segment is marked as crowded, and its offsets are searched. The
// steps of `locate` are `directory_entry` and `segment_in_directory`.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/index/interface.h>
#ifndef __CUDACC_RTC__
#include <thrust_ext/detail/core/traits.h>

#include <thrust/memory.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr int start_word_shift = 5;
inline constexpr std::uint64_t crowded_cell = std::uint64_t{1} << 63;

//! A read-only array in `System`'s memory that host and device code can both read.
template <class T, class System>
struct array_view {
  const T* data = nullptr;

  THRUST_EXT_HOST_DEVICE T operator()(std::int64_t i) const {
#ifdef __CUDA_ARCH__
    return data[i];
#else
    if constexpr (is_cuda_v<System>) {
      return *thrust::pointer<const T, System>(data + i);
    } else {
      return data[i];
    }
#endif
  }
};

template <class System>
struct ragged_index {
  using system = System;

  array_view<std::int64_t, System> offsets;
  array_view<std::uint64_t, System> cells;
  array_view<std::uint32_t, System> non_empty;  // by ordinal; null if that is the segment
  std::int64_t segments = 0;
  std::int64_t items = 0;
  int shift = start_word_shift;
  bool has_start_words = true;
  bool has_empty = false;

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const { return segments; }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return items; }
  THRUST_EXT_HOST_DEVICE std::int64_t longest() const { return items; }
  THRUST_EXT_HOST_DEVICE bool may_have_empty() const { return has_empty; }
  THRUST_EXT_HOST_DEVICE bool has_ordinals() const { return has_start_words; }
  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    return offsets(segment);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    if (!has_start_words) {
      return segment_in_directory(position, directory_entry(position));
    }
    const std::uint64_t word = start_word(position);
    const std::uint32_t starts = static_cast<std::uint32_t>(word) << (~position & 31);
    return segment_of_ordinal(static_cast<std::uint32_t>(word >> 32) +
                              ::cuda::std::popcount(starts) - 1);
  }

  THRUST_EXT_HOST_DEVICE place locate(std::int64_t position) const {
    const std::int64_t segment = segment_of(position);
    return {segment,
            has_start_words ? rank_in_words(position, segment) : position - offset(segment)};
  }

  //! Short segments mostly start in the position's own word, which saves reading their offsets.
  THRUST_EXT_HOST_DEVICE std::int64_t rank_in_words(std::int64_t position,
                                                    std::int64_t segment) const {
    const std::uint32_t starts = static_cast<std::uint32_t>(start_word(position))
                                 << (~position & 31);
    std::int64_t start = position - ::cuda::std::countl_zero(starts);
#ifdef __CUDA_ARCH__
    asm("{.reg .pred p; setp.eq.u32 p, %2, 0; @p ld.global.nc.s64 %0, [%1];}"
        : "+l"(start)
        : "l"(offsets.data + segment), "r"(starts));
#else
    start = starts == 0 ? offset(segment) : start;
#endif
    return position - start;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t items_left(const place& at) const {
    return offset(at.segment + 1) - offset(at.segment) - at.rank;
  }

  //! The next non-empty segment, which must exist.
  THRUST_EXT_HOST_DEVICE std::int64_t segment_after(std::int64_t segment) const {
    const std::int64_t start = offset(segment + 1);
    return offset(segment + 2) > start ? segment + 1 : segment_of(start);
  }

  //! `position` may be the end.
  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_at(std::int64_t position) const {
    return has_start_words ? starts_in_words<N>(position) : detail::walk_starts<N>(*this, position);
  }

  //! The positions reach into a second word only if they are all items.
  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_in_words(std::int64_t position) const {
    const int bit = static_cast<int>(position & 31);
    const std::uint64_t word = start_word(position);
    const auto own = static_cast<std::uint32_t>(word);
    const std::uint64_t next = bit + N > 32 ? start_word(position + 32) : 0;
    return {
        static_cast<std::uint32_t>((((next << 32) | own) >> bit) & low_bits(N)),
        static_cast<std::uint32_t>(word >> 32) + ::cuda::std::popcount(own & ((1U << bit) - 1))};
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_of_ordinal(std::int64_t number) const {
    auto ordinal = static_cast<std::uint32_t>(number);
#ifdef __CUDA_ARCH__
    // A branch would make each of a thread's reads wait for the one before.
    asm("{.reg .pred p; setp.ne.u64 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
        : "+r"(ordinal)
        : "l"(non_empty.data + ordinal), "l"(non_empty.data));
    return ordinal;
#else
    return non_empty.data == nullptr ? ordinal : non_empty(ordinal);
#endif
  }

  THRUST_EXT_HOST_DEVICE std::uint64_t directory_entry(std::int64_t position) const {
    return cells(position >> shift);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_in_directory(std::int64_t position,
                                                           std::uint64_t entry) const {
    const std::int64_t cell = position >> shift;
    const std::uint64_t sum = entry + position;
    if ((sum & crowded_cell) == 0) {
      return static_cast<std::int64_t>(sum >> shift);
    }
    const std::uint64_t following =
        cells(cell + 1) + (static_cast<std::uint64_t>(cell + 1) << shift);
    return detail::first_above(offsets, first_segment(sum) + 1, first_segment(following) + 1,
                               position) -
           1;
  }

 private:
  THRUST_EXT_HOST_DEVICE std::uint64_t start_word(std::int64_t position) const {
    auto cell = static_cast<std::uint32_t>(position >> start_word_shift);
#ifdef __CUDA_ARCH__
    asm("" : "+r"(cell));  // or the address is formed by shifts and masks of 64 bits
#endif
    return cells(cell);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t first_segment(std::uint64_t entry) const {
    return static_cast<std::int64_t>((entry & ~crowded_cell) >> shift);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
