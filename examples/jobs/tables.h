// A group-by and an equi-join.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/transform.h>

namespace jobs {

//! The mean of the values of each key.
struct group_by {
  // These two are sorted by key.
  thrust::device_vector<float> keys;
  thrust::device_vector<float> values;

  thrust::device_vector<float> group_keys{};
  thrust::device_vector<float> means{};

  void run() {
    using namespace thrust_ext;
    soa_sort_by_key(keys.begin(), keys.end(), values.begin());
    const auto groups = segments_from_keys(keys.begin(), keys.end());
    group_keys.resize(groups.segment_count());
    means.resize(groups.segment_count());
    thrust::gather(groups.offsets(), groups.offsets() + groups.segment_count(), keys.begin(),
                   group_keys.begin());
    reduce_segments(values.begin(), groups, means.begin());
    thrust::transform(means.begin(), means.end(), groups.counts(), means.begin(),
                      cuda::std::divides<float>{});
  }
};

//! Every pair of a left and a right row with the same key.
struct join {
  thrust::device_vector<float> left;
  thrust::device_vector<float> right;

  thrust::device_vector<float> sorted = right;
  thrust::device_vector<int> order = thrust::device_vector<int>(right.size());
  thrust::device_vector<int> starts = thrust::device_vector<int>(left.size());
  thrust::device_vector<int> counts = starts;
  thrust::device_vector<int> left_rows{};
  thrust::device_vector<int> right_rows{};

  void run() {
    using namespace thrust_ext;
    argsort(right.begin(), right.end(), order.begin());
    thrust::gather(order.begin(), order.end(), right.begin(), sorted.begin());
    thrust::lower_bound(sorted.begin(), sorted.end(), left.begin(), left.end(), starts.begin(),
                        ascending);
    thrust::upper_bound(sorted.begin(), sorted.end(), left.begin(), left.end(), counts.begin(),
                        ascending);
    thrust::transform(counts.begin(), counts.end(), starts.begin(), counts.begin(),
                      cuda::std::minus<>{});

    const auto matches = segments_from_counts(counts.begin(), counts.end());
    left_rows.resize(matches.item_count());
    right_rows.resize(matches.item_count());
    thrust::copy_n(make_segment_id_iterator(matches), matches.item_count(), left_rows.begin());
    thrust::copy_n(make_interval_iterator(order.begin(), starts.begin(), matches),
                   matches.item_count(), right_rows.begin());
  }
};

}  // namespace jobs
