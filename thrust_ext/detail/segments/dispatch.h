// From each description of segments to checked offsets: n + 1 of them, starting at 0.
#pragma once

#include <thrust_ext/detail/segments/counts.h>
#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/find.h>
#include <thrust_ext/detail/core/search.h>

#include <thrust/scan.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Counts>
struct count_before {
  Counts counts;
  THRUST_EXT_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    return i == 0 ? 0 : as_total(detail::read(counts, i - 1));
  }
};

//! Returns the total.
template <class Executor, class Counts>
std::int64_t offsets_from_counts(Executor& executor, Counts counts, std::int64_t n,
                                 std::int64_t* offsets) {
  auto* const totals = reinterpret_cast<std::uint64_t*>(offsets);
  const auto terms =
      make_computed_iterator<thrust::any_system_tag, std::uint64_t>(count_before<Counts>{counts});
  thrust::inclusive_scan(executor.policy(), terms, terms + (n + 1), totals, add_totals{});
  const auto total_at = [&](std::int64_t i) { return executor.fetch(totals + i); };
  const std::uint64_t total = total_at(n);
  if (total == bad_total) {
    const std::int64_t position = first_above(total_at, 0, n, largest_total) - 1;
    fail_count(position, fetch_element(executor, counts, position));
  }
  return static_cast<std::int64_t>(total);
}

//! Writes each offset less the first, and tells whether it is bad.
template <class Offsets>
struct rebase_offset {
  Offsets given;
  std::int64_t* offsets;

  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t i) const {
    const int128 offset = detail::read(given, i);
    const int128 rebased = offset - detail::read(given, 0);
    offsets[i] = static_cast<std::int64_t>(rebased);
    return rebased > INT64_MAX || (i > 0 && offset < detail::read(given, i - 1));
  }
};

template <class Executor, class Offsets>
void offsets_from_offsets(Executor& executor, Offsets given, std::int64_t n,
                          std::int64_t* offsets) {
  const std::int64_t bad = first_position(executor, n + 1, rebase_offset<Offsets>{given, offsets});
  if (bad > n) {
    return;
  }
  const auto offset = fetch_element(executor, given, bad);
  const auto before = fetch_element(executor, given, bad - 1);
  if (offset < before) {
    fail<std::invalid_argument>("offsets decrease at position ", bad, ": ", offset, " follows ",
                                before);
  }
  fail<std::overflow_error>("the offset at position ", bad, ", ", offset,
                            ", takes the total past 2^63 - 1");
}

template <class Ids>
struct is_bad_id {
  Ids ids;
  std::int64_t segment_count;

  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t i) const {
    const auto id = detail::read(ids, i);
    return as_total(id) >= static_cast<std::uint64_t>(segment_count) ||
           (i > 0 && id < detail::read(ids, i - 1));
  }
};

template <class Ids>
struct find_offset {
  values_at<Ids> ids;
  std::int64_t item_count;
  std::int64_t* offsets;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t segment) const {
    offsets[segment] = first_above(ids, 0, item_count, segment - 1);
  }
};

template <class Executor, class Ids>
void offsets_from_ids(Executor& executor, Ids ids, std::int64_t item_count, std::int64_t n,
                      std::int64_t* offsets) {
  const std::int64_t bad = first_position(executor, item_count, is_bad_id<Ids>{ids, n});
  if (bad < item_count) {
    const int128 id = fetch_element(executor, ids, bad);
    if (id < 0 || id >= n) {
      fail<std::invalid_argument>("the id at position ", bad, ", ", id, ", is outside [0, ", n,
                                  ")");
    }
    fail<std::invalid_argument>("ids are not sorted at position ", bad, ": ", id, " follows ",
                                fetch_element(executor, ids, bad - 1));
  }
  executor.for_each(n + 1, find_offset<Ids>{{ids}, item_count, offsets});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
