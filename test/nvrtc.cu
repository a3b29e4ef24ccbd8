// A kernel that NVRTC compiles at run time takes views of segments.
#include "support.h"

#include <thrust_ext/segments.h>

#include <nvrtc.h>

#include <sstream>

namespace test {
namespace {

constexpr const char* source = R"(
#include <thrust_ext/segments_ref.h>
#ifdef THRUST_VERSION
#error "Thrust was included"
#endif
extern "C" __global__ void locate(thrust_ext::device_segments_ref runs, thrust_ext::uniform_segments rows, int* out) {
  const int i = threadIdx.x;
  const long long segment = runs.segment_of(i);
  out[4 * i] = segment;
  out[4 * i + 1] = runs.count(segment) - runs.rank_of(i);
  out[4 * i + 2] = rows.offset(rows.segment_of(i));
  out[4 * i + 3] = thrust_ext::uniform_segments(runs.item_count(), 3).rank_of(i);
})";

std::string compiled() {
  std::vector<std::string> words = {"--std=c++17", "--device-int128"};
  std::istringstream folders(THRUST_EXT_INCLUDE_FOLDERS);
  for (std::string folder; std::getline(folders, folder, ':');) {
    words.push_back("-I" + folder);
  }
  const auto options =
      table(static_cast<i64>(words.size()), [&](i64 i) { return words[i].c_str(); });

  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source, "locate.cu", 0, nullptr, nullptr) == NVRTC_SUCCESS);
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  CHECK(log.substr(0, log.find('\0')).empty());
  CAPTURE(log);
  REQUIRE(result == NVRTC_SUCCESS);

  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  nvrtcGetPTX(program, ptx.data());
  nvrtcDestroyProgram(&program);
  return ptx;
}

TEST_CASE("NVRTC compiles the views") {
  CHECK(compiled().find(".entry locate") != std::string::npos);
}

TEST_CASE("its kernel reads them on the GPU") {
#if CUDART_VERSION >= 12080
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    SKIP("there is no GPU");
  }
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  const std::string ptx = compiled();
  REQUIRE(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0) ==
          cudaSuccess);
  REQUIRE(cudaLibraryGetKernel(&kernel, library, "locate") == cudaSuccess);

  const auto counts = to_device(ints{1, 0, 3});
  const auto runs = ext::segments_from_counts(counts.begin(), counts.end());
  ext::device_segments_ref view = runs.ref();
  ext::uniform_segments rows(2, 2);
  device<int> out(16);
  int* address = raw(out);
  void* arguments[] = {&view, &rows, static_cast<void*>(&address)};
  REQUIRE(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 4, arguments, 0, nullptr) ==
          cudaSuccess);
  CHECK(to_host(out) == ints{0, 1, 0, 0, 2, 3, 0, 1, 2, 2, 2, 2, 2, 1, 2, 0});
  cudaLibraryUnload(library);
#else
  SKIP("the runtime loads PTX from CUDA 12.8 on");
#endif
}

}  // namespace
}  // namespace test
