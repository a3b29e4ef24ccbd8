// The memory of calls whose policy brings no allocator, and of `segments`. cudaMalloc would cost
// more than most of the algorithms.
//
// A block freed by cudaFreeAsync stays reserved until its stream is next waited for. One freed by
// cudaFree, which for a pool's memory waits for nothing, can go back to the driver at once.
#pragma once

#include <thrust_ext/detail/system/scratch.h>
#include <thrust_ext/detail/system/cuda/desk.cuh>

#include <algorithm>
#include <array>
#include <atomic>

// Outside the inline namespace, so that all units of a process share the pools, however each was
// built. Changing this table's type takes a new name.
namespace thrust_ext::process_wide {

//! The pool of each device, or null. It has no destructor, so exit handlers may use it.
THRUST_EXT_SHARED inline std::array<std::atomic<cudaMemPool_t>, 256>& pools() {
  static std::array<std::atomic<cudaMemPool_t>, 256> table{};
  return table;
}

}  // namespace thrust_ext::process_wide

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A pool keeps at most this fraction of its device's memory between calls.
inline constexpr std::uint64_t pool_share_divisor = 8;

inline cudaMemPool_t make_pool(int device) {
  std::size_t available = 0;
  std::size_t total = 0;
  gpu::check(cudaMemGetInfo(&available, &total));
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  gpu::check(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t kept = total / pool_share_divisor;
  gpu::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  // Reusing a block that a busy stream has yet to free would make this stream wait for that one.
  int wait_for_other_streams = 0;
  gpu::check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies,
                                     &wait_for_other_streams));
  return pool;
}

//! The current device's pool, or null if it can have none. It is the library's own, so the
//! application's default pool keeps its settings, and it lasts as long as the process.
inline cudaMemPool_t scratch_pool() {
  const int device = current_device();
  int has_pools = 0;
  gpu::check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device));
  if (has_pools == 0) {
    return nullptr;
  }
  std::atomic<cudaMemPool_t>& pool = process_wide::pools().at(device);
  if (cudaMemPool_t none = nullptr; pool == nullptr) {
    if (cudaMemPool_t made = make_pool(device); !pool.compare_exchange_strong(none, made)) {
      gpu::check(cudaMemPoolDestroy(made));
    }
  }
  return pool;
}

//! Returns the current device's unused memory to the driver. Starts no runtime that has not been
//! used, and does nothing once the runtime has shut down.
inline void trim_pool() {
  const auto& pools = process_wide::pools();
  int device = 0;
  if (std::none_of(pools.begin(), pools.end(),
                   [](cudaMemPool_t pool) { return pool != nullptr; }) ||
      cudaGetDevice(&device) == cudaErrorCudartUnloading) {
    return;
  }
  const relaxed_capture capture;
  if (cudaMemPool_t pool = pools.at(device); pool != nullptr) {
    const cudaError_t code = cudaMemPoolTrimTo(pool, 0);
    gpu::check(code == cudaErrorCudartUnloading ? cudaSuccess : code);
  }
}

inline void* allocate_pooled(std::size_t bytes, cudaStream_t stream) {
  cudaMemPool_t pool = scratch_pool();
  if (pool == nullptr) {
    throw thrust::system_error(
        cudaErrorNotSupported, thrust::cuda_category(),
        "thrust_ext: this device has no memory pools; pass a policy with an "
        "allocator, such as thrust::cuda::par(allocator), or give the pipeline one");
  }
  void* block = nullptr;
  gpu::check(cudaMallocFromPoolAsync(&block, larger<std::size_t>(bytes, 1), pool, stream));
  return block;
}

//! Memory that outlasts a call, and that work on any stream may read until it is freed. With a
//! `keeper`, which is a pipeline, only that one's stream may, and freeing waits for nothing.
template <class T>
struct lasting_allocator {
  using value_type = T;

  lasting_allocator() = default;
  lasting_allocator(cudaStream_t on, block_source* source) : stream(on), keeper(source) {}
  template <class U>
  lasting_allocator(const lasting_allocator<U>& other)
      : stream(other.stream), keeper(other.keeper) {}

  T* allocate(std::size_t count) {
    if (keeper != nullptr) {
      return reinterpret_cast<T*>(keeper->allocate(count * sizeof(T)));
    }
    anchor = desk_store::of_context().anchor();
    void* block = nullptr;
    if (scratch_pool() != nullptr) {
      block = gpu::allocate_pooled(count * sizeof(T), stream);
    } else {
      gpu::check(cudaMalloc(&block, count * sizeof(T)));
    }
    return static_cast<T*>(block);
  }

  //! Waits for the current context, and for the one in which the block was allocated.
  void deallocate(T* block, std::size_t count) const {
    if (keeper != nullptr) {
      keeper->deallocate(reinterpret_cast<char*>(block), count * sizeof(T));
      return;
    }
    CUcontext own = gpu::context_of(anchor);
    if (CUcontext callers = current_context(); callers != nullptr && callers != own) {
      const relaxed_capture capture;
      wait_for_context();
    }
    // Before this, a call of the runtime would give a thread without a context the primary one.
    const context_scope scope(own);
    const relaxed_capture capture;
    wait_for_context();
    gpu::check(::cudaFree(block));
  }

  cudaStream_t stream = nullptr;
  block_source* keeper = nullptr;
  const void* anchor = nullptr;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
