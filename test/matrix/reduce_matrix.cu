#include "fold_checks.h"

#include <thrust_ext/detail/primitives/fold/rows.h>
#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/row_gather_iterator.h>

#include <cmath>

namespace test {
namespace {

template <class T, class Operation>
void check_axes(const ext::matrix_shape& shape, const std::vector<T>& values, const T& init,
                Operation operation) {
  CAPTURE(shape.rows(), shape.columns(), shape.is_row_major());
  const auto matrix = to_device(values);
  auto out = to_device(std::vector<T>(shape.columns()));
  CHECK((ext::reduce_columns(matrix.begin(), shape, out.begin(), init, operation) == out.end()));
  CHECK(first_difference(out, reduce_loop(values, shape, {static_cast<int>(shape.rows())}, init,
                                          operation)) == nowhere);

  const auto turned = shape.is_row_major() ? ext::column_major(shape.columns(), shape.rows())
                                           : ext::row_major(shape.columns(), shape.rows());
  out = to_device(std::vector<T>(shape.rows()));
  CHECK((ext::reduce_rows(matrix.begin(), shape, out.begin(), init, operation) == out.end()));
  CHECK(first_difference(out, reduce_loop(values, turned, {static_cast<int>(shape.columns())}, init,
                                          operation)) == nowhere);
}

TEST_CASE("rows and columns are reduced in order, in either layout") {
  for (const i64 width : {0, 1, 2, 3, 24, 63, 64, 65, 1000, 4099}) {
    for (const i64 lines :
         {i64{0}, i64{1}, i64{64}, (small_tests ? 20000 : 300000) / (width + 1)}) {
      check_axes(ext::row_major(lines, width), random_values(lines * width, -99, 99, 3), 5,
                 ::cuda::std::plus<>{});
      check_axes(ext::column_major(width, lines), random_maps(lines * width), affine<0>{5, {9}},
                 compose{});
    }
  }
}

TEST_CASE("short rows are interleaved where the operation commutes") {
  for (const i64 width : {3, 24, 1001}) {
    const auto shape = ext::row_major((1100000 / width) + 1, width);
    CHECK(takes_path("fold: interleaved", [&] {
            check_axes(shape, random_values(shape.size(), -1e6F, -1.0F, 4), -HUGE_VALF,
                       ::cuda::maximum<>{});
          }) == on_gpu);
  }
}

TEST_CASE("the rows of each segment are reduced column by column") {
  const auto small = to_device(ints{1, 2, 3, 4, 5, 6});
  device<int> sums(6);
  ext::reduce_row_segments(small.begin(), ext::row_major(3, 2), from_counts({2, 0, 1}),
                           sums.begin());
  CHECK(to_host(sums) == ints{4, 6, 0, 0, 5, 6});
  CHECK(message_of<std::invalid_argument>([&] {
          ext::reduce_row_segments(small.begin(), ext::row_major(2, 3), from_counts({2, 0, 1}),
                                   sums.begin());
        }) == "thrust_ext: the segments hold 3 rows, but the matrix has 2");

  int turn = 0;
  for (const ints& counts : count_samples()) {
    const auto runs = from_counts(counts);
    const i64 width = runs.item_count() > 100000 ? 2 : 1 + (turn++ % 6);
    for (const auto shape :
         {ext::row_major(runs.item_count(), width), ext::column_major(runs.item_count(), width)}) {
      CAPTURE(counts.size(), shape.rows(), width, shape.is_row_major());
      const auto maps = random_maps(shape.size());
      const auto matrix = to_device(maps);
      auto out = to_device(std::vector<affine<0>>(counts.size() * width));
      ext::reduce_row_segments(matrix.begin(), shape, runs, out.begin(), affine<0>{5, {9}},
                               compose{});
      CHECK(first_difference(out, reduce_loop(maps, shape, counts, affine<0>{5, {9}}, compose{})) ==
            nowhere);
    }
  }
}

TEST_CASE("over a row gather it is an embedding bag") {
  const auto shape = ext::row_major(50, 12);
  const ints weights = random_values(shape.size(), -99, 99, 5);
  const ints counts = random_values(200, 0, 90, 6);
  const auto runs = from_counts(counts);
  const ints picks = random_values(runs.item_count(), 0, 49, 7);
  const auto picked = ext::row_major(runs.item_count(), 12);

  const auto table_on_device = to_device(weights);
  const auto rows = to_device(picks);
  device<int> bags(counts.size() * 12);
  ext::reduce_row_segments(
      ext::make_row_gather_iterator(table_on_device.begin(), shape, rows.begin(), rows.end()),
      picked, runs, bags.begin());
  const ints gathered =
      table(picked.size(), [&](i64 p) { return weights[(picks[p / 12] * 12) + (p % 12)]; });
  CHECK(first_difference(bags, reduce_loop(gathered, picked, counts, 0, std::plus<>{})) == nowhere);
}

#ifndef __CUDACC__
TEST_CASE("the GPU's threads for rows give the loop's sums when run on the host") {
  namespace detail = ext::detail;
  const ints counts = join<int>({random_values(50, 1, 9, 8), {5000, 64, 1}});
  const auto runs = from_counts(counts);
  const auto shape = ext::row_major(runs.item_count(), 8);
  const ints values = random_values(shape.size(), -99, 99, 9);
  longs sums(counts.size() * 8);

  auto executor = detail::make_executor(thrust::host);
  const auto index = detail::index_of(runs);
  auto fold = detail::make_fold<int, i64*>(0, std::plus<>{});
  const detail::fold_sink<decltype(fold), i64*> sink{fold, sums.data()};
  detail::reduce_in_tiles<i64>(executor, values.data(), index, 8, sink, 64, [&](const auto& ends) {
    using threads =
        detail::reduce_row_tile<4, const int*, std::decay_t<decltype(index)>,
                                std::decay_t<decltype(ends)>, std::decay_t<decltype(sink)>>;
    executor.for_each(ends.tile_count * 2,
                      threads{values.data(), index, ends, sink, detail::divisor(2)});
  });
  CHECK(sums == reduce_loop(values, shape, counts, i64{0}, std::plus<>{}));
}
#endif

}  // namespace
}  // namespace test
