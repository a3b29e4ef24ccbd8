#include <catch2/catch_session.hpp>

#include <cstdio>

int main(int argc, char** argv) {
#ifdef __CUDACC__
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("SKIPPED: there is no GPU");
    return 4;
  }
#endif
  return Catch::Session().run(argc, argv);
}
