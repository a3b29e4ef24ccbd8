// Thrust and CUB inside a namespace of the user's, as libraries build them to avoid clashes.
#define THRUST_CUB_WRAPPED_NAMESPACE mine

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/reverse.h>
#include <catch2/catch_test_macros.hpp>

namespace {

TEST_CASE("the library works on a wrapped Thrust") {
  using column = mine::thrust::device_vector<int>;
  column counts = {2, 0, 1};
  column items(3);
  const auto runs = thrust_ext::segments_from_counts(counts.begin(), counts.end());
  mine::thrust::copy_n(thrust_ext::make_segment_id_iterator(runs), 3, items.begin());
  CHECK((items[1] == 0 && items[2] == 2));
  const auto rows = thrust_ext::zip(counts, items);
  mine::thrust::reverse(rows.begin(), rows.end());
  CHECK((counts[0] == 1 && items[0] == 2));
}

}  // namespace
