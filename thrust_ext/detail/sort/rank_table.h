// The table that `top_k_segments` and `nth_segments` fill: for each segment the positions of k
// consecutive ranks, and -1 for a rank that it does not have.
#pragma once

#include <thrust_ext/detail/core/divisor.h>
#include <thrust_ext/detail/sort/request.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Past the length of any segment.
inline constexpr std::int64_t no_rank = INT64_MAX / 2;

template <class Ranks>
struct store_rank {
  Ranks ranks;
  std::int64_t* stored;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t segment) const {
    const int128 rank = detail::read(ranks, segment);
    stored[segment] = rank < 0 || rank > no_rank ? no_rank : static_cast<std::int64_t>(rank);
  }
};

template <class Segments, class Positions>
struct rank_table {
  Segments segments;
  Positions positions;
  std::int64_t k;
  const std::int64_t* ranks = nullptr;  // the first of each segment; null if all are 0

  THRUST_EXT_HOST_DEVICE std::int64_t first_rank(std::int64_t segment) const {
    return ranks != nullptr ? ranks[segment] : 0;
  }

  THRUST_EXT_HOST_DEVICE void set(std::int64_t entry, std::int64_t position) const {
    detail::write(positions, entry, static_cast<written_index_t<Positions>>(position));
  }

  //! Writes the position at a rank, if that is wanted, and its share of the -1s.
  THRUST_EXT_HOST_DEVICE void write(std::int64_t segment, std::int64_t length, std::int64_t rank,
                                    std::int64_t position) const {
    rank -= first_rank(segment);
    if (rank >= 0 && rank < k) {
      set((segment * k) + rank, position);
      for (rank += length; rank < k; rank += length) {
        set((segment * k) + rank, -1);
      }
    }
  }

  //! Fills an entry from the sorting permutation or, if that is null, only if its segment has none
  //! of the ranks.
  template <class Index>
  struct fill_entry {
    rank_table table;
    divisor width;
    const Index* permutation;

    THRUST_EXT_HOST_DEVICE void operator()(std::int64_t entry) const {
      const auto [segment, step] = width.divide(entry);
      const std::int64_t first = table.segments.offset(segment) + table.first_rank(segment);
      const std::int64_t left = table.segments.offset(segment + 1) - first;
      if (permutation != nullptr || left <= 0) {
        table.set(entry, step < left ? static_cast<std::int64_t>(permutation[first + step]) : -1);
      }
    }
  };

  template <class Executor, class Index>
  void fill_from(const Executor& executor, const Index* permutation) const {
    executor.for_each(segments.segment_count() * k,
                      fill_entry<Index>{*this, divisor(k), permutation});
  }

  template <class Executor>
  void fill_empty(const Executor& executor) const {
    if (segments.may_have_empty() || ranks != nullptr) {
      fill_from(executor, static_cast<const std::uint32_t*>(nullptr));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
