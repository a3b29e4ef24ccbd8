#include "wrap_checks.h"

#include <thrust_ext/repeat_iterator.h>

#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

namespace test {
namespace {

TEST_CASE("narrow items are summed as numbers") {
  for (const i64 n : {i64{700}, many}) {
    for (const int threshold : {255, 2000, 60000}) {
      check_sums<std::uint16_t>(random_values<std::uint8_t>(n, 0, 255, 1),
                                ext::wrap_before(threshold));
      check_sums<i64>(random_values<std::int16_t>(n, -30000, INT16_MAX, 2),
                      ext::wrap_after(threshold));
    }
  }
  const auto bytes = to_device<std::uint8_t>({255, 255});
  device<std::uint16_t> out(2);
  const ext::wrap_state<std::uint8_t> nearly_full{65400, 1};
  auto state = nearly_full;
  CHECK_THROWS_AS(ext::wrap_scan(bytes.begin(), bytes.end(), out.begin(), 100000, state),
                  std::overflow_error);
  CHECK((state.sum == nearly_full.sum));
}

TEST_CASE("prefix sums past 2^64 lose nothing") {
  for (const i64 n : {i64{3000}, many}) {
    for (const int bits : {64, 60, 53, 51, 10}) {
      const auto items = random_values<std::uint64_t>(n, 0, UINT64_MAX >> (64 - bits), bits);
      check_sums<std::uint64_t>(items, ext::wrap_before(UINT64_MAX));
      check_sums<std::uint64_t>(items, ext::wrap_before(UINT64_MAX >> (bits < 60 ? 62 - bits : 2)));
    }
    // These sums fit no output type, but their segments are well defined.
    const auto mixed = random_values<i64>(n, INT64_MIN / 2, INT64_MAX, 3);
    check_segments(mixed, ext::wrap_before(INT64_MAX));
    check_segments(mixed, ext::wrap_before(0x1p72));
    check_segments(random_values<i64>(n, INT64_MIN, INT64_MAX, 4), ext::wrap_before(INT64_MIN));
  }
}

TEST_CASE("64-bit items of any size may follow small ones") {
  for (const i64 n : {i64{9000}, many}) {
    for (const int bits : {47, 48, 49, 50, 51, 62}) {
      // Stretches of 2^bits, on both sides of the sizes at which a CPU's sums widen.
      longs items = random_values<i64>(n, 0, 9, bits);
      for (i64 i = 1000; i < n; i += 3001) {
        std::fill_n(items.begin() + i, std::min<i64>(n - i, 1500), (i64{1} << bits) + (i % 2));
      }
      for (const i64 threshold : {i64{20}, (i64{1} << 62) + 1, INT64_MAX}) {
        check_sums<i64>(items, ext::wrap_before(threshold));
        check_sums<i64>(items, ext::wrap_before(threshold).max_items(1200));
      }
      check_segments(table(n, [&](i64 i) { return i < n / 2 ? -items[i] : 7 + items[i]; }),
                     ext::wrap_before(20));
    }
  }
}

TEST_CASE("a carried sum near the end of 64 bits stays exact, for computed input") {
  const auto ones = ext::make_cycle_iterator(thrust::counting_iterator<std::uint32_t>(1), 1);
  for (const i64 n : {100, 20000}) {
    const std::uint64_t threshold = UINT64_MAX - 5;
    const i64 room = n - 30;
    ext::wrap_state<std::uint32_t> state{threshold - room, 9};
    device<std::uint64_t> out(n);
    ext::wrap_scan(ones, ones + n, out.begin(), threshold, state);
    CHECK(first_difference(out, table(n, [&](i64 i) -> std::uint64_t {
                             return i - room + 1 + (i < room ? threshold : 0);
                           })) == nowhere);
    CHECK((state.sum == 30 && state.count == 30));
  }
}

TEST_CASE("an output of another kind takes exactly the sums that it can hold") {
  const auto scan = [](auto items, auto result) {
    std::vector<decltype(result)> out(items.size());
    ext::wrap_scan(items.begin(), items.end(), out.begin(), 1e30);
    return out.back();
  };
  CHECK(scan(ints{1 << 24, 2}, 0.0F) == 16777218.0F);
  CHECK_THROWS_AS(scan(ints{1 << 24, 1}, 0.0F), std::overflow_error);
  CHECK_THROWS_AS(scan(ints{1, -2}, 0U), std::overflow_error);
  CHECK(scan(std::vector<float>{1, 2}, 0) == 3);
  CHECK_THROWS_AS(scan(std::vector<float>{1, 0.5F}, 0), std::overflow_error);
  CHECK_THROWS_AS(scan(std::vector<double>{0.1}, 0.0F), std::overflow_error);
  CHECK(scan(std::vector<float>{0.1F}, 0.0) == static_cast<double>(0.1F));

  const ints items = {4, 5, 6};
  ints scaled(3);
  const auto scale = [factor = scaled.size()](i64 sum) { return static_cast<int>(sum * factor); };
  ext::wrap_scan(items.begin(), items.end(),
                 thrust::make_transform_output_iterator(scaled.begin(), scale), 10);
  CHECK(scaled == ints{12, 27, 18});

  ext::wrap_state<int> state;
  ext::wrap_scan(items.begin(), items.end(), thrust::make_discard_iterator(), 10, state);
  CHECK((state.sum == 6 && state.count == 1));
}

}  // namespace
}  // namespace test
