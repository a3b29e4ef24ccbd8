// Results on public data sets, computed beforehand with NumPy and plain Python loops. The examples'
// tests cover more of them.
#include "sort_checks.h"

#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>

#include <thrust/reduce.h>

#include <fstream>

namespace test {
namespace {

//! Skips the test if the file is missing. Inside an assertion, Catch2 would make that a failure.
template <class T>
std::vector<T> read_column(const std::string& name, int index, int columns) {
  const char* const folder = std::getenv("THRUST_EXT_DATA_DIR");
  std::ifstream file(std::string(folder == nullptr ? "." : folder) + "/" + name);
  if (!file) {
    SKIP(name << " is not in $THRUST_EXT_DATA_DIR");
  }
  std::vector<T> column;
  int place = 0;
  for (double value = 0; file >> value; ++place) {
    if (place % columns == index) {
      column.push_back(static_cast<T>(value));
    }
  }
  return column;
}

template <class T>
i64 digest(const std::vector<T>& values) {
  i64 sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum = (sum + (static_cast<i64>(i + 1) * values[i])) % 1000000007;
  }
  return sum;
}

//! The number of segments, and the digest of their ids.
template <class T, class Rule>
longs batches(const device<T>& items, const Rule& rule) {
  const auto runs = ext::wrap_segments(items.begin(), items.end(), rule);
  return {runs.segment_count(),
          digest(take(ext::make_segment_id_iterator(runs), runs.item_count()))};
}

TEST_CASE("requests are batched under each rule") {
  const auto tokens = to_device(read_column<int>("requests.txt", 0, 2));
  const auto check = [&](const auto& rule, i64 count, i64 of_sums, i64 of_ids) {
    device<int> sums(tokens.size());
    ext::wrap_scan(tokens.begin(), tokens.end(), sums.begin(), rule);
    CHECK(digest(to_host(sums)) == of_sums);
    CHECK(batches(tokens, rule) == longs{count, of_ids});
  };
  check(8192, 3163, 577244098, 75307215);
  check(65536, 347, 686269268, 666964412);
  check(ext::wrap_before(65536).max_items(48), 416, 553266057, 10619561);
  check(ext::wrap_after(8192), 2398, 542286924, 52404143);

  CHECK(batches(tokens, ext::wrap_padded(65536)) == longs{1098, 417158601});
  ints sorted = to_host(tokens);
  std::sort(sorted.begin(), sorted.end());
  CHECK(batches(to_device(sorted), ext::wrap_padded(65536)) == longs{349, 642459923});
}

TEST_CASE("context tokens are expanded by generated tokens") {
  const auto context = to_device(read_column<int>("requests.txt", 0, 2));
  const auto runs = from_counts(read_column<int>("requests.txt", 1, 2));
  const auto items = ext::expanded(context.begin(), runs);
  CHECK(thrust::reduce(items.begin(), items.end(), i64{0}) == 4328248818);
  CHECK(digest(take(items.begin(), items.size())) == 134650297);
}

TEST_CASE("diamonds sort by carat, price downwards and depth") {
  auto carat = to_device(read_column<double>("diamonds.txt", 0, 7));
  auto depth = to_device(read_column<double>("diamonds.txt", 1, 7));
  auto price = to_device(read_column<double>("diamonds.txt", 3, 7));
  const auto keys = ext::zip(carat, price, depth);
  device<i64> order(keys.size());
  ext::argsort(keys.begin(), keys.end(), order.begin(),
               ext::order_by(ext::ascending, ext::descending, ext::ascending));
  CHECK(digest(to_host(order)) == 161935039);
}

TEST_CASE("signed differences of generated tokens are segmented") {
  const ints generated = read_column<int>("requests.txt", 1, 2);
  const auto steps =
      to_device(table(19365, [&](i64 i) { return generated.at(i + 1) - generated[i]; }));
  CHECK(batches(steps, 100) == longs{23, 123654442});
}

TEST_CASE("carats are summed as floats") {
  const auto carats = to_device(read_column<float>("diamonds.txt", 0, 7));
  CHECK(batches(carats, 10.0F) == longs{4557, 442862297});
}

TEST_CASE("edges sort by source and target") {
  auto sources = to_device(read_column<int>("email_edges.txt", 0, 2));
  auto targets = to_device(read_column<int>("email_edges.txt", 1, 2));
  const auto edges = ext::zip(sources, targets);
  CHECK(digest(argsorted(edges.begin(), edges.size())) == 235267953);
}

}  // namespace
}  // namespace test
