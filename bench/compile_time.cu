// One job written with one of our iterators, or in stock Thrust alone. compile_time.sh times both.
#include <thrust/copy.h>
#include <thrust/device_vector.h>

#ifdef OURS_BROADCAST
#include <thrust_ext/broadcast_iterators.h>

void job(const thrust::device_vector<int>& row, thrust::device_vector<int>& out) {
  const auto items =
      thrust_ext::make_row_broadcast_iterator(row.begin(), thrust_ext::row_major(8, 24));
  thrust::copy_n(items, out.size(), out.begin());
}
#endif

#ifdef STOCK_BROADCAST
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

void job(const thrust::device_vector<int>& row, thrust::device_vector<int>& out) {
  const auto columns = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                       thrust::placeholders::_1 % 24);
  thrust::copy_n(thrust::make_permutation_iterator(row.begin(), columns), out.size(), out.begin());
}
#endif

#ifdef OURS_EXPAND
#include <thrust_ext/segment_iterators.h>

thrust::device_vector<int> job(const thrust::device_vector<int>& counts,
                               const thrust::device_vector<int>& values) {
  const auto runs = thrust_ext::segments_from_counts(counts.begin(), counts.end());
  thrust::device_vector<int> out(runs.item_count());
  thrust::copy_n(thrust_ext::make_expand_iterator(values.begin(), runs), out.size(), out.begin());
  return out;
}
#endif

#ifdef STOCK_EXPAND
#include <thrust/binary_search.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/scan.h>

thrust::device_vector<int> job(const thrust::device_vector<int>& counts,
                               const thrust::device_vector<int>& values) {
  thrust::device_vector<int> ends(counts.size());
  thrust::inclusive_scan(counts.begin(), counts.end(), ends.begin());
  const thrust::counting_iterator<int> zero(0);
  thrust::device_vector<int> out(ends.back());
  thrust::upper_bound(ends.begin(), ends.end(), zero, zero + out.size(), out.begin());
  thrust::copy_n(thrust::make_permutation_iterator(values.begin(), out.begin()), out.size(),
                 out.begin());
  return out;
}
#endif
