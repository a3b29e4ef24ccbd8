// Reads several spans of any iterator at once. Each step is taken for all of them before the next,
// so that their loads wait for memory together.
#pragma once

#include <thrust_ext/detail/index/ragged.h>
#include <thrust_ext/detail/iterator/span.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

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

template <int N, int V, class Contents, class System>
THRUST_EXT_HOST_DEVICE auto read_segments(const Contents& contents,
                                          const ragged_index<System>& index,
                                          const span_starts<V>& at) {
  using result = span_of<decltype(contents(0)), N>;
  if (N == 1 && V > 2 && at.stride <= 32) {
    if (index.has_ordinals()) {
      const auto places = detail::tabulate<V>([&](int v) { return index.locate(at[v]); });
      return detail::tabulate<V>([&](int v) {
        return detail::read_span<N>(contents(places.at[v].segment), places.at[v].rank);
      });
    }
    // Segments here are long on average, so positions this close mostly lie in one.
    const std::int64_t segment = index.segment_of(at[0]);
    const std::int64_t offset = index.offset(segment);
    if (index.offset(segment + 1) > at[V - 1]) {
      const auto items = contents(segment);
      return detail::tabulate<V>(
          [&](int v) { return detail::read_span<N>(items, at[v] - offset); });
    }
  } else if (index.has_ordinals()) {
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

THRUST_EXT_EITHER_SIDE
template <class T, class Function, class... Values>
THRUST_EXT_HOST_DEVICE T call_as(Function& function, Values... values) {
  return static_cast<T>(function(static_cast<Values&&>(values)...));
}

//! Spans of `T`s, each made by `combine` from the values that the columns have at its position.
THRUST_EXT_EITHER_SIDE
template <class T, int N, int V, class Tuple, class Combine, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE auto read_columns(const Tuple& iterators, const span_starts<V>& at,
                                         Combine&& combine,
                                         std::index_sequence<Columns...> /*columns*/) {
  const auto join = [&](const auto&... columns) {
    return detail::tabulate<V>([&](int v) {
      return span<T, N>::of(
          [&](int k) { return detail::call_as<T>(combine, columns.at[v][k]...); });
    });
  };
  return join(detail::read_spans<N>(::cuda::std::get<Columns>(iterators), at)...);
}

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
  } else if constexpr (mapping<Iterator>::applies) {
    using map = mapping<Iterator>;
    return detail::read_columns<value_t<Iterator>, N>(
        map::columns(items), at.from(map::origin(items)), map::function(items),
        places_in_t<typename map::columns_type>{});
  } else {
    return detail::tabulate<V>([&](int v) { return detail::read_span<N>(items, at[v]); });
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
