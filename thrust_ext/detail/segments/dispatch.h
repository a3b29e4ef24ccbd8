// The sweeps that build `segments` and that `expand`, and their choice of system.
#pragma once

#include <thrust_ext/detail/primitives/changes.h>
#include <thrust_ext/detail/segments/host.h>
#include <thrust_ext/detail/system/overlap.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/segments/cuda/build.cuh>
#include <thrust_ext/detail/segments/cuda/expand.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The tiles' sums of a source, in scratch.
template <class Executor>
class summed_counts {
 public:
  summed_counts(Executor& executor, std::int64_t size)
      : tiles_(tile_sums::tiles_for(size)), memory_(executor, tiles_) {}

  tile_sums sums() const { return {memory_.data(), tiles_}; }

 private:
  std::int64_t tiles_;
  scratch<count_sums, Executor> memory_;
};

//! Starts filling `sums` and checking the total. Returns where the summary is after `finish`, if
//! the executor waits. The GPU's later sweeps are safe on bad counts; the host throws at once.
template <class Executor, class Source>
const count_summary* sum_counts(Executor& executor, const Source& source, const tile_sums& sums,
                                const total_rule& rule = {}) {
  const check_total<Source> check{source, sums, rule, executor.faults(),
                                  executor.template mailbox<count_summary>()};
  if constexpr (is_host_executor_v<Executor>) {
    detail::sum_counts_on_host(executor, source, sums);
    check(0);
    executor.finish();
  } else {
#ifdef __CUDACC__
    gpu::enqueue_count_sums(executor, check);
#endif
  }
  return check.summary;
}

//! Completes an index whose offsets are written, and whose start words are too if it has those.
template <class Executor>
void finish_index(Executor& executor, const index_layout& layout) {
  if (!layout.has_start_words) {
    executor.for_each(::cuda::ceil_div(layout.cell_count, cells_per_search),
                      build_directory{layout});
  }
  executor.finish();
}

//! Starts writing the start words, and to `starts`, unless null, each start and the end.
template <class Executor>
void list_starts(Executor& executor, const start_bitmap& marked, const tile_sums& sums,
                 const index_layout& layout, std::int64_t* starts) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::list_starts_on_host(executor, marked, sums, layout, starts);
  } else {
#ifdef __CUDACC__
    const bool splits = starts != nullptr && sums.tiles <= gpu::most_split_tiles;
    executor.launch(gpu::list_starts<start_bitmap>, sums.tiles * (splits ? counts_per_thread : 1),
                    count_threads, marked, sums, layout, starts);
#endif
  }
}

template <class Executor, class Source>
void write_index_from_counts(Executor& executor, const Source& source, const tile_sums& sums,
                             const index_layout& layout) {
  const scratch_bitmap<Executor> bitmap(executor, layout.has_start_words ? layout.item_count : 0);
  const word_counts words{bitmap.bits()};
  const summed_counts<Executor> noted(executor, words.size);
  executor.clear(words.starts.words, words.size);
  if constexpr (is_host_executor_v<Executor>) {
    detail::write_segments_on_host(executor, source, sums, layout, words.starts, noted.sums());
  } else {
#ifdef __CUDACC__
    executor.launch(gpu::write_segments<Source>, sums.tiles, count_threads, source, sums, layout,
                    words.starts, noted.sums());
#endif
  }
  if (layout.has_start_words) {
    // Only the tiles that begin at or before the end have had their starts noted.
    detail::list_starts(executor, words.starts,
                        {noted.sums().ends, tile_sums::tiles_for(layout.cell_count - 1)}, layout,
                        nullptr);
  }
  detail::finish_index(executor, layout);
}

//! Expands if the counts are good and fit, and finishes. Returns their total, if it waits.
template <class Executor, class Counts, class Values, class Output>
std::int64_t expand_counts(Executor& executor, const given_counts<Counts>& source,
                           const Values& values, const Output& out, std::int64_t capacity) {
  const summed_counts<Executor> summed(executor, source.size);
  const count_summary* const summary =
      detail::sum_counts(executor, source, summed.sums(), {fault_kind::output_too_short, capacity});
  if constexpr (is_host_executor_v<Executor>) {
    detail::expand_on_host(executor, source, summed.sums(), values, out);
  } else {
#ifdef __CUDACC__
    gpu::enqueue_expand(executor, source, summed.sums(), values, out, capacity);
#endif
  }
  executor.finish();
  return summary != nullptr ? static_cast<std::int64_t>(summary->sums.items) : 0;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
