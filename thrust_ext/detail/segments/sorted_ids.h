// An index from each item's segment id. The changes of id are the starts. If some ids are missing,
// a segment's offset is the start of the first id present that is not below it.
#pragma once

#include <thrust_ext/detail/iterator/write_span.h>
#include <thrust_ext/detail/segments/build.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Tells a change of id, and reports an id that is out of range or out of order.
struct changes_id {
  std::int64_t segment_count;
  fault_status faults;

  template <class Id>
  THRUST_EXT_HOST_DEVICE bool is_outside(Id id) const {
    return detail::as_total(id) >= static_cast<std::uint64_t>(segment_count);
  }

  template <class Id>
  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t position, Id previous, Id id) const {
    if (id < previous || is_outside(id)) {
      faults.report(is_outside(id) ? fault_kind::id_outside : fault_kind::ids_unsorted, position,
                    id, previous, segment_count);
    }
    return id != previous;
  }
};

inline void require_segments_for(std::int64_t ids, std::int64_t segment_count) {
  if (segment_count == 0 && ids > 0) {
    detail::fail<std::invalid_argument>("there are ", ids, " ids but no segments");
  }
}

//! Checks id i, and finds offset i by a search, which stays in range whatever the ids.
template <class Ids>
struct check_and_search {
  Ids ids;
  std::int64_t n;
  changes_id changes;
  std::int64_t* offsets;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    if (i < n) {
      detail::changes_at(ids, changes, i);
    }
    if (i <= changes.segment_count) {
      offsets[i] = i == 0 ? 0
                   : i == changes.segment_count
                       ? n
                       : detail::first_above(values_at<Ids>{ids}, 0, n, i - 1);
    }
  }
};

struct present_ids {
  const std::int64_t* starts;  // by ordinal, and the end
  std::int64_t* ids;           // by ordinal
  std::int64_t* group_firsts;  // for each group of segments, the first ordinal at or past it
  index_layout layout;
};

template <class Ids>
struct note_id {
  Ids ids;
  present_ids present;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t ordinal) const {
    const auto id = static_cast<std::int64_t>(detail::read(ids, present.starts[ordinal]));
    present.ids[ordinal] = id;
    if (present.layout.non_empty != nullptr) {
      present.layout.non_empty[ordinal] = static_cast<std::uint32_t>(id);
    }
  }
};

struct find_group : present_ids {
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t group) const {
    group_firsts[group] =
        detail::first_above(values_at<const std::int64_t*>{ids}, 0, layout.non_empty_count,
                            (group << id_group_shift) - 1);
  }
};

struct find_offset : present_ids {
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t search) const {
    const std::int64_t first = search * offsets_per_search;
    const std::int64_t* const group = group_firsts + (first >> id_group_shift);
    const std::int64_t last = group[1];
    std::int64_t ordinal =
        detail::first_above(values_at<const std::int64_t*>{ids}, group[0], last, first - 1);
    const auto offsets = detail::tabulate<offsets_per_search>([&](int k) {
      ordinal += k > 0 && ordinal < last && ids[ordinal] < first + k ? 1 : 0;
      return starts[ordinal];
    });
    if (first + offsets_per_search <= layout.segment_count) {
      detail::write_span(layout.offsets, first, offsets);
      return;
    }
    THRUST_EXT_UNROLL
    for (int k = 0; k < offsets_per_search; ++k) {
      if (first + k <= layout.segment_count) {
        layout.offsets[first + k] = offsets.at[k];
      }
    }
  }
};

template <class Executor, class Ids, class Allocate>
built_index index_from_ids(Executor& executor, const Ids& ids, std::int64_t n,
                           std::int64_t segment_count, const Allocate& allocate) {
  detail::require_segments_for(n, segment_count);
  const changes_id changes{segment_count, executor.faults()};
#ifdef __CUDACC__
  // The way below is faster for many ids, but waits to learn how many segments have items.
  if constexpr (!is_host_executor_v<Executor>) {
    if (!executor.waits() ||
        (detail::suits_one_block(segment_count) && n <= gpu::most_searched_ids)) {
      const auto offsets =
          detail::make_scratch<std::int64_t>(executor, lesser(segment_count, INT64_MAX - 1) + 1);
      executor.for_each(larger(n, segment_count + 1),
                        check_and_search<Ids>{ids, n, changes, offsets.data()});
      return detail::index_from_counts(
          executor, offset_distances<const std::int64_t*>{offsets.data(), segment_count},
          {fault_kind::wrong_total, n}, allocate);
    }
  }
#endif
  const scratch_bitmap<Executor> bitmap(executor, n);

  detail::mark_changes(executor, ids, changes, bitmap.bits());
  const summed_counts<Executor> summed(executor, start_bitmap::words_for(n));
  const std::int64_t count = detail::count_starts(executor, bitmap.bits(), summed.sums());
  const index_layout layout =
      index_layout(segment_count, n, count, count < segment_count).allocated(allocate);
  const std::int64_t groups = (segment_count >> id_group_shift) + 2;
  const auto memory =
      detail::make_scratch<std::int64_t>(executor, layout.has_empty ? (2 * count) + 1 + groups : 0);
  detail::list_starts(executor, bitmap.bits(), summed.sums(), layout,
                      layout.has_empty ? memory.data() : layout.offsets);
  if (layout.has_empty) {
    const present_ids present{memory.data(), memory.data() + count + 1,
                              memory.data() + (2 * count) + 1, layout};
    executor.for_each(count, note_id<Ids>{ids, present});
    executor.for_each(groups, find_group{present});
    executor.for_each((segment_count / offsets_per_search) + 1, find_offset{present});
  }
  detail::finish_index(executor, layout);
  return {layout};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
