// `__device__` lambdas, whose return type host code sees only if it is stated. host_only.cmake
// defines MISUSE, and expects a plain message for each of those that hide a type that matters.
#include <thrust_ext/reduce_segments.h>

#include <thrust/device_vector.h>

#ifdef MISUSE
void misuse(thrust::device_ptr<int> items, thrust::device_ptr<long> out) {
  const thrust_ext::uniform_segments runs(1, 2);
  thrust_ext::reduce_segments(
      thrust::make_transform_iterator(items, [] __device__(int x) { return x * 0.5F; }), runs, out);
  thrust_ext::reduce_segments(items, runs, out, 0, [] __device__(long a, long b) { return a + b; });
}
#else
#include <catch2/catch_test_macros.hpp>

std::vector<double> reduce_with_lambdas() {
  const thrust::device_vector<int> items = {2000000000, 1999999999};
  const thrust_ext::uniform_segments runs(1, 2);
  thrust::device_vector<double> out(3);
  const auto halve = [] __device__(int x) -> double { return x * 0.5; };
  thrust_ext::reduce_segments(thrust::make_transform_iterator(items.begin(), halve), runs,
                              out.begin());
  thrust_ext::reduce_segments(items.begin(), runs, out.begin() + 1, 0,
                              [] __device__(long a, long b) -> long { return a + b; });
  thrust_ext::reduce_segments(items.begin(), runs, out.begin() + 2, 0,
                              [] __device__(int a, int b) { return a < b ? b : a; });
  return {out.begin(), out.end()};
}

TEST_CASE("device lambdas work if they state their type, or keep that of the items") {
  CHECK(reduce_with_lambdas() == std::vector<double>{1999999999.5, 3999999999, 2000000000});
}
#endif
