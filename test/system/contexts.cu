// Segments under contexts other than the device's primary one.
#include "gpu_support.cuh"

#include <thrust_ext/segment_iterators.h>

#include <cuda.h>

namespace test {
namespace {

//! Fetched as of CUDA 12.0, so `Function` has the signature of that release.
template <class Function>
Function* from_driver(const char* name) {
  return ext::detail::gpu::driver_function<Function>(name);
}

__global__ void stay_busy(i64 cycles) {
  for (const i64 start = clock64(); clock64() - start < cycles;) {
  }
}

//! Builds segments under `context`, and destroys them under `destroyer` while a stream is busy.
void check_destruction(CUcontext context, CUcontext destroyer) {
  const auto make_current = ext::detail::gpu::driver().make_current;
  REQUIRE(make_current(context) == CUDA_SUCCESS);
  const own_stream stream;
  auto runs = from_counts({2, 0, 1});
  CHECK(take(ext::make_segment_id_iterator(runs), 3) == longs{0, 0, 2});
  stay_busy<<<1, 1, 0, stream>>>(200000000);
  // Setting no context only pops one off the thread's stack.
  while (ext::detail::gpu::current_context() != destroyer) {
    REQUIRE(make_current(destroyer) == CUDA_SUCCESS);
  }
  runs = {};
  CHECK(ext::detail::gpu::current_context() == destroyer);
  REQUIRE(make_current(context) == CUDA_SUCCESS);
  CHECK(cudaStreamQuery(stream) == cudaSuccess);
}

TEST_CASE("destroying segments keeps the current context, and waits for the one that built them") {
  REQUIRE(cudaFree(nullptr) == cudaSuccess);
  CUcontext primary = ext::detail::gpu::current_context();
  const auto destroy = from_driver<CUresult(CUcontext)>("cuCtxDestroy");
  CUcontext own = nullptr;
  REQUIRE(from_driver<CUresult(CUcontext*, void*, int, unsigned, CUdevice)>("cuCtxCreate")(
              &own, nullptr, 0, 0, 0) == CUDA_SUCCESS);
  check_destruction(own, own);
  check_destruction(own, primary);
  check_destruction(own, nullptr);
  check_destruction(primary, own);

  ext::detail::gpu::driver().make_current(own);
  auto survivor = from_counts({1});
  REQUIRE(destroy(own) == CUDA_SUCCESS);
  ext::detail::gpu::driver().make_current(primary);
  survivor = {};
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(ext::detail::gpu::current_context() == primary);
}

#if CUDART_VERSION >= 12050
template <class Function>
Function* recent(const char* name) {
  void* found = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion(name, &found, 12050, cudaEnableDefault) == cudaSuccess);
  return reinterpret_cast<Function*>(found);
}

#define DRIVER(name) recent<decltype(name)>(#name)

TEST_CASE("destroying segments keeps a green context current") {
  REQUIRE(cudaFree(nullptr) == cudaSuccess);
  CUcontext primary = ext::detail::gpu::current_context();
  CUdevResource all{};
  CUdevResource part{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  REQUIRE(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS);
  REQUIRE(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, 0, 16) == CUDA_SUCCESS);
  REQUIRE(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1) == CUDA_SUCCESS);
  REQUIRE(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) ==
          CUDA_SUCCESS);
  REQUIRE(DRIVER(cuCtxFromGreenCtx)(&context, green) == CUDA_SUCCESS);
  check_destruction(context, context);
  ext::detail::gpu::driver().make_current(primary);
  CHECK(DRIVER(cuGreenCtxDestroy)(green) == CUDA_SUCCESS);
}
#endif

}  // namespace
}  // namespace test
