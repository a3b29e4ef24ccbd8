#include "unit.h"

#include <catch2/catch_test_macros.hpp>

#include <string>

TEST_CASE("units built for different architectures name their own kernels") {
  CHECK(std::string(older.type_name) != newer.type_name);
}

TEST_CASE("such units share the pool, and each runs on the GPU") {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    SKIP("there is no GPU");
  }
  CHECK(newer.scan() == 5);
  CHECK(older.scan() == 5);
  CHECK(older.pooled_bytes() > 0);
  newer.release_scratch();
  CHECK(older.pooled_bytes() == 0);
}
