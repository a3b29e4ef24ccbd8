// Launching kernels and checking the CUDA runtime's answers.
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

//! Waits for the stream, and returns a value that it left in device memory.
template <class T>
T read_back(cudaStream_t stream, const T* address) {
  T value{};
  gpu::check(::cudaMemcpyAsync(&value, address, sizeof(T), cudaMemcpyDefault, stream));
  gpu::check(cudaStreamSynchronize(stream));
  return value;
}

inline std::int64_t processor_count() {
  int count = 0;
  gpu::check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_device()));
  return count;
}

//! A block's threads, and the shared memory that it gets from its launch.
struct launch_shape {
  launch_shape(int count, std::size_t bytes = 0) : threads(count), shared_bytes(bytes) {}

  int threads;
  std::size_t shared_bytes;
};

template <class T>
__device__ T* launched_memory() {
  static_assert(alignof(T) <= alignof(uint4));
  extern __shared__ uint4 launched_words[];
  return reinterpret_cast<T*>(launched_words);
}

//! Launches at most 2^31 - 1 blocks, and nothing for none.
template <class... Parameters, class... Arguments>
THRUST_EXT_IN_CALLER void launch(void (*kernel)(Parameters...), std::int64_t blocks,
                                 launch_shape shape, cudaStream_t stream,
                                 const Arguments&... arguments) {
  if (blocks == 0) {
    return;
  }
  gpu::check(blocks <= INT32_MAX ? cudaSuccess : cudaErrorInvalidConfiguration);
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(shape.threads));
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = stream;
  gpu::check(::cudaLaunchKernelEx(&config, kernel, arguments...));
}

//! How many blocks of a kernel the device holds at once.
template <class... Parameters>
THRUST_EXT_IN_CALLER std::int64_t resident_blocks(void (*kernel)(Parameters...), int threads) {
  int each = 0;
  gpu::check(::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  return processor_count() * larger(each, 1);
}

//! Launches no more blocks than the device holds at once. The kernel strides over its work, so a
//! launch that finds nothing to do ends within microseconds.
template <class... Parameters, class... Arguments>
THRUST_EXT_IN_CALLER void launch_resident(void (*kernel)(Parameters...), std::int64_t blocks,
                                          int threads, cudaStream_t stream,
                                          const Arguments&... arguments) {
  gpu::launch(kernel, lesser(blocks, gpu::resident_blocks(kernel, threads)), threads, stream,
              arguments...);
}

__device__ inline std::int64_t thread_index() {
  return (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
}

__device__ inline int thread_in_block() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int lane_index() {
  return thread_in_block() % warp_size;
}
__device__ inline int warp_in_block() {
  return thread_in_block() / warp_size;
}
__device__ inline int warp_index() {
  return static_cast<int>(thread_index() / warp_size);
}
__device__ inline int warp_count() {
  return static_cast<int>(gridDim.x * (blockDim.x / warp_size));
}

//! Enqueues `function(i)` for i in [0, count).
template <class Function>
void for_each_index(cudaStream_t stream, std::int64_t count, const Function& function) {
  if (count > 0) {
    gpu::check(cub::DeviceFor::Bulk(count, function, stream));
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
