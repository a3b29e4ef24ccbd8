// Segments under the padded rule, and under a rule of the user's own.
#include "inputs.h"

#include <thrust_ext/greedy_segments.h>
#include <thrust_ext/wrap_segments.h>

#include <thrust/host_vector.h>

namespace bench {
namespace {

struct within_budget {
  const i64* sums;
  i64 budget;
  THRUST_EXT_HOST_DEVICE bool operator()(i64 first, i64 last) const {
    return sums[last] - sums[first] <= budget;
  }
};

//! `cut(tokens, sums)` is timed against the loop on one host core, without copies.
template <bool IsPadded, class Cut>
void time_rule(row& found, i64 budget, const Cut& cut) {
  const i64 n = found.n / 4;
  found.fact("items", n);
  const auto tokens = generate<int>(n, uniform(1, 999));
  device<i64> sums(n + 1);
  thrust::copy(tokens.begin(), tokens.end(), sums.begin() + 1);
  device<i64> scanned(n + 1);
  found.yardstick(
      "scan", [&] { thrust::inclusive_scan(stock(), sums.begin(), sums.end(), scanned.begin()); });
  const auto batches = cut(tokens, raw(scanned));
  found.ours(
      bytes_of<std::conditional_t<IsPadded, int, i64>>(n) + bytes_of<i64>(batches.segment_count()),
      [&] { cut(tokens, raw(scanned)); });

  const thrust::host_vector<int> items = tokens;
  std::vector<i64> offsets;
  found.peer("loop", [&] {
    offsets.assign(1, 0);
    i64 load = 0;
    for (i64 i = 0; i < n; ++i) {
      load = IsPadded ? std::max<i64>(load, items[i]) : load + items[i];
      if (i > 0 && load * (IsPadded ? i + 1 - offsets.back() : 1) > budget) {
        offsets.push_back(i);
        load = items[i];
      }
    }
    offsets.push_back(n);
  });
  require(device<i64>(batches.offsets(), batches.offsets() + batches.segment_count() + 1) ==
              device<i64>(offsets),
          "the segments differ from the loop's");
}

}  // namespace

void add_greedy_rows() {
  for (const i64 budget : {4096, 65536, 1 << 24}) {
    const std::string shape = "1..999 under " + std::to_string(budget);
    for (const size scale : {size::large, pick<size>({size::small, size::medium})}) {
      add({"wrap", "wrap_padded", "eager", "int32", shape, scale}, [=](row& found) {
        time_rule<true>(found, budget, [=](const device<int>& tokens, const i64* /*sums*/) {
          return ext::wrap_segments(tokens.begin(), tokens.end(), ext::wrap_padded(budget));
        });
      });
      add({"wrap", "greedy_segments", "eager", "int64", shape, scale}, [=](row& found) {
        time_rule<false>(found, budget, [=](const device<int>& tokens, const i64* sums) {
          return ext::greedy_segments(static_cast<i64>(tokens.size()), within_budget{sums, budget});
        });
      });
    }
  }
}

}  // namespace bench
