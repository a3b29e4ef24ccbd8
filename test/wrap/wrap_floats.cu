#include "wrap_checks.h"

#include <thrust_ext/detail/wrap/float_prefix.h>
#include <thrust_ext/repeat_iterator.h>

#include <catch2/catch_template_test_macros.hpp>

#include <limits>
#include <numeric>

namespace test {
namespace {

using floats = std::vector<float>;

TEST_CASE("small floats after a large one are not lost") {
  auto data = to_device(floats{16777216, 1, 1, 1, 1});
  ext::wrap_scan(data.begin(), data.end(), data.begin(), 2);
  CHECK(to_host(data) == floats{16777216, 1, 2, 1, 2});
}

TEST_CASE("a threshold is compared in its own type") {
  for (const double threshold : {0.1, 0.3, 0.7, 1.1, 1e-50, 1e50, -1e50}) {
    for (const floats& items :
         {floats(50, 0.1F),
          floats{0.0F, static_cast<float>(std::min(std::abs(threshold), 1.0)), 0.0F}}) {
      check_sums<float>(items, ext::wrap_before(threshold));
      check_sums<float>(items, ext::wrap_after(threshold));
    }
  }
  check_sums<float>(floats{16777216, 4, 0}, ext::wrap_before(16777219.0F));
}

//! A call that does not wait cannot hand long segments to the host.
template <class T, class Rule>
void check_on_device_alone([[maybe_unused]] const std::vector<T>& items,
                           [[maybe_unused]] const Rule& rule, [[maybe_unused]] const ints& keys) {
#ifdef __CUDACC__
  if (is_left_out()) {
    return;
  }
  auto data = to_device(items);
  const auto device_keys = to_device(keys);
  const auto& policy = thrust::cuda::par_nosync;
  keys.empty() ? ext::wrap_scan(policy, data.begin(), data.end(), data.begin(), rule)
               : ext::wrap_scan_by_key(policy, device_keys.begin(), device_keys.end(), data.begin(),
                                       data.begin(), rule);
  CHECK(first_difference(canonical(to_host(data)),
                         canonical(wrap_loop<T>(items, rule, keys).sums)) == nowhere);
#endif
}

template <class T>
void check_rules(const std::vector<T>& items, T threshold, i64 most = INT64_MAX,
                 const ints& keys = {}) {
  check_sums<T>(items, ext::wrap_before(threshold).max_items(most), keys);
  check_on_device_alone(items, ext::wrap_before(threshold).max_items(most), keys);
  if constexpr (std::is_same_v<T, float>) {
    check_sums<T>(items, ext::wrap_after(threshold).max_items(most), keys);
    check_segments(items, ext::wrap_before(threshold).max_items(most), keys);
  }
}

TEST_CASE("float sums equal the loop's bit for bit at every segment length") {
  for (const float length : {0.5F, 3.0F, 32.0F, 128.0F, 1000.0F, 1024.0F, 1025.0F, 5000.0F, 1e9F}) {
    check_rules(floats(many, 0.1F), length / 10);
    check_rules(floats(many / 2, 1.0F), length);
    check_rules(random_values(many, 0.0F, 2.0F, 1), length);
    check_rules<double>(random_values(many / 2, 0.0, 2.0, 2), length);
  }
  for (const i64 n : {1, 1024, 1025, 8192, 8193, 12288, 12289, 65536, 65537, 131073}) {
    check_rules(random_values(n, 0.0F, 2.0F, n), 20.0F);
    check_rules(random_values(n, 0.0F, 2.0F, n), 3000.0F);
  }
}

TEST_CASE("long stretches, negative items, limits and keys hand over between the float paths") {
  const floats noise = random_values(many / 5, 0.0F, 1.0F, 3);
  const floats mixed =
      join<float>({floats(9000, 0.0F), noise, floats(1500, -0.0F), noise, floats(many / 2, 1e-7F),
                   random_values(many / 5, -1.0F, 1.1F, 4), noise, floats(5000, 0.0F)});
  for (const float threshold : {-1.0F, 0.0F, 7.0F, 480.0F}) {
    check_rules(mixed, threshold);
    check_rules(mixed, threshold, 50);
    check_rules(mixed, threshold, 3000, random_keys(static_cast<i64>(mixed.size()), 2000, 5));
    check_chunked(mixed, ext::wrap_before(threshold));
    check_chunked(mixed, ext::wrap_after(threshold).max_items(700));
  }
}

TEMPLATE_TEST_CASE("long segments round as the loop does", "", float, double) {
  using T = TestType;
  using limits = std::numeric_limits<T>;
  const i64 n = small_tests ? 12500 : 70001;
  const ints steps = random_values(n, -3, 9, 8);
  const auto multiples_of = [&](T unit) {
    return table(n, [&](i64 i) { return unit * static_cast<T>(steps[i]); });
  };

  // After a 1, every odd multiple of half an epsilon is a tie.
  std::vector<T> ties = multiples_of(limits::epsilon() / 2);
  ties[0] = 1;
  check_rules<T>(ties, 1 + (9000 * limits::epsilon()));
  check_rules<T>(ties, 2, 5000, random_keys(n, 7000, 9));
  check_rules<T>(multiples_of(limits::denorm_min()), 30000 * limits::denorm_min());
  check_rules<T>(multiples_of(limits::max() / 30000), limits::infinity());
  check_rules(random_values<T>(n, -1, 1, 10), T{40});

  // Every cut lies in a long segment, which ends at a different place in its tile each time.
  const auto gapped = table(n, [&](i64 i) {
    const i64 place = i % 4096;
    return place >= 3000 || place < i / 4096 * 67 ? T{0} : static_cast<T>(steps[i]) / 10;
  });
  check_rules<T>(gapped, 2);
  check_chunked(gapped, ext::wrap_before(T{2}).max_items(1500));
}

//! The GPU's search by prefix sums, run on the host along the true chain. Returns its doubts.
template <class T, class Rule>
int check_by_prefix(const std::vector<T>& items, const Rule& rule, const ints& keys) {
  namespace detail = ext::detail;
  const auto n = static_cast<int>(items.size());
  std::vector<std::uint32_t> breaks((n + 31) / 32);
  const auto step = detail::make_step<T>(rule);
  const detail::wrap_input<std::decay_t<decltype(step)>, const T*> input{
      step, items.data(), {breaks.data(), n}, {}};
  auto scale = detail::float_scale::for_threshold(step.limit);
  ints busy(((n + 31) / 32) + 1);
  double total = 0;
  for (int i = 0; i < n; ++i) {
    const bool is_break = i > 0 && !keys.empty() && keys[i] != keys[i - 1];
    input.breaks.put(i, is_break);
    busy[(i / 32) + 1] += is_break || detail::is_busy(items[i]) ? 1 : 0;
    total += scale.measure(items[i]) + (is_break ? detail::float_scale::largest : 0);
  }
  scale = scale.fitted_to(total);
  longs prefix =
      table(n, [&](i64 i) { return detail::prefix_step(input, scale, static_cast<int>(i)); });
  std::partial_sum(prefix.begin(), prefix.end(), prefix.begin());
  std::partial_sum(busy.begin(), busy.end(), busy.begin());

  const detail::float_search<std::decay_t<decltype(input)>, 5> search{
      input, n, prefix.data(), {busy.data(), (n + 31) / 32}};
  int doubts = 0;
  longs offsets = {0};
  while (offsets.back() < n) {
    const auto head = static_cast<int>(offsets.back());
    const detail::guessed_head next = search.guess(scale, {}, head, 7);
    doubts += next.doubt != 0 ? 1 : 0;
    offsets.push_back(next.doubt == 0 ? next.position : search.run({}, head));
  }
  CHECK(first_difference(offsets, wrap_loop<T>(items, rule, keys).offsets) == nowhere);
  return doubts;
}

TEMPLATE_TEST_CASE("prefix sums cut non-negative floats where the loop does", "", float, double) {
  using T = TestType;
  using limits = std::numeric_limits<T>;
  const i64 n = small_tests ? 70001 : 150001;
  const auto check = [&](const std::vector<T>& items, T threshold) {
    const ints keys = random_keys(n, 9000, 11);
    check_rules(items, threshold);
    check_rules(items, threshold, 2500, keys);
    check_chunked(items, ext::wrap_before(threshold).max_items(4000));
    check_by_prefix(items, ext::wrap_after(threshold), {});
    check_by_prefix(items, ext::wrap_after(threshold).max_items(2500), keys);
    check_by_prefix(items, ext::wrap_before(threshold).max_items(2500), keys);
    return check_by_prefix(items, ext::wrap_before(threshold), {});
  };

  // The loop's own sums, and their neighbours, as thresholds.
  const auto noise = random_values<T>(n, 0, 2, 12);
  for (const auto& items : {noise, std::vector<T>(n, static_cast<T>(0.1))}) {
    const T landed = std::accumulate(items.begin(), items.begin() + 1500, T{0});
    for (const T threshold :
         {std::nextafter(landed, T{0}), landed, std::nextafter(landed, limits::max())}) {
      CHECK(check(items, threshold) > 0);
    }
  }
  CHECK(check(noise, 700) < (sizeof(T) == 4 ? 30 : 1));

  // Huge items early, then zeros of both signs between short segments and long ones.
  auto gapped = table(n, [&](i64 i) {
    return i % 20000 < 9000 ? noise[i] : i / 1000 % 7 == 0 ? -T{0} : T{0};
  });
  gapped[3] = limits::max();
  gapped[70] = limits::infinity();
  gapped[9000] = 1e7;
  check(gapped, 20);
  check(gapped, 3000);
  check(table(n, [&](i64 i) { return std::floor(gapped[i] * 3); }), 900);
  check(table(n, [&](i64 i) { return i % 3000 == 0 ? T{1} : noise[i] * limits::epsilon(); }),
        1 + (1000 * limits::epsilon()));
  check(table(n, [&](i64 i) { return i % 900 == 0 ? T{1} : limits::denorm_min(); }), 2);
}

TEST_CASE("computed floats may go to the host too") {
  const auto period = to_device(floats{0.1F, 0.7F, 0.2F});
  const auto cycled = ext::make_cycle_iterator(period.begin(), 3);
  for (const i64 n : {i64{9000}, many}) {
    device<float> out(n);
    ext::wrap_scan(cycled, cycled + n, out.begin(), 900.0F);
    CHECK(first_difference(out, wrap_loop<float>(take(cycled, n), ext::wrap_before(900.0F)).sums) ==
          nowhere);
  }
}

TEST_CASE("denormals, infinities, NaN and signed zeros behave as in the loop") {
  using limits = std::numeric_limits<float>;
  for (const i64 n : {2000, small_tests ? 8300 : 50000}) {
    const ints steps = random_values(n, 0, 9, 6);
    check_rules(
        table(n, [&](i64 i) { return limits::denorm_min() * static_cast<float>(steps[i]); }),
        40 * limits::denorm_min());
    check_rules(floats(n, -0.0F), 0.0F);
    for (const float special :
         {limits::infinity(), -limits::infinity(), limits::quiet_NaN(), limits::max()}) {
      floats items = random_values(n, 0.0F, 1.0F, 7);
      items[n / 3] = items[(n / 3) + 1] = special;
      items[n / 2] = limits::infinity();
      for (const float threshold : {9.0F, limits::infinity(), -limits::infinity()}) {
        check_rules(items, threshold);
        check_rules(items, threshold, 300);
      }
    }
  }
}

}  // namespace
}  // namespace test
