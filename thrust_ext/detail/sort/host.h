// Sorting on the CPU systems: find the order by sorting packed words, or row numbers if the keys
// have no codes, and then move each column.
#pragma once

#include <thrust_ext/detail/sort/host_merge.h>
#include <thrust_ext/detail/sort/host_move.h>
#include <thrust_ext/detail/sort/jobs.h>
#include <thrust_ext/detail/sort/key_packing.h>

#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! On longer runs Thrust's radix sort takes three bits a pass and not eight. For 64-bit words that
//! costs more than merging.
inline constexpr std::int64_t longest_wide_run = 1 << 20;

//! Sorts `order` stably by one span of bits. The lowest span also numbers the rows.
template <class Word, class Executor, class Packed, class Index>
void sort_by_word(Executor& executor, const Packed& packed, bit_span span, Index* order,
                  std::int64_t n) {
  const auto memory = make_scratch<Word>(executor, 2 * n);
  const auto spare_order = make_scratch<Index>(executor, n);
  Word* const words = memory.data();
  Word* const spare_words = words + n;
  // Packing in the rows' own order leaves one scattered read a row, in a loop short enough for many
  // of them to overlap.
  Word* const by_row = span.first == 0 ? words : spare_words;
  executor.for_each(n, [=](std::int64_t row) {
    by_row[row] = static_cast<Word>(packed.packing.word(detail::read(packed.keys, row), span));
  });
  if (span.first == 0) {
    thrust::sequence(executor.policy(), order, order + n);
  } else {
    thrust::gather(executor.policy(), order, order + n, by_row, words);
  }
  const std::int64_t length = sort_run_length(executor, n, sizeof(Word) > 4 ? longest_wide_run : n);
  sort_runs(executor, n, length, [&](const auto& serial, std::int64_t first, std::int64_t last) {
    thrust::stable_sort_by_key(serial, words + first, words + last, order + first);
  });
  merge_runs(
      executor, thrust::make_zip_iterator(words, order),
      thrust::make_zip_iterator(spare_words, spare_order.data()), n, length,
      [](const auto& a, const auto& b) { return ::cuda::std::get<0>(a) < ::cuda::std::get<0>(b); });
}

template <class Executor, class Keys, class Compare, class Index>
void find_order(Executor& executor, Keys keys, std::int64_t n, const Compare& compare,
                Index* order) {
  if constexpr (is_radix_sortable_v<Compare, value_t<Keys>>) {
    const packed_keys<Keys, Compare> packed{
        keys, key_packing<value_t<Keys>, Compare>(find_ranges<Compare>(executor, keys, n))};
    const int bits = larger(packed.packing.bits(), 1);
    for (int first = 0; first < bits; first += 64) {
      const bit_span span{first, lesser(bits - first, 64)};
      if (span.count <= 32) {
        sort_by_word<std::uint32_t>(executor, packed, span, order, n);
      } else {
        sort_by_word<std::uint64_t>(executor, packed, span, order, n);
      }
    }
  } else {
    // Sorting row numbers asks nothing of the keys but to be compared.
    thrust::sequence(executor.policy(), order, order + n);
    const compare_rows<Keys, Compare> less{keys, compare};
    const std::int64_t length = sort_run_length(executor, n, n);
    sort_runs(executor, n, length,
              [&](const auto& /*serial*/, std::int64_t first, std::int64_t last) {
                // Stable without any memory: the earlier row goes first unless the later one is
                // less.
                std::sort(order + first, order + last,
                          [&](Index a, Index b) { return a < b ? !less(b, a) : less(a, b); });
              });
    const auto spare = make_scratch<Index>(executor, n);
    merge_runs(executor, order, spare.data(), n, length, less);
  }
}

template <class Policy, class Keys, class KeyColumns, class ValueColumns, class Index>
void apply_order(host_executor<Policy>& executor,
                 const sort_job<Keys, KeyColumns, ValueColumns>& job, const Index* order) {
  if constexpr (are_plain_arrays_v<decltype(job.columns())>) {
    ::cuda::std::apply(
        [&](auto*... columns) { move_plain_arrays(executor, order, job.size, columns...); },
        job.columns());
  } else {
    move_rows(executor, job.columns(), order, job.size);
  }
}

template <class Policy, class Keys, class Indices, class Index>
void apply_order(host_executor<Policy>& executor, const argsort_job<Keys, Indices>& job,
                 const Index* order) {
  executor.for_each(job.size, write_index<Index, Indices>{order, job.indices});
}

template <class Policy, class Job, class Compare>
void sort_rows(host_executor<Policy>& executor, const Job& job, const Compare& compare) {
  with_index_type(job.size, [&](auto index) {
    const auto order = make_scratch<decltype(index)>(executor, job.size);
    find_order(executor, job.keys, job.size, compare, order.data());
    apply_order(executor, job, order.data());
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
