// Relaxed atomic updates of plain memory, on host and device.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Lowers `*least` to `value`, which is not negative, if that is less.
THRUST_EXT_HOST_DEVICE inline void atomic_lower(std::int64_t* least, std::int64_t value) {
#ifdef __CUDA_ARCH__
  // Looking first keeps an input with a fault at every position from queueing on one address.
  if (value < *static_cast<volatile std::int64_t*>(least)) {
    atomicMin(reinterpret_cast<unsigned long long*>(least), static_cast<unsigned long long>(value));
  }
#else
  std::int64_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(least, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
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

}  // namespace detail
THRUST_EXT_NAMESPACE_END
