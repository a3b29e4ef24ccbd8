// Checking the CUDA runtime's answers, and what kernels know of their launch.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <cuda_runtime.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
#include <cub/device/device_for.cuh>

#include <new>

THRUST_EXT_NAMESPACE_BEGIN
#ifdef CUB_WRAPPED_NAMESPACE
namespace cub = CUB_NS_QUALIFIER;
#endif

namespace detail::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

//! Hidden, so that it clears the error in the CUDA runtime of the shared library that calls it.
__attribute__((visibility("hidden"))) inline void check(cudaError_t code) {
  if (code == cudaSuccess) {
    return;
  }
  // The exception carries the error; left set, it would also fail the caller's next launch.
  static_cast<void>(cudaGetLastError());
  if (code == cudaErrorMemoryAllocation) {
    throw std::bad_alloc();
  }
  throw thrust::system_error(code, thrust::cuda_category(), "thrust_ext");
}

//! While it lives, this thread's allocations and waits leave a graph capture on any other stream
//! valid.
class relaxed_capture {
 public:
  relaxed_capture() noexcept { exchange(); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { exchange(); }

 private:
  // This fails only without a usable device, which the next call reports.
  void exchange() noexcept { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline int current_device() {
  int device = 0;
  gpu::check(cudaGetDevice(&device));
  return device;
}

inline int device_attribute(cudaDeviceAttr which) {
  int value = 0;
  gpu::check(cudaDeviceGetAttribute(&value, which, current_device()));
  return value;
}

inline std::int64_t processor_count() {
  return gpu::device_attribute(cudaDevAttrMultiProcessorCount);
}

//! For launch bounds: up to `wanted` blocks, as far as a processor of the architecture being
//! compiled holds their shared memory. Asking for more would only take registers from them.
__host__ __device__ constexpr int blocks_that_fit(int wanted, std::size_t bytes) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ / 100 == 9 || __CUDA_ARCH__ / 100 == 10 || \
    __CUDA_ARCH__ / 100 == 11
  constexpr std::size_t kibibytes = 228;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 870
  constexpr std::size_t kibibytes = 164;
#elif __CUDA_ARCH__ > 800
  constexpr std::size_t kibibytes = 100;
#else
  constexpr std::size_t kibibytes = 64;
#endif
  const auto fit = static_cast<int>((kibibytes << 10) / (bytes + 1024));
  return fit < wanted ? fit : wanted;
}

//! A kernel gets more shared memory than this only if it asks.
inline constexpr std::size_t usual_shared_bytes = 48 << 10;

//! What a launch may ask for. It leaves room for a kernel's few variables of its own.
inline int most_shared_bytes() {
  return gpu::device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
}

//! A block's threads, and the shared memory that it gets from its launch.
struct launch_shape {
  launch_shape(int count, std::size_t bytes = 0) : threads(count), shared_bytes(bytes) {}

  int threads;
  std::size_t shared_bytes;
  //! Of a processor's memory, of which the rest is its cache; or 0 to leave that to the driver.
  int shared_percent = 0;
};

template <class T>
__device__ T* launched_memory() {
  static_assert(alignof(T) <= alignof(uint4));
  extern __shared__ uint4 launched_words[];
  return reinterpret_cast<T*>(launched_words);
}

//! How many blocks of a kernel the device holds at once.
template <class... Parameters>
THRUST_EXT_IN_CALLER std::int64_t resident_blocks(void (*kernel)(Parameters...), int threads) {
  int each = 0;
  gpu::check(::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  return processor_count() * larger(each, 1);
}

__device__ inline std::int64_t thread_index() {
  return (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
}

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int lane_index() {
  return static_cast<int>(threadIdx.x % warp_size);
}
__device__ inline int warp_in_block() {
  return static_cast<int>(threadIdx.x / warp_size);
}
__device__ inline int warp_index() {
  return static_cast<int>(thread_index() / warp_size);
}
__device__ inline int warp_count() {
  return static_cast<int>(gridDim.x * (blockDim.x / warp_size));
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
