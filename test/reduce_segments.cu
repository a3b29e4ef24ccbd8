#include "support.h"

#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>

namespace test {
namespace {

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

template <class T, class Operation>
void check_reduce(const ints& counts, const std::vector<T>& items, const T& init,
                  Operation operation) {
  std::vector<T> expected(counts.size() + 1, init);
  const longs ids = ids_of(counts);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    expected[ids[i]] = operation(expected[ids[i]], items[i]);
  }
  expected.back() = T{};
  const auto device_counts = to_device(counts);
  const auto device_items = to_device(items);
  const auto runs = ext::segments_from_counts(device_counts.begin(), device_counts.end());
  auto out = to_device(std::vector<T>(expected.size()));
  CHECK((ext::reduce_segments(device_items.begin(), runs, out.begin(), init, operation) ==
         out.end() - 1));
  CHECK(first_difference(out, expected) == nowhere);
}

template <int Padding>
void check_composition(const ints& counts) {
  std::mt19937 engine(7);
  const auto draw = [&](i64) {
    return affine<Padding>{static_cast<std::uint32_t>(engine()) | 1U,
                           {static_cast<std::uint32_t>(engine())}};
  };
  check_reduce(counts, table(offsets_of(counts).back(), draw), draw(0), compose{});
}

TEST_CASE("an empty segment gets the initial value, and narrow items sum in the output's type") {
  const auto counts = to_device(ints{2, 0, 1});
  const auto runs = ext::segments_from_counts(counts.begin(), counts.end());
  device<int> out(3, -1);
  ext::reduce_segments(to_device(ints{1, 2, 3}).begin(), runs, out.begin());
  CHECK(to_host(out) == ints{3, 0, 3});
  ext::reduce_segments(to_device<std::uint8_t>({200, 200, 9}).begin(), runs, out.begin());
  CHECK(to_host(out) == ints{400, 0, 9});
}

TEST_CASE("each segment is reduced in order, with the initial value once") {
  for (const ints& counts : count_samples()) {
    CAPTURE(counts.size(), offsets_of(counts).back());
    check_reduce(counts, random_values(offsets_of(counts).back(), -99, 99, 1), 1000,
                 ::cuda::std::plus<>{});
    check_composition<0>(counts);
    check_composition<4>(counts);
  }
}

TEST_CASE("values too large for on-chip memory are reduced too") {
  check_composition<60>(join<int>({random_values(900, 0, 5, 2), {20000, 0, 1}}));
}

TEST_CASE("rows and columns are reduced in either layout") {
  for (const auto shape :
       {ext::row_major(300, 70), ext::column_major(300, 70), ext::row_major(3, 0)}) {
    const ints values = random_values(shape.size(), -99, 99, 3);
    ints by_row(shape.rows(), 5);
    ints by_column(shape.columns());
    for (i64 p = 0; p < shape.size(); ++p) {
      by_row[shape.is_row_major() ? p / 70 : p % 300] += values[p];
      by_column[shape.is_row_major() ? p % 70 : p / 300] += values[p];
    }
    const auto matrix = to_device(values);
    device<int> out(shape.rows());
    ext::reduce_rows(matrix.begin(), shape, out.begin(), 5);
    CHECK(to_host(out) == by_row);
    out.resize(shape.columns());
    ext::reduce_columns(matrix.begin(), shape, out.begin());
    CHECK(to_host(out) == by_column);
  }
}

TEST_CASE("host values may own memory") {
  const ints counts = {2, 0, 20000};
  const std::vector<std::string> items(20002, "ab");
  const auto runs = ext::segments_from_counts(counts.begin(), counts.end());
  std::vector<std::string> out(3);
  ext::reduce_segments(items.begin(), runs, out.begin(), std::string(">"), std::plus<>{});
  CHECK(out[0] == ">abab");
  CHECK(out[1] == ">");
  CHECK(out[2].size() == 40001);
}

}  // namespace
}  // namespace test
