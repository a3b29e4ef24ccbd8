// The user's operation sees only neighbouring stretches of one segment, or the `init` and a
// segment's first stretch.
#include "support.h"

#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/scan_segments.h>

namespace test {
namespace {

//! Ranks [first, last) of one segment, in one column. The `init` has no segment.
struct stretch {
  int segment;
  int first;
  int last;
};

constexpr stretch init = {-1, 0, 0};

struct join_neighbours {
  int* strays;

  THRUST_EXT_HOST_DEVICE stretch operator()(const stretch& a, const stretch& b) const {
    if ((a.segment != b.segment && a.segment != -1) || a.last != b.first) {
      *strays = 1;
    }
    return {b.segment, a.first, b.last};
  }
};

template <class Segments>
void check_operands(const Segments& runs, const ints& counts) {
  const longs ids = ids_of(counts);
  const longs ranks = ranks_of(counts);
  const auto n = static_cast<i64>(ids.size());
  CAPTURE(counts.size(), n);
  device<int> strays(1, 0);
  const join_neighbours join{raw(strays)};
  for (const int columns : {1, 2}) {
    const auto items = to_device(table(n * columns, [&](i64 i) {
      const auto rank = static_cast<int>(ranks[i / columns]);
      return stretch{static_cast<int>((ids[i / columns] * columns) + (i % columns)), rank,
                     rank + 1};
    }));
    device<stretch> out(std::max<i64>(n, runs.segment_count()) * columns);
    if (columns == 1) {
      ext::inclusive_scan_segments(items.begin(), runs, out.begin(), join);
      ext::exclusive_scan_segments(items.begin(), runs, out.begin(), init, join);
    }
    ext::reduce_row_segments(items.begin(), ext::row_major(n, columns), runs, out.begin(), init,
                             join);
    const auto results = to_host(out);
    CHECK(table(runs.segment_count(), [&](i64 k) { return results[k * columns].last; }) == counts);
    CHECK(strays[0] == 0);
  }
}

TEST_CASE("an operation is given neighbouring stretches of one segment, and nothing else") {
  check_operands(ext::uniform_segments(1, 100), {100});
  check_operands(ext::uniform_segments(7, 1024), ints(7, 1024));
  for (const ints& counts : count_samples()) {
    check_operands(from_counts(counts), counts);
  }
  const ints counts = {3, 5000, on_gpu && !small_tests ? 2500000 : 1100000, 0, 300000, 1};
  CHECK(takes_path("fold: tree", [&] { check_operands(from_counts(counts), counts); }));
}

}  // namespace
}  // namespace test
