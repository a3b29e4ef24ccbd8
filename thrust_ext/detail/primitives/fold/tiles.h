// Joins what the tiles of a fold leave open.
//
// Positions, or rows, 0 to n are cut into equal tiles, and the end of the last segment counts as
// one more start. A tile finishes each segment that lies between two of its starts. It leaves a
// *front*, the fold of what precedes its first start, and a *tail*, that of what follows its last.
// A tile with no start leaves all of it as its tail.
//
// Above the tails is a tree of the folds of each 32, so one thread joins any range of them in few
// steps. A GPU leaves the tree out where there are few tiles, and has a warp join each range.
// Either shape depends on the sizes alone, so results repeat bit for bit.
#pragma once

#include <thrust_ext/detail/primitives/fold/sink.h>
#include <thrust_ext/detail/primitives/tuning.h>
#include <thrust_ext/detail/system/scratch_objects.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The starts among `N` positions from `first`, a multiple of `N`. The end of the last segment is
//! one, and so is every later position, which keeps what is loaded there from being joined.
template <int N, class Index>
THRUST_EXT_HOST_DEVICE start_bits starts_up_to_end(const Index& index, std::int64_t first) {
  constexpr auto all = static_cast<std::uint32_t>(low_bits(N));
  const std::int64_t left = index.item_count() - first;
  if (left < 0) {
    return {all, 0};
  }
  start_bits starts = index.template starts_at<N>(first);
  if (left < N) {
    starts.bits |= all & (~0U << left);
  }
  return starts;
}

//! `Part` is the fold's `local` or its `carry`. Each tile has one for each column.
template <class Fold, class Part>
struct open_ends {
  using fold_type = Fold;
  using carry = typename Fold::carry;
  static constexpr std::int64_t fan = std::int64_t{1} << carry_fan_shift;

  Fold fold;
  std::int64_t tile_count;
  divisor tile_size;
  divisor columns;
  int levels = 0;  // above the tails
  Part* fronts = nullptr;
  Part* tails = nullptr;
  carry* nodes = nullptr;  // level after level

  //! No segment spans more than `longest` positions. With 0 there is no tree.
  open_ends(const Fold& folding, std::int64_t tiles, std::int64_t size, std::int64_t column_count,
            std::int64_t longest)
      : fold(folding), tile_count(tiles), tile_size(size), columns(column_count) {
    while (lesser(tiles, longest / size) >> (carry_fan_shift * levels) >= 2 * fan) {
      ++levels;
    }
  }

  //! The last tile's tail is never wanted.
  THRUST_EXT_HOST_DEVICE std::int64_t count_at(int level) const {
    return (tile_count - 1) >> (carry_fan_shift * level);
  }

  //! Where the nodes of a level, from 1, start.
  THRUST_EXT_HOST_DEVICE std::int64_t start_of(int level) const {
    std::int64_t start = 0;
    for (int below = 1; below < level; ++below) {
      start += count_at(below) * columns.value();
    }
    return start;
  }

  THRUST_EXT_EITHER_SIDE
  template <class T>
  THRUST_EXT_HOST_DEVICE carry as_carry(const T& part) const {
    if constexpr (std::is_same_v<T, carry>) {
      return part;
    } else {
      return fold.widen(part);
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE carry entry(int level, std::int64_t i, std::int64_t column) const {
    const std::int64_t at = (i * columns.value()) + column;
    return level == 0 ? as_carry(tails[at]) : nodes[start_of(level) + at];
  }

  //! `sum`, joined with entries [first, last) of a level.
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE carry join_level(carry sum, int level, std::int64_t first,
                                          std::int64_t last, std::int64_t column) const {
    return level == 0 ? join_entries(sum, tails + column, first, last)
                      : join_entries(sum, nodes + start_of(level) + column, first, last);
  }

  //! The tails of tiles [first, last), of which there is at least one. They are joined as the tree
  //! would join them if there were no others, so one more tail of 0 leaves a sum of floats as it
  //! was, and a positive one never lowers it.
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE carry join_tails(std::int64_t first, std::int64_t last,
                                          std::int64_t column) const {
    // At each level `left` stands for entry `first`, and `right` for the part of entry `last`.
    carry left = entry(0, first, column);
    carry right = left;
    bool has_right = false;
    int level = 0;
    for (; level < levels && first / fan != last / fan; ++level, first /= fan, last /= fan) {
      left = join_level(left, level, first + 1, ((first / fan) + 1) * fan, column);
      if (const std::int64_t group = last / fan * fan; group < last) {
        const carry whole = join_level(entry(level, group, column), level, group + 1, last, column);
        right = has_right ? fold.join(whole, right) : whole;
        has_right = true;
      }
    }
    left = join_level(left, level, first + 1, last, column);
    return has_right ? fold.join(left, right) : left;
  }

 private:
  THRUST_EXT_EITHER_SIDE
  template <class T>
  THRUST_EXT_HOST_DEVICE carry join_entries(carry sum, const T* entries, std::int64_t first,
                                            std::int64_t last) const {
    THRUST_EXT_UNROLL_BY(8)
    for (std::int64_t i = first; i < last; ++i) {
      sum = fold.join(sum, as_carry(entries[i * columns.value()]));
    }
    return sum;
  }
};

//! A node that spans several segments is never wanted, and is left out.
template <class Ends, class Index>
struct build_node {
  Ends ends;
  Index index;
  int level;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const auto [node, column] = ends.columns.divide(i);
    if constexpr (!Ends::fold_type::commutes) {
      const std::int64_t size = ends.tile_size.value() << (carry_fan_shift * level);
      if (index.offset(index.segment_of(node * size) + 1) < (node + 1) * size) {
        return;
      }
    }
    const std::int64_t first = node * Ends::fan;
    ends.nodes[ends.start_of(level) + i] = ends.join_level(
        ends.entry(level - 1, first, column), level - 1, first + 1, first + Ends::fan, column);
  }
};

//! The scratch of `open_ends`.
template <class Fold, class Part, class Executor>
class open_ends_storage {
 public:
  using ends_type = open_ends<Fold, Part>;

  open_ends_storage(Executor& executor, const ends_type& shape)
      : executor_(&executor),
        ends_(shape),
        count_(shape.tile_count > 1 ? shape.tile_count * shape.columns.value() : 0),
        parts_(executor, 2 * count_),
        nodes_(executor, shape.start_of(shape.levels + 1)) {
    ends_.fronts = parts_.data();
    ends_.tails = parts_.data() + count_;
    ends_.nodes = nodes_.data();
  }

  //! Makes objects of values that are more than their bytes.
  template <class Make>
  void construct([[maybe_unused]] const Make& make) {
    if constexpr (!std::is_trivially_copyable_v<Part>) {
      parts_.construct(make);
      nodes_.construct(make);
    }
  }

  const ends_type& ends() const { return ends_; }

  //! Once the tails are written.
  template <class Index>
  void build_tree(const Index& index) const {
    for (int level = 1; level <= ends_.levels; ++level) {
      THRUST_EXT_TRACE(level == 1 ? "fold: tree" : "fold: deep tree");
      executor_->for_each(ends_.count_at(level) * ends_.columns.value(),
                          build_node<ends_type, Index>{ends_, index, level});
    }
  }

 private:
  Executor* executor_;
  ends_type ends_;
  std::int64_t count_;
  scratch_objects<Part, Executor> parts_;
  scratch_objects<typename Fold::carry, Executor> nodes_;
};

//! Who joins a range of tails: here one thread, and in cuda/join.cuh a warp, whose first lane
//! leads. `span` is the number of tails that the whole segment has.
struct lone_joiner {
  THRUST_EXT_EITHER_SIDE
  template <class Ends>
  THRUST_EXT_HOST_DEVICE static typename Ends::carry join(const Ends& ends, std::int64_t first,
                                                          std::int64_t last, std::int64_t /*span*/,
                                                          std::int64_t column) {
    return ends.join_tails(first, last, column);
  }

  THRUST_EXT_HOST_DEVICE static bool leads() { return true; }
};

template <class Index, class Sink>
struct fill_if_empty {
  Index index;
  divisor columns;
  Sink sink;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t segment = columns.quotient(i);
    if (index.offset(segment) == index.offset(segment + 1)) {
      sink.put(i, sink.fold.empty());
    }
  }
};

//! For each column of each tile but the first: finishes the segment that began earlier, if it ends
//! in this tile.
template <class Ends, class Index, class Sink>
struct finish_open_segment {
  Ends ends;
  Index index;
  Sink sink;

  THRUST_EXT_EITHER_SIDE
  template <class Joiner = lone_joiner>
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i, Joiner /*joiner*/ = {}) const {
    const auto [before, column] = ends.columns.divide(i);
    const std::int64_t tile = before + 1;
    const std::int64_t first = tile * ends.tile_size.value();
    const std::int64_t segment = index.segment_of(first - 1);
    const std::int64_t own = index.offset(segment + 1) - first;
    if (own < ends.tile_size.value()) {
      const std::int64_t from = ends.tile_size.quotient(index.offset(segment));
      const auto earlier = Joiner::join(ends, from, tile, tile - from, column);
      if (!Joiner::leads()) {
        return;
      }
      sink.finish(
          (segment * ends.columns.value()) + column,
          own == 0
              ? earlier
              : ends.fold.join(earlier,
                               ends.as_carry(ends.fronts[(tile * ends.columns.value()) + column])));
    }
  }
};

//! What a scan carries into a tile whose first position starts no segment.
template <class Fold, class Part, bool = adds_reals_v<Fold>>
struct tile_carry {
  typename Fold::carry before;

  //! Given the fold of the tile's first items.
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE typename Fold::carry with(const Fold& fold, const Part& inner) const {
    if constexpr (std::is_same_v<Part, typename Fold::carry>) {
      return fold.join(before, inner);
    } else {
      return fold.join(before, fold.widen(inner));
    }
  }
};

//! The next tile's carry is not rounded as this one's last result would be. So where a segment goes
//! on, results are kept from passing that carry, and end on it. That moves them by a rounding at
//! most, whatever the items' signs.
template <class Fold, class Part>
struct tile_carry<Fold, Part, true> {
  using carry = typename Fold::carry;

  carry before;
  carry after{};
  Part tail{};
  bool goes_on = false;

  THRUST_EXT_HOST_DEVICE carry with(const Fold& /*fold*/, Part inner) const {
    const carry sum = before + inner;
    return goes_on && (inner == tail || (inner < tail && after < sum)) ? after : sum;
  }
};

template <class Ends>
using tile_carry_t =
    tile_carry<typename Ends::fold_type, std::remove_pointer_t<decltype(Ends::tails)>>;

THRUST_EXT_EITHER_SIDE
template <class Joiner = lone_joiner, class Ends, class Index>
THRUST_EXT_HOST_DEVICE tile_carry_t<Ends> carry_into(const Ends& ends, const Index& index,
                                                     std::int64_t tile) {
  const std::int64_t segment = index.segment_of((tile * ends.tile_size.value()) - 1);
  const std::int64_t first = ends.tile_size.quotient(index.offset(segment));
  const std::int64_t last = ends.tile_size.quotient(index.offset(segment + 1) - 1);
  const std::int64_t span = larger(last, tile) - first;
  tile_carry_t<Ends> found{Joiner::join(ends, first, tile, span, 0)};
  if constexpr (adds_reals_v<typename Ends::fold_type>) {
    if (tile < last) {
      found = {found.before, Joiner::join(ends, first, tile + 1, span, 0), ends.tails[tile], true};
    }
  }
  return found;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
