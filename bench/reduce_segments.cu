#include "counts.h"

#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/segment_iterators.h>

#include <thrust/equal.h>
#include <thrust/iterator/discard_iterator.h>
#include <cub/device/device_segmented_reduce.cuh>

namespace bench {
namespace {

void time_reduction(results& times, const distribution& draw) {
  const i64 n = i64{1} << draw.segments_shift;
  const auto counts = generate<int>(n, draw);
  const auto runs = ext::segments_from_counts(counts.begin(), counts.end());
  const i64 total = runs.item_count();
  auto items = generate<int>(total, uniform{-3, 3, 5});
  device<int> out(n);
  device<int> expected(n);
  device<int> offsets(runs.offsets(), runs.offsets() + (n + 1));
  const device<int> ids(ext::make_segment_id_iterator(runs),
                        ext::make_segment_id_iterator(runs) + total);

  times.time("segmented", [&] {
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(storage, bytes, raw(items), raw(expected),
                                             static_cast<int>(n), raw(offsets), raw(offsets) + 1);
    });
  });
  ext::reduce_segments(items.begin(), runs, out.begin());
  require(out == expected, "reduce_segments differs from CUB");

  times.time_ours(total, [&] { ext::reduce_segments(pooled(), items.begin(), runs, out.begin()); });
  times.time("default", [&] { ext::reduce_segments(items.begin(), runs, out.begin()); });
  times.time("by_key", [&] {
    thrust::reduce_by_key(pooled(), ids.begin(), ids.end(), items.begin(),
                          thrust::make_discard_iterator(), out.begin());
  });
  // A segment adds an 8-byte offset and a 4-byte result to the 4-byte items.
  const double plain =
      times.time("reduce", [&] { thrust::reduce(pooled(), items.begin(), items.end()); });
  times.note("floor", plain * (1 + (3 * static_cast<double>(n) / static_cast<double>(total))));
}

}  // namespace

void add_cases() {
  for (const distribution& draw : distributions) {
    add(std::string("reduce/") + draw.name,
        [&draw](results& times) { time_reduction(times, draw); });
  }
}

}  // namespace bench
