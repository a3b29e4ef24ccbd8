// The sweeps that build `segments` and that `expand`, and their choice of system.
#pragma once

#include <thrust_ext/detail/segments/host.h>
#include <thrust_ext/detail/system/overlap.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/segments/cuda/build.cuh>
#include <thrust_ext/detail/segments/cuda/expand.cuh>
#include <thrust_ext/detail/system/cuda/nosync_executor.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The tiles' sums of a source, in scratch.
template <class Executor>
class summed_counts {
 public:
  summed_counts(Executor& executor, std::int64_t size)
      : tiles_(tile_sums::tiles_for(size)), memory_(executor, tiles_ + 1) {}
  tile_sums sums() const { return {memory_.data(), tiles_}; }

 private:
  std::int64_t tiles_;
  scratch<count_sums, Executor> memory_;
};

//! Fills `sums`, and waits for what they say.
template <class Executor, class Source>
count_summary summarize(Executor& executor, const Source& source, const tile_sums& sums) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::sum_counts_on_host(executor, source, sums);
    return {sums.ends[sums.tiles - 1], static_cast<std::int64_t>(sums.ends[sums.tiles].items)};
  } else {
#ifdef __CUDACC__
    return executor.run([&](const gpu::workspace& space) {
      gpu::enqueue_count_sums(space, source, sums);
      return space.fetch(sums.summary());
    });
#endif
  }
}

//! Completes an index whose offsets are written, and whose start words are too if it has those.
template <class Executor>
void finish_index(Executor& executor, const index_layout& layout) {
  THRUST_EXT_TRACE(layout.has_start_words ? "segments: start words" : "segments: directory");
  if (!layout.has_start_words) {
    executor.for_each(::cuda::ceil_div(layout.cell_count, cells_per_search),
                      build_directory{layout});
  }
  executor.finish();
}

//! Starts writing the start words, and to `starts`, unless null, each start and the end.
template <class Executor>
void list_starts(Executor& executor, const starts_per_word& source, const tile_sums& sums,
                 const index_layout& layout, std::int64_t* starts) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::list_starts_on_host(executor, source, sums, layout, starts);
  } else {
#ifdef __CUDACC__
    executor.enqueue([&](const gpu::workspace& space) {
      space.launch(gpu::list_starts<starts_per_word>, sums.tiles, count_threads, source, sums,
                   layout, starts);
    });
#endif
  }
}

template <class Executor, class Source>
void write_index_from_counts(Executor& executor, const Source& source, const tile_sums& sums,
                             const index_layout& layout) {
  const std::int64_t word_count =
      layout.has_start_words ? ::cuda::ceil_div(layout.item_count, 32) : 0;
  const auto words = detail::make_scratch<std::uint32_t>(executor, word_count);
  const summed_counts<Executor> starts(executor, word_count);
  const start_marks marks{words.data(), starts.sums()};
  if (word_count > 0) {
    executor.clear(words.data(), word_count);
  }
  if constexpr (is_host_executor_v<Executor>) {
    detail::write_segments_on_host(executor, source, sums, layout, marks);
  } else {
#ifdef __CUDACC__
    executor.enqueue([&](const gpu::workspace& space) {
      space.launch(gpu::write_segments<Source>, sums.tiles, count_threads, source, sums, layout,
                   marks);
    });
#endif
  }
  if (layout.has_start_words) {
    // Only the tiles that begin at or before the end have had their starts noted.
    const tile_sums noted{marks.before.ends, tile_sums::tiles_for(layout.cell_count - 1)};
    detail::list_starts(executor, starts_per_word{words.data(), word_count}, noted, layout,
                        nullptr);
  }
  detail::finish_index(executor, layout);
}

//! Expands if the counts are good and fit. Reports on them in `result`, and if it waits returns
//! that.
template <class Executor, class Counts, class Values, class Output>
status expand_counts(Executor& executor, const given_counts<Counts>& source, const tile_sums& sums,
                     const Values& values, const Output& out, std::int64_t capacity,
                     status* result) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::sum_counts_on_host(executor, source, sums);
    *result = detail::check_counts(source, sums, capacity);
    if (result->code == error::none) {
      detail::expand_on_host(executor, source, sums, values, out);
    }
    return *result;
  } else {
#ifdef __CUDACC__
    return executor.run([&](const gpu::workspace& space) {
      gpu::enqueue_count_sums(space, source, sums);
      gpu::enqueue_expand(space, source, sums, values, out, capacity, result);
      return executor.waits() ? space.fetch(result) : status{};
    });
#endif
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
