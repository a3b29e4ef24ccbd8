// From a position to its segment, with one 8-byte index entry per cell of consecutive positions.
//
// Short segments use rank words. A cell is 32 positions; its low half has a bit for each position
// that starts a segment, and its high half counts the starts before the cell. That numbers the
// non-empty segments, so one more table is needed if there are empty ones.
//
// Long segments use a directory, whose cells of 2^shift positions are a fraction of the mean
// length. An entry is `segment << shift`, plus the number of the cell's positions that lie in the
// following segment, less the cell's first position: adding a position carries into the segment
// exactly when it should. A cell that spans more segments is marked as crowded, and searched.
#pragma once

#include <thrust_ext/detail/core/integer.h>
#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/core/traits.h>

#include <thrust/memory.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr int rank_word_shift = 5;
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

//! The offsets of `segments`. Those of a default-constructed one, a single 0, are not stored.
template <class System>
struct offset_at {
  array_view<std::int64_t, System> offsets;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return i == 0 ? 0 : offsets(i);
  }
};

template <class System>
struct count_at {
  array_view<std::int64_t, System> offsets;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return offsets(i + 1) - offsets(i);
  }
};

template <class System>
struct segment_view {
  array_view<std::int64_t, System> offsets;
  array_view<std::uint64_t, System> cells;
  array_view<std::uint32_t, System> non_empty;  // null if no segment is empty
  int shift = rank_word_shift;
  bool has_rank_words = true;

  //! The segment that holds `position`.
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    return has_rank_words ? from_rank_word(position) : from_directory(position);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t from_rank_word(std::int64_t position) const {
    auto cell = static_cast<std::uint32_t>(position >> rank_word_shift);
#ifdef __CUDA_ARCH__
    asm("" : "+r"(cell));  // or the address is formed by shifts and masks of 64 bits
#endif
    const std::uint64_t word = cells(cell);
    const std::uint32_t starts = static_cast<std::uint32_t>(word) << (~position & 31);
    return segment_of_rank(static_cast<std::uint32_t>(word >> 32) + ::cuda::std::popcount(starts) -
                           1);
  }

  THRUST_EXT_HOST_DEVICE std::uint32_t segment_of_rank(std::uint32_t rank) const {
#ifdef __CUDA_ARCH__
    // A branch would make each of a thread's reads wait for the one before.
    asm("{.reg .pred p; setp.ne.u64 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
        : "+r"(rank)
        : "l"(non_empty.data + rank), "l"(non_empty.data));
    return rank;
#else
    return non_empty.data == nullptr ? rank : non_empty(rank);
#endif
  }

  THRUST_EXT_HOST_DEVICE std::int64_t from_directory(std::int64_t position) const {
    const std::int64_t cell = position >> shift;
    const std::uint64_t sum = cells(cell) + position;
    if ((sum & crowded_cell) == 0) {
      return static_cast<std::int64_t>(sum >> shift);
    }
    const std::uint64_t following =
        cells(cell + 1) + (static_cast<std::uint64_t>(cell + 1) << shift);
    return first_above(offsets, first_segment(sum) + 1, first_segment(following) + 1, position) - 1;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t first_segment(std::uint64_t entry) const {
    return static_cast<std::int64_t>((entry & ~crowded_cell) >> shift);
  }
};

template <class System>
struct rank_in_segment {
  segment_view<System> segment_of;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    return position - segment_of.offsets(segment_of(position));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
