// Walks iterators on a CPU. A piece is as many consecutive positions as lie in one segment; within
// it a pointer or a constant stands in for the iterator, so a loop over it needs no look-up.
#pragma once

#include <thrust_ext/detail/iterator/span.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator>
constexpr bool gathers_by_segments() {
  if constexpr (adaptor<Iterator>::kind == adaptor_kind::gather) {
    using parts = decltype(adaptor<Iterator>::parts(std::declval<const Iterator&>()));
    using indices = ::cuda::std::tuple_element_t<1, parts>;
    return (spans_of<indices>.has_segments || detail::gathers_by_segments<indices>()) &&
           is_stored_v<::cuda::std::tuple_element_t<0, parts>>;
  } else {
    return false;
  }
}

//! Calls `use(piece, length)` for the piece that starts at `first`, of at most `limit` positions,
//! and returns what that does.
template <class Iterator, class Use>
std::int64_t with_piece(const Iterator& items, std::int64_t first, std::int64_t limit,
                        const Use& use);

//! The same with a piece of each of several iterators, all cut to the shortest: `use(length,
//! pieces...)`.
template <class Use>
std::int64_t with_pieces(std::int64_t /*first*/, std::int64_t limit, const Use& use) {
  return use(limit);
}

template <class Use, class Iterator, class... Rest>
std::int64_t with_pieces(std::int64_t first, std::int64_t limit, const Use& use,
                         const Iterator& items, const Rest&... rest) {
  return detail::with_piece(items, first, limit, [&](const auto& piece, std::int64_t own) {
    return detail::with_pieces(
        first, own,
        [&](std::int64_t length, const auto&... others) { return use(length, piece, others...); },
        rest...);
  });
}

template <class Iterator, class Use>
std::int64_t with_piece(const Iterator& items, std::int64_t first, std::int64_t limit,
                        const Use& use) {
  if constexpr (is_segmented_v<Iterator>) {
    return items.access().with_segments([&](const auto& contents, const auto& index) {
      const place at = index.locate(items.position() + first);
      const auto piece = detail::unwrap(contents(at.segment)) + at.rank;
      const std::int64_t length = lesser(limit, index.items_left(at));
      // A read-only iterator must not hand out the elements behind it.
      if constexpr (std::is_same_v<reference_t<Iterator>, value_t<Iterator>> &&
                    !std::is_same_v<reference_t<decltype(piece)>, value_t<Iterator>>) {
        return use(detail::make_mapped_iterator<false>(piece, same_position{}), length);
      } else {
        return use(piece, length);
      }
    });
  } else if constexpr (is_zip_v<Iterator>) {
    return ::cuda::std::apply(
        [&](const auto&... columns) {
          return detail::with_pieces(
              items.position() + first, limit,
              [&](std::int64_t length, const auto&... pieces) {
                return use(detail::make_zip(pieces...), length);
              },
              columns...);
        },
        items.access().columns);
  } else if constexpr (mapping<Iterator>::applies && spans_of<Iterator>.has_segments) {
    using map = mapping<Iterator>;
    return ::cuda::std::apply(
        [&](const auto&... columns) {
          return detail::with_pieces(
              map::origin(items) + first, limit,
              [&](std::int64_t length, const auto&... pieces) {
                return use(detail::make_map<value_t<Iterator>>(map::function(items), pieces...),
                           length);
              },
              columns...);
        },
        map::columns(items));
  } else if constexpr (detail::gathers_by_segments<Iterator>()) {
    const auto [base, indices] = adaptor<Iterator>::parts(items);
    return detail::with_piece(
        indices, first, limit,
        [&, from = detail::unwrap(base)](const auto& piece, std::int64_t length) {
          return use(detail::make_mapped_iterator<true>(
                         from, values_at<std::decay_t<decltype(piece)>>{piece}),
                     length);
        });
  } else {
    return use(detail::unwrap(items) + first, limit);
  }
}

//! Calls `use(done, length, pieces...)` for each piece of [first, first + count) in turn.
template <class Use, class... Iterators>
void for_each_piece(std::int64_t first, std::int64_t count, const Use& use,
                    const Iterators&... iterators) {
  for (std::int64_t done = 0; done < count;) {
    done += detail::with_pieces(
        first + done, count - done,
        [&](std::int64_t length, const auto&... pieces) {
          use(done, length, pieces...);
          return length;
        },
        iterators...);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
