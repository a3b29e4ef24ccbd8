// Wide keys, whose leading bits are sorted first, and the arithmetic of the kernels that finish
// them.
#include "sort_checks.h"

#include <thrust_ext/detail/sort/costs.h>
#include <thrust_ext/detail/sort/lengths.h>

namespace test {
namespace {

namespace gpu = ext::detail::gpu;

const i64 key_count = on_gpu && !small_tests ? (1 << 22) + 77 : 20000;

template <class T, class Order>
void check_path(const char* path, const std::vector<T>& keys, Order order) {
  CAPTURE(path, Order::descends(0));
  const ints expected = order_of(keys, Order::descends(0));
  auto sorted = to_device(keys);
  const bool argsort_took_it = takes_path(path, [&] {
    CHECK(first_difference(argsorted(sorted.begin(), key_count, order), expected) == nowhere);
  });
  auto values = to_device(order_of(ints(key_count)));
  const bool sort_took_it = takes_path(
      path, [&] { ext::soa_sort_by_key(sorted.begin(), sorted.end(), values.begin(), order); });
  // Small inputs have routes of their own.
  CHECK((small_tests || (argsort_took_it == on_gpu && sort_took_it == on_gpu)));
  CHECK(first_difference(values, expected) == nowhere);
  CHECK(first_difference(sorted, permuted(keys, expected)) == nowhere);
}

//! Every `period` rows, `length` neighbours share all but their last bits. A sample takes one row
//! of each few hundred, so it hardly sees them.
longs tied_every(i64 period, i64 length) {
  const longs wide = random_values<i64>(key_count, INT64_MIN, INT64_MAX, 1);
  return table(key_count, [&](i64 i) {
    return i % period < length ? wide[i - (i % period)] ^ (wide[i] & 63) : wide[i];
  });
}

TEST_CASE("runs of ties of any length are finished") {
  check_path("sort: leading bits", tied_every(1, 1), ext::descending);
  check_path("sort: short segments", tied_every(7, 7), ext::descending);
  check_path("sort: tiles", tied_every(100000, 300), ext::descending);
  check_path("sort: merge", tied_every(key_count / 2, 9000), ext::descending);
  check_path("sort: all bits", permuted(tied_every(1, 1), random_values(key_count, 0, 99, 2)),
             ext::descending);
}

TEST_CASE("ties that hide from the sample fall back to all bits") {
  const longs wide = tied_every(1, 1);
  longs keys = table(key_count, [&](i64 i) { return wide[i] & 0xffff; });
  const i64 size = gpu::radix_costs{key_count, 64, 0}.sample_size();
  for (i64 k = 0; k < size; ++k) {
    const i64 row = ext::detail::row_sample{key_count / size}(k);
    keys[row] = wide[row];
  }
  check_path("sort: too many ties", keys, ext::descending);
}

TEST_CASE("many evenly spread keys take two passes, and others are mapped to quantiles") {
  if (!on_gpu || small_tests) {
    SKIP("only a GPU has these routes, for long inputs");
  }
  const i64 size = 1 << 25;
  const auto check = [&](const char* path, const auto& keys) {
    auto sorted = to_device(keys);
    ints order;
    CHECK(takes_path(path, [&] { order = argsorted(sorted.begin(), size, ext::descending); }));
    CHECK(std::adjacent_find(order.begin(), order.end(), [&](int a, int b) {
            return keys[a] != keys[b] ? keys[a] < keys[b] : a >= b;
          }) == order.end());
    auto values = to_device(table(size, [](i64 i) { return static_cast<int>(i); }));
    ext::soa_sort_by_key(sorted.begin(), sorted.end(), values.begin(), ext::descending);
    CHECK(first_difference(values, order) == nowhere);
    CHECK(first_difference(sorted, permuted(keys, order)) == nowhere);
  };
  check("sort: leading bits", random_values<i64>(size, -(1 << 29), 1 << 30, 4));
  auto cubes = random_values<double>(size, -1, 1, 5);
  std::transform(cubes.begin(), cubes.end(), cubes.begin(), [](double x) { return x * x * x; });
  check("sort: quantiles", cubes);
}

TEST_CASE("zeros, denormals and NaNs keep their order among ties") {
  auto keys = random_values<double>(key_count, -1, 1, 3);
  const double specials[] = {0.0, -0.0, 5e-324, -5e-324, -1e-315, 1e-315};
  for (i64 i = 0; i < key_count; i += key_count / 60) {
    keys[i] = specials[i / (key_count / 60) % 6];
  }
  check_path("sort: leading bits", keys, ext::descending);
  keys[5] = -std::nan("1");
  keys[key_count - 9] = std::nan("");
  keys[300] = std::nan("2");
  check_path("sort: leading bits", keys, ext::ascending);
}

TEST_CASE("the leading bits are chosen by the ties that they leave") {
  const gpu::radix_costs costs{60000000, 64, 0};
  CHECK(costs.best_lead({}) == 16);
  CHECK(costs.best_lead({{}, {0, 50000, 50000}}) == 32);
  CHECK(costs.best_lead({{0, 0, 0, 5000}, {0, 50000, 50000}}) == 40);
  CHECK(costs.best_lead({{}, {50000, 50000, 50000, 50000, 50000, 50000, 50000, 50000}}) == 0);
  CHECK(gpu::radix_costs{60000000, 24, 0}.best_lead({}) == 0);
}

TEST_CASE("counting and merging rank a short segment of any length stably") {
  for (int length = 1; length <= gpu::longest_short_segment; ++length) {
    const ints keys = random_values(length, 0, 20, length);
    const gpu::short_segment segment{3, length};
    ints order = order_of(ints(length));
    ints staged;
    int own = 0;
    const auto goes_before = [&](int other, int other_tie, int own_tie) {
      return std::pair(keys[staged.at(other - 3)], other_tie) <
             std::pair(keys[staged[own]], own_tie);
    };
    using compare = decltype(goes_before);
    for (const auto place_of :
         {gpu::counted_place<true, compare>, gpu::merged_place<true, 16, compare>,
          gpu::merged_place<true, 32, compare>, gpu::merged_place<true, 64, compare>}) {
      staged = join<int>({order, {0}});
      for (own = 0; own < length; ++own) {
        order.at(place_of(segment, own + 3, goes_before) - 3) = staged[own];
      }
    }
    CHECK(order == order_of(keys));
  }
}

TEST_CASE("start words give each place its segment") {
  std::uint32_t stored[] = {0x80000100, 0x00000002};
  const ext::detail::start_bitmap starts{stored, 40};
  CHECK((starts.word(0) == 0x80000101 && starts.word(1) == 2 && starts.word(2) == 0));
  const auto words = [&](i64 number) { return starts.word<true>(number); };
  CHECK(words(0) == 0x80000101);
  CHECK(words(1) == 0xffffff02);
  CHECK(words(2) == 0xffffffff);
  const auto around = [&](int place) {
    const gpu::short_segment found = gpu::segment_around(place, words(place / 32), 31, 33);
    return ints{found.first, found.length};
  };
  CHECK(around(7) == ints{0, 8});
  CHECK(around(31) == ints{31, 2});
  CHECK(around(32) == ints{31, 2});
  CHECK(around(39) == ints{33, 7});
}

}  // namespace
}  // namespace test
