// From each description of segments to a checked index, with one wait to learn its size.
//
// `allocate(count)` returns the index's memory, in 8-byte words.
#pragma once

#include <thrust_ext/detail/primitives/changes.h>
#include <thrust_ext/detail/segments/dispatch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct built_index {
  index_layout layout;
  std::int64_t first_offset = 0;
};

//! Reports on counts that should add up to `total`, or to anything if that is negative.
template <class Source>
struct report_counts {
  Source source;
  tile_sums sums;
  std::int64_t total;
  status* result;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t /*only*/) const {
    const status found = detail::check_counts(source, sums, largest_total);
    const bool differs = found.code == error::none && total >= 0 && found.written != total;
    *result = differs ? status{error::wrong_total, source.size, found.written, 0} : found;
  }
};

//! `fail_at(position)` throws for the first bad count.
template <class Executor, class Source, class Allocate, class FailAt>
built_index index_from_source(Executor& executor, const Source& source, const Allocate& allocate,
                              const FailAt& fail_at) {
  const summed_counts<Executor> summed(executor, source.size);
  const count_summary summary = detail::summarize(executor, source, summed.sums());
  if (summary.sums.items == bad_total) {
    const auto result = detail::make_scratch<status>(executor, 1);
    executor.for_each(1, report_counts<Source>{source, summed.sums(), -1, result.data()});
    fail_at(executor.fetch(result.data()).position);
  }
  const index_layout layout(source.size, static_cast<std::int64_t>(summary.sums.items),
                            summary.sums.non_empty, summary.sums.non_empty < source.size, allocate);
  detail::write_index_from_counts(executor, source, summed.sums(), layout);
  return {layout, summary.remark};
}

template <class Executor, class Counts, class Allocate>
built_index index_from_counts(Executor& executor, const Counts& counts, std::int64_t n,
                              const Allocate& allocate) {
  return detail::index_from_source(
      executor, given_counts<Counts>{counts, n}, allocate, [&](std::int64_t bad) {
        detail::fail_count(bad, detail::fetch_element(executor, counts, bad));
      });
}

template <class Executor, class Offsets, class Allocate>
built_index index_from_offsets(Executor& executor, const Offsets& offsets, std::int64_t n,
                               const Allocate& allocate) {
  return detail::index_from_source(
      executor, offset_distances<Offsets>{offsets, n}, allocate, [&](std::int64_t bad) {
        const auto before = detail::fetch_element(executor, offsets, bad);
        const auto offset = detail::fetch_element(executor, offsets, bad + 1);
        if (offset < before) {
          detail::fail<std::invalid_argument>("offsets decrease at position ", bad + 1, ": ",
                                              offset, " follows ", before);
        }
        detail::fail<std::overflow_error>("the offset at position ", bad + 1, ", ", offset,
                                          ", takes the total past 2^63 - 1");
      });
}

//! `mark(words)` starts setting a bit for each of `n` items that starts a segment.
template <class Executor, class Mark, class Allocate>
built_index index_from_starts(Executor& executor, std::int64_t n, const Mark& mark,
                              const Allocate& allocate) {
  const auto words = detail::make_scratch<std::uint32_t>(executor, ::cuda::ceil_div(n, 32));
  mark(words.data());
  const starts_per_word source{words.data(), ::cuda::ceil_div(n, 32)};
  const summed_counts<Executor> summed(executor, source.size);
  const auto count =
      static_cast<std::int64_t>(detail::summarize(executor, source, summed.sums()).sums.items);
  const index_layout layout(count, n, count, false, allocate);
  detail::list_starts(executor, source, summed.sums(), layout, layout.offsets);
  detail::finish_index(executor, layout);
  return {layout};
}

#ifdef __CUDACC__
//! With the total known, nothing has to be read back.
template <class Counts>
index_layout enqueue_index(gpu::nosync_executor& executor, const Counts& counts, std::int64_t n,
                           std::int64_t item_count, status* result) {
  if (n == 0 && item_count > 0) {
    detail::fail<std::invalid_argument>("no segments hold the ", item_count, " items");
  }
  const index_layout layout(n, item_count, n, true,
                            [&](std::int64_t words) { return executor.keep<std::int64_t>(words); });
  const given_counts<Counts> source{counts, n};
  const summed_counts<gpu::nosync_executor> summed(executor, n);
  executor.run(
      [&](const gpu::workspace& space) { gpu::enqueue_count_sums(space, source, summed.sums()); });
  executor.for_each(1,
                    report_counts<given_counts<Counts>>{source, summed.sums(), item_count, result});
  detail::write_index_from_counts(executor, source, summed.sums(), layout);
  return layout;
}
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
