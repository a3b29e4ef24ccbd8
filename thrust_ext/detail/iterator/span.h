// A span is a few consecutive positions of an iterator, which a GPU thread reads or writes with one
// look-up of their segment and, where the memory allows, one wide access. This file has the type,
// and how wide the spans of each iterator are.
#pragma once

#include <thrust_ext/detail/iterator/contents.h>
#include <thrust_ext/detail/iterator/map.h>
#include <thrust_ext/detail/iterator/vector.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class... Widths>
constexpr int narrowest(Widths... widths) {
  int least = widest_access;
  ((least = lesser(least, widths)), ...);
  return least;
}

//! How an iterator is best read on the GPU.
struct span_traits {
  int width;  //!< The most positions that a span should have.
  //! Whether a lane may take several spans in a row. Otherwise neighbouring lanes should be on
  //! neighbouring positions, since each of them may be a load of its own.
  bool is_dense;
  bool has_segments;  //!< Whether a span saves look-ups.
};

template <class Iterator>
constexpr span_traits spans_in();

template <class... Columns>
constexpr span_traits spans_in_all(const ::cuda::std::tuple<Columns...>* /*type*/) {
  return {detail::narrowest(detail::spans_in<unwrapped_t<Columns>>().width...),
          (detail::spans_in<unwrapped_t<Columns>>().is_dense && ...),
          (detail::spans_in<unwrapped_t<Columns>>().has_segments || ...)};
}

template <class Iterator>
constexpr span_traits spans_in() {
  using value = value_t<Iterator>;
  constexpr int widest =
      widest_access /
      sizeof(std::conditional_t<is_vectorizable_v<value>, value, char[widest_access]>);
  if constexpr (is_segmented_v<Iterator>) {
    using access = typename Iterator::access_type;
    // Ids and ranks are computed, and are often stored in narrower types.
    return {!access::reads_spans                  ? 1
            : std::is_same_v<value, std::int64_t> ? 2 * widest
                                                  : widest,
            access::is_dense, true};
  } else if constexpr (is_zip_v<Iterator>) {
    return detail::spans_in_all(
        static_cast<const decltype(Iterator::access_type::columns)*>(nullptr));
  } else if constexpr (mapping<Iterator>::applies) {
    constexpr span_traits all =
        detail::spans_in_all(static_cast<const typename mapping<Iterator>::columns_type*>(nullptr));
    // A function with members may gather.
    return {lesser(all.width, widest),
            all.is_dense &&
                (all.has_segments || std::is_empty_v<typename mapping<Iterator>::function_type>),
            all.has_segments};
  } else {
    return {std::is_pointer_v<Iterator> || !is_stored_v<Iterator> ? widest : 1,
            std::is_pointer_v<Iterator>, false};
  }
}

template <class Iterator>
inline constexpr span_traits spans_of = detail::spans_in<unwrapped_t<Iterator>>();
template <class Iterator>
inline constexpr int read_width = spans_of<Iterator>.width;
template <class Iterator>
inline constexpr bool is_dense_v = spans_of<Iterator>.is_dense;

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
template <class... Columns>
inline constexpr int write_width<zip_iterator<Columns...>> =
    detail::narrowest(write_width<Columns>...);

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

//! Where a thread's `V` spans start. They lie a multiple of `stride` apart, in order.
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
