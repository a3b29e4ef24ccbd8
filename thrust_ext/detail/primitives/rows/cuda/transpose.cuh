// A block reads a tile along the lines of the matrix and writes it along those of the transpose, so
// that device memory sees long accesses either way.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/primitives/rows/tiling.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cuda_pipeline_primitives.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Calls `visit(in_memory, on_chip)` with the offsets of this thread's share of an `outers` by
//! `inners` block. They are stepped, since working them out would cost more than the accesses.
template <int Each, class Visit>
__device__ void for_share(int outers, int inners, std::int64_t memory_step, int outer_step,
                          int inner_step, const Visit& visit) {
  const int down = transpose_threads / inners;
  const int across = transpose_threads % inners;
  const int outer = thread_in_block() / inners;
  int inner = thread_in_block() % inners;
  std::int64_t in_memory = (outer * memory_step) + inner;
  int on_chip = (outer * outer_step) + (inner * inner_step);
  const std::int64_t memory_steps[] = {(down * memory_step) + across,
                                       ((down + 1) * memory_step) + across - inners};
  const int chip_steps[] = {(down * outer_step) + (across * inner_step),
                            ((down + 1) * outer_step) + ((across - inners) * inner_step)};
  const int left = (outers * inners) - thread_in_block();
#pragma unroll
  for (int k = 0; k < Each; ++k) {
    if (k * transpose_threads < left) {
      visit(in_memory, on_chip);
    }
    const bool wraps = inner + across >= inners;
    inner += wraps ? across - inners : across;
    in_memory += wraps ? memory_steps[1] : memory_steps[0];
    on_chip += wraps ? chip_steps[1] : chip_steps[0];
  }
}

template <class Matrix, class Output, class Tiling>
__global__ void __launch_bounds__(transpose_threads)
    transpose_tiles(Matrix matrix, Tiling tiling, Output out) {
  using value = value_t<Matrix>;
  constexpr int each = Tiling::most_items / transpose_threads;
  // Making the shorter side odd, against bank conflicts, adds at most a half.
  __shared__ cub::Uninitialized<value[Tiling::most_items * 3 / 2]> storage;
  value* const staged = storage.Alias();

  const matrix_tile tile = tiling(blockIdx.x);
  const int line_step = tile.places <= tile.lines ? tile.places | 1 : 1;
  const int place_step = tile.places <= tile.lines ? 1 : tile.lines | 1;
  const auto from = matrix + ((tile.first_line * tiling.line_length()) + tile.first_place);
  const auto to = out + ((tile.first_place * tiling.line_count()) + tile.first_line);

  gpu::for_share<each>(tile.lines, tile.places, tiling.line_length(), line_step, place_step,
                       [&](std::int64_t in_memory, int on_chip) {
                         // Copies that pass through no register can all be in flight at once.
                         if constexpr (std::is_pointer_v<Matrix> && sizeof(value) >= 4 &&
                                       alignof(value) == sizeof(value)) {
                           __pipeline_memcpy_async(staged + on_chip, from + in_memory,
                                                   sizeof(value));
                         } else {
                           staged[on_chip] = detail::read(from, in_memory);
                         }
                       });
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  gpu::for_share<each>(
      tile.places, tile.lines, tiling.line_count(), place_step, line_step,
      [&](std::int64_t in_memory, int on_chip) { detail::write(to, in_memory, staged[on_chip]); });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
