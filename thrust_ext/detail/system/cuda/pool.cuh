// The scratch memory of calls whose policy brings no allocator. cudaMalloc would cost more than
// most of the algorithms, and cudaFree waits for every stream on the device.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>

#include <map>
#include <mutex>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A pool keeps at most this fraction of its device's memory between calls.
inline constexpr std::uint64_t pool_share_divisor = 8;

//! The current device's pool. It is the library's own, so the application's default pool keeps its
//! settings, and it lasts as long as the process.
inline cudaMemPool_t scratch_pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;

  const int device = current_device();
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total));
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool, &properties));
    std::uint64_t kept = total / pool_share_divisor;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    // Reusing a block that a busy stream has yet to free would make this stream wait for that one.
    int wait_for_other_streams = 0;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies,
                                  &wait_for_other_streams));
  }
  return pool;
}

struct pool_allocator {
  using value_type = char;

  cudaStream_t stream;

  char* allocate(std::size_t bytes) const {
    void* block = nullptr;
    check(cudaMallocFromPoolAsync(&block, larger<std::size_t>(bytes, 1), scratch_pool(), stream));
    return static_cast<char*>(block);
  }

  // Runs in destructors, so it cannot throw. Freeing a block of our own fails only once the context
  // or the stream is broken, which the next call on that stream reports.
  void deallocate(char* block, std::size_t /*bytes*/) const noexcept {
    static_cast<void>(cudaFreeAsync(block, stream));
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
