// Running sums of non-negative floats never fall, and stay as they are at a zero.
#include "support.h"

#include <thrust_ext/scan_segments.h>
#include <thrust_ext/segment_iterators.h>

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>

namespace test {
namespace {

//! Weights over many magnitudes, with zeros both singly and in long stretches.
template <class Real>
std::vector<Real> masked_weights(i64 n, std::uint64_t seed) {
  const auto powers = random_values<float>(n, -30, 3, seed);
  const auto scales = random_values<float>((n / 3000) + 1, -40, 9, seed + 1);
  const ints mask = random_values(n, 0, 2, seed + 2);
  return table(n, [&](i64 i) {
    const float scale = scales[i / 3000];
    return mask[i] == 0 || scale < -20 ? Real{0} : std::exp(Real{powers[i]} + scale);
  });
}

TEMPLATE_TEST_CASE("running sums of non-negative items never fall", "", float, double) {
  std::vector<ints> samples = {random_values(3000, 0, 9, 1), random_values(40, 0, 900, 2)};
  if (!small_tests) {
    // The last has too many tiles to do without the tree.
    samples.insert(samples.end(), {random_values(60, 0, 9999, 3),
                                   {7, 600000, 70000},
                                   {100, on_gpu ? 9000000 : 1200000, 50000}});
  }
  for (const ints& counts : samples) {
    const longs ranks = ranks_of(counts);
    const auto n = static_cast<i64>(ranks.size());
    const auto weights = masked_weights<TestType>(n, n);
    const auto runs = from_counts(counts);
    const auto items = to_device(weights);
    device<TestType> out(n);
    ext::inclusive_scan_segments(items.begin(), runs, out.begin());
    const auto sums = to_host(out);
    ext::exclusive_scan_segments(items.begin(), runs, out.begin(), TestType{0});
    const auto earlier = to_host(out);

    i64 falls = 0;
    i64 steps_at_zero = 0;
    i64 mismatches = 0;
    i64 inaccurate = 0;
    long double exact = 0;
    for (i64 i = 0; i < n; ++i) {
      const TestType before = ranks[i] == 0 ? 0 : sums[i - 1];
      exact = (ranks[i] == 0 ? 0 : exact) + weights[i];
      falls += sums[i] < before ? 1 : 0;
      steps_at_zero += weights[i] == 0 && sums[i] != before ? 1 : 0;
      mismatches += earlier[i] != before ? 1 : 0;
      inaccurate += std::abs(sums[i] - exact) <= exact * 1e-5 ? 0 : 1;
    }
    CAPTURE(n);
    CHECK(longs{falls, steps_at_zero, mismatches, inaccurate} == longs{0, 0, 0, 0});
  }
}

//! Equal logits, looked up at two places as a sampler does.
struct relative_weight {
  const float* logits;
  const int* best;

  THRUST_EXT_HOST_DEVICE float operator()(i64 i, i64 /*segment*/, i64 rank) const {
    return expf(logits[best[i]] - logits[best[i - rank]]);
  }
};

TEST_CASE("running sums take an item iterator over equal segments") {
  const ext::uniform_segments rows(300, 50);
  device<float> logits(4, 2.5F);
  auto best = to_device(random_values(rows.item_count(), 0, 3, 1));
  device<float> sums(rows.item_count());
  ext::inclusive_scan_segments(
      ext::make_item_iterator(rows, relative_weight{raw(logits), raw(best)}), rows, sums.begin());
  CHECK(to_host(sums) ==
        table(rows.item_count(), [](i64 i) { return static_cast<float>((i % 50) + 1); }));
}

}  // namespace
}  // namespace test
