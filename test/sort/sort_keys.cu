#include "sort_checks.h"

#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/sort.h>
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <limits>

namespace test {

//! Another library's number, of which only `numeric_limits` says that it has NaNs.
struct meters {
  double value;

  THRUST_EXT_HOST_DEVICE bool operator<(const meters& other) const { return value < other.value; }
  THRUST_EXT_HOST_DEVICE bool operator==(const meters& other) const { return value == other.value; }
};

}  // namespace test

template <>
struct std::numeric_limits<test::meters> : std::numeric_limits<double> {};

namespace test {
namespace {

using floats = std::vector<float>;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

template <class T, class... Order>
ints argsort_of(const std::vector<T>& keys, Order... order) {
  const auto on_device = to_device(keys);
  return argsorted(on_device.begin(), static_cast<i64>(keys.size()), order...);
}

TEST_CASE("small argsorts have their known answers") {
  CHECK(argsort_of(ints{6, 4, 3, 5}) == ints{2, 1, 3, 0});
  CHECK(argsort_of(ints{1, 3, 1, 3}, ext::descending) == ints{1, 3, 0, 2});
  CHECK(argsort_of(floats{2, -nan, 1, nan}) == ints{2, 0, 1, 3});
  CHECK(argsort_of(floats{2, nan, 5, 2}, ext::descending) == ints{2, 0, 3, 1});
  CHECK(argsort_of(floats{0.0F, -0.0F, 0.0F, -1}) == ints{3, 0, 1, 2});
}

TEST_CASE("a key of any type with NaNs has them last") {
  const std::vector<meters> keys = {{2}, {nan}, {5}, {-nan}, {1}};
  CHECK(argsort_of(keys) == ints{4, 0, 2, 1, 3});
  CHECK(argsort_of(keys, ext::descending) == ints{2, 0, 4, 1, 3});
}

TEST_CASE("the order objects compare integers with floats as mathematical numbers") {
  constexpr i64 large = i64{1} << 53;
  CHECK((ext::ascending(0x1p53, large + 1) && ext::descending(16777217, 0x1p24F)));
  CHECK((ext::ascending(large, nan) && !ext::ascending(-0.0, i64{0})));
}

TEST_CASE("less and greater mean ascending and descending") {
  const floats keys = {-nan, 2, 5, 2};
#if THRUST_VERSION < 300100
  CHECK(argsort_of(keys, thrust::greater<float>{}) == ints{2, 1, 3, 0});
#endif
  CHECK(argsort_of(keys, std::less<>{}) == ints{1, 3, 2, 0});
  CHECK(argsort_of(keys, ::cuda::std::less<float>{}) == ints{1, 3, 2, 0});
  CHECK(argsort_of(keys, std::greater<float>{}) ==
        ints{2, 1, 3, 0});  // NOLINT(modernize-use-transparent-functors)
  CHECK(argsort_of(keys, ::cuda::std::greater<>{}) == ints{2, 1, 3, 0});
}

template <class T, class Order>
void check_column(const std::vector<T>& keys, Order direction) {
  CAPTURE(sizeof(T), keys.size(), Order::descends(0));
  const ints order = order_of(keys, Order::descends(0));
  CHECK(first_difference(argsort_of(keys, direction), order) == nowhere);
  auto sorted = to_device(keys);
  auto values =
      to_device(table(static_cast<i64>(keys.size()), [](i64 i) { return static_cast<int>(i); }));
  ext::soa_sort_by_key(sorted.begin(), sorted.end(), values.begin(), direction);
  CHECK(first_difference(values, order) == nowhere);
  CHECK(first_difference(sorted, permuted(keys, order)) == nowhere);
}

TEST_CASE("integer keys of any range sort as std::stable_sort does") {
  for (const i64 n : sort_sizes()) {
    check_column(ints(n, 7), ext::descending);
    check_column(random_values(n, -5, 5, 1), ext::ascending);
    check_column(random_values(n, 0, 65535, 2), ext::descending);
    check_column(random_values(n, -70000, -300, 3), ext::ascending);
    check_column(random_values<i64>(n, INT64_MIN, INT64_MAX, 4), ext::descending);
    check_column(random_values<i64>(n, i64{1} << 40, (i64{1} << 40) + (i64{1} << 32), 5),
                 ext::descending);
  }
  for (const i64 n : sort_sizes(1 << 23)) {
    check_column(random_values(n, INT32_MIN, INT32_MAX, 6), ext::ascending);
    // A sample misses the one key that needs every bit.
    check_column(join<int>({random_values(n, 0, 255, 7), {INT32_MIN}}), ext::ascending);
  }
}

//! Random numbers, a tenth of them replaced by the first `kinds` special values.
template <class T>
std::vector<T> special_values(i64 n, std::size_t kinds) {
  using limits = std::numeric_limits<T>;
  const T specials[] = {0,
                        -T{0},
                        limits::infinity(),
                        -limits::infinity(),
                        limits::denorm_min(),
                        -limits::denorm_min(),
                        limits::quiet_NaN(),
                        -limits::quiet_NaN(),
                        -limits::signaling_NaN()};
  auto values = random_values<T>(n, -1000, 1000, 8);
  for (i64 i = 0; i < n; i += 10) {
    values[i] = specials[(i / 10) % kinds];
  }
  return values;
}

TEST_CASE("floating-point keys sort in the documented order and keep their bits") {
  for (const i64 n : sort_sizes()) {
    for (const std::size_t kinds : {6, 9}) {
      check_column(special_values<float>(n, kinds), ext::ascending);
      check_column(special_values<float>(n, kinds), ext::descending);
      check_column(special_values<double>(n, kinds), ext::descending);
    }
  }
}

#ifdef __CUDACC__
TEST_CASE("keys that CUB would sort slowly or wrongly are prepared in place") {
  if (small_tests) {
    SKIP("too long for racecheck");
  }
  const i64 n = 1 << 21;
  CHECK(takes_path("sort: shifted keys",
                   [&] { check_column(random_values(n, -5, 5, 1), ext::descending); }));
  CHECK(takes_path("sort: NaNs aside", [&] { check_column(floats(n, -nan), ext::ascending); }));
  check_column(random_values(n, -1.99F, -1.0F, 2), ext::descending);
}

TEST_CASE("half and bfloat16 keys sort as their float values do") {
  const i64 n = sort_sizes().back();
  const floats drawn = special_values<float>(n, 9);
  const auto check = [&](auto zero) {
    const auto keys = table(n, [&](i64 i) { return decltype(zero)(drawn[i]); });
    const floats rounded = table(n, [&](i64 i) { return static_cast<float>(keys[i]); });
    const ints order = order_of(rounded, true);
    CHECK(first_difference(argsort_of(keys, ext::descending), order) == nowhere);
    auto sorted = to_device(keys);
    ext::soa_sort(sorted.begin(), sorted.end(), ext::descending);
    CHECK(first_difference(sorted, permuted(keys, order)) == nowhere);
  };
  check(__half{});
  check(__nv_bfloat16{});
}
#endif

TEST_CASE("the order objects make stock searches agree with the sort") {
  auto keys = to_device(floats{nan, 1, -0.0F, 7, -nan, 0.0F});
  ext::soa_sort(keys.begin(), keys.end(), ext::descending);
  const floats on_host = to_host(keys);
  CHECK(thrust::is_sorted(on_host.begin(), on_host.end(), ext::descending));
  CHECK(thrust::lower_bound(keys.begin(), keys.end(), 0.0F, ext::descending) - keys.begin() == 2);
  CHECK(thrust::lower_bound(keys.begin(), keys.end(), nan, ext::descending) - keys.begin() == 4);
  device<float> merged(12);
  thrust::merge(keys.begin(), keys.end(), keys.begin(), keys.end(), merged.begin(),
                ext::descending);
  CHECK(first_difference(take(merged.begin(), 8), floats{7, 7, 1, 1, -0.0F, 0.0F, -0.0F, 0.0F}) ==
        nowhere);

  CHECK(ext::descending(keys[0], keys[1]));
  CHECK(ext::ascending(-1, 1U));
  CHECK(ext::ascending(1, 1.5F));
  const auto order = ext::order_by(ext::ascending, ext::descending);
  CHECK(order(::cuda::std::make_tuple(1, 5.0), ::cuda::std::make_tuple(1, 4.0)));
  CHECK(!order(::cuda::std::make_tuple(2, 5.0), ::cuda::std::make_tuple(1, 4.0)));
}

TEST_CASE("an index type too narrow for the rows is refused") {
  const ints keys(257);
  std::vector<std::uint8_t> indices(257);
  CHECK(message_of<std::overflow_error>([&] {
          ext::argsort(keys.begin(), keys.end(), indices.begin());
        }) == "thrust_ext: the index type cannot hold 256, the last of 257 rows");
  ext::argsort(keys.begin(), keys.end() - 1, indices.begin());
  CHECK(indices[255] == 255);
}

TEST_CASE("a plain key column is sorted where it lies, and may be its own values") {
  const auto numbers = random_values<std::int16_t>(50001, -300, 300, 11);
  const auto expected = permuted(numbers, order_of(numbers, true));
  auto keys = to_device(numbers);
  CHECK(takes_path("sort: direct",
                   [&] { ext::soa_sort(keys.begin(), keys.end(), ext::descending); }));
  CHECK(first_difference(keys, expected) == nowhere);
  keys = to_device(numbers);
  ext::soa_sort_by_key(keys.begin(), keys.end(), keys.begin(), ext::descending);
  CHECK(first_difference(keys, expected) == nowhere);
}

}  // namespace
}  // namespace test
