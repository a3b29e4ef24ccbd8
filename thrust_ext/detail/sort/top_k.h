// The table that `top_k_segments` fills: k positions for each segment, and -1 where it has too few.
#pragma once

#include <thrust_ext/detail/core/divisor.h>
#include <thrust_ext/detail/sort/request.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Segments, class Positions>
struct top_table {
  Segments segments;
  Positions positions;
  std::int64_t k;

  THRUST_EXT_HOST_DEVICE void set(std::int64_t entry, std::int64_t position) const {
    detail::write(positions, entry, static_cast<written_index_t<Positions>>(position));
  }

  //! Writes one rank below k, and its share of the -1s.
  THRUST_EXT_HOST_DEVICE void write(std::int64_t segment, std::int64_t length, std::int64_t rank,
                                    std::int64_t position) const {
    set((segment * k) + rank, position);
    for (rank += length; rank < k; rank += length) {
      set((segment * k) + rank, -1);
    }
  }

  //! Fills a entry from the sorting permutation or, if that is null, only if its segment is empty.
  template <class Index>
  struct fill_entry {
    top_table table;
    divisor width;
    const Index* permutation;

    THRUST_EXT_HOST_DEVICE void operator()(std::int64_t entry) const {
      const auto [segment, rank] = width.divide(entry);
      const std::int64_t first = table.segments.offset(segment);
      const std::int64_t length = table.segments.offset(segment + 1) - first;
      if (permutation != nullptr || length == 0) {
        table.set(entry, rank < length ? static_cast<std::int64_t>(permutation[first + rank]) : -1);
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
    if (segments.may_have_empty()) {
      fill_from(executor, static_cast<const std::uint32_t*>(nullptr));
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
