// A device that says it has no memory pools. The namespace gives this file its own copy of the
// library.
#define THRUST_CUB_WRAPPED_NAMESPACE without_pools

#include <cuda_runtime.h>

inline cudaError_t deny_pools(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t code = cudaDeviceGetAttribute(value, attribute, device);
  *value = attribute == cudaDevAttrMemoryPoolsSupported ? 0 : *value;
  return code;
}

#define cudaDeviceGetAttribute deny_pools

#include <thrust_ext/segments.h>

#include <thrust/device_allocator.h>
#include <thrust/device_vector.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace {

namespace thrust = without_pools::thrust;

TEST_CASE("without memory pools a call names the cure, and the cure works") {
  // So many that their scratch is not a small call's.
  const thrust::device_vector<int> counts(1000000, 3);
  CHECK_THROWS_WITH(thrust_ext::segments_from_counts(counts.begin(), counts.end()),
                    Catch::Matchers::ContainsSubstring("thrust::cuda::par(allocator)"));
  const auto policy = thrust::cuda::par(thrust::device_allocator<char>());
  CHECK(thrust_ext::segments_from_counts(policy, counts.begin(), counts.end()).item_count() ==
        3000000);
}

}  // namespace
