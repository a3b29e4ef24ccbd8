// The best few rows of a short segment, by one warp: each lane sorts its own, and the warp takes
// the best of their heads k times.
#pragma once

#include <thrust_ext/detail/index/uniform.h>
#include <thrust_ext/detail/sort/cuda/select_block.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A bitonic network.
template <class Row, int N>
__device__ void sort_in_registers(Row (&own)[N]) {
#pragma unroll
  for (int width = 2; width <= N; width *= 2) {
#pragma unroll
    for (int step = width / 2; step > 0; step /= 2) {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        if (const int other = k ^ (2 * step == width ? width - 1 : step); k < other) {
          const bool swaps = own[other] < own[k];
          const Row first = swaps ? own[other] : own[k];
          own[other] = swaps ? own[k] : own[other];
          own[k] = first;
        }
      }
    }
  }
}

//! Takes the segments of up to `N` rows a lane, for k up to the size of a warp.
template <int N, class Keys, class Order, class Table>
__global__ void __launch_bounds__(window_threads) select_in_warps(Keys keys, Table table) {
  using row = coded_row<std::uint32_t>;
  const std::int64_t segment = thread_index() / warp_size;
  if (segment >= table.segments.segment_count()) {
    return;
  }
  const std::int64_t first = table.segments.offset(segment);
  const std::int64_t length = table.segments.offset(segment + 1) - first;
  if (length == 0 || length > std::int64_t{N} * warp_size) {
    return;
  }

  const key_source<Keys, Order> source{keys, first, static_cast<int>(length)};
  row own[N];
#pragma unroll
  for (int k = 0; k < N; ++k) {
    const int i = lane_index() + (k * warp_size);
    const row found{static_cast<std::uint32_t>(i), source.code(lesser(i, source.count - 1))};
    own[k] = i < source.count ? found : row::last();
  }
  gpu::sort_in_registers(own);

  const auto k = static_cast<int>(table.k);
  std::uint32_t taken = 0;
#pragma unroll 4
  for (int rank = 0; rank < k; ++rank) {
    const std::uint32_t best =
        gpu::warp_least(own[0].code == gpu::warp_least(own[0].code) ? own[0].tie : ~0U);
    taken = lane_index() == rank ? best : taken;
    const bool is_taken = own[0].tie == best;
#pragma unroll
    for (int j = 0; j < N; ++j) {
      const row next = j + 1 < N ? own[(j + 1) % N] : row::last();
      own[j] = is_taken ? next : own[j];
    }
  }
  if (lane_index() < k) {
    table.set((segment * k) + lane_index(), lane_index() < source.count ? first + taken : -1);
  }
}

//! Equal segments may have twice the rows of a short one.
template <class Order, class Keys, class Table>
void enqueue_warp_top(const gpu_executor& executor, const Keys& keys, const Table& table) {
  constexpr int each = longest_short_segment / warp_size;
  auto kernel = select_in_warps<each, Keys, Order, Table>;
  if constexpr (is_uniform_v<decltype(table.segments)>) {
    const std::int64_t length = table.segments.longest();
    kernel = length > longest_short_segment       ? select_in_warps<2 * each, Keys, Order, Table>
             : length > longest_short_segment / 2 ? kernel
                                                  : select_in_warps<each / 2, Keys, Order, Table>;
  }
  executor.trace("select: warps");
  executor.launch(
      kernel,
      ::cuda::ceil_div(table.segments.segment_count(), std::int64_t{window_threads / warp_size}),
      window_threads, keys, table);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
