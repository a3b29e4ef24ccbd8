// One call of each eager algorithm, on each of its paths, for the tests that must cover them all.
#pragma once

#include "support.h"

#include <thrust_ext/thrust_ext.h>

#include <functional>
#include <map>

namespace test {

struct workload {
  explicit workload(i64 size) : n(size) {}

  //! Every array that a call reads, or changes in place.
  ints inputs() const {
    return join<int>({to_host(counts), to_host(sorted), to_host(keys), to_host(extra)});
  }

  //! `allocator` is for the `segments` that calls return.
  template <class Policy, class Allocator>
  std::map<std::string, std::function<void()>> calls(const Policy& policy,
                                                     const Allocator& allocator) {
    const auto first = counts.begin();
    const auto last = counts.end();
    const auto rows = ext::zip(counts, keys, extra);
    return {
        {"segments_from_counts",
         [&, first, last] { ext::segments_from_counts(policy, first, last, allocator); }},
        {"segments_from_offsets",
         [&] { ext::segments_from_offsets(policy, sorted.begin(), sorted.end(), allocator); }},
        {"segments_from_sorted_ids",
         [&] {
           ext::segments_from_sorted_ids(policy, sorted.begin(), sorted.end(), n, allocator);
         }},
        {"expand",
         [&, first, last] {
           ext::expand(policy, first, last, keys.begin(), out.begin(), out.end());
         }},
        {"reduce_segments",
         [&] {
           ext::reduce_segments(policy, keys.begin(), runs, out.begin(), 0, ::cuda::maximum<>{});
         }},
        {"wrap_scan, short", [&, first, last] { ext::wrap_scan(policy, first, last, first, 5); }},
        {"wrap_scan, long", [&, first, last] { ext::wrap_scan(policy, first, last, first, 5000); }},
        {"wrap_scan_by_key",
         [&, first] {
           ext::wrap_scan_by_key(policy, sorted.begin(), sorted.end(), first, first, 5);
         }},
        {"wrap_segments",
         [&, first, last] { ext::wrap_segments(policy, first, last, 5000, allocator); }},
        {"transform_with_row",
         [&] {
           ext::transform_with_row(policy, extra.begin(), ext::row_major(n / 4, 4), extra.begin(),
                                   extra.begin(), ::cuda::std::plus<>{});
         }},
        {"soa_sort_by_key",
         [&, rows] { ext::soa_sort_by_key(policy, keys.begin(), keys.end(), rows.begin()); }},
        {"argsort", [&] { ext::argsort(policy, keys.begin(), keys.end(), out.begin()); }},
        {"soa_permute",
         [&, rows] { ext::soa_permute(policy, rows.begin(), rows.end(), sorted.begin()); }},
    };
  }

  i64 n;
  device<int> counts = to_device(random_values(n, 0, 3, 1));
  device<int> sorted = to_device(table(n, [](i64 i) { return static_cast<int>(i / 3); }));
  device<int> keys = to_device(random_values(n, INT32_MIN, INT32_MAX, 2));
  device<int> extra = to_device(random_values(n, 0, 99, 3));
  device<int> out = device<int>(3 * n);
  ext::device_segments runs = ext::segments_from_offsets(sorted.begin(), sorted.end());
};

}  // namespace test
