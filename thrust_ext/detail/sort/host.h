// Sorting on the CPU systems. A column of numbers with at most one narrow column of values is
// sorted where it lies. Otherwise the permutation is found, by sorting packed words or, if the keys
// have no codes, by merging, and each column then moves.
#pragma once

#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/primitives/rows/dispatch.h>
#include <thrust_ext/detail/sort/host_radix.h>
#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/sort/tuning.h>

#include <thrust/gather.h>
#include <thrust/sequence.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Sorts `permutation` stably by one span of bits. The lowest span also numbers the rows.
template <class Word, class Executor, class Packed, class Index>
void sort_by_word(Executor& executor, const Packed& packed, bit_span span, Index* permutation,
                  std::int64_t n) {
  const auto words = detail::make_scratch<Word>(executor, n);
  const auto pack = [&](Word* by_row) {
    executor.for_each(
        n, [=](std::int64_t row) { by_row[row] = static_cast<Word>(packed.word(row, span)); });
  };
  if (span.first == 0) {
    pack(words.data());
    thrust::sequence(executor.policy(), permutation, permutation + n);
  } else {
    // Packing in the rows' own order leaves one scattered read a row, in a loop short enough for
    // many of them to overlap.
    const auto by_row = detail::make_scratch<Word>(executor, n);
    pack(by_row.data());
    thrust::gather(executor.policy(), permutation, permutation + n, by_row.data(), words.data());
  }
  detail::radix_sort_on_host(
      executor, n, span.count, [](Word word) { return word; }, words.data(), permutation);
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
    detail::merge_sort_on_host(executor, keys, n, compare, permutation);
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

template <class Request>
inline constexpr bool has_plain_columns_v = false;
template <class Key, class... Values>
inline constexpr bool has_plain_columns_v<
    sort_request<Key*, ::cuda::std::tuple<Key*>, ::cuda::std::tuple<Values*...>>> =
    sizeof...(Values) <= 1 &&
    ((std::is_trivially_copyable_v<Values> && sizeof(Values) <= 8) && ...);

template <class Order, class Executor, class Key, class... Values>
void sort_columns_on_host(Executor& executor, std::int64_t n, Key* keys, Values*... values) {
  const auto ranges = detail::find_ranges<Order>(executor, keys, n);
  const auto code_of = [least = ranges.least[0]](const Key& key) {
    return detail::key_code<Order::descends(0)>(key) - least;
  };
  THRUST_EXT_TRACE("sort: direct");
  detail::radix_sort_on_host(executor, n,
                             ::cuda::std::bit_width(ranges.greatest[0] - ranges.least[0]), code_of,
                             keys, detail::first_of(values..., nullptr));
}

template <class Executor, class Request, class Compare>
void sort_on_host(Executor& executor, const Request& request, const Compare& compare) {
  if constexpr (has_plain_columns_v<Request> && is_order_v<Compare> &&
                has_code_v<value_t<decltype(Request::keys)>>) {
    if (detail::stands_alone<0>(request.columns(), request.size)) {
      ::cuda::std::apply(
          [&](auto*... columns) {
            detail::sort_columns_on_host<Compare>(executor, request.size, columns...);
          },
          request.columns());
      return;
    }
  }
  detail::with_index_type(request.size, [&](auto index) {
    const auto permutation = detail::make_scratch<decltype(index)>(executor, request.size);
    detail::find_permutation(executor, request.keys, request.size, compare, permutation.data());
    detail::apply_permutation(executor, request, permutation.data());
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
