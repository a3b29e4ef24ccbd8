// Reduces keys to a bit per item, so that the scan's kernels do not depend on their type.
#pragma once

#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/cuda/vector.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A thread makes one byte of the mask.
template <class Keys>
struct mark_eight_keys {
  Keys keys;
  std::int64_t n;
  std::uint8_t* bytes;

  __device__ void operator()(std::int64_t byte) const {
    const std::int64_t first = byte * 8;
    unsigned bits = 0;
    if constexpr (is_vectorizable_pointer_v<Keys>) {
      auto previous = keys[larger<std::int64_t>(lesser(first, n) - 1, 0)];
      const auto own = load_vector<8>(keys, first, n);
#pragma unroll
      for (int k = 0; k < 8; ++k) {
        bits |= own.at[k] == previous ? 0 : 1U << k;
        previous = own.at[k];
      }
      bits &=
          low_bits(static_cast<int>(larger<std::int64_t>(lesser<std::int64_t>(n - first, 8), 0))) -
          (byte == 0 ? 1 : 0);
    } else {
      for (std::int64_t i = larger<std::int64_t>(first, 1); i < lesser(first + 8, n); ++i) {
        bits |= detail::read(keys, i) == detail::read(keys, i - 1) ? 0 : 1U << (i - first);
      }
    }
    bytes[byte] = static_cast<std::uint8_t>(bits);
  }
};

template <class Policy, class Keys>
void mark_key_changes(executor<Policy>& executor, Keys keys, std::int64_t n, std::uint32_t* words) {
  executor.for_each(::cuda::ceil_div(n, 32) * 4,
                    mark_eight_keys<Keys>{keys, n, reinterpret_cast<std::uint8_t*>(words)});
}
}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
