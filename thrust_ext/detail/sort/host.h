// Sorting on the CPU systems: find the order by sorting packed words, or row numbers if the keys
// have no codes, and then move each column.
#pragma once

#include <thrust_ext/detail/scratch_objects.h>
#include <thrust_ext/detail/sort/host_merge.h>
#include <thrust_ext/detail/sort/jobs.h>
#include <thrust_ext/detail/sort/key_packing.h>

#include <thrust/sort.h>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Gathers every column before it writes any, so a column may appear twice and a failure loses
//! nothing.
template <std::size_t Column = 0, class Policy, class Columns, class Indices>
void move_rows(host_executor<Policy>& executor, const Columns& columns, Indices order,
               std::int64_t n) {
  if constexpr (Column < ::cuda::std::tuple_size<Columns>::value) {
    const auto column = ::cuda::std::get<Column>(columns);
    scratch_objects<value_t<std::decay_t<decltype(column)>>, host_executor<Policy>> moved(executor,
                                                                                          n);
    moved.construct([&](std::int64_t i) {
      return detail::read(column, static_cast<std::int64_t>(detail::read(order, i)));
    });
    move_rows<Column + 1>(executor, columns, order, n);
    executor.for_each(
        n, [&, from = moved.data()](std::int64_t i) { *(column + i) = std::move(from[i]); });
  }
}

template <class Word, class Executor, class Packed, class Index>
void sort_by_word(Executor& executor, const Packed& packed, bit_span span, Index* order,
                  std::int64_t n) {
  const auto words = make_scratch<Word>(executor, n);
  executor.for_each(
      n, pack_word<Packed, Word, Index>{packed, span, words.data(), order, span.first == 0, {}});
  const std::int64_t length = divide_up(n, sort_run_count(executor, n));
  sort_runs(executor, n, length,
            [&, keys = words.data()](const auto& serial, std::int64_t first, std::int64_t last) {
              thrust::stable_sort_by_key(serial, keys + first, keys + last, order + first);
            });
  if (length < n) {
    const auto spare_words = make_scratch<Word>(executor, n);
    const auto spare_order = make_scratch<Index>(executor, n);
    merge_runs(executor, thrust::make_zip_iterator(words.data(), order),
               thrust::make_zip_iterator(spare_words.data(), spare_order.data()), n, length,
               [](const auto& a, const auto& b) {
                 return ::cuda::std::get<0>(a) < ::cuda::std::get<0>(b);
               });
  }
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
    executor.for_each(n, [&](std::int64_t i) { order[i] = static_cast<Index>(i); });
    const compare_rows<Keys, Compare> less{keys, compare};
    const std::int64_t length = divide_up(n, sort_run_count(executor, n));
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
  move_rows(executor, job.columns(), order, job.size);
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
