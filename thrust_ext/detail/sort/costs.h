// How many leading bits a radix sort should take, before each run of ties is sorted as a segment.
#pragma once

#include <thrust_ext/detail/core/integer.h>
#include <thrust_ext/detail/sort/tuning.h>

#include <cmath>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

constexpr int radix_passes(int bits) {
  return (bits + radix_pass_bits - 1) / radix_pass_bits;
}

//! Fewer passes tell too few rows apart to be worth counting.
inline constexpr int fewest_leading_passes = 2;
inline constexpr int shortest_lead = fewest_leading_passes * radix_pass_bits;
inline constexpr int most_leading_passes = 64 / radix_pass_bits;

//! For each number of passes less one, the sampled rows that tie with earlier ones after them:
//! with a few, or with a `crowd`.
struct sampled_ties {
  std::uint32_t after[most_leading_passes];
  std::uint32_t crowded[most_leading_passes];
};

struct radix_costs {
  std::int64_t rows;
  int bits;
  //! The key columns to gather for a row that has moved, or 0 if the keys move too.
  int gathered;
  int known_bits = 64;  // of the leading word

  int longest_lead() const {
    return lesser(known_bits, (bits - 1) / radix_pass_bits * radix_pass_bits);
  }

  //! The sampled rows of a run that is too long for a tile.
  std::uint32_t crowd() const {
    return static_cast<std::uint32_t>(
        larger<std::int64_t>(longest_spread_ties * sample_size() / rows, 3));
  }

  //! Enough that a mean of one tie a row shows as 32 in the sample.
  std::int64_t sample_size() const {
    return lesser(rows, static_cast<std::int64_t>(8 * std::sqrt(static_cast<double>(rows))));
  }

  //! The leading bits that cost least, or 0 if all bits do.
  int best_lead(const sampled_ties& sample) const {
    const auto n = static_cast<double>(rows);
    const auto sampled = static_cast<double>(sample_size());
    double least = of_sorting(bits);
    int best = 0;
    for (int lead = shortest_lead; lead <= longest_lead(); lead += radix_pass_bits) {
      const double found = sample.after[radix_passes(lead) - 1];
      const double ties = larger(2 * found * n / (sampled * sampled), std::ldexp(n, -lead));
      const double spread_cost = lead == shortest_lead ? searched_spread_cost : marked_spread_cost;
      const double cost =
          of_sorting(lead) + tie_search_cost + (tie_latency_rows / n) +
          (ties > 2 * longest_short_segment ? spread_cost
                                            : tie_doubling_cost * std::log2(1 + ties)) +
          (gather_cost * gathered * lesser(ties, 1.0));
      if (cost < least && ties < longest_spread_ties &&
          sample.crowded[radix_passes(lead) - 1] < sampled / (2 * merged_ties_part)) {
        least = cost;
        best = lead;
      }
    }
    return best;
  }

 private:
  double of_sorting(int count) const {
    const int passes = gpu::radix_passes(count);
    if (gathered == 0) {
      return passes + (passes % 2 * copy_back_cost);
    }
    const int further_words = (count - 1) / 64;
    return (passes * (count <= 32 ? narrow_pass_cost : 1)) +
           (gather_cost * gathered * further_words);
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
