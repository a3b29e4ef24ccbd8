// What every iterator must do, checked against the values that it should yield.
#pragma once

#include "support.h"

#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <iterator>
#include <numeric>

namespace test {

struct triple_it {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 x) const { return 3 * x; }
};

struct is_odd {
  THRUST_EXT_HOST_DEVICE bool operator()(i64 x) const { return x % 2 != 0; }
};

struct add_pair {
  template <class Pair>
  THRUST_EXT_HOST_DEVICE i64 operator()(const Pair& pair) const {
    return ::cuda::std::get<0>(pair) + ::cuda::std::get<1>(pair);
  }
};

#ifdef __CUDACC__
template <class Iterator>
__global__ void read_in_kernel(Iterator first, i64 count, i64* out) {
  Iterator own;
  own = first;
  for (i64 i = threadIdx.x; i < count; i += blockDim.x) {
    out[i] = own[i];
  }
}
#endif

//! Read from the host, whichever memory it refers to.
template <class Iterator>
void check_traversal(Iterator first, const longs& expected) {
  static_assert(std::is_convertible_v<typename thrust::iterator_traversal<Iterator>::type,
                                      thrust::random_access_traversal_tag>);
#if __cplusplus >= 202002L
  static_assert(
      std::random_access_iterator<Iterator> ||
      !std::random_access_iterator<
          thrust::permutation_iterator<thrust::device_ptr<i64>, thrust::device_ptr<i64>>>);
#endif
  const auto n = static_cast<i64>(expected.size());
  Iterator last;
  last = first + n;
  CHECK(last - first == n);
  CHECK((first < last && last > first && first <= last && last >= first && first != last));
  CHECK(static_cast<i64>(*first) == expected.front());
  CHECK(static_cast<i64>(*--last) == expected.back());
  CHECK(static_cast<i64>(last[-3]) == expected[n - 4]);
  CHECK(static_cast<i64>(*(2 + first++)) == expected[2]);
  CHECK(static_cast<i64>(*first) == expected[1]);
}

template <class Iterator>
void check_as_keys(Iterator first, const longs& expected) {
  const auto n = static_cast<i64>(expected.size());
  longs running;
  longs run_lengths;
  for (i64 i = 0; i < n; ++i) {
    if (i == 0 || expected[i] != expected[i - 1]) {
      run_lengths.push_back(0);
    }
    running.push_back(++run_lengths.back());
  }
  const device<i64> ones(n, 1);
  device<i64> out(n);
  thrust::inclusive_scan_by_key(first, first + n, ones.begin(), out.begin());
  CHECK(first_difference(out, running) == nowhere);
  const auto end = thrust::reduce_by_key(first, first + n, ones.begin(),
                                         thrust::make_discard_iterator(), out.begin());
  out.resize(end.second - out.begin());
  CHECK(first_difference(out, run_lengths) == nowhere);
}

template <class Iterator>
void check_iterator(Iterator first, const longs& expected) {
  const auto n = static_cast<i64>(expected.size());
  const auto last = first + n;
  check_traversal(first, expected);
  check_as_keys(first, expected);
  CHECK(thrust::reduce(first, last, i64{0}) ==
        std::accumulate(expected.begin(), expected.end(), i64{0}));

  device<i64> out(n);
  thrust::copy(first, last, out.begin());
  CHECK(first_difference(out, expected) == nowhere);

  thrust::transform(first, last, out.begin(), triple_it{});
  CHECK(first_difference(out, table(n, [&](i64 i) { return 3 * expected[i]; })) == nowhere);

  const longs picks = random_values<i64>(n, 0, n - 1, 1);
  const auto map = to_device(picks);
  thrust::gather(map.begin(), map.end(), first, out.begin());
  CHECK(first_difference(out, table(n, [&](i64 i) { return expected[picks[i]]; })) == nowhere);

  const auto nested = thrust::make_transform_iterator(
      thrust::make_zip_iterator(first, thrust::make_permutation_iterator(first, map.begin())),
      add_pair{});
  thrust::copy(nested, nested + n, out.begin());
  CHECK(first_difference(out, table(n, [&](i64 i) { return expected[i] + expected[picks[i]]; })) ==
        nowhere);

#ifdef __CUDACC__
  read_in_kernel<<<1, 256>>>(first, n, raw(out));
  CHECK(first_difference(out, expected) == nowhere);
#endif

  longs odd;
  std::copy_if(expected.begin(), expected.end(), std::back_inserter(odd), is_odd{});
  out.resize(thrust::copy_if(first, last, out.begin(), is_odd{}) - out.begin());
  CHECK(first_difference(out, odd) == nowhere);
}

}  // namespace test
