// From each description of segments to a checked index.
//
// `allocate(count)` returns the index's memory, in 8-byte words.
#pragma once

#include <thrust_ext/detail/segments/dispatch.h>

#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct built_index {
  index_layout layout;
  std::int64_t first_offset = 0;
};

//! Waits once to learn the index's size, unless the executor does not wait. Then `rule` gives the
//! total.
template <class Executor, class Source, class Allocate>
built_index index_from_counts(Executor& executor, const Source& source, const total_rule& rule,
                              const Allocate& allocate) {
  const std::int64_t n = source.size;
  if (n == 0 && rule.bound > 0) {
    detail::throw_fault({fault_kind::wrong_total, 0, exact_number(0), 0, rule.bound});
  }
  // A `nosync` call keeps its index at the bottom of its block, under this function's scratch.
  std::optional<built_index> built;
  if (!executor.waits()) {
    built = {index_layout(n, rule.bound, n, true).allocated(allocate)};
  }
  const summed_counts<Executor> summed(executor, n);
  const count_summary* const summary = detail::sum_counts(executor, source, summed.sums(), rule);
  if (!built) {
    executor.finish();
    const auto [items, non_empty] = summary->sums;
    built = {index_layout(n, static_cast<std::int64_t>(items), non_empty, non_empty < n)
                 .allocated(allocate),
             summary->first_offset};
  }
  detail::write_index_from_counts(executor, source, summed.sums(), built->layout);
  return *built;
}

//! Waits for the number of starts.
template <class Executor>
std::int64_t count_starts(Executor& executor, const start_bitmap& marked, const tile_sums& sums) {
  const count_summary* const summary = detail::sum_counts(executor, word_counts{marked}, sums);
  executor.finish();
  return static_cast<std::int64_t>(summary->sums.items);
}

//! `mark(bitmap)` starts setting a bit for each of `n` items that starts a segment.
template <class Executor, class Mark, class Allocate>
built_index index_from_starts(Executor& executor, std::int64_t n, const Mark& mark,
                              const Allocate& allocate) {
  const scratch_bitmap<Executor> bitmap(executor, n);
  mark(bitmap.bits());
  const summed_counts<Executor> summed(executor, start_bitmap::words_for(n));
  const std::int64_t count = detail::count_starts(executor, bitmap.bits(), summed.sums());
  const index_layout layout = index_layout(count, n, count, false).allocated(allocate);
  detail::list_starts(executor, bitmap.bits(), summed.sums(), layout, layout.offsets);
  detail::finish_index(executor, layout);
  return {layout};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
