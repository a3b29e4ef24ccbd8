// Sorting on the CPU systems: find the permutation by sorting packed words, or row numbers if the
// keys have no codes, and then move each column.
#pragma once

#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/primitives/rows/dispatch.h>
#include <thrust_ext/detail/sort/host_merge.h>
#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/sort/tuning.h>

#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Sorts `permutation` stably by one span of bits. The lowest span also numbers the rows.
template <class Word, class Executor, class Packed, class Index>
void sort_by_word(Executor& executor, const Packed& packed, bit_span span, Index* permutation,
                  std::int64_t n) {
  const auto memory = detail::make_scratch<Word>(executor, 2 * n);
  const auto spare_permutation = detail::make_scratch<Index>(executor, n);
  Word* const words = memory.data();
  Word* const spare_words = words + n;
  // Packing in the rows' own order leaves one scattered read a row, in a loop short enough for many
  // of them to overlap.
  Word* const by_row = span.first == 0 ? words : spare_words;
  executor.for_each(n, [=](std::int64_t row) {
    by_row[row] = static_cast<Word>(packed.packing.word(detail::read(packed.keys, row), span));
  });
  if (span.first == 0) {
    thrust::sequence(executor.policy(), permutation, permutation + n);
  } else {
    thrust::gather(executor.policy(), permutation, permutation + n, by_row, words);
  }
  const std::int64_t length =
      detail::sort_share_length(executor, n, sizeof(Word) > 4 ? longest_wide_share : n);
  detail::sort_shares(
      executor, n, length, [&](const auto& serial, std::int64_t first, std::int64_t last) {
        thrust::stable_sort_by_key(serial, words + first, words + last, permutation + first);
      });
  detail::merge_shares(
      executor, thrust::make_zip_iterator(words, permutation),
      thrust::make_zip_iterator(spare_words, spare_permutation.data()), n, length,
      [](const auto& a, const auto& b) { return ::cuda::std::get<0>(a) < ::cuda::std::get<0>(b); });
}

template <class Executor, class Keys, class Compare, class Index>
void find_permutation(Executor& executor, Keys keys, std::int64_t n, const Compare& compare,
                      Index* permutation) {
  if constexpr (is_radix_sortable_v<Compare, value_t<Keys>>) {
    const auto packed =
        detail::pack_keys<Compare>(keys, detail::find_ranges<Compare>(executor, keys, n));
    const int bits = larger(packed.packing.bits(), 1);
    for (int first = 0; first < bits; first += 64) {
      const bit_span span{first, lesser(bits - first, 64)};
      if (span.count <= 32) {
        detail::sort_by_word<std::uint32_t>(executor, packed, span, permutation, n);
      } else {
        detail::sort_by_word<std::uint64_t>(executor, packed, span, permutation, n);
      }
    }
  } else {
    // Sorting row numbers asks nothing of the keys but to be compared.
    thrust::sequence(executor.policy(), permutation, permutation + n);
    const compare_rows<Keys, Compare> less{keys, compare};
    const std::int64_t length = detail::sort_share_length(executor, n, n);
    detail::sort_shares(
        executor, n, length, [&](const auto& serial, std::int64_t first, std::int64_t last) {
          // Unlike std::sort, this stays in range even if the comparator is no order.
          thrust::stable_sort(serial, permutation + first, permutation + last, less);
        });
    const auto spare = detail::make_scratch<Index>(executor, n);
    detail::merge_shares(executor, permutation, spare.data(), n, length, less);
  }
}

template <class Executor, class Keys, class KeyColumns, class ValueColumns, class Index>
void apply_permutation(Executor& executor,
                       const sort_request<Keys, KeyColumns, ValueColumns>& request,
                       const Index* permutation) {
  detail::move_rows(executor, request.columns(), permutation, request.size);
}

template <class Executor, class Keys, class Indices, class Index>
void apply_permutation(Executor& executor, const argsort_request<Keys, Indices>& request,
                       const Index* permutation) {
  executor.for_each(request.size, write_index<Index, Indices>{permutation, request.indices});
}

template <class Executor, class Request, class Compare>
void sort_on_host(Executor& executor, const Request& request, const Compare& compare) {
  detail::with_index_type(request.size, [&](auto index) {
    const auto permutation = detail::make_scratch<decltype(index)>(executor, request.size);
    detail::find_permutation(executor, request.keys, request.size, compare, permutation.data());
    detail::apply_permutation(executor, request, permutation.data());
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
