// `filter_items` and `take_segments`: new segments from old ones.
//
// A filter turns its flags into start words, as an index has them, which tell how many items are
// kept before any position. That gives both the new offsets and each item's place.
#pragma once

#include <thrust_ext/detail/segments/builders.h>
#include <thrust_ext/detail/segments/for_each.h>
#include <thrust_ext/detail/segments/sorted_ids.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The number of kept items before a position, which may be the end.
struct kept_before {
  const std::uint64_t* cells;
  const std::uint32_t* flags;
  tile_sums sums;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    const auto word = static_cast<std::uint64_t>(position) >> start_word_shift;
    const std::uint64_t cell = cells[word];
    const std::uint64_t base = sums(static_cast<std::int64_t>(word / count_tile));
    // A cell has only the low 32 bits of its count.
    const std::uint32_t in_tile =
        static_cast<std::uint32_t>((cell >> 32) - base) +
        ::cuda::std::popcount(static_cast<std::uint32_t>(cell) & ((1U << (position & 31)) - 1));
    return static_cast<std::int64_t>(base + in_tile);
  }
};

//! Where an item goes, or -1.
struct kept_place {
  kept_before before;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t position) const {
    const std::int64_t place = before(position);
    return ((before.flags[position >> start_word_shift] >> (position & 31)) & 1) != 0 ? place : -1;
  }
};

template <class Output>
struct write_if_kept {
  Output out;

  template <class Item>
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t place, const Item& item) const {
    if (place >= 0) {
      detail::write(out, place, item);
    }
  }
};

template <class Executor, class Items, class Index, class Keep, class Output, class Allocate>
built_index filter_into(Executor& executor, const Items& items, const Index& index,
                        const Keep& keep, const Output& out, const Allocate& allocate) {
  detail::require_waiting(executor, "the number of items kept",
                          "sum the flags with reduce_segments, and pass those counts and their "
                          "item_count to segments_from_counts");
  const std::int64_t n = index.item_count();
  if (n == 0) {
    const auto zeros =
        detail::make_computed_iterator<thrust::any_system_tag, int>(constant_function<int>(0));
    return detail::index_from_counts(
        executor, given_counts<std::decay_t<decltype(zeros)>>{zeros, index.segment_count()}, {},
        allocate);
  }
  const scratch_bitmap<Executor> bitmap(executor, n);
  const start_bitmap flags{bitmap.bits().words, n, false};
  const summed_counts<Executor> summed(executor, start_bitmap::words_for(n));
  const auto cells = detail::make_scratch<std::uint64_t>(executor, (n >> start_word_shift) + 1);
  detail::mark_changes(executor, keep, is_set{}, flags);
  detail::sum_counts(executor, word_counts{flags}, summed.sums());
  detail::list_starts(executor, flags, summed.sums(), index_layout::of_start_words(cells.data(), n),
                      nullptr);

  const kept_before before{cells.data(), flags.words, summed.sums()};
  const auto offsets = detail::make_map<std::int64_t>(
      before, detail::make_computed_iterator(offset_at<Index>{index}));
  const built_index built = detail::index_from_counts(
      executor, offset_distances<std::decay_t<decltype(offsets)>>{offsets, index.segment_count()},
      {}, allocate);
  detail::with_safe_input(
      executor, items, n, detail::overlap_of(items, n, out, built.layout.item_count).exists,
      [&](const auto& safe) {
        detail::visit_values(executor, n, write_if_kept<Output>{out},
                             detail::make_computed_iterator(kept_place{before}), safe);
      });
  executor.finish();
  return built;
}

//! Writes the length of segment `ids[i]`. Reports an id that is out of range.
template <class Index, class Ids>
struct write_taken_count {
  Index index;
  Ids ids;
  changes_id check;
  std::int64_t* counts;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const auto id = detail::read(ids, i);
    check(i, id, id);
    counts[i] = check.is_outside(id) ? 0 : count_at<Index>{index}(static_cast<std::int64_t>(id));
  }
};

template <class Executor, class Index, class Ids, class Allocate>
built_index index_from_taken(Executor& executor, const Index& index, const Ids& ids, std::int64_t n,
                             const Allocate& allocate) {
  detail::require_waiting(
      executor, "the number of items taken",
      "gather runs.counts(), and pass those and their item_count to segments_from_counts");
  // The builder reads its counts twice, and these are gathered.
  const auto counts = detail::make_scratch<std::int64_t>(executor, n);
  executor.for_each(n, write_taken_count<Index, Ids>{
                           index, ids, {index.segment_count(), executor.faults()}, counts.data()});
  return detail::index_from_counts(executor, given_counts<const std::int64_t*>{counts.data(), n},
                                   {}, allocate);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
