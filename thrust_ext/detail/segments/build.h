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

#ifdef __CUDACC__
inline bool suits_one_block(std::int64_t counts) {
  return tile_sums::tiles_for(counts) <= gpu::most_tiles_summed_in_block;
}

//! One launch, and at most one wait.
template <class Source, class Allocate>
built_index index_from_few_counts(gpu_executor& executor, const Source& source,
                                  const total_rule& rule, const Allocate& allocate) {
  executor.trace("segments: one block");
  const std::int64_t n = source.size;
  std::int64_t* const memory = allocate(index_layout::most_words(n));
  const auto words = detail::make_scratch<std::uint32_t>(executor, index_layout::most_cells(n));

  const check_total<Source> check{source,
                                  {nullptr, tile_sums::tiles_for(n)},
                                  rule,
                                  executor.faults(),
                                  executor.mailbox<count_summary>()};
  executor.launch(gpu::build_in_block<Source>, 1, count_threads, check, memory, words.data());
  executor.finish();
  if (check.summary == nullptr) {
    return {index_layout::for_total(n, rule.bound).placed_at(memory)};
  }
  return {index_layout::for_sums(n, check.summary->sums).placed_at(memory),
          check.summary->first_offset};
}
#endif

//! Waits once to learn the index's size, unless the executor does not wait. Then `rule` gives the
//! total.
template <class Executor, class Source, class Allocate>
built_index index_from_counts(Executor& executor, const Source& source, const total_rule& rule,
                              const Allocate& allocate) {
  const std::int64_t n = source.size;
  if (n == 0 && rule.bound > 0) {
    detail::throw_fault(fault{fault_kind::wrong_total, 0, exact_number(0), 0, rule.bound});
  }
#ifdef __CUDACC__
  if constexpr (!is_host_executor_v<Executor>) {
    if (detail::suits_one_block(n)) {
      return detail::index_from_few_counts(executor, source, rule, allocate);
    }
  }
#endif
  // A `nosync` call keeps its index at the bottom of its block, under this function's scratch.
  std::optional<built_index> built;
  if (!executor.waits()) {
    built = {index_layout::for_total(n, rule.bound).allocated(allocate)};
  }
  const summed_counts<Executor> summed(executor, n);
  const count_summary* const summary = detail::sum_counts(executor, source, summed.sums(), rule);
  if (!built) {
    executor.finish();
    built = {index_layout::for_sums(n, summary->sums).allocated(allocate), summary->first_offset};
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

//! Gives the segments after the last start their offset.
struct end_empty_segments {
  tile_sums sums;
  index_layout layout;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t segment) const {
    const auto count = static_cast<std::int64_t>(sums.total());
    if (segment > (count <= layout.segment_count ? count : 1)) {
      layout.offsets[segment] = layout.item_count;
    }
  }
};

//! `mark(bitmap)` starts setting a bit for each of `n` items that starts a segment. With a `limit`
//! there are that many segments, and nothing has to be learnt from the device.
template <class Executor, class Mark, class Allocate>
built_index index_from_starts(Executor& executor, std::int64_t n, std::optional<std::int64_t> limit,
                              const Mark& mark, const Allocate& allocate) {
  if (!limit) {
    detail::require_waiting(executor, "the number of segments",
                            "pass at_most{n} after the other arguments");
  } else if (detail::non_negative("at_most", *limit) == 0 && n > 0) {
    detail::fail<std::length_error>("there are ", n, " items but room for no segment");
  }
  const scratch_bitmap<Executor> bitmap(executor, n);
  mark(bitmap.bits());
  const summed_counts<Executor> summed(executor, start_bitmap::words_for(n));
  if (limit) {
    detail::sum_counts(executor, word_counts{bitmap.bits()}, summed.sums(),
                       {fault_kind::too_many_segments, *limit});
  }
  const std::int64_t count =
      limit ? *limit : detail::count_starts(executor, bitmap.bits(), summed.sums());
  index_layout layout = index_layout(count, n, count, false).allocated(allocate);
  // Empty segments come last, so an ordinal is still its segment and needs no list.
  layout.has_empty = limit.has_value();
  detail::list_starts(executor, bitmap.bits(), summed.sums(), layout, layout.offsets);
  executor.for_each(limit ? count + 1 : 0, end_empty_segments{summed.sums(), layout});
  detail::finish_index(executor, layout);
  return {layout};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
