// The tiles of a fold on the CPU systems, each by one thread and in the fold's `carry` throughout.
#pragma once

#include <thrust_ext/detail/iterator/piece.h>
#include <thrust_ext/detail/primitives/fold/tiles.h>

#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Fold, class Items>
typename Fold::carry lifted(const Fold& fold, const Items& items, std::int64_t i) {
  return fold.widen(fold.lift(detail::read(items, i)));
}

//! Items [first, last), of which there is at least one.
template <class Fold, class Items>
typename Fold::carry fold_range(const Fold& fold, const Items& items, std::int64_t first,
                                std::int64_t last) {
  auto sum = detail::lifted(fold, items, first);
  detail::for_each_piece(
      first + 1, last - first - 1,
      [&](std::int64_t /*done*/, std::int64_t length, auto piece) {
        auto own = std::move(sum);
        for (std::int64_t k = 0; k < length; ++k) {
          own = fold.join(own, detail::lifted(fold, piece, k));
        }
        sum = std::move(own);
      },
      items);
  return sum;
}

//! The positions of one segment in one tile.
struct tile_part {
  std::int64_t segment;
  std::int64_t first;
  std::int64_t last;
  bool is_front;  // the segment began before the tile
  bool is_tail;   // it ends in a later one
};

template <class Index, class Visit>
void for_each_part(const Index& index, std::int64_t tile, std::int64_t tile_size,
                   const Visit& visit) {
  const std::int64_t first = tile * tile_size;
  const std::int64_t last = first + lesser(tile_size, index.item_count() - first);
  if (first == last) {
    return;
  }
  tile_part part{index.segment_of(first), first, 0, false, false};
  part.is_front = index.offset(part.segment) < first;
  while (true) {
    const std::int64_t end = index.offset(part.segment + 1);
    part.last = lesser(end, last);
    part.is_tail = end - first >= tile_size;
    visit(part);
    if (part.last == last) {
      return;
    }
    part = {index.segment_after(part.segment), end, 0, false, false};
  }
}

//! The carries of some consecutive columns, on the stack.
template <class Carry>
class column_carries {
 public:
  static constexpr std::int64_t capacity =
      larger<std::size_t>(host_accumulator_bytes / sizeof(Carry), 1);

  column_carries(std::int64_t count, const Carry& filler) : count_(count) {
    std::uninitialized_fill_n(at, count, filler);
  }
  column_carries(const column_carries&) = delete;
  column_carries& operator=(const column_carries&) = delete;
  ~column_carries() { std::destroy_n(at, count_); }

  union {
    Carry at[capacity];
  };

 private:
  std::int64_t count_;
};

//! Columns [first, first + count) of one tile of rows. One column is a flat range.
template <class Items, class Index, class Ends, class Sink>
void reduce_tile_on_host(const Items& items, const Index& index, const Ends& ends, const Sink& sink,
                         std::int64_t tile, std::int64_t first, std::int64_t count) {
  const auto& fold = ends.fold;
  const std::int64_t columns = ends.columns.value();
  const auto close = [&](const tile_part& part, std::int64_t column,
                         const typename Ends::carry& sum) {
    if (part.is_tail || part.is_front) {
      (part.is_tail ? ends.tails : ends.fronts)[(tile * columns) + column] = sum;
    } else {
      sink.finish((part.segment * columns) + column, sum);
    }
  };
  if (columns == 1) {
    detail::for_each_part(index, tile, ends.tile_size.value(), [&](const tile_part& part) {
      close(part, 0, detail::fold_range(fold, items, part.first, part.last));
    });
    return;
  }
  column_carries<typename Ends::carry> sums(count, detail::lifted(fold, items, 0));
  detail::for_each_part(index, tile, ends.tile_size.value(), [&](const tile_part& part) {
    for (std::int64_t row = part.first; row < part.last; ++row) {
      const auto take = [&](std::int64_t done, std::int64_t length, auto piece) {
        auto* const own = sums.at + done;
        for (std::int64_t k = 0; k < length && row == part.first; ++k) {
          own[k] = detail::lifted(fold, piece, k);
        }
        for (std::int64_t k = 0; k < length && row != part.first; ++k) {
          own[k] = fold.join(own[k], detail::lifted(fold, piece, k));
        }
      };
      detail::for_each_piece((row * columns) + first, count, take, items);
    }
    for (std::int64_t k = 0; k < count; ++k) {
      close(part, first + k, sums.at[k]);
    }
  });
}

template <class Items, class Index, class Ends>
void fold_tail_on_host(const Items& items, const Index& index, const Ends& ends,
                       std::int64_t tile) {
  const std::int64_t first = tile * ends.tile_size.value();
  const std::int64_t last = first + ends.tile_size.value();
  ends.tails[tile] = detail::fold_range(
      ends.fold, items, larger(first, index.offset(index.segment_of(last - 1))), last);
}

template <bool IsExclusive, class Items, class Index, class Ends, class Sink>
void scan_tile_on_host(const Items& items, const Index& index, const Ends& ends, const Sink& sink,
                       std::int64_t tile) {
  const auto& fold = sink.fold;
  // `sum` includes the part's first item, and `whole(sum)` adds what it lacks of earlier tiles.
  const auto scan = [&](const tile_part& part, [[maybe_unused]] const auto& opening,
                        typename Ends::carry sum, const auto& whole) {
    if constexpr (IsExclusive) {
      sink.put(part.first, opening());
    } else {
      sink.finish(part.first, whole(sum));
    }
    const auto take = [&](std::int64_t done, std::int64_t length, auto to, auto from) {
      auto own = std::move(sum);
      for (std::int64_t k = 0; k < length; ++k) {
        auto next = fold.join(own, detail::lifted(fold, from, k));
        const auto result =
            sink.convert(part.first + 1 + done + k, fold.finish(whole(IsExclusive ? own : next)));
        if (sink.may_write()) {
          detail::write(to, k, result);
        }
        own = std::move(next);
      }
      sum = std::move(own);
    };
    detail::for_each_piece(part.first + 1, part.last - part.first - 1, take, sink.out, items);
  };
  detail::for_each_part(index, tile, ends.tile_size.value(), [&](const tile_part& part) {
    const auto as_it_is = [](const auto& sum) -> const auto& { return sum; };
    const auto first = detail::lifted(fold, items, part.first);
    if (!part.is_front) {
      scan(part, [&] { return fold.empty(); }, first, as_it_is);
      return;
    }
    const auto carried = detail::carry_into(ends, index, tile);
    const auto opening = [&] { return fold.finish(carried.before); };
    if constexpr (adds_reals_v<typename Ends::fold_type>) {
      scan(part, opening, first, [&](const auto& sum) { return carried.with(fold, sum); });
    } else {
      scan(part, opening, carried.with(fold, first), as_it_is);
    }
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
