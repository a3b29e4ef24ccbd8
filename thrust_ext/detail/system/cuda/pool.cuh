// The memory of calls whose policy brings no allocator, and of `segments`. cudaMalloc would cost
// more than most of the algorithms.
//
// A block freed by cudaFreeAsync stays reserved until its stream is next waited for. One freed by
// cudaFree, which for a pool's memory waits for nothing, can go back to the driver at once.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>

#include <map>
#include <mutex>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A pool keeps at most this fraction of its device's memory between calls.
inline constexpr std::uint64_t pool_share_divisor = 8;

struct device_memory {
  cudaMemPool_t pool = nullptr;  // null if the device has no pools
  void* anchor = nullptr;        // keeps mapped the page that `wait_for_device` allocates in
};

inline device_memory make_device_memory(int device) {
  device_memory made;
  int has_pools = 0;
  gpu::check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device));
  gpu::check(cudaMalloc(&made.anchor, 1));
  if (has_pools != 0) {
    std::size_t available = 0;
    std::size_t total = 0;
    gpu::check(cudaMemGetInfo(&available, &total));
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    gpu::check(cudaMemPoolCreate(&made.pool, &properties));
    std::uint64_t kept = total / pool_share_divisor;
    gpu::check(cudaMemPoolSetAttribute(made.pool, cudaMemPoolAttrReleaseThreshold, &kept));
    // Reusing a block that a busy stream has yet to free would make this stream wait for that one.
    int wait_for_other_streams = 0;
    gpu::check(cudaMemPoolSetAttribute(made.pool, cudaMemPoolReuseAllowInternalDependencies,
                                       &wait_for_other_streams));
  }
  return made;
}

//! The current device's pool, or null. It is the library's own, so the application's default pool
//! keeps its settings, and it lasts as long as the process.
THRUST_EXT_SHARED inline cudaMemPool_t scratch_pool() {
  static std::mutex mutex;
  static std::map<int, device_memory> devices;

  const int device = current_device();
  const std::scoped_lock lock(mutex);
  device_memory& memory = devices[device];
  if (memory.anchor == nullptr) {
    memory = make_device_memory(device);
  }
  return memory.pool;
}

inline void* allocate_pooled(std::size_t bytes, cudaStream_t stream) {
  cudaMemPool_t pool = scratch_pool();
  if (pool == nullptr) {
    throw thrust::system_error(cudaErrorNotSupported, thrust::cuda_category(),
                               "thrust_ext: this device has no memory pools; pass a policy with an "
                               "allocator, such as thrust::cuda::par(allocator)");
  }
  void* block = nullptr;
  gpu::check(cudaMallocFromPoolAsync(&block, larger<std::size_t>(bytes, 1), pool, stream));
  return block;
}

//! Scratch, for work on one stream.
struct pool_allocator {
  using value_type = char;

  cudaStream_t stream;
  bool call_waits;

  char* allocate(std::size_t bytes) const {
    return static_cast<char*>(gpu::allocate_pooled(bytes, stream));
  }

  // Runs in destructors, so it cannot throw. Freeing a block of our own fails only once the context
  // or the stream is broken, which the next call on that stream reports.
  void deallocate(char* block, std::size_t /*bytes*/) const noexcept {
    const bool is_idle = call_waits && cudaStreamQuery(stream) == cudaSuccess;
    if (!is_idle && cudaPeekAtLastError() == cudaErrorNotReady) {
      static_cast<void>(cudaGetLastError());
    }
    static_cast<void>(is_idle ? cudaFree(block) : cudaFreeAsync(block, stream));
  }
};

//! Waits for every stream of the current device, as freeing memory from cudaMalloc does.
//! cudaDeviceSynchronize would end any capture in progress. Returns whether it could.
inline bool wait_for_device() noexcept {
  void* token = nullptr;
  return cudaMalloc(&token, 1) == cudaSuccess && cudaFree(token) == cudaSuccess;
}

//! Memory that outlasts a call, and that work on any stream may read until it is freed.
template <class T>
struct lasting_allocator {
  using value_type = T;

  lasting_allocator() = default;
  explicit lasting_allocator(cudaStream_t on) : stream(on) {}
  template <class U>
  lasting_allocator(const lasting_allocator<U>& other) : stream(other.stream) {}

  T* allocate(std::size_t count) {
    device = current_device();
    void* block = nullptr;
    if (scratch_pool() != nullptr) {
      block = gpu::allocate_pooled(count * sizeof(T), stream);
    } else {
      gpu::check(cudaMalloc(&block, count * sizeof(T)));
    }
    return static_cast<T*>(block);
  }

  void deallocate(T* block, std::size_t /*count*/) const {
    const int callers = current_device();
    gpu::check(cudaSetDevice(device));
    const cudaError_t waited = wait_for_device() ? cudaSuccess : cudaDeviceSynchronize();
    const cudaError_t freed = waited == cudaSuccess ? ::cudaFree(block) : waited;
    gpu::check(cudaSetDevice(callers));
    gpu::check(freed);
  }

  cudaStream_t stream = nullptr;
  int device = 0;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
