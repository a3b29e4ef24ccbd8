#include "wrap_checks.h"

#include <thrust_ext/greedy_segments.h>

namespace test {
namespace {

template <class T, class Rule>
longs padded_loop(const std::vector<T>& items, const Rule& rule, const ints& keys) {
  longs offsets;
  T largest = 0;
  for (i64 i = 0; i < static_cast<i64>(items.size()); ++i) {
    largest = std::max(largest, items[i]);
    if (i == 0 ||
        static_cast<std::conditional_t<std::is_integral_v<T>, __int128_t, double>>(i + 1 -
                                                                                   offsets.back()) *
                largest >
            rule.threshold() ||
        i - offsets.back() == rule.item_limit() || (!keys.empty() && keys[i] != keys[i - 1])) {
      offsets.push_back(i);
      largest = items[i];
    }
  }
  offsets.push_back(static_cast<i64>(items.size()));
  return offsets;
}

//! The GPU's search, run on the host.
template <class T, class Rule>
longs padded_by_tree(const std::vector<T>& items, const Rule& rule, const ints& keys) {
  namespace detail = ext::detail;
  const auto n = static_cast<i64>(items.size());
  std::vector<std::uint32_t> breaks((n + 31) / 32);
  for (std::size_t i = 1; i < keys.size(); ++i) {
    breaks[i / 32] |= (keys[i] != keys[i - 1] ? 1U : 0U) << (i % 32);
  }
  longs nodes(detail::max_tree<i64, i64>::node_count(n));
  const detail::max_tree<i64, i64> tree{nodes.data(), n};
  const detail::store_padded_leaf<i64, const T*> store{
      detail::make_step<detail::costed_t<T, Rule>>(rule),
      items.data(),
      {breaks.data(), n},
      tree,
      {}};
  for (int shift = 0; n >> shift > 0; shift += 2) {
    for (i64 k = 0; k < n >> shift; ++k) {
      shift == 0 ? store(k) : tree.set(shift, k);
    }
  }
  longs offsets = {0};
  while (offsets.back() < n) {
    offsets.push_back(detail::next_by_padding<i64>{tree}(offsets.back(), 1));
  }
  return offsets;
}

template <class T, class Rule>
void check_padded(const std::vector<T>& items, const Rule& rule, const ints& keys = {}) {
  if (is_left_out()) {
    return;
  }
  CAPTURE(items.size(), rule.threshold(), rule.item_limit(), keys.size());
  const longs expected = padded_loop(items, rule, keys);
  CHECK(first_difference(wrap_offsets(items, rule, keys), expected) == nowhere);
  CHECK(first_difference(padded_by_tree(items, rule, keys), expected) == nowhere);
}

const longs sizes = {0, 1, 2, 31, 511, 512, 513, 1025, 24576, 24577, small_tests ? 100 : 530001};

TEST_CASE("the padded rule gives the loop's segments") {
  const auto known = to_device(ints{2, 2, 7, 1, 3});
  CHECK(offsets_in(ext::wrap_segments(known.begin(), known.end(), ext::wrap_padded(12))) ==
        longs{0, 2, 3, 5});
  for (const i64 n : sizes) {
    for (const int threshold : {-1, 0, 30, 4608, 2000000}) {
      check_padded(random_values(n, 0, 9, n), ext::wrap_padded(threshold));
      check_padded(patchwork(n, 0, n), ext::wrap_padded(threshold).max_items(700));
    }
    check_padded(ints(n, 9), ext::wrap_padded(4608));
    check_padded(patchwork(n, 0, n + 1), ext::wrap_padded(90000), random_keys(n, 300, n));
  }
}

TEST_CASE("padded costs are compared as numbers") {
  const auto huge = random_values<std::uint64_t>(3000, 0, UINT64_MAX, 1);
  check_padded(huge, ext::wrap_padded(UINT64_MAX));
  check_padded(huge, ext::wrap_padded(0x1p70L));
  check_padded(huge, ext::wrap_padded(HUGE_VALL), random_keys(3000, 50, 2));
  check_padded(ints(100, 3), ext::wrap_padded(8.99));
  check_padded(ints(100, INT32_MAX), ext::wrap_padded(i64{INT32_MAX} * 3));
}

TEST_CASE("the padded rule refuses its first negative item") {
  ints items(40000, 1);
  items[777] = -5;
  items[30000] = -6;
  const auto input = to_device(items);
  CHECK(message_of<std::invalid_argument>(
            [&] { ext::wrap_segments(input.begin(), input.end(), ext::wrap_padded(9)); }) ==
        "thrust_ext: wrap_padded takes no negative item or NaN, but that at position 777 is -5");

  for (const float bad : {-0.5F, std::nanf("")}) {
    const auto reals = to_device(std::vector<float>{1, -0.0F, bad, -1});
    CHECK(message_of<std::invalid_argument>([&] {
            ext::wrap_segments(reals.begin(), reals.end(), ext::wrap_padded(9.0));
          }).find("position 2 ") != std::string::npos);
  }
}

TEST_CASE("the padded cost of floats is a double, rounded once") {
  for (const double threshold : {-1.0, 0.0, 0.3, 0.7, 30.0, 1e-310, HUGE_VAL}) {
    check_padded(std::vector<float>(1500, 0.1F), ext::wrap_padded(threshold));
    check_padded(std::vector<double>(1500, 0.1), ext::wrap_padded(threshold));
    auto mixed = random_values<double>(20000, 0, 1, 3);
    std::fill_n(mixed.begin() + 100, 900, 5e-313);
    std::fill_n(mixed.begin() + 2000, 900, -0.0);
    mixed[5000] = HUGE_VAL;
    check_padded(mixed, ext::wrap_padded(threshold).max_items(700), random_keys(20000, 900, 4));
  }
}

//! Notes in `*strayed` a call outside its contract.
struct two_budgets {
  const i64* first_sums;
  const i64* second_sums;
  i64 budget;
  i64 n;
  int* strayed;

  THRUST_EXT_HOST_DEVICE bool operator()(i64 first, i64 last) const {
    if (first < 0 || last <= first || last > n) {
      *strayed = 1;
      return false;
    }
    if (budget < 0) {  // breaks the promise
      return (static_cast<std::uint64_t>((first * 31) + last) * 0x9e3779b97f4a7c15U) >> 61 != 0;
    }
    return first_sums[last] - first_sums[first] <= budget &&
           second_sums[last] - second_sums[first] <= budget;
  }
};

longs cut_by_budgets(const ints& a, const ints& b, i64 budget) {
  auto first_sums = to_device(offsets_of(a));
  auto second_sums = to_device(offsets_of(b));
  device<int> strayed(1);
  const auto n = static_cast<i64>(a.size());
  const auto runs = ext::greedy_segments(
      n, two_budgets{raw(first_sums), raw(second_sums), budget, n, raw(strayed)});
  CHECK(to_host(strayed) == ints{0});
  return offsets_in(runs);
}

TEST_CASE("a rule of two budgets gives the loop's segments") {
  CHECK(cut_by_budgets({4, 4, 4, 1}, {8, 8, 1, 1}, 10) == longs{0, 1, 4});
  for (const i64 n : sizes) {
    for (const i64 budget : {0, 20, 1536, 100000, INT32_MAX}) {
      CAPTURE(n, budget);
      const ints a = n % 2 == 0 ? ints(n, 3) : random_values(n, 0, 9, n);
      const ints b = n % 2 == 0 ? a : patchwork(n, 0, budget);
      longs expected;
      for (i64 i = 0, first_sum = 0, second_sum = 0; i < n; ++i) {
        first_sum += a[i];
        second_sum += b[i];
        if (i == 0 || std::max(first_sum, second_sum) > budget) {
          expected.push_back(i);
          first_sum = a[i];
          second_sum = b[i];
        }
      }
      expected.push_back(n);
      CHECK(first_difference(cut_by_budgets(a, b, budget), expected) == nowhere);
    }
  }
}

TEST_CASE("a rule that breaks its promise still gives segments of all the items") {
  for (const i64 n : sizes) {
    const longs offsets = cut_by_budgets(ints(n), ints(n), -1);
    CHECK((offsets.front() == 0 && offsets.back() == n));
    CHECK(std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal<>{}) ==
          offsets.end());
  }
  CHECK(message_of<std::invalid_argument>([] { ext::greedy_segments(-2, two_budgets{}); }) ==
        "thrust_ext: the item count is negative: -2");
}

}  // namespace
}  // namespace test
