// Launching kernels and checking the CUDA runtime's answers.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <cuda_runtime.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>

#include <new>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

inline void check(cudaError_t code) {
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

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

//! Waits for the stream, and returns a value that it left in device memory.
template <class T>
T read_back(cudaStream_t stream, const T* address) {
  T value{};
  check(cudaMemcpyAsync(&value, address, sizeof(T), cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return value;
}

inline std::int64_t processor_count() {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_device()));
  return count;
}

//! Launches at most 2^31 - 1 blocks, and nothing for none.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::int64_t blocks, int threads, cudaStream_t stream,
            const Arguments&... arguments) {
  if (blocks == 0) {
    return;
  }
  check(blocks <= INT32_MAX ? cudaSuccess : cudaErrorInvalidConfiguration);
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(threads));
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

//! Launches no more blocks than the device holds at once. The kernel strides over its work, so a
//! launch that finds nothing to do ends within microseconds.
template <class... Parameters, class... Arguments>
void launch_resident(void (*kernel)(Parameters...), std::int64_t blocks, int threads,
                     cudaStream_t stream, const Arguments&... arguments) {
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
  launch(kernel, lesser(blocks, processor_count() * larger(each, 1)), threads, stream,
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

inline constexpr int for_each_threads = 256;
inline constexpr int for_each_items = 4;  // a thread's share: enough to hide a block's start-up

template <class Function>
__global__ void __launch_bounds__(for_each_threads)
    for_each_kernel(std::int64_t count, Function function) {
  std::int64_t i = (std::int64_t{blockIdx.x} * for_each_threads * for_each_items) + threadIdx.x;
#pragma unroll 1
  for (int k = 0; k < for_each_items && i < count; ++k, i += for_each_threads) {
    function(i);
  }
}

//! Enqueues `function(i)` for i in [0, count).
template <class Function>
void for_each_index(cudaStream_t stream, std::int64_t count, const Function& function) {
  launch(for_each_kernel<Function>,
         ::cuda::ceil_div(count, std::int64_t{for_each_threads} * for_each_items), for_each_threads,
         stream, count, function);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
