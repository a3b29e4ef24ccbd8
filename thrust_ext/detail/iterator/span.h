// A span is a few consecutive positions of an iterator, which a GPU thread reads or writes with one
// look-up of their segment and, where the memory allows, one wide access. This file has the type,
// and how wide the spans of each iterator are.
#pragma once

#include <thrust_ext/detail/core/operations.h>
#include <thrust_ext/detail/iterator/contents.h>
#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/iterator/zip.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/zip_function.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The most positions that a span of this iterator should have.
template <class Iterator, class T = value_t<Iterator>>
constexpr int widest_span() {
  if constexpr (!is_vectorizable_v<T>) {
    return 1;
  } else if constexpr (is_segmented_v<Iterator>) {
    // Ids and ranks are computed, and are often stored in narrower types.
    constexpr std::size_t bytes = std::is_same_v<T, std::int64_t> ? sizeof(int) : sizeof(T);
    return Iterator::access_type::reads_spans ? widest_access / bytes : 1;
  } else {
    // Stored elements that are not contiguous are best read by neighbouring threads.
    return std::is_pointer_v<Iterator> || !is_stored_v<Iterator> ? widest_access / sizeof(T) : 1;
  }
}

template <class Iterator>
inline constexpr int read_width = detail::widest_span<unwrapped_t<Iterator>>();

template <class Iterator>
constexpr int widest_written_span() {
  if constexpr (is_segmented_v<Iterator>) {
    return Iterator::access_type::writes_spans && is_stored_v<Iterator>
               ? read_width<value_t<Iterator>*>
               : 1;
  } else if constexpr (std::is_pointer_v<Iterator>) {
    return read_width<Iterator>;
  } else {
    return 1;
  }
}

template <class Iterator>
inline constexpr int write_width = detail::widest_written_span<unwrapped_t<Iterator>>();

template <class... Widths>
constexpr int narrowest(Widths... widths) {
  int least = widest_access;
  ((least = lesser(least, widths)), ...);
  return least;
}

template <class... Columns>
inline constexpr int read_width<zip_iterator<Columns...>> =
    detail::narrowest(read_width<Columns>...);
template <class... Columns>
inline constexpr int write_width<zip_iterator<Columns...>> =
    detail::narrowest(write_width<Columns>...);

//! A stock transform of a stock zip through a `zip_function`, which is how users combine iterators
//! lazily. Where it holds one of ours, its columns are read by spans.
template <class Operation, class Reference, class Value, class... Columns>
using combining_iterator =
    thrust::transform_iterator<thrust::zip_function<Operation>,
                               thrust::zip_iterator<::cuda::std::tuple<Columns...>>, Reference,
                               Value>;

template <class Iterator>
inline constexpr bool combines_spans_v = false;
template <class Operation, class Reference, class Value, class... Columns>
inline constexpr bool
    combines_spans_v<combining_iterator<Operation, Reference, Value, Columns...>> =
        (is_segmented_v<Columns> || ...) && (takes_copies_v<Operation, value_t<Columns>> && ...);

template <class Operation, class Reference, class Value, class... Columns>
inline constexpr int read_width<combining_iterator<Operation, Reference, Value, Columns...>> =
    detail::narrowest(
        detail::widest_span<combining_iterator<Operation, Reference, Value, Columns...>>(),
        read_width<Columns>...);

//! `N` values. Narrow ones are held as whole registers: left to itself the compiler gives each byte
//! a register of its own as soon as it is loaded, which leaves room for few threads.
template <class T, int N>
struct span {
  static constexpr bool is_packed = is_vectorizable_v<T> && sizeof(T) < 4 && sizeof(T) * N >= 4;
  using storage =
      std::conditional_t<is_packed, vector<std::uint32_t, larger<int>(sizeof(T) * N / 4, 1)>,
                         vector<T, N>>;

  storage held;

  //! From `value_at(0)` to `value_at(N - 1)`.
  template <class Function>
  THRUST_EXT_HOST_DEVICE static span of(const Function& value_at) {
    const auto each = [&](int k) -> T { return value_at(k); };
    if constexpr (is_packed) {
      return {detail::repack<storage>(detail::tabulate<N>(each))};
    } else {
      return {detail::tabulate<N>(each)};
    }
  }

  //! `count` times `first`, at least once, and then `second`.
  THRUST_EXT_HOST_DEVICE static span of_two(const T& first, int count, const T& second) {
    if constexpr (is_packed) {
      const std::uint32_t firsts = span::of([&](int) { return first; }).held.at[0];
      const std::uint32_t seconds = span::of([&](int) { return second; }).held.at[0];
      return {detail::tabulate<sizeof(storage) / 4>([&](int word) {
        const int bits =
            lesser(larger((count * static_cast<int>(8 * sizeof(T))) - (word * 32), 0), 32);
        const auto mask = static_cast<std::uint32_t>(low_bits(bits));
        return (firsts & mask) | (seconds & ~mask);
      })};
    } else {
      return span::of([&](int k) { return k == 0 || k < count ? first : second; });
    }
  }

  THRUST_EXT_HOST_DEVICE vector<T, N> unpacked() const {
    if constexpr (is_packed) {
      return detail::repack<vector<T, N>>(held);
    } else {
      return held;
    }
  }

  THRUST_EXT_HOST_DEVICE T operator[](int k) const {
    if constexpr (is_packed) {
      return unpacked().at[k];
    } else {
      return held.at[k];
    }
  }
};

template <class Iterator, int N>
using span_of = span<value_t<Iterator>, N>;

//! Where a thread's `V` spans start. They lie a multiple of `stride` apart.
template <int V>
struct span_starts {
  vector<std::int64_t, V> first;
  std::int64_t stride;

  THRUST_EXT_HOST_DEVICE std::int64_t operator[](int v) const { return first.at[v]; }
  THRUST_EXT_HOST_DEVICE span_starts from(std::int64_t origin) const {
    return {detail::tabulate<V>([&](int v) { return origin + first.at[v]; }), stride};
  }
};

//! One span, with no look at how the iterator finds its elements.
template <int N, class Iterator>
THRUST_EXT_HOST_DEVICE span_of<Iterator, N> read_span(const Iterator& items, std::int64_t first) {
  using result = span_of<Iterator, N>;
  if constexpr (thrust::is_contiguous_iterator_v<Iterator> &&
                is_vectorizable_v<value_t<Iterator>>) {
    const auto* const address = detail::unwrap(items) + first;
    if (detail::is_aligned(address, alignof(typename result::storage))) {
      return {detail::load_aligned<typename result::storage>(address)};
    }
  }
  return result::of([&](int k) { return detail::read(items, first + k); });
}

//! The same, with zeros from position `n` on.
template <int N, class Iterator, class Index>
THRUST_EXT_HOST_DEVICE span_of<Iterator, N> load_span(const Iterator& items, Index first, Index n) {
  return first + N <= n ? detail::read_span<N>(items, first) : span_of<Iterator, N>::of([&](int k) {
    return first + k < n ? detail::read(items, first + k) : value_t<Iterator>{};
  });
}

template <class Tuple>
using places_in_t = std::make_index_sequence<::cuda::std::tuple_size<std::decay_t<Tuple>>::value>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
