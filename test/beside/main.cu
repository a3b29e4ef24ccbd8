#include <catch2/catch_test_macros.hpp>

bool first_works();
bool second_works();
bool debug_works();

TEST_CASE("two shared libraries each run their own kernels") {
  CHECK(first_works());
  CHECK(second_works());
}

TEST_CASE("a separable device-debug build links and runs") {
  CHECK(debug_works());
}
