// Calls that make new segments from old ones, from ids or from flags.
#include "inputs.h"

#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/reshape.h>

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#endif

namespace bench {
namespace {

template <class Segments>
void check_counts(const Segments& runs, const device<int>& counts) {
  require(runs.segment_count() == static_cast<i64>(counts.size()) &&
              thrust::equal(counts.begin(), counts.end(), runs.counts()),
          "the counts differ from the peer's");
}

void time_filter(row& found, lengths kind) {
  ragged data(found, kind);
  const auto runs = ext::segments_from_counts(data.counts.begin(), data.counts.end());
  items<int> values(data.total);
  items<std::uint8_t> keep(data.total, 1, 1);
  device<int> expected(data.total);
  device<int> out = expected;
  device<int> counts(data.segments);
  ext::reduce_segments(keep.begin(), runs, counts.begin());
  found.yardstick("copy_if and a build", [&] {
    thrust::copy_if(stock(), values.begin(), values.begin() + data.total, keep.begin(),
                    expected.begin(), ::cuda::std::identity{});
    ext::segments_from_counts(counts.begin(), counts.end());
  });
  const auto filter = [&] {
    return ext::filter_items(values.begin(), runs, keep.begin(), out.begin());
  };
  found.ours((7 * bytes_of<char>(data.total)) + bytes_of<i64>(2 * data.segments), filter);
  check_counts(filter(), counts);
  require(out == expected, "the items differ from those of copy_if");
}

void time_take(row& found, lengths kind) {
  ragged data(found, kind);
  const auto runs = ext::segments_from_counts(data.counts.begin(), data.counts.end());
  const auto ids = generate<int>(data.segments, uniform(0, data.segments - 1, 5));
  const auto gathered = thrust::make_permutation_iterator(data.counts.begin(), ids.begin());
  device<i64> ends(data.segments);
  found.peer("Thrust", [&] {
    thrust::inclusive_scan(stock(), gathered, gathered + data.segments, ends.begin(),
                           ::cuda::std::plus<i64>{});
  });
  const auto take = [&] { return ext::take_segments(runs, ids.begin(), ids.end()); };
  found.ours(bytes_of<int>(4 * data.segments), take);
  check_counts(take(), device<int>(gathered, gathered + data.segments));
}

void time_flags(row& found, lengths kind) {
  ragged data(found, kind);
  device<std::uint8_t> flags(data.total + 1);
  thrust::fill_n(thrust::make_permutation_iterator(flags.begin(), data.offsets.begin()),
                 data.segments, 1);
  device<int> starts(data.segments);
  const thrust::counting_iterator<int> zero(0);
  auto end = starts.begin();
  found.peer("Thrust", [&] {
    end = thrust::copy_if(stock(), zero, zero + data.total, flags.begin(), starts.begin(),
                          ::cuda::std::identity{});
  });
  const auto build = [&] {
    return ext::segments_from_flags(flags.begin(), flags.begin() + data.total);
  };
  found.ours(bytes_of<char>(data.total) + bytes_of<i64>(end - starts.begin()), build);
  const auto runs = build();
  require(runs.segment_count() == end - starts.begin() &&
              thrust::equal(starts.begin(), end, runs.offsets()),
          "the offsets differ from the peer's");
}

void time_grouping(row& found, int groups) {
  const i64 n = found.n > 2000000 ? found.n / 4 : found.n;
  auto ids = generate<int>(n, uniform(0, groups - 1));
  device<int> sorted(n);
  device<int> expected(n);
  device<int> order(n);
  device<int> offsets(groups + 1);
  found.peer(on_gpu ? "CUB" : "Thrust", [&] {
#ifdef __CUDACC__
    thrust::sequence(stock(), order.begin(), order.end());
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(
          storage, bytes, raw(ids), raw(sorted), raw(order), raw(expected), static_cast<int>(n), 0,
          ::cuda::std::bit_width(static_cast<unsigned>(groups - 1)));
    });
#else
    sorted = ids;
    thrust::sequence(expected.begin(), expected.end());
    thrust::stable_sort_by_key(sorted.begin(), sorted.end(), expected.begin());
#endif
    const thrust::counting_iterator<int> zero(0);
    thrust::lower_bound(stock(), sorted.begin(), sorted.end(), zero, zero + groups + 1,
                        offsets.begin());
  });
  const auto group = [&] {
    return ext::group_by_ids(ids.begin(), ids.end(), groups, order.begin());
  };
  found.ours(bytes_of<int>(2 * n), group);
  const auto runs = group();
  require(order == expected && thrust::equal(offsets.begin(), offsets.end(), runs.offsets()),
          "the groups differ from the peer's");
}

}  // namespace

void add_reshape_rows() {
  const auto add_call = [](const char* call, bool takes_all, void (*run)(row&, lengths)) {
    for_lengths(takes_all, [&](lengths kind, size scale) {
      add({"reshape", call, "eager", "int32", name_of(kind), scale},
          [=](row& found) { run(found, kind); });
    });
  };
  add_call("filter_items", true, time_filter);
  add_call("take_segments", false, time_take);
  add_call("segments_from_flags", false, time_flags);
  const auto add_groups = [](int groups, size scale) {
    add({"reshape", "group_by_ids", "eager", "int32", std::to_string(groups) + " groups", scale},
        [=](row& found) { time_grouping(found, groups); });
  };
  for (const int groups : {8, 256, 1000, 65536, 1000000}) {
    add_groups(groups, size::large);
  }
  add_groups(64, size::small);
  add_groups(64, size::medium);
}

}  // namespace bench
