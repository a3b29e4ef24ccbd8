// Takes over `thrust::reduce` on the GPU, as stock.h does the transforms, where it sums one of our
// iterators. Threads add up spans, and Thrust adds their sums.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/iterator/span.h>
#include <thrust_ext/detail/primitives/fold/folds.h>
#include <thrust_ext/detail/primitives/tuning.h>
#include <thrust_ext/detail/system/executor.h>

#ifdef __CUDACC__
#include <thrust/reduce.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The work of one of `threads` GPU threads.
template <class Items, class Sum>
struct sum_spans {
  static constexpr int width = read_width<Items>;
  static constexpr int each = gpu::spans_per_thread<width, width * sizeof(value_t<Items>)>;

  Items items;
  std::int64_t n;
  std::int64_t threads;
  Sum* sums;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t thread) const {
    const std::int64_t stride = threads * width;
    auto sum = -Sum{0};
    std::int64_t round = 0;
    for (; round + (each * stride) <= n; round += each * stride) {
      const span_starts<each> at{
          detail::tabulate<each>([&](int v) { return round + (v * stride) + (thread * width); }),
          stride};
      for (const auto& span : detail::read_spans<width>(items, at).at) {
        THRUST_EXT_UNROLL
        for (int k = 0; k < width; ++k) {
          sum += static_cast<Sum>(span[k]);
        }
      }
    }
    for (std::int64_t i = round + thread; i < n; i += threads) {
      sum += static_cast<Sum>(detail::read(items, i));
    }
    sums[thread] = sum;
  }
};

#ifdef __CUDACC__
//! Only where spans save look-ups, and every version of Thrust means the same sum.
template <class Policy, class Items, class T>
using if_sum_taken_over = std::enable_if_t<
    Items::access_type::reads_spans && !std::is_const_v<Policy> &&
        std::is_base_of_v<thrust::cuda::execution_policy<std::remove_const_t<Policy>>, Policy> &&
        (is_integer_v<T> ? is_integer_v<value_t<Items>> && !std::is_same_v<T, bool>
                         : std::is_floating_point_v<T> && std::is_same_v<T, value_t<Items>>),
    int>;

template <class Policy, class Items, class T>
T run_stock_sum(Policy& policy, const Items& items, std::int64_t n, T init) {
  THRUST_EXT_TRACE("stock sum");
  using sum = std::conditional_t<is_integer_v<T>, unsigned_t<larger(sizeof(T), sizeof(int))>, T>;
  using summing = sum_spans<Items, sum>;
  auto executor = detail::make_executor(policy);
  const std::int64_t threads = larger<std::int64_t>(
      lesser(n / (summing::width * summing::each), gpu::most_summing_threads), 1);
  const auto sums = detail::make_scratch<sum>(executor, threads);
  executor.for_each(threads, summing{items, n, threads, sums.data()});
  return static_cast<T>(thrust::reduce(executor.policy(), sums.data(), sums.data() + threads,
                                       static_cast<sum>(init)));
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Items, class T, if_sum_taken_over<Policy, Items, T> = 0>
THRUST_EXT_HOST_DEVICE T reduce(Policy& policy, Items first, Items last, T init) {
  if (is_on_host && last > first) {
    return detail::run_stock_sum(policy, first, last - first, init);
  }
  for (; first < last; ++first) {
    init += static_cast<T>(detail::read(first, 0));
  }
  return init;
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Items, if_sum_taken_over<Policy, Items, value_t<Items>> = 0>
THRUST_EXT_HOST_DEVICE value_t<Items> reduce(Policy& policy, Items first, Items last) {
  return detail::reduce(policy, first, last, value_t<Items>{0});
}

THRUST_EXT_EITHER_SIDE
template <class Policy, class Items, class T, class Operation,
          std::enable_if_t<is_plus_v<Operation, void> || is_plus_v<Operation, T>, int> = 0,
          if_sum_taken_over<Policy, Items, T> = 0>
THRUST_EXT_HOST_DEVICE T reduce(Policy& policy, Items first, Items last, T init,
                                Operation /*plus*/) {
  return detail::reduce(policy, first, last, init);
}
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
