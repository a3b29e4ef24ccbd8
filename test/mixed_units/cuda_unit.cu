#include "use_library.h"

#include <thrust/device_vector.h>
#include <catch2/catch_test_macros.hpp>

#include <string>
#include <typeinfo>

TEST_CASE("units of g++ and nvcc keep their own definitions") {
  const std::vector<int> expected = {10, 20, 20, 30};
  CHECK(use_library_without_nvcc() == expected);
  CHECK(use_library<thrust::host_vector<int>>() == expected);
  CHECK(std::string(type_name_without_nvcc()) != typeid(thrust_ext::matrix_shape).name());
}

TEST_CASE("the nvcc unit of a mixed program runs on the GPU") {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    SKIP("there is no GPU");
  }
  CHECK(use_library<thrust::device_vector<int>>() == use_library_without_nvcc());
}
