// Relaxed atomic updates of plain memory, on host and device.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

THRUST_EXT_HOST_DEVICE inline std::uint64_t atomic_load(const std::uint64_t* word) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile std::uint64_t*>(word);
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

//! Raises `*greatest` to `value`, and returns whether it was lower.
THRUST_EXT_HOST_DEVICE inline bool atomic_raise(std::uint64_t* greatest, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  // Looking first keeps an input with a fault at every position from queueing on one address.
  return value > detail::atomic_load(greatest) &&
         value > atomicMax(reinterpret_cast<unsigned long long*>(greatest),
                           static_cast<unsigned long long>(value));
#else
  std::uint64_t seen = detail::atomic_load(greatest);
  while (value > seen && !__atomic_compare_exchange_n(greatest, &seen, value, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return value > seen;
#endif
}

//! Returns the word as it was.
THRUST_EXT_HOST_DEVICE inline std::uint32_t atomic_or(std::uint32_t* word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(word, bits);
#else
  return __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

//! Calls `work()` while this thread holds a lock, which is 0 while free.
template <class Work>
THRUST_EXT_HOST_DEVICE void with_lock(std::uint32_t* lock, const Work& work) {
  while (detail::atomic_or(lock, 1) != 0) {
  }
#ifdef __CUDA_ARCH__
  __threadfence_system();
  work();
  __threadfence_system();
  ::atomicExch(lock, 0U);
#else
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  work();
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
#endif
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
