// The heads of segments under the user's own rule.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/system/executor.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/wrap/cuda/greedy.cuh>
#endif

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Where the segment that begins at `first` ends. Steps away from a `guess` at its length double
//! until they pass the end, and then halve.
template <class Fits>
struct next_by_fits {
  mutable Fits fits;
  std::int64_t n;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t first, std::int64_t guess) const {
    std::int64_t good = first + 1;
    std::int64_t bad = n + 1;
    std::int64_t last = lesser(first + larger<std::int64_t>(guess, 2), n);
    for (std::int64_t step = 1; bad - good > 1; step *= 2) {
      const bool holds = static_cast<bool>(fits(first, last));
      good = holds ? last : good;
      bad = holds ? bad : last;
      step = lesser(step, (bad - good) >> 1);
      last = holds ? good + step : bad - step;
    }
    return good;
  }
};

template <class Executor, class Fits>
void mark_greedy_heads([[maybe_unused]] Executor& executor, const Fits& fits,
                       const start_bitmap& heads) {
  const next_by_fits<Fits> next_head{fits, heads.size};
  if constexpr (is_host_executor_v<Executor>) {
    executor.clear(heads.words, start_bitmap::words_for(heads.size));
    for (std::int64_t head = 0, length = 1; head < heads.size; head += length) {
      heads.words[head / 32] |= 1U << (head % 32);
      length = next_head(head, length) - head;
    }
  } else {
#ifdef __CUDACC__
    detail::require_device_code<true, Fits, std::int64_t, std::int64_t>();
    executor.reserve(
        [&](const gpu_executor& inner) { gpu::enqueue_greedy_heads(inner, next_head, heads); });
#endif
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
