// `thrust::copy`, `copy_n` and `transform` with our iterators, which the library takes over.
#include "support.h"

#include <thrust_ext/detail/primitives/transform/spans.h>
#include <thrust_ext/thrust_ext.h>

#include <thrust/for_each.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>
#include <thrust/zip_function.h>
#include <catch2/catch_template_test_macros.hpp>

namespace test {
namespace {

//! Copies positions [skip, n) to an output `shift` elements past a cache line.
template <class T, class Iterator>
void check_copy(Iterator first, const std::vector<T>& expected, i64 skip, i64 shift) {
  const auto n = static_cast<i64>(expected.size());
  skip = std::min(skip, n);
  CAPTURE(sizeof(T), n, skip, shift);
  const auto framed =
      join<T>({std::vector<T>(shift, 77), {expected.begin() + skip, expected.end()}, {77}});
  device<T> out(framed.size(), 77);
  CHECK(takes_path("stock call", [&] {
          CHECK((thrust::copy(first + skip, first + n, out.begin() + shift) == out.end() - 1));
        }) == (n > skip));
  CHECK(first_difference(out, framed) == nowhere);
#ifndef __CUDACC__
  // The work of the GPU's threads, one after another.
  namespace detail = ext::detail;
  thrust::fill(out.begin(), out.end(), 77);
  const detail::span_transform<detail::passing::copies, T*, detail::same_value, Iterator> transform(
      n - skip, raw(out) + shift, {}, first + skip);
  for (i64 thread = 0; thread < transform.thread_count(); ++thread) {
    transform(thread);
  }
  CHECK(first_difference(out, framed) == nowhere);
#endif
}

TEMPLATE_TEST_CASE("copies of the segment iterators equal the loop at any alignment", "",
                   std::uint8_t, int) {
  i64 turn = 0;
  for (const ints& counts : count_samples()) {
    const auto runs = from_counts(counts);
    const longs ids = ids_of(counts);
    const longs ranks = ranks_of(counts);
    const longs offsets = offsets_of(counts);
    const i64 n = runs.item_count();
    const auto values = random_values<TestType>(n + runs.segment_count() + 9, 0, 255, 1);
    const ints starts = random_values(runs.segment_count(), 0, 9, 2);
    const auto base = to_device(values);
    const auto device_starts = to_device(starts);
    const i64 skip = turn % 3 == 0 ? 0 : turn;
    const i64 shift = turn++ % 2 * 5;
    check_copy(ext::make_expand_iterator(base.begin(), runs),
               table(n, [&](i64 i) { return values[ids[i]]; }), skip, shift);
    check_copy(ext::make_interval_iterator(base.begin(), device_starts.begin(), runs),
               table(n, [&](i64 i) { return values[starts[ids[i]] + ranks[i]]; }), skip, shift);
    const i64 width = 1 + (turn * 7 % 40);
    check_copy(ext::make_padded_iterator(base.begin(), runs, width, 9),
               table(runs.segment_count() * width,
                     [&](i64 i) {
                       return i % width < counts[i / width]
                                  ? values[offsets[i / width] + (i % width)]
                                  : TestType{9};
                     }),
               skip, shift);
  }
}

TEMPLATE_TEST_CASE("copies of the matrix iterators equal the loop at any width and alignment", "",
                   std::uint8_t, int) {
  i64 turn = 0;
  for (const i64 width : {1, 2, 3, 4, 15, 16, 17, 24, 255, 4099}) {
    const i64 lines = (small_tests ? 9000 : 70000) / width;
    const i64 n = lines * width;
    const auto shape = ext::row_major(lines, width);
    const auto values = random_values<TestType>(lines * (width + 4), 0, 255, 3);
    const ints picks = random_values(lines, 0, static_cast<int>(lines) - 1, 4);
    const auto base = to_device(values);
    const auto rows = to_device(picks);
    const auto at = [&](auto source) {
      return table(n, [&](i64 i) { return values[source(i / width, i % width)]; });
    };
    for (const i64 skip : {i64{0}, ++turn}) {
      const i64 shift = skip % 3;
      check_copy(ext::make_column_broadcast_iterator(base.begin(), shape),
                 at([](i64 i, i64) { return i; }), skip, shift);
      check_copy(ext::make_row_broadcast_iterator(base.begin(), shape),
                 at([](i64, i64 j) { return j; }), skip, shift);
      check_copy(ext::make_pitched_iterator(base.data(), shape, ext::leading_dimension{width + 4}),
                 at([&](i64 i, i64 j) { return (i * (width + 4)) + j; }), skip, shift);
      check_copy(ext::make_row_gather_iterator(base.begin(), shape, rows.begin(), rows.end()),
                 at([&](i64 i, i64 j) { return (picks[i] * width) + j; }), skip, shift);
      check_copy(ext::make_row_gather_iterator(base.begin(), ext::column_major(lines, width),
                                               rows.begin(), rows.end()),
                 table(n, [&](i64 p) { return values[(p / lines * lines) + picks[p % lines]]; }),
                 skip, shift);
    }
  }
}

TEMPLATE_TEST_CASE("a whole transpose goes through tiles, as input or output", "", std::uint8_t,
                   double) {
  for (const i64 rows : {1, 2, 3, 31, 64, 65, 127, 128, 130, 5000}) {
    for (const i64 columns : {1, 2, 24, 63, 64, 100, 129, rows < 200 ? 4100 : 5}) {
      CAPTURE(rows, columns);
      const auto shape = ext::row_major(rows, columns);
      const auto values = random_values<TestType>(shape.size(), 0, 255, 5);
      const auto expected =
          table(shape.size(), [&](i64 i) { return values[(i % rows * columns) + (i / rows)]; });
      auto matrix = to_device(values);
      const auto transposed = ext::make_transpose_iterator(matrix.begin(), shape);
      device<TestType> out(shape.size());
      CHECK(
          takes_path("transpose", [&] { thrust::copy_n(transposed, shape.size(), out.begin()); }));
      CHECK(first_difference(out, expected) == nowhere);
      thrust::fill(matrix.begin(), matrix.end(), 0);
      CHECK(takes_path("transpose", [&] { thrust::copy(out.begin(), out.end(), transposed); }));
      CHECK(first_difference(matrix, values) == nowhere);
    }
  }
}

TEST_CASE("rows are repeated by counts, and scattered back") {
  auto matrix = to_device(ints{1, 2, 3, 4, 5, 6});
  const auto runs = from_counts({2, 0, 1});
  const auto ids = ext::make_segment_id_iterator(runs);
  CHECK(take(ext::make_row_gather_iterator(matrix.begin(), ext::row_major(3, 2), ids, ids + 3),
             6) == ints{1, 2, 1, 2, 5, 6});

  for (const i64 width : {3, 8}) {
    const auto shape = ext::row_major(1000, width);
    const auto values = to_device(random_values(shape.size(), 0, 999, 6));
    const auto rows = to_device(table(1000, [](i64 i) { return i * 7 % 1000; }));
    matrix.assign(shape.size(), 0);
    const auto scattered =
        ext::make_row_gather_iterator(matrix.begin(), shape, rows.begin(), rows.end());
    thrust::copy(values.begin(), values.end(), scattered);
    CHECK(take(scattered, shape.size()) == to_host(values));
    CHECK(matrix[7 * width] == values[width]);
  }
}

TEST_CASE("zipped columns of different sizes are expanded together") {
  const ints counts = random_values(5000, 0, 9, 7);
  const longs ids = ids_of(counts);
  const auto n = static_cast<i64>(ids.size());
  const auto runs = from_counts(counts);
  const auto bytes = random_values<std::uint8_t>(5000, 0, 255, 8);
  const auto reals = random_values(5000, 0.0, 1.0, 9);
  auto a = to_device(bytes);
  auto b = to_device(reals);
  const auto device_counts = to_device(counts);
  for (const bool is_eager : {false, true}) {
    device<std::uint8_t> x(n);
    device<double> y(n + 1);
    const ext::range shifted(y.begin() + 1, n);
    const auto out = ext::zip(x, shifted);
    if (is_eager) {
      ext::expand(device_counts.begin(), device_counts.end(), ext::zip(a, b).begin(), out.begin(),
                  out.end());
    } else {
      thrust::copy_n(ext::make_expand_iterator(ext::zip(a, b).begin(), runs), n, out.begin());
    }
    CHECK(first_difference(x, table(n, [&](i64 i) { return bytes[ids[i]]; })) == nowhere);
    CHECK(first_difference(take(y.begin() + 1, n),
                           table(n, [&](i64 i) { return reals[ids[i]]; })) == nowhere);
  }
}

struct own_position {
  const int* first;
  THRUST_EXT_HOST_DEVICE int operator()(const int& element, int other) const {
    return static_cast<int>(&element - first) + other;
  }
};

TEST_CASE("a transform equals the stock one, and hands over the stored elements themselves") {
  const i64 n = 30001;
  auto items = to_device(random_values(n, 0, 999, 10));
  const auto repeated = ext::make_repeat_iterator(items.begin(), 3);
  const auto hidden = thrust::make_transform_iterator(repeated, ext::detail::same_value{});
  const auto check = [&](auto operation) {
    device<int> ours(n);
    device<int> stock(n);
    CHECK(takes_path("stock call", [&] {
      thrust::transform(items.begin(), items.end(), repeated, ours.begin(), operation);
    }));
    CHECK(!takes_path("stock call", [&] {
      thrust::transform(items.begin(), items.end(), hidden, stock.begin(), operation);
    }));
    CHECK(first_difference(ours, to_host(stock)) == nowhere);
  };
  check(::cuda::std::minus<>{});
  check(own_position{raw(items)});
}

template <class Iterator>
struct copy_in_thread {
  Iterator first;
  int* out;
  THRUST_EXT_HOST_DEVICE void operator()(int /*only*/) const {
    thrust::copy_n(thrust::device, first, 4, out);
  }
};

TEST_CASE("copies in device code, to the host and to an inserter still work") {
  auto items = to_device(ints{1, 2});
  const auto repeated = ext::make_repeat_iterator(items.begin(), 2);
  device<int> out(4);
  thrust::for_each_n(items.begin(), 1,
                     copy_in_thread<std::decay_t<decltype(repeated)>>{repeated, raw(out)});
  CHECK(to_host(out) == ints{1, 1, 2, 2});

  ints on_host(4);
  thrust::copy_n(repeated, 4, on_host.begin());
  ints appended;
  thrust::copy_n(ext::make_cycle_iterator(on_host.begin() + 1, 2), 3, std::back_inserter(appended));
  CHECK(appended == ints{1, 2, 1});
}

TEST_CASE("iterators that a zip_function combines are read by spans") {
  for (const i64 width : {1, 3, 4, 50, 64}) {
    const auto shape = ext::row_major(301, width);
    const ints cells = random_values(shape.size(), 0, 99, 1);
    const ints weights = random_values(shape.rows(), 0, 9, 2);
    const auto matrix = to_device(cells);
    const auto column = to_device(weights);
    auto weighted = thrust::make_transform_iterator(
        thrust::make_zip_iterator(matrix.begin(),
                                  ext::make_column_broadcast_iterator(column.begin(), shape)),
        thrust::make_zip_function(::cuda::std::multiplies<>{}));
    STATIC_CHECK(ext::detail::mapping<std::decay_t<decltype(weighted)>>::applies);
    const auto expected = table(shape.size(), [&](i64 i) { return cells[i] * weights[i / width]; });
    const auto zeros = ext::make_cycle_iterator(thrust::counting_iterator<int>(0), 1);
    device<int> out(shape.size() - 1);
    thrust::transform(weighted + 1, weighted + shape.size(), zeros, out.begin(),
                      ::cuda::std::plus<>{});
    CHECK(first_difference(out, ints(expected.begin() + 1, expected.end())) == nowhere);
  }
}

}  // namespace
}  // namespace test
