#include "sort_checks.h"

#include <thrust_ext/member_iterator.h>

#include <thrust/sort.h>

#include <atomic>
#include <string_view>

namespace test {
namespace {

enum class grade : std::int8_t { low = -1, middle, high };

//! By a ascending, b descending, c ascending.
template <class A, class B, class C>
void check_three(const std::vector<A>& a, const std::vector<B>& b, const std::vector<C>& c) {
  const auto n = static_cast<i64>(a.size());
  CAPTURE(n, sizeof(A), sizeof(B), sizeof(C));
  const ints expected = stable_order(n, [&](int i, int j) {
    if (comes_before(a[i], a[j], false) || comes_before(a[j], a[i], false)) {
      return comes_before(a[i], a[j], false);
    }
    return b[i] != b[j] ? b[j] < b[i] : comes_before(c[i], c[j], false);
  });
  auto da = to_device(a);
  auto db = to_device(b);
  auto dc = to_device(c);
  const auto keys = ext::zip(da, db, dc);
  const auto order = ext::order_by(ext::ascending, ext::descending, ext::ascending);
  CHECK(first_difference(argsorted(keys.begin(), n, order), expected) == nowhere);
  CHECK(first_difference(da, a) == nowhere);

  ext::soa_sort(keys.begin(), keys.end(), order);
  CHECK(first_difference(da, permuted(a, expected)) == nowhere);
  CHECK(first_difference(db, permuted(b, expected)) == nowhere);
  CHECK(first_difference(dc, permuted(c, expected)) == nowhere);
  const auto sorted = std::make_tuple(to_host(da), to_host(db), to_host(dc));
  const auto rows = ext::zip(std::get<0>(sorted), std::get<1>(sorted), std::get<2>(sorted));
  CHECK(thrust::is_sorted(rows.begin(), rows.end(), order));
}

std::vector<std::uint32_t> below_bits(i64 n, int bits, std::uint64_t seed) {
  return random_values<std::uint32_t>(
      n, 0, static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1), seed);
}

TEST_CASE("three keys sort on both sides of each word boundary") {
  for (const i64 n : sort_sizes()) {
    for (const int bits : {0, 16, 17, 48, 49, 64}) {
      check_three(below_bits(n, bits / 2, 1), below_bits(n, bits - (bits / 2), 2),
                  below_bits(n, bits == 0 ? 0 : 16, 3));
    }
  }
}

TEST_CASE("ties in the leading columns are finished by the later ones") {
  const i64 n = sort_sizes(1 << 22).back();
  const auto wide = below_bits(n, 32, 4);
  const auto repeated = [&](i64 times) { return table(n, [&](i64 i) { return wide[i / times]; }); };
  const auto few = table(n, [&](i64 i) { return wide[i % 100]; });
  const auto takes = [&](const char* path, const auto& first, const auto& second) {
    return takes_path(path, [&] { check_three(first, second, below_bits(n, 32, 5)); });
  };
  CHECK(takes("sort: leading bits", repeated(8), repeated(4)) == (on_gpu && !small_tests));
  CHECK(takes("sort: leading bits", few, wide) == (on_gpu && !small_tests));
  CHECK(takes("sort: all bits", few, few) == (on_gpu && !small_tests));
}

TEST_CASE("key types mix") {
  for (const i64 n : sort_sizes()) {
    const ints drawn = random_values(n, -1, 1, 6);
    const double specials[] = {-0.0, 0.0, std::nan(""), -std::nan(""), -HUGE_VAL, 1.5};
    check_three(table(n, [&](i64 i) { return specials[i % 6]; }),
                table(n, [&](i64 i) { return static_cast<grade>(drawn[i]); }),
                random_values<std::int16_t>(n, INT16_MIN, INT16_MAX, 7));
  }
}

TEST_CASE("a column of enums sorts by their values") {
  const ints drawn = random_values(100000, -1, 1, 7);
  const auto grades = table(100000, [&](i64 i) { return static_cast<grade>(drawn[i]); });
  auto keys = to_device(grades);
  ext::soa_sort(keys.begin(), keys.end());
  CHECK(first_difference(keys, permuted(grades, order_of(drawn))) == nowhere);
}

struct flags {
  bool open;
  std::uint8_t level;
};

TEST_CASE("a stock zip of members, bool among them, is a key") {
  const auto levels = random_values<std::uint8_t>(5000, 0, 255, 8);
  const auto rows = table(5000, [&](i64 i) { return flags{i % 3 == 0, levels[i]}; });
  const auto on_device = to_device(rows);
  const auto keys =
      thrust::make_zip_iterator(ext::make_member_iterator(on_device.begin(), &flags::open),
                                ext::make_member_iterator(on_device.begin(), &flags::level));
  CHECK(
      argsorted(keys, 5000, ext::descending) ==
      order_of(table(5000, [&](i64 i) { return (rows[i].open ? 256 : 0) + rows[i].level; }), true));
}

TEST_CASE("pairs and standard tuples are keys of several columns") {
  const i64 n = 20000;
  const ints minor = random_values(n, 0, 9, 10);
  const float specials[] = {std::nanf(""), 2, -0.0F, 0, -std::nanf(""), -1, 2};
  const auto major = table(n, [&](i64 i) { return specials[i % 7]; });
  const auto order = ext::order_by(ext::ascending, ext::descending);
  const ints by_minor = order_of(minor, true);
  const ints expected = permuted(by_minor, order_of(permuted(major, by_minor)));

  const auto pairs =
      to_device(table(n, [&](i64 i) { return ::cuda::std::make_pair(major[i], minor[i]); }));
  CHECK(first_difference(argsorted(pairs.begin(), n, order), expected) == nowhere);
  CHECK(order(pairs[5], pairs[0]));

  const auto on_host = table(n, [&](i64 i) { return std::make_pair(major[i], minor[i]); });
  ints indices(n);
  ext::argsort(on_host.begin(), on_host.end(), indices.begin(), order);
  CHECK(first_difference(indices, expected) == nowhere);

  // The references that `tie` holds would not outlive the row of a zip.
  auto columns = std::make_tuple(major, minor, order_of(ints(n)));
  const auto rows = ext::zip(std::get<0>(columns), std::get<1>(columns), std::get<2>(columns));
  const auto key_of = [](const auto& row) {
    return std::tie(::cuda::std::get<0>(row), ::cuda::std::get<1>(row));
  };
  ext::soa_sort_by(rows.begin(), rows.end(), key_of, order);
  CHECK(first_difference(std::get<2>(columns), expected) == nowhere);
}

TEST_CASE("the shares of any number of CPU threads merge stably, and lose no row among NaNs") {
  const thrust::host_system_tag system;
  auto executor = ext::detail::make_executor(system);
  for (const i64 length : {1, 7, 63, 143, 200, 333, 334, 500, 999, 1000}) {
    for (const bool has_nans : {false, true}) {
      const int n = 1000;
      const ints drawn = random_values(n, 0, 99, length);
      const auto keys =
          table(n, [&](i64 i) { return has_nans && drawn[i] < 9 ? std::nan("") : drawn[i]; });
      const auto less = [&](int a, int b) { return keys[a] < keys[b]; };
      const ints rows = order_of(ints(n));
      ints order = rows;
      for (i64 first = 0; first < n; first += length) {
        std::stable_sort(order.begin() + first, order.begin() + std::min<i64>(first + length, n),
                         less);
      }
      ints spare(n);
      const int* const first =
          ext::detail::merge_shares(executor, order.data(), spare.data(), n, length, less);
      const ints merged(first, first + n);
      CHECK(std::is_permutation(merged.begin(), merged.end(), rows.begin()));
      CHECK((has_nans || merged == order_of(keys)));
    }
  }
}

struct by_final_digit {
  THRUST_EXT_HOST_DEVICE bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct name {
  int letters[10];
  THRUST_EXT_HOST_DEVICE bool operator<(const name& other) const {
    return letters[9] < other.letters[9];
  }
};

TEST_CASE("any comparator and any key type get a stable comparison sort") {
  const ints numbers = random_values(20000, 0, 999, 9);
  auto keys = to_device(numbers);
  ext::soa_sort(keys.begin(), keys.end(), by_final_digit{});
  CHECK(to_host(keys) ==
        permuted(numbers, order_of(table(20000, [&](i64 i) { return numbers[i] % 10; }))));

  const auto names =
      to_device(table(20000, [&](i64 i) { return name{{0, 0, 0, 0, 0, 0, 0, 0, 0, numbers[i]}}; }));
  CHECK(argsorted(names.begin(), 20000, ext::descending) == order_of(numbers, true));
}

TEST_CASE("a comparing sort on the host computes a small key once") {
  const ints numbers = random_values(20000, 0, 999, 9);
  ints rows = numbers;
  std::atomic<int> calls = 0;
  const auto key_of = [&](int row) {
    ++calls;
    return row;
  };
  ext::soa_sort_by(rows.begin(), rows.end(), key_of, by_final_digit{});
  CHECK(calls == 20000);
  CHECK(rows == permuted(numbers, order_of(table(20000, [&](i64 i) { return numbers[i] % 10; }))));
}

TEST_CASE("host keys and values may own memory") {
  std::vector<std::string> keys = {"pear", std::string(50, 'z'), "apple", "pear"};
  std::vector<std::string> values = {"0", "1", "2", "3"};
  const auto both = ext::zip(keys, values);
  ext::soa_sort_by_key(keys.begin(), keys.end(), both.begin(), std::greater<>{});
  CHECK(values == std::vector<std::string>{"1", "0", "3", "2"});
  CHECK(keys.back() == "apple");
}

TEST_CASE("the merge sort is stable on both sides of its tiles and passes") {
  for (const i64 n : {2, 11, 12, 352, 353, 2816, 2817, 11264, 50001,
                      small_tests ? 3
                      : on_gpu    ? (1 << 22) + 3
                                  : 4}) {
    const ints numbers = random_values(n, 0, 999, 11);
    auto keys = to_device(numbers);
    const ints expected = order_of(table(n, [&](i64 i) { return numbers[i] % 10; }));
    ints found;
    CHECK(takes_path("sort: merge", [&] {
            found = argsorted(keys.begin(), n, by_final_digit{});
          }) == (on_gpu && n > 2816));
    CHECK(first_difference(found, expected) == nowhere);
    ext::soa_sort(keys.begin(), keys.end(), by_final_digit{});
    CHECK(first_difference(keys, permuted(numbers, expected)) == nowhere);
  }
}

struct plain_less {
  THRUST_EXT_HOST_DEVICE bool operator()(float a, float b) const { return a < b; }
};

TEST_CASE("a comparator that is no order loses no row") {
  const i64 n = 20000;
  auto values = random_values(n, 0.0F, 1.0F, 12);
  for (i64 i = 0; i < n; i += 7) {
    values[i] = std::nanf("");
  }
  const ints numbers = order_of(ints(n));
  auto keys = to_device(values);
  auto rows = to_device(numbers);
  message_of<std::invalid_argument>(
      [&] { ext::soa_sort_by_key(keys.begin(), keys.end(), rows.begin(), plain_less{}); });
  ints found = to_host(rows);
  CHECK(first_difference(keys, permuted(values, found)) == nowhere);
  std::sort(found.begin(), found.end());
  CHECK(first_difference(found, numbers) == nowhere);
}

TEST_CASE("a key may point into its row of a zip") {
  std::vector<std::string> names = {"pear", "fig", "apple", "kiwi"};
  ints numbers = {0, 1, 2, 3};
  const auto rows = ext::zip(names, numbers);
  ext::soa_sort_by(rows.begin(), rows.end(),
                   [](const auto& row) { return std::string_view(::cuda::std::get<0>(row)); });
  CHECK(names == std::vector<std::string>{"apple", "fig", "kiwi", "pear"});
  CHECK(numbers == ints{2, 1, 3, 0});
}

}  // namespace
}  // namespace test
