// Reads and writes spans: a few consecutive positions of any iterator, with one look-up of their
// segment and, where the memory allows, one wide access.
//
// A GPU thread asks for several spans at once. Each step is taken for all of them before the next,
// so that their loads wait for memory together.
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

  THRUST_EXT_HOST_DEVICE T operator[](int k) const {
    if constexpr (is_packed) {
      return detail::repack<vector<T, N>>(held).at[k];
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

inline constexpr int longest_short_period = 128;

//! Spans of equal segments of at most `longest_short_period` items.
template <int N, int V, class Contents>
THRUST_EXT_HOST_DEVICE auto read_short_segments(const Contents& contents,
                                                const uniform_index& index,
                                                const span_starts<V>& at) {
  // A 16-bit reciprocal divides such small numbers exactly.
  const auto length = static_cast<unsigned>(index.length().value());
  const auto reciprocal = static_cast<unsigned>(index.length().quotient(1 << 16)) + 1;
  return detail::tabulate<V>([&](int v) {
    const place first = index.locate(at[v]);
    return span_of<decltype(contents(0)), N>::of([&](int k) {
      const unsigned rank = static_cast<unsigned>(first.rank) + k;
      const unsigned passed = (rank * reciprocal) >> 16;
      return detail::read(contents(first.segment + passed), rank - (passed * length));
    });
  });
}

template <int N, int V, class Contents>
THRUST_EXT_HOST_DEVICE auto read_equal_segments(const Contents& contents,
                                                const uniform_index& index,
                                                const span_starts<V>& at) {
  using result = span_of<decltype(contents(0)), N>;
  if constexpr (N > 1) {
    // Spans of a short period would mostly straddle it, or be unaligned.
    const bool is_scattered =
        Contents::kind == contents_kind::periodic && index.length().value() % N != 0;
    if (index.length().value() < (is_scattered ? longest_short_period : N)) {
      return detail::read_short_segments<N>(contents, index, at);
    }
  }
  const auto places = detail::tabulate<V>([&](int v) { return index.locate(at[v]); });
  const auto own = [&](int v) {
    return static_cast<int>(lesser<std::int64_t>(index.items_left(places.at[v]), N));
  };
  const auto firsts = detail::tabulate<V>([&](int v) { return contents(places.at[v].segment); });
  if constexpr (Contents::kind == contents_kind::constant) {
    const auto seconds = detail::tabulate<V>(
        [&](int v) { return contents(places.at[v].segment + (own(v) < N ? 1 : 0)); });
    return detail::tabulate<V>(
        [&](int v) { return result::of_two(*firsts.at[v], own(v), *seconds.at[v]); });
  } else {
    return detail::tabulate<V>([&](int v) {
      const place first = places.at[v];
      if (N == 1 || own(v) == N) {
        return detail::read_span<N>(firsts.at[v], first.rank);
      }
      const auto second = contents(first.segment + 1);
      return result::of([&](int k) {
        return k < own(v) ? detail::read(firsts.at[v], first.rank + k)
                          : detail::read(second, k - own(v));
      });
    });
  }
}

template <int N, int V, class Contents>
THRUST_EXT_HOST_DEVICE auto read_segments(const Contents& contents, const uniform_index& index,
                                          const span_starts<V>& at) {
  if constexpr (Contents::kind == contents_kind::periodic && V > 1) {
    if (index.length().remainder(at.stride) == 0) {
      const auto once =
          detail::read_equal_segments<N>(contents, index, span_starts<1>{{{at[0]}}, 0});
      return detail::tabulate<V>([&](int) { return once.at[0]; });
    }
  }
  return detail::read_equal_segments<N>(contents, index, at);
}

//! For an index of segments of any lengths.
template <int N, int V, class Contents, class Index>
THRUST_EXT_HOST_DEVICE auto read_segments(const Contents& contents, const Index& index,
                                          const span_starts<V>& at) {
  using result = span_of<decltype(contents(0)), N>;
  if (index.has_ordinals()) {
    const auto starts =
        detail::tabulate<V>([&](int v) { return index.template starts_in_words<N>(at[v]); });
    return detail::tabulate<V>([&](int v) {
      std::int64_t rank = 0;
      return result::of([&](int k) {
        const int own = ::cuda::std::popcount(starts.at[v].bits << (31 - k));
        const std::int64_t segment = index.segment_of_ordinal(starts.at[v].before + own - 1);
        rank = k == 0                                ? index.rank_in_words(at[v], segment)
               : ((starts.at[v].bits >> k) & 1) != 0 ? 0
                                                     : rank + 1;
        return detail::read(contents(segment), rank);
      });
    });
  }
  const auto entries = detail::tabulate<V>([&](int v) { return index.directory_entry(at[v]); });
  const auto segments =
      detail::tabulate<V>([&](int v) { return index.segment_in_directory(at[v], entries.at[v]); });
  const auto ranks =
      detail::tabulate<V>([&](int v) { return at[v] - index.offset(segments.at[v]); });
  const auto crosses = detail::tabulate<V>(
      [&](int v) { return N > 1 && index.offset(segments.at[v] + 1) < at[v] + N; });
  const auto firsts = detail::tabulate<V>([&](int v) { return contents(segments.at[v]); });
  return detail::tabulate<V>([&](int v) {
    if constexpr (N > 1) {
      // Segments here are long on average, so this is rare, and a loop keeps it short.
      if (crosses.at[v]) {
        value_t<decltype(contents(0))> values[N];
        std::int64_t segment = segments.at[v];
        THRUST_EXT_UNROLL_BY(1)
        for (int k = 0; k < N; ++k) {
          segment = index.offset(segment + 1) > at[v] + k ? segment : index.segment_after(segment);
          values[k] = detail::read(contents(segment), at[v] + k - index.offset(segment));
        }
        return result::of([&](int k) { return values[k]; });
      }
    }
    return detail::read_span<N>(firsts.at[v], ranks.at[v]);
  });
}

//! `V` spans of `N` positions, all of which are in the iterator's range.
template <int N, int V, class Iterator>
THRUST_EXT_HOST_DEVICE vector<span_of<Iterator, N>, V> read_spans(const Iterator& items,
                                                                  const span_starts<V>& at);

//! Spans of `T`s, each made by `combine` from the values that the columns have at its position.
THRUST_EXT_EITHER_SIDE
template <class T, int N, int V, class Tuple, class Combine, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE auto read_columns(const Tuple& iterators, const span_starts<V>& at,
                                         Combine&& combine,
                                         std::index_sequence<Columns...> /*columns*/) {
  const auto join = [&](const auto&... columns) {
    return detail::tabulate<V>(
        [&](int v) { return span<T, N>::of([&](int k) { return combine(columns.at[v][k]...); }); });
  };
  return join(detail::read_spans<N>(::cuda::std::get<Columns>(iterators), at)...);
}

template <class Tuple>
using places_in_t = std::make_index_sequence<::cuda::std::tuple_size<std::decay_t<Tuple>>::value>;

template <int N, int V, class Iterator>
THRUST_EXT_HOST_DEVICE vector<span_of<Iterator, N>, V> read_spans(const Iterator& items,
                                                                  const span_starts<V>& at) {
  if constexpr (is_segmented_v<Iterator>) {
    return items.access().with_segments([&](const auto& contents, const auto& index) {
      return detail::read_segments<N>(contents, index, at.from(items.position()));
    });
  } else if constexpr (is_zip_v<Iterator>) {
    return detail::read_columns<value_t<Iterator>, N>(
        items.access().columns, at.from(items.position()),
        [](const auto&... values) { return value_t<Iterator>(values...); },
        places_in_t<value_t<Iterator>>{});
  } else if constexpr (combines_spans_v<Iterator>) {
    const auto& columns = items.base().get_iterator_tuple();
    return detail::read_columns<value_t<Iterator>, N>(
        columns, at, items.functor().underlying_function(), places_in_t<decltype(columns)>{});
  } else {
    return detail::tabulate<V>([&](int v) { return detail::read_span<N>(items, at[v]); });
  }
}

//! Whether `T`s may be converted in registers, and go to an output by whole spans.
template <class Output, class T>
THRUST_EXT_HOST_DEVICE constexpr bool stores_spans() {
  if constexpr (write_width<Output> == 1 && !is_vectorizable_pointer_v<unwrapped_t<Output>>) {
    return false;
  } else {
    return is_plain_assignment_v<value_t<Output>, T>;
  }
}

template <int N, class Output, class T>
THRUST_EXT_HOST_DEVICE void write_span(const Output& out, std::int64_t first,
                                       const vector<T, N>& values);

template <int N, class Zip, class T, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE void write_columns(const Zip& rows, std::int64_t first,
                                          const vector<T, N>& values,
                                          std::index_sequence<Columns...> /*columns*/) {
  const auto column = [&](auto number) {
    constexpr std::size_t own = decltype(number)::value;
    detail::write_span(
        ::cuda::std::get<own>(rows.access().columns), rows.position() + first,
        detail::tabulate<N>([&](int k) { return ::cuda::std::get<own>(values.at[k]); }));
  };
  (column(std::integral_constant<std::size_t, Columns>{}), ...);
}

template <int N, class Output, class T>
THRUST_EXT_HOST_DEVICE void write_span(const Output& out, std::int64_t first,
                                       const vector<T, N>& values) {
  const auto write_singly = [&] {
    THRUST_EXT_UNROLL
    for (int k = 0; k < N; ++k) {
      detail::write(out, first + k, values.at[k]);
    }
  };
  // NOLINTNEXTLINE(bugprone-branch-clone): the branches between would not compile for such outputs
  if constexpr (!detail::stores_spans<Output, T>()) {
    write_singly();
  } else if constexpr (!std::is_same_v<T, value_t<Output>>) {
    detail::write_span(out, first, detail::tabulate<N>([&](int k) {
                         value_t<Output> converted{};
                         converted = values.at[k];
                         return converted;
                       }));
  } else if constexpr (is_zip_v<Output>) {
    detail::write_columns(out, first, values, places_in_t<T>{});
  } else if constexpr (is_segmented_v<Output>) {
    out.access().with_segments([&](const auto& contents, const auto& index) {
      const place at = index.locate(out.position() + first);
      if (index.items_left(at) >= N) {
        detail::write_span(contents(at.segment), at.rank, values);
      } else {
        write_singly();
      }
    });
  } else if (T* const address = detail::unwrap(out) + first;
             detail::is_aligned(address, alignof(vector<T, N>))) {
    detail::store_aligned(address, values);
  } else {
    write_singly();
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
