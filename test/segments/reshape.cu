// `filter_items`, `take_segments`, `group_by_ids` and `segments_from_flags`, against plain loops.
#include "support.h"

#include <thrust_ext/reshape.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/zip.h>

#include <numeric>

namespace test {
namespace {

using bytes = std::vector<std::uint8_t>;

template <class Segments>
void check_counts(const Segments& runs, const ints& counts) {
  const longs ids = ids_of(counts);
  REQUIRE(runs.item_count() == static_cast<i64>(ids.size()));
  CHECK(first_difference(take(runs.offsets(), runs.segment_count() + 1), offsets_of(counts)) ==
        nowhere);
  CHECK(first_difference(take(ext::make_segment_id_iterator(runs), runs.item_count()), ids) ==
        nowhere);
}

TEST_CASE("a filter keeps items in order, and every segment") {
  std::uint64_t seed = 0;
  for (const ints& counts : count_samples()) {
    const longs ids = ids_of(counts);
    const auto n = static_cast<i64>(ids.size());
    if (small_tests && n > 20000) {
      continue;
    }
    const auto runs = from_counts(counts);
    const ints values = random_values(n, -999, 999, ++seed);
    for (const bytes& keep :
         {bytes(n, 0), bytes(n, 1), random_values<std::uint8_t>(n, 0, 1, seed)}) {
      CAPTURE(counts.size(), n);
      ints kept;
      ints kept_counts(counts.size());
      for (i64 i = 0; i < n; ++i) {
        if (keep[i] != 0) {
          kept.push_back(values[i]);
          ++kept_counts[ids[i]];
        }
      }
      auto items = to_device(values);
      const auto flags = to_device(keep);
      device<int> out(kept.size());
      check_counts(ext::filter_items(items.begin(), runs, flags.begin(), out.begin()), kept_counts);
      CHECK(first_difference(out, kept) == nowhere);
      check_counts(ext::filter_items(items.begin(), runs, flags.begin(), items.begin()),
                   kept_counts);
      kept.insert(kept.end(), values.begin() + static_cast<i64>(kept.size()), values.end());
      CHECK(first_difference(items, kept) == nowhere);
    }
  }
}

TEST_CASE("a filter takes a zip, and flags that are computed from the items that it overwrites") {
  auto numbers = to_device(ints{3, 0, 2, 0, 4, 1});
  auto reals = to_device<double>({1, 2, 3, 4, 5, 6});
  const auto rows = ext::zip(numbers, reals).begin();
  const auto keep = thrust::make_transform_iterator(numbers.begin(), ::cuda::std::negate<int>{});
  check_counts(ext::filter_items(rows, ext::uniform_segments(3, 2), keep, rows), {1, 1, 2});
  CHECK(to_host(numbers) == ints{3, 2, 4, 1, 4, 1});
  CHECK(to_host(reals) == std::vector<double>{1, 3, 5, 6, 5, 6});
}

TEST_CASE("segments are taken by id, with repeats") {
  const ints counts = random_values(700, 0, 30, 1);
  const longs offsets = offsets_of(counts);
  const ints values = random_values(offsets.back(), -999, 999, 2);
  const auto runs = from_counts(counts);
  const auto items = to_device(values);
  for (const i64 size : {0, 1, 2048, 5000}) {
    const ints chosen = random_values(size, 0, 699, 3);
    ints expected;
    for (const int id : chosen) {
      expected.insert(expected.end(), values.begin() + offsets[id],
                      values.begin() + offsets[id + 1]);
    }
    const auto ids = to_device(chosen);
    const auto taken = ext::take_segments(runs, ids.begin(), ids.end());
    check_counts(taken, table(size, [&](i64 i) { return counts[chosen[i]]; }));
    CHECK(first_difference(take(ext::make_take_iterator(items.begin(), runs, ids.begin(), taken),
                                taken.item_count()),
                           expected) == nowhere);
  }
  const auto bad = to_device(ints{0, 700, -1});
  CHECK(message_of<std::invalid_argument>([&] {
          ext::take_segments(runs, bad.begin(), bad.end());
        }) == "thrust_ext: the id at position 1, 700, is outside [0, 700)");
}

TEST_CASE("the take iterator writes, even from the items that it overwrites") {
  auto items = to_device(ints{1, 2, 3, 4, 5});
  const auto runs = from_counts(ints{3, 0, 2});
  const auto ids = to_device(ints{2, 0});
  const auto taken = ext::take_segments(runs, ids.begin(), ids.end());
  thrust::copy(items.begin(), items.end(),
               ext::make_take_iterator(items.begin(), runs, ids.begin(), taken));
  CHECK(to_host(items) == ints{3, 4, 5, 1, 2});
}

TEST_CASE("grouping by ids is a stable sort") {
  for (const i64 n : small_tests ? longs{4097} : longs{0, 1, 4095, 4096, 4097, 70001}) {
    for (const int groups :
         small_tests ? ints{3, 257} : ints{1, 2, 100, 256, 257, 65536, 70000, (1 << 24) + 1}) {
      if (groups > 70000 && n != 4097) {
        continue;
      }
      CAPTURE(n, groups);
      ints labels = random_values(n, 0, groups - 1, n);
      std::fill_n(labels.begin(), n / 3, groups - 1);
      ints counts(groups);
      for (const int label : labels) {
        ++counts[label];
      }
      ints expected(n);
      std::iota(expected.begin(), expected.end(), 0);
      std::stable_sort(expected.begin(), expected.end(),
                       [&](int a, int b) { return labels[a] < labels[b]; });
      auto ids = to_device(labels);
      device<int> order(n);
      check_counts(ext::group_by_ids(ids.begin(), ids.end(), groups, order.begin()), counts);
      CHECK(first_difference(order, expected) == nowhere);
      device<i64> wide(n);
      ext::group_by_ids(ids.begin(), ids.end(), groups, wide.begin());
      CHECK(first_difference(wide, longs(expected.begin(), expected.end())) == nowhere);
      ext::group_by_ids(ids.begin(), ids.end(), groups, ids.begin());
      CHECK(first_difference(ids, expected) == nowhere);
    }
  }
}

TEST_CASE("grouping names the first bad id, and leaves the ids as they were") {
  ints labels(9000, 1);
  labels[5000] = -3;
  labels[5001] = labels[8999] = 300;
  auto ids = to_device(labels);
  for (const int groups : {2, 300}) {
    CHECK(message_of<std::invalid_argument>([&] {
            ext::group_by_ids(ids.begin(), ids.end(), groups, ids.begin());
          }) == "thrust_ext: the id at position 5000, -3, is outside [0, " +
                    std::to_string(groups) + ")");
    CHECK(first_difference(ids, labels) == nowhere);
  }
  CHECK_THROWS_AS(ext::group_by_ids(ids.begin(), ids.end(), 0, ids.begin()), std::invalid_argument);
  CHECK_THROWS_AS(ext::group_by_ids(ids.begin(), ids.end(), -1, ids.begin()),
                  std::invalid_argument);
  CHECK_THROWS_AS(ext::group_by_ids(ids.begin(), ids.end(), INT64_MAX, ids.begin()),
                  std::bad_alloc);
  CHECK(ext::group_by_ids(ids.begin(), ids.begin(), 0, ids.begin()).segment_count() == 0);
}

TEST_CASE("a segment starts at position 0 and at every flag") {
  for (const ints& counts : count_samples()) {
    ints filled;
    std::copy_if(counts.begin(), counts.end(), std::back_inserter(filled),
                 [](int count) { return count > 0; });
    const longs ranks = ranks_of(filled);
    const auto flags = to_device(table(static_cast<i64>(ranks.size()), [&](i64 i) {
      return static_cast<std::uint8_t>(ranks[i] == 0 && (i > 0 || counts.size() % 2 == 0));
    }));
    check_counts(ext::segments_from_flags(flags.begin(), flags.end()), filled);
    filled.push_back(0);
    check_counts(ext::segments_from_flags(flags.begin(), flags.end(), ext::at_most{filled.size()}),
                 filled);
  }
}

}  // namespace
}  // namespace test
