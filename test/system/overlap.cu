#include "wrap_checks.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

namespace test {
namespace {

TEST_CASE("an output over its own input gives the result of reading first") {
  auto values = to_device(ints{7, 8, 9, 0, 0, 0});
  auto counts = to_device(ints{3, 1, 2, 0, 0, 0});
  ext::expand(counts.begin(), counts.begin() + 3, values.begin(), values.begin(), values.end());
  CHECK(to_host(values) == ints{7, 7, 7, 8, 9, 9});
  ext::expand(counts.begin(), counts.begin() + 3, counts.begin(), counts.begin(), counts.end());
  CHECK(to_host(counts) == ints{3, 3, 3, 1, 2, 2});

  auto items = to_device(ints{1, 2, 4, 9});
  ext::reduce_segments(items.begin(), from_counts({0, 0, 2, 1}), items.begin());
  CHECK(to_host(items) == ints{0, 0, 3, 4});

  const auto shape = ext::row_major(2, 2);
  auto matrix = to_device(ints{1, 2, 3, 4});
  ext::transform_with_row(ext::make_transpose_iterator(matrix.begin(), shape), shape,
                          to_device(ints{10, 20}).begin(), matrix.begin(), ::cuda::std::plus<>{});
  CHECK(to_host(matrix) == ints{11, 23, 12, 24});
}

struct first_of_row {
  const int* matrix;
  THRUST_EXT_HOST_DEVICE int operator()(i64 row) const { return matrix[row * 3]; }
};

TEST_CASE("a broadcast operand is safe whatever its iterator") {
  auto matrix = to_device(ints{1, 2, 3, 4, 5, 6});
  const auto column =
      thrust::make_transform_iterator(thrust::counting_iterator<i64>(0), first_of_row{raw(matrix)});
  ext::transform_with_column(matrix.begin(), ext::row_major(2, 3), column, matrix.begin(),
                             ::cuda::std::minus<>{});
  CHECK(to_host(matrix) == ints{0, 1, 2, 0, 1, 2});
}

TEST_CASE("a scan may write a place before or after its items, and copies them only then") {
  const i64 n = small_tests ? 20000 : on_gpu ? 1 << 24 : 1 << 20;
  const ints items = random_values(n, 0, 9, 1);
  const ints expected = wrap_loop<int>(items, ext::wrap_before(20)).sums;
  for (const int shift : {-1, 0, 1}) {
    auto data = to_device(join<int>({{0}, items, {0}}));
    const auto first = data.begin() + 1;
    CHECK(takes_path("overlap copy",
                     [&] { ext::wrap_scan(first, first + n, first + shift, 20); }) == (shift != 0));
    CHECK(first_difference(take(first + shift, n), expected) == nowhere);
  }
}

TEST_CASE("a refused scan in place leaves its input as it was") {
  for (const i64 n : {i64{4}, i64{3000}, many}) {
    for (const int threshold : {20, 127}) {
      auto items = random_values<std::int8_t>(n, 1, threshold == 20 ? 9 : 1, 2);
      items[n - 1] = items[n - 2] = items[n - 3] = -100;
      auto data = to_device(items);
      CHECK_THROWS_AS(ext::wrap_scan(data.begin(), data.end(), data.begin(), threshold),
                      std::overflow_error);
      CHECK(first_difference(data, items) == nowhere);
    }
  }
}

TEST_CASE("stock copies through our iterators may overlap") {
  const auto shape = ext::row_major(70, 90);
  const ints before = random_values(shape.size(), 0, 999, 3);
  const auto check = [&](const auto& make_input, const auto& source_of) {
    auto data = to_device(before);
    thrust::copy_n(make_input(data), shape.size(), data.begin());
    CHECK(first_difference(
              data, table(shape.size(), [&](i64 i) { return before[source_of(i)]; })) == nowhere);
  };
  check([&](auto& data) { return ext::make_transpose_iterator(data.begin(), shape); },
        [](i64 i) { return (i % 70 * 90) + (i / 70); });
  check([](auto& data) { return ext::make_repeat_iterator(data.begin(), 3); },
        [](i64 i) { return i / 3; });
  check([](auto& data) { return ext::make_cycle_iterator(data.begin() + 5, 7); },
        [](i64 i) { return 5 + (i % 7); });
  const auto runs = from_counts(ints(900, 7));
  check([&](auto& data) { return ext::make_expand_iterator(data.begin(), runs); },
        [](i64 i) { return i / 7; });
  const auto rows = to_device(table(70, [](i64 i) { return 69 - i; }));
  check(
      [&](auto& data) {
        return ext::make_row_gather_iterator(data.begin(), shape, rows.begin(), rows.end());
      },
      [](i64 i) { return ((69 - (i / 90)) * 90) + (i % 90); });
}

TEST_CASE("a gather or scatter may have its base in the other range") {
  const auto starts = to_device(ints{4, 0});
  const auto runs = from_counts({2, 4});
  auto data = to_device(ints{10, 11, 12, 13, 14, 15});
  const auto intervals = ext::make_interval_iterator(data.begin(), starts.begin(), runs);
  thrust::copy_n(intervals, 6, data.begin());
  CHECK(to_host(data) == ints{14, 15, 10, 11, 12, 13});
  thrust::copy_n(data.begin(), 6, intervals);
  CHECK(to_host(data) == ints{10, 11, 12, 13, 14, 15});

  const auto backwards = to_device(ints{3, 2, 1, 0});
  const auto gather = thrust::make_permutation_iterator(data.begin(), backwards.begin());
  thrust::sequence(data.begin(), data.end(), 1);
  ext::inclusive_scan_segments(gather, ext::uniform_segments(1, 4), data.begin());
  CHECK(take(data.begin(), 4) == ints{4, 7, 9, 10});
  ext::wrap_scan(data.begin(), data.begin() + 4, gather, 100);
  CHECK(take(data.begin(), 4) == ints{30, 20, 11, 4});
}

struct same_row {
  template <class Row>
  THRUST_EXT_HOST_DEVICE Row operator()(Row row) const {
    return row;
  }
};

TEST_CASE("a row of references is read before it is assigned to its own columns") {
  const ints first = random_values(1000, 0, 99, 1);
  const ints second = random_values(1000, 0, 99, 2);
  auto a = to_device(first);
  auto b = to_device(second);
  const auto rows = ext::zip(a, b);
  thrust::transform(rows.begin(), rows.end(), ext::zip(b, a).begin(), same_row{});
  CHECK((to_host(a) == second && to_host(b) == first));
  thrust::transform(rows.begin(), rows.end(), thrust::make_zip_iterator(b.begin(), a.begin()),
                    same_row{});
  CHECK((to_host(a) == first && to_host(b) == second));
}

TEST_CASE("an output that transforms may overlap the input of a transform") {
  const ints before = random_values(50000, 0, 99, 1);
  auto data = to_device(before);
  thrust::copy_n(ext::make_repeat_iterator(data.begin(), 2), 50000,
                 thrust::make_transform_output_iterator(data.begin(), ::cuda::std::negate<>{}));
  CHECK(first_difference(data, table(50000, [&](i64 i) { return -before[i / 2]; })) == nowhere);
}

struct point {
  int x;
  int y;
};

TEST_CASE("the memory behind each kind of iterator is found") {
  ints a(100);
  ints b(100);
  std::vector<point> points(10);
  const auto relation = [](const auto& input, const auto& out) -> std::string {
    const auto found = ext::detail::overlap_of(input, 10, out, 10);
    return found.is_out_of_step ? "out of step" : found.exists ? "in step" : "apart";
  };
  const auto shape = ext::row_major(5, 2);
  const auto pitched = [&](int first, int pitch) {
    return ext::make_pitched_iterator(a.data() + first, shape, ext::leading_dimension{pitch});
  };
  CHECK(relation(a.begin(), a.data() + 10) == "apart");
  CHECK(relation(a.begin(), a.data() + 9) == "out of step");
  CHECK(relation(a.cbegin(), a.data()) == "in step");
  CHECK(relation(a.rend() - 10, a.begin()) == "out of step");
  CHECK(relation(ext::zip(a, b).begin(), thrust::make_zip_iterator(b.begin(), a.begin())) ==
        "in step");
  CHECK(relation(ext::zip(a, b).begin() + 1, b.begin()) == "out of step");
  CHECK(relation(pitched(0, 4), pitched(0, 4)) == "in step");
  CHECK(relation(pitched(0, 4), pitched(0, 3)) == "out of step");
  CHECK(relation(pitched(0, 4), a.begin() + 17) == "out of step");
  CHECK(relation(pitched(0, 4), a.begin() + 18) == "apart");
  CHECK(relation(ext::make_transpose_iterator(a.cbegin(), shape),
                 ext::make_transpose_iterator(a.begin(), shape)) == "in step");
  CHECK(relation(ext::make_repeat_iterator(a.begin(), 5), a.begin() + 2) == "apart");
  CHECK(relation(ext::make_row_broadcast_iterator(a.begin(), shape), a.begin() + 1) ==
        "out of step");
  CHECK(relation(ext::make_column_broadcast_iterator(a.begin(), shape), a.begin() + 5) == "apart");
  CHECK(relation(ext::make_padded_iterator(a.begin(), ext::uniform_segments(2, 20), 5, 0),
                 a.begin() + 39) == "out of step");
  CHECK(relation(ext::make_interval_iterator(b.begin(), a.begin(), ext::uniform_segments(2, 5)),
                 a.begin() + 1) == "out of step");
  CHECK(relation(ext::make_member_iterator(points.begin(), &point::x),
                 ext::make_member_iterator(points.begin(), &point::y)) == "in step");
}

TEST_CASE("bits that share a word are written by one thread") {
  const i64 n = 100003;
  const ints keys = random_values(n, 0, 99, 4);
  for (int round = 0; round < (on_gpu ? 1 : 20); ++round) {
    ints sorted = keys;
    std::vector<bool> flags(n);
    std::transform(keys.begin(), keys.end(), flags.begin(), [](int key) { return key % 2 == 1; });
#ifdef __CUDACC__
    const auto policy = thrust::host;
#else
    const auto policy = thrust::device;
#endif
    ext::soa_sort_by_key(policy, sorted.begin(), sorted.end(), flags.begin());
    CHECK(std::equal(sorted.begin(), sorted.end(), flags.begin(),
                     [](int key, bool flag) { return flag == (key % 2 == 1); }));
  }
  std::vector<bool> flags;
  ints numbers;
  STATIC_CHECK(ext::detail::shares_words_v<decltype(ext::zip(numbers, flags).begin())>);
  STATIC_CHECK(!ext::detail::shares_words_v<decltype(device<bool>().begin())>);
}

}  // namespace
}  // namespace test
