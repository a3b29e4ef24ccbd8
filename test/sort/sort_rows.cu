#include "sort_checks.h"

#include <thrust_ext/member_iterator.h>
#include <thrust_ext/permute.h>

#include <tuple>

namespace test {
namespace {

template <int Bytes>
struct record {
  std::uint8_t bytes[Bytes];
};

//! Values whose every byte depends on the row.
template <class T>
std::vector<T> column(i64 n, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<T> values(n);
  auto* const bytes = reinterpret_cast<std::uint8_t*>(values.data());
  std::generate_n(bytes, n * sizeof(T), [&] { return static_cast<std::uint8_t>(engine()); });
  return values;
}

template <class... Ts, std::size_t... Columns>
void check_columns(const ints& keys, std::index_sequence<Columns...> /*columns*/) {
  const auto n = static_cast<i64>(keys.size());
  CAPTURE(n, sizeof...(Ts), (sizeof(Ts) + ...));
  const ints order = order_of(keys);
  std::tuple<device<Ts>...> columns;
  ((std::get<Columns>(columns) = to_device(column<Ts>(n, Columns))), ...);
  auto sorted = to_device(keys);
  ext::soa_sort_by_key(sorted.begin(), sorted.end(),
                       ext::zip(std::get<Columns>(columns)...).begin());
  CHECK(first_difference(sorted, permuted(keys, order)) == nowhere);
  CHECK(longs{first_difference(std::get<Columns>(columns),
                               permuted(column<Ts>(n, Columns), order))...} ==
        longs(sizeof...(Ts), nowhere));
}

//! With keys that are sorted where they lie, and keys that are packed first.
template <class... Ts>
void check_values(i64 n) {
  check_columns<Ts...>(random_values(n, 0, 1 << 30, 1), std::index_sequence_for<Ts...>{});
  check_columns<Ts...>(random_values(n, -99, 99, 2), std::index_sequence_for<Ts...>{});
}

template <class... Ts>
void check_four_times(i64 n) {
  check_values<Ts..., Ts..., Ts..., Ts...>(n);
}

TEST_CASE("rows of every width move whole") {
  for (const i64 n : sort_sizes()) {
    check_values<std::uint8_t>(n);
    check_values<float, record<3>>(n);
    check_values<std::uint8_t, double>(n);
  }
  for (const i64 n : {i64{129}, sort_sizes(1 << 19).back()}) {
    check_four_times<double, std::uint8_t, float, record<32>, std::int16_t, double, record<3>,
                     double>(n);
  }
  check_values<record<33>, int, record<4096>>(700);
}

TEST_CASE("descending sorts keep zipped values with their keys") {
  auto keys = to_device(ints{2, 4, 1, 3});
  auto values = to_device(ints{20, 40, 10, 30});
  ext::soa_sort_by_key(keys.begin(), keys.end(), thrust::make_zip_iterator(values.begin()),
                       std::greater<>{});
  CHECK(to_host(values) == ints{40, 30, 20, 10});
}

TEST_CASE("a column may be among both the keys and the values") {
  for (const i64 n : sort_sizes()) {
    const ints keys = random_values(n, 0, 1 << 30, 3);
    const ints order = order_of(keys);
    const ints others = column<int>(n, 4);
    auto a = to_device(keys);
    ext::soa_sort_by_key(a.begin(), a.end(), a.begin());
    CHECK(first_difference(a, permuted(keys, order)) == nowhere);

    a = to_device(keys);
    auto b = to_device(others);
    ext::soa_sort_by_key(a.begin(), a.end(), ext::zip(b, a, b).begin());
    CHECK(first_difference(a, permuted(keys, order)) == nowhere);
    CHECK(first_difference(b, permuted(others, order)) == nowhere);
  }
}

struct large {
  int key;
  int payload[255];
};

struct key_of_large {
  THRUST_EXT_HOST_DEVICE int operator()(const large& row) const { return row.key; }
};

TEST_CASE("large structs sort by a function or by a member") {
  auto rows = column<large>(3, 5);
  rows[0].key = 3;
  rows[1].key = 1;
  rows[2].key = 2;
  auto by_function = to_device(rows);
  ext::soa_sort_by(by_function.begin(), by_function.end(), key_of_large{});
  CHECK(first_difference(by_function, permuted(rows, {1, 2, 0})) == nowhere);

  auto by_field = to_device(rows);
  ext::soa_sort_by(by_field.begin(), by_field.end(), &large::key);
  CHECK(first_difference(by_field, permuted(rows, {1, 2, 0})) == nowhere);

  auto by_member = to_device(rows);
  const auto keys = ext::make_member_iterator(by_member.begin(), &large::key);
  ext::soa_sort_by_key(keys, keys + 3, by_member.begin());
  CHECK(first_difference(by_member, permuted(rows, {1, 2, 0})) == nowhere);
}

struct bin_of_point {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<int, int> operator()(
      const ::cuda::std::tuple<int, int, int>& point) const {
    return {::cuda::std::get<0>(point) / 100, ::cuda::std::get<1>(point) / 100};
  }
};

TEST_CASE("points sort by a computed bin, ties in their first order") {
  const ints x = random_values(5000, 0, 999, 6);
  const ints y = random_values(5000, 0, 999, 7);
  auto dx = to_device(x);
  auto dy = to_device(y);
  auto dz = to_device(table(5000, [](i64 i) { return static_cast<int>(i); }));
  const auto points = ext::zip(dx, dy, dz);
  ext::soa_sort_by(points.begin(), points.end(), bin_of_point{});
  const ints order = order_of(table(5000, [&](i64 i) { return (x[i] / 100 * 10) + (y[i] / 100); }));
  CHECK(to_host(dz) == order);
  CHECK(to_host(dx) == permuted(x, order));
}

TEST_CASE("soa_permute gathers in place, with repeats, and refuses a bad index") {
  const ints values = column<int>(3000, 8);
  const ints picks = random_values(3000, 0, 2999, 9);
  auto a = to_device(values);
  auto indices = to_device(picks);
  const auto rows = ext::zip(a, indices);
  ext::soa_permute(rows.begin(), rows.end(), indices.begin());
  CHECK(to_host(a) == permuted(values, picks));
  CHECK(to_host(indices) == permuted(picks, picks));

  for (const int bad : {-1, 3000}) {
    indices[2000] = indices[2500] = bad;
    CHECK(message_of<std::invalid_argument>([&] {
            ext::soa_permute(rows.begin(), rows.end(), indices.begin());
          }) == "thrust_ext: the index at position 2000, " + std::to_string(bad) +
                    ", is outside [0, 3000)");
    CHECK(to_host(a) == permuted(values, picks));
  }
}

}  // namespace
}  // namespace test
