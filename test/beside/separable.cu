#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/transform.h>
#include <catch2/catch_test_macros.hpp>

__device__ float heavy(const volatile float* ones, float value);

namespace test {
namespace {

struct call_heavy {
  float* data;

  __device__ float operator()(float value) const { return heavy(data, value); }
  __device__ void operator()(long position, long /*segment*/, long /*rank*/) const {
    data[position + 1] = heavy(data, 2);
  }
};

TEST_CASE("separable code may call a function of another file that needs many registers") {
  thrust::device_vector<float> data(5, 1);
  const call_heavy function{data.data().get()};
  const auto repeated = thrust_ext::make_repeat_iterator(data.begin(), 4);
  thrust::transform(repeated, repeated + 4, data.begin() + 1, function);
  CHECK(data[4] == 16);
  thrust_ext::for_each_item(thrust_ext::uniform_segments(2, 2), function);
  CHECK(data[4] == 32);
  const thrust::transform_iterator<call_heavy, thrust::device_ptr<float>, float> items(data.data(),
                                                                                       function);
  thrust::device_vector<float> sums(2);
  thrust_ext::wrap_scan(items, items + 2, sums.begin(), 1000);
  CHECK(sums[1] == 16 + 512);
}

}  // namespace
}  // namespace test
