// Reduces keys to a bit per item, so that the scan's kernels do not depend on their type.
#pragma once

#include <thrust_ext/detail/executor.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int key_threads = 256;
inline constexpr int key_words_per_warp = 8;  // loads in flight

template <class Keys>
__global__ void __launch_bounds__(key_threads) key_change_kernel(Keys keys, std::int64_t n, std::uint32_t* words) {
  const std::int64_t first = thread_index() / 32 * key_words_per_warp;
  bool changes[key_words_per_warp];
#pragma unroll
  for (int k = 0; k < key_words_per_warp; ++k) {
    // Lanes past the end repeat the last item: a branch would keep the loads from overlapping.
    const std::int64_t i = ((first + k) * 32) + lane_index();
    const std::int64_t own = lesser(i, n - 1);
    const bool equal = detail::read(keys, own) == detail::read(keys, larger<std::int64_t>(own - 1, 0));
    changes[k] = !equal && i > 0 && i < n;
  }
#pragma unroll
  for (int k = 0; k < key_words_per_warp; ++k) {
    const std::uint32_t bits = __ballot_sync(all_lanes, changes[k]);
    if (lane_index() == 0 && (first + k) * 32 < n) {
      words[first + k] = bits;
    }
  }
}

template <class Policy, class Keys>
void mark_key_changes(executor<Policy>& executor, Keys keys, std::int64_t n, std::uint32_t* words) {
  launch(key_change_kernel<Keys>, divide_up(n, std::int64_t{key_threads} * key_words_per_warp),
              key_threads, executor.stream(), keys, n, words);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
