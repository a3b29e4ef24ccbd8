// An operation that does not commute, and the plain loop of a reduction by segment.
#pragma once

#include "support.h"

#include <thrust_ext/reduce_segments.h>

#include <thrust_ext/matrix_shape.h>

namespace test {

//! The reduction of all items as one segment.
template <class Out, class T, class... Rest>
Out reduced(const std::vector<T>& items, Rest... rest) {
  const auto data = to_device(items);
  device<Out> out(1);
  ext::reduce_segments(data.begin(), ext::uniform_segments(1, static_cast<i64>(items.size())),
                       out.begin(), rest...);
  return to_host(out)[0];
}

//! x -> scale * x + shift. Composing these is associative and not commutative.
template <int Padding>
struct affine {
  std::uint32_t scale;
  std::uint32_t shift[1 + Padding];
};

struct compose {
  template <class Map>
  THRUST_EXT_HOST_DEVICE Map operator()(const Map& first, Map second) const {
    second.shift[0] += second.scale * first.shift[0];
    second.scale *= first.scale;
    return second;
  }
};

template <int Padding = 0>
std::vector<affine<Padding>> random_maps(i64 count) {
  std::mt19937 engine(7);
  return table(count, [&](i64) {
    return affine<Padding>{static_cast<std::uint32_t>(engine()) | 1U,
                           {static_cast<std::uint32_t>(engine())}};
  });
}

//! `counts` divide the rows of `shape`, and the result has its layout.
template <class T, class Item, class Operation>
std::vector<T> reduce_loop(const std::vector<Item>& items, const ext::matrix_shape& shape,
                           const ints& counts, const T& init, Operation operation) {
  const auto segments = static_cast<i64>(counts.size());
  std::vector<T> results(segments * shape.columns(), init);
  const longs ids = ids_of(counts);
  for (i64 i = 0; i < shape.rows(); ++i) {
    for (i64 j = 0; j < shape.columns(); ++j) {
      T& result =
          results[shape.is_row_major() ? (ids[i] * shape.columns()) + j : (j * segments) + ids[i]];
      result = operation(
          result, items[shape.is_row_major() ? (i * shape.columns()) + j : (j * shape.rows()) + i]);
    }
  }
  return results;
}

//! The highest level of the tree over the tiles that `giant_counts` reaches.
inline const char* const giant_path = !on_gpu       ? "fold: tree"
                                      : small_tests ? "fold: few tiles"
                                                    : "fold: deep tree";

inline ints giant_counts() {
  return {3, 5000, on_gpu && !small_tests ? 9000000 : 1100000, 0, 300000, 1};
}

}  // namespace test
