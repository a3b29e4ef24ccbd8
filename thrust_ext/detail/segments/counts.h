// Summing counts a tile at a time, with their checks folded in. A negative count and a total past
// 2^63 - 1 both turn the sum into `bad_total`, which then stays; so one scan of the tiles finds
// their offsets or the first fault.
//
// A *source* of counts has their `size`, and `load(first)` gives those of one thread, as zeros past
// the end. `fault_at(position, count)` describes a count that made the sum bad, and
// `first_offset()` is where the user's positions start.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/iterator/span.h>
#include <thrust_ext/detail/segments/tuning.h>
#include <thrust_ext/detail/system/faults.h>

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
    return detail::load_span<counts_per_thread>(counts, first, size).unpacked();
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t first_offset() { return 0; }

  THRUST_EXT_HOST_DEVICE static fault fault_at(std::int64_t position, int128 count) {
    return {count < 0 ? fault_kind::negative_count : fault_kind::total_overflow, position,
            exact_number(count)};
  }
};

//! The distances between `size + 1` offsets, with a bad count for a step back.
template <class Offsets>
struct offset_distances {
  Offsets offsets;
  std::int64_t size;

  THRUST_EXT_HOST_DEVICE auto load(std::int64_t first) const {
    // Past the end the last offset repeats, which gives zeros.
    const auto last = detail::read(offsets, lesser(first + counts_per_thread, size));
    const auto starts = first + counts_per_thread <= size
                            ? detail::read_span<counts_per_thread>(offsets, first).unpacked()
                            : detail::tabulate<counts_per_thread>([&](int k) {
                                return first + k < size ? detail::read(offsets, first + k) : last;
                              });
    return detail::tabulate<counts_per_thread>([&](int k) {
      const auto end = k + 1 < counts_per_thread ? starts.at[(k + 1) % counts_per_thread] : last;
      if constexpr (sizeof(end) <= 4) {
        return std::int64_t{end} - std::int64_t{starts.at[k]};
      } else {
        return end < starts.at[k] ? bad_total
                                  : detail::as_total(static_cast<std::uint64_t>(end) -
                                                     static_cast<std::uint64_t>(starts.at[k]));
      }
    });
  }

  THRUST_EXT_HOST_DEVICE std::int64_t first_offset() const {
    return static_cast<std::int64_t>(detail::read(offsets, 0));
  }

  THRUST_EXT_HOST_DEVICE fault fault_at(std::int64_t position, int128 /*count*/) const {
    const auto before = detail::read(offsets, position);
    const auto offset = detail::read(offsets, position + 1);
    return {offset < before ? fault_kind::offsets_decrease : fault_kind::offset_overflow,
            position + 1, exact_number(offset), before};
  }
};

//! The number of starts in each word of a bitmap, which are never bad.
struct word_counts {
  start_bitmap starts;
  std::int64_t size = start_bitmap::words_for(starts.size);

  THRUST_EXT_HOST_DEVICE auto load(std::int64_t first) const {
    return detail::tabulate<counts_per_thread>(
        [&](int k) { return ::cuda::std::popcount(starts.word(first + k)); });
  }

  THRUST_EXT_HOST_DEVICE static std::int64_t first_offset() { return 0; }
};

//! The scanned sums of the tiles, which also cover one position past the counts.
struct tile_sums {
  count_sums* ends;
  std::int64_t tiles;

  THRUST_EXT_HOST_DEVICE static std::int64_t tiles_for(std::int64_t counts) {
    return (counts / count_tile) + 1;
  }

  THRUST_EXT_HOST_DEVICE count_sums before(std::int64_t tile) const {
    return tile == 0 ? count_sums{0, 0} : ends[tile - 1];
  }
  THRUST_EXT_HOST_DEVICE std::uint64_t operator()(std::int64_t tile) const {
    return before(tile).items;
  }
  THRUST_EXT_HOST_DEVICE std::uint64_t total() const { return ends[tiles - 1].items; }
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

//! What the host learns from a source.
struct count_summary {
  count_sums sums;
  std::int64_t first_offset;
};

//! What the counts must add up to, beyond being good.
struct total_rule {
  //! `none`; `wrong_total` for exactly `bound`; `output_too_short` or `too_many_segments` for at
  //! most that.
  fault_kind broken = fault_kind::none;
  std::int64_t bound = 0;
};

//! What one thread does once the tiles' sums are scanned: reports the first fault, or the total.
template <class Source>
struct check_total {
  Source source;
  tile_sums sums;
  total_rule rule;
  fault_status faults;
  count_summary* summary;  // or null

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t /*only*/) const {
    faults.seal();
    const auto total = static_cast<std::int64_t>(sums.total());
    if (summary != nullptr) {
      *summary = {sums.ends[sums.tiles - 1], source.first_offset()};
    }
    [[maybe_unused]] const bool is_bad = sums.total() == bad_total;
    if constexpr (std::is_same_v<Source, word_counts>) {
      if (rule.broken == fault_kind::too_many_segments && total > rule.bound) {
        const passing_count found = detail::find_passing_count(source, sums, rule.bound);
        std::uint32_t bits = source.starts.word(found.position);
        for (auto skipped = static_cast<std::int64_t>(found.before); skipped < rule.bound;
             ++skipped) {
          bits &= bits - 1;
        }
        faults.report_alone(fault{rule.broken,
                                  (found.position * 32) + ::cuda::std::countr_zero(bits),
                                  exact_number(total), 0, rule.bound});
      }
    } else if (rule.broken == fault_kind::wrong_total && source.first_offset() != 0) {
      faults.report_alone(fault{fault_kind::first_offset, 0, exact_number(source.first_offset())});
    } else if (is_bad || (rule.broken == fault_kind::output_too_short && total > rule.bound)) {
      const passing_count found =
          detail::find_passing_count(source, sums, is_bad ? largest_total : rule.bound);
      faults.report_alone(is_bad ? source.fault_at(found.position, found.count)
                                 : fault{rule.broken, found.position, exact_number(found.count),
                                         total, rule.bound});
    } else if (rule.broken == fault_kind::wrong_total && total != rule.bound) {
      faults.report_alone(fault{rule.broken, source.size, exact_number(total), 0, rule.bound});
    } else {
      faults.report_written(total);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
