// Summing counts a tile at a time, with their checks folded in. A negative count and a total past
// 2^63 - 1 both turn the sum into `bad_total`, which then stays; so one scan of the tiles finds
// their offsets or the first fault.
//
// A *source* of counts loads those of one thread, as zeros past its end. It also has one
// `remark()`, which travels to the host with the sums.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/segments/tuning.h>
#include <thrust_ext/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr std::uint64_t largest_total = INT64_MAX;
inline constexpr std::uint64_t bad_total = largest_total + 1;

template <class Count>
THRUST_EXT_HOST_DEVICE std::uint64_t as_total(Count count) {
  // A negative count converts to 2^63 or more.
  return lesser(static_cast<std::uint64_t>(count), bad_total);
}

struct count_sums {
  std::uint64_t items;
  std::int64_t non_empty;
};

struct add_sums {
  THRUST_EXT_HOST_DEVICE count_sums operator()(const count_sums& a, const count_sums& b) const {
    const std::uint64_t items = a.items + b.items;
    return {((a.items | b.items | items) & bad_total) != 0 ? bad_total : items,
            a.non_empty + b.non_empty};
  }
};

template <class Count, int N>
THRUST_EXT_HOST_DEVICE count_sums sum_of(const vector<Count, N>& counts) {
  count_sums sums{0, 0};
  std::uint64_t signs = 0;
  int non_empty = 0;
  THRUST_EXT_UNROLL
  for (const Count count : counts.at) {
    sums.items += static_cast<std::uint64_t>(count);
    // A few narrow counts cannot overflow, so only their signs need checking.
    signs |= static_cast<std::uint64_t>(count) | (sizeof(Count) > 4 ? sums.items : 0);
    non_empty += count != 0 ? 1 : 0;
  }
  return {(signs & bad_total) != 0 ? bad_total : sums.items, non_empty};
}

template <class Counts>
struct given_counts {
  Counts counts;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE auto load(std::int64_t first) const {
    return detail::load_vector<counts_per_thread>(counts, first, size);
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t remark() { return 0; }
};

//! The distances between `size + 1` offsets, with `bad_total` for a step back. Remarks the first.
template <class Offsets>
struct offset_distances {
  Offsets offsets;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE auto load(std::int64_t first) const {
    const auto starts = detail::load_vector<counts_per_thread>(offsets, first, size + 1);
    const auto last = detail::read(offsets, lesser(first + counts_per_thread, size));
    return detail::tabulate<counts_per_thread>([&](int k) {
      const auto end = k + 1 < counts_per_thread ? starts.at[(k + 1) % counts_per_thread] : last;
      return first + k >= size    ? 0
             : end < starts.at[k] ? bad_total
                                  : detail::as_total(static_cast<std::uint64_t>(end) -
                                                     static_cast<std::uint64_t>(starts.at[k]));
    });
  }

  THRUST_EXT_HOST_DEVICE std::int64_t remark() const {
    return static_cast<std::int64_t>(detail::read(offsets, 0));
  }
};

//! The starts in each word of a bit for each item. The first item is a start whatever its bit.
struct starts_per_word {
  const std::uint32_t* words;
  std::int64_t size;
  const std::int64_t* remarked = nullptr;

  THRUST_EXT_HOST_DEVICE std::uint32_t word(std::int64_t i) const {
    return i < size ? words[i] | (i == 0 ? 1 : 0) : 0;
  }

  THRUST_EXT_HOST_DEVICE auto load(std::int64_t first) const {
    return detail::tabulate<counts_per_thread>(
        [&](int k) { return ::cuda::std::popcount(word(first + k)); });
  }

  THRUST_EXT_HOST_DEVICE std::int64_t remark() const { return remarked != nullptr ? *remarked : 0; }
};

//! What the host learns from a source.
struct count_summary {
  count_sums sums;
  std::int64_t remark;
};

//! The scanned sums of the tiles, which also cover one position past the counts. The source's
//! remark follows them.
struct tile_sums {
  count_sums* ends;
  std::int64_t tiles;

  static std::int64_t tiles_for(std::int64_t counts) { return (counts / count_tile) + 1; }

  THRUST_EXT_HOST_DEVICE count_sums before(std::int64_t tile) const {
    return tile == 0 ? count_sums{0, 0} : ends[tile - 1];
  }
  THRUST_EXT_HOST_DEVICE std::uint64_t operator()(std::int64_t tile) const {
    return before(tile).items;
  }
  THRUST_EXT_HOST_DEVICE std::uint64_t total() const { return ends[tiles - 1].items; }
  const count_summary* summary() const {
    return reinterpret_cast<const count_summary*>(ends + (tiles - 1));
  }
};

//! The first count that takes the total past `limit`, which one does, and the total before it.
struct passing_count {
  std::int64_t position;
  int128 count;
  std::uint64_t before;
};

template <class Source>
THRUST_EXT_HOST_DEVICE passing_count find_passing_count(const Source& source, const tile_sums& sums,
                                                        std::uint64_t limit) {
  const std::int64_t tile = detail::first_above(sums, 0, sums.tiles, limit) - 1;
  std::uint64_t total = sums(tile);
  for (std::int64_t first = tile * count_tile;; first += counts_per_thread) {
    const auto counts = source.load(first);
    THRUST_EXT_UNROLL
    for (int k = 0; k < counts_per_thread; ++k) {
      if (detail::as_total(counts.at[k]) > limit - total) {
        return {first + k, counts.at[k], total};
      }
      total += static_cast<std::uint64_t>(counts.at[k]);
    }
  }
}

//! The first count that is bad or, if none is, the first that does not fit in `capacity`.
template <class Source>
THRUST_EXT_HOST_DEVICE status check_counts(const Source& source, const tile_sums& sums,
                                           std::uint64_t capacity) {
  if (sums.total() <= capacity) {
    return {error::none, 0, 0, static_cast<std::int64_t>(sums.total())};
  }
  const bool is_bad = sums.total() == bad_total;
  const passing_count found =
      detail::find_passing_count(source, sums, is_bad ? largest_total : capacity);
  const error code = !is_bad           ? error::output_too_short
                     : found.count < 0 ? error::negative_count
                                       : error::total_overflow;
  return {code, found.position, static_cast<std::int64_t>(lesser<int128>(found.count, INT64_MAX)),
          0};
}

//! Throws for the count at which the total became `bad_total`.
[[noreturn]] inline void fail_count(std::int64_t position, int128 count) {
  if (count < 0) {
    detail::fail<std::invalid_argument>("the count at position ", position,
                                        " is negative: ", count);
  }
  detail::fail<std::overflow_error>("the count at position ", position, ", ", count,
                                    ", takes the total past 2^63 - 1");
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
