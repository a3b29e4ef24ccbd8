// The arithmetic of the kernels that spread and select.
#include "support.h"

#include <thrust_ext/detail/keys/code.h>
#include <thrust_ext/detail/sort/selection.h>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>

namespace test {
namespace {

namespace detail = ext::detail;

//! Sorted rows of numbers of both signs, of few values, of one value, and at both ends of all
//! codes.
template <class Real>
auto sorted_rows(int n) {
  using code = detail::unsigned_t<sizeof(Real)>;
  const auto reals = random_values<Real>(n, -1, 1, 1);
  std::vector<std::vector<detail::coded_row<code>>> all(4);
  for (int i = 0; i < n; ++i) {
    const auto tie = static_cast<std::uint32_t>(i);
    all[0].push_back({tie, detail::key_code<false>(i == 5 ? 0 : reals[i])});
    all[1].push_back({tie, static_cast<code>(i * 7 % 16)});
    all[2].push_back({tie, ~code{0}});
    all[3].push_back({tie, i % 2 == 0 ? code{0} : ~code{0}});
  }
  for (auto& rows : all) {
    std::sort(rows.begin(), rows.end());
  }
  return all;
}

TEMPLATE_TEST_CASE("a scale keeps the rows' order, and uses most bins", "", float, double) {
  using code = detail::unsigned_t<sizeof(TestType)>;
  constexpr std::uint32_t bins = 96;
  for (const auto& rows : sorted_rows<TestType>(1024)) {
    auto gaps = detail::code_gaps<code>::of(rows[0].code);
    for (const auto& row : rows) {
      gaps = gaps.with(detail::code_gaps<code>::of(row.code));
    }
    const detail::spread_scale<code> scale(gaps, 1024, bins);
    const auto places = table(1024, [&](i64 i) { return scale(rows[i]); });
    CHECK(std::is_sorted(places.begin(), places.end()));
    CHECK(places.back() >> detail::bin_fraction_bits < bins);
    CHECK((places.back() - places[0]) >> detail::bin_fraction_bits > bins / 2);
  }
  CHECK(detail::fine_bin(detail::fine_bins(10, 14), 0x70000) == 10);
  CHECK(detail::fine_bin(detail::fine_bins(10, 14), 0x7ffff) == 13);
}

TEMPLATE_TEST_CASE("a bracket narrows to any rank within its steps", "", float, double) {
  using bracket = detail::gpu::bracket<detail::unsigned_t<sizeof(TestType)>>;
  constexpr int bits = 7;
  for (const auto& rows : sorted_rows<TestType>(3000)) {
    for (const std::uint32_t rank : {0, 1, 1499, 1500, 2999}) {
      auto within = bracket::of_all(3000);
      for (int step = 0; step < bracket::most_steps(bits) && within.count > 1; ++step) {
        const int shift = within.shift(bits);
        const auto chosen = static_cast<std::uint32_t>(within.distance(rows[rank]) >> shift);
        REQUIRE(chosen < 1U << bits);
        std::uint32_t earlier = 0;
        std::uint32_t own = 0;
        for (const auto& row : rows) {
          earlier += within.holds(row) && within.distance(row) >> shift < chosen ? 1 : 0;
          own += within.holds(row) && within.distance(row) >> shift == chosen ? 1 : 0;
        }
        within = within.narrowed(chosen, shift, earlier, own, rows[within.before].code,
                                 rows[within.before + within.count - 1].code);
      }
      CHECK((within.count == 1 && within.before == rank && within.holds(rows[rank])));
    }
  }
}

TEST_CASE("a sample takes distinct rows, and its bar lets k sorted rows pass") {
  for (const auto& [k, threads] : {std::pair{8, 32}, {50, 32}, {256, 128}, {2048, 512}}) {
    const auto plan = detail::gpu::sample_plan::choose(k, threads);
    const auto places =
        table(plan.size(100001), [&](i64 i) { return plan.place(static_cast<int>(i)); });
    CHECK(std::adjacent_find(places.begin(), places.end(), std::greater_equal<>{}) == places.end());
    CHECK(places.back() < 100001);
    CHECK(places.at(plan.rank - 1) >= k - 1);
  }
}

}  // namespace
}  // namespace test
