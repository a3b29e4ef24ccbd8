#include "fold_checks.h"

#include <thrust_ext/scan_segments.h>

#include <cmath>

namespace test {
namespace {

template <class T, class Segments, class Operation>
void check_scans(const Segments& runs, const ints& counts, const std::vector<T>& items,
                 const T& init, Operation operation, int shift = 0) {
  CAPTURE(counts.size(), items.size(), shift);
  const longs ranks = ranks_of(counts);
  std::vector<T> inclusive = items;
  std::vector<T> exclusive = items;
  for (std::size_t i = 0; i < items.size(); ++i) {
    inclusive[i] = ranks[i] == 0 ? items[i] : operation(inclusive[i - 1], items[i]);
    exclusive[i] = ranks[i] == 0 ? init : operation(exclusive[i - 1], items[i - 1]);
  }
  const std::vector<T> margin(shift + 1, init);
  auto data = to_device(items);
  auto out = to_device(join<T>({margin, items, margin}));
  const auto first = out.begin() + (shift + 1);
  CHECK(ext::inclusive_scan_segments(data.begin(), runs, first, operation) - first ==
        runs.item_count());
  CHECK(first_difference(out, join<T>({margin, inclusive, margin})) == nowhere);
  CHECK((ext::exclusive_scan_segments(data.begin(), runs, data.begin(), init, operation) ==
         data.end()));
  CHECK(first_difference(data, exclusive) == nowhere);
}

TEST_CASE("each segment is scanned in order") {
  int shift = 0;
  for (const ints& counts : count_samples()) {
    const auto runs = from_counts(counts);
    check_scans(runs, counts, random_values(runs.item_count(), -99, 99, 1), 1000,
                ::cuda::std::plus<>{}, shift++ % 4);
    check_scans(runs, counts, random_maps(runs.item_count()), affine<0>{5, {9}}, compose{},
                shift % 2);
  }
  for (const int length : {1, 7, 16, 2048, 4097}) {
    const ints counts(40000 / length, length);
    const ext::uniform_segments runs(40000 / length, length);
    check_scans(runs, counts, random_maps<4>(runs.item_count()), affine<4>{5, {9}}, compose{});
  }
}

TEST_CASE("a giant segment is scanned through the tree of its tiles") {
  const ints counts = giant_counts();
  const auto runs = from_counts(counts);
  CHECK(takes_path(giant_path, [&] {
    check_scans(runs, counts, random_maps(runs.item_count()), affine<0>{5, {9}}, compose{});
  }));
}

TEST_CASE("a running maximum keeps a NaN to the end of its segment") {
  auto items = to_device<float>({1, std::nanf(""), 3, 2, 1});
  ext::inclusive_scan_segments(items.begin(), from_counts({3, 2}), items.begin(),
                               ::cuda::maximum<>{});
  const auto found = to_host(items);
  CHECK((found[0] == 1 && std::isnan(found[1]) && std::isnan(found[2]) && found[4] == 2));
}

TEST_CASE("a scan in place that overflows leaves its input as it was") {
  ints items(30000, 1);
  items[20000] = INT32_MAX;
  auto data = to_device(items);
  const auto runs = from_counts({19990, 10010});
  CHECK(message_of<std::overflow_error>([&] {
          ext::inclusive_scan_segments(data.begin(), runs, data.begin());
        }) == "thrust_ext: the output type cannot hold the sum at position 20000: 2147483657");
  CHECK(first_difference(data, items) == nowhere);
  // The sum of a whole segment is no part of an exclusive scan.
  CHECK_NOTHROW(ext::exclusive_scan_segments(data.begin(), from_counts({20001}), data.begin(), 0));
}

TEST_CASE("host values that own memory are scanned") {
  const ints counts = {2, 0, 3};
  std::vector<std::string> words = {"a", "b", "c", "d", "e"};
  ext::inclusive_scan_segments(
      words.begin(), ext::segments_from_counts(counts.begin(), counts.end()), words.begin());
  CHECK(words == std::vector<std::string>{"a", "ab", "c", "cd", "cde"});
}

}  // namespace
}  // namespace test
