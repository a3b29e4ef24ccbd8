// A block reads a tile along the lines of the matrix and writes it along those of the transpose, so
// that device memory sees long accesses either way.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/primitives/rows/tiling.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Calls `visit(k, outer, inner)` for this thread's share of an `outers` by `inners` block.
template <int Each, class Visit>
__device__ void for_share(int outers, int inners, const Visit& visit) {
  int outer = thread_in_block() / inners;
  int inner = thread_in_block() % inners;
#pragma unroll
  for (int k = 0; k < Each; ++k) {
    if (outer < outers) {
      visit(k, outer, inner);
    }
    inner += transpose_threads % inners;
    outer += (transpose_threads / inners) + (inner >= inners ? 1 : 0);
    inner -= inner >= inners ? inners : 0;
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

  value loaded[each];
  gpu::for_share<each>(tile.lines, tile.places, [&](int k, int line, int place) {
    loaded[k] = detail::read(from, (line * tiling.line_length()) + place);
  });
  gpu::for_share<each>(tile.lines, tile.places, [&](int k, int line, int place) {
    staged[(line * line_step) + (place * place_step)] = loaded[k];
  });
  __syncthreads();
  gpu::for_share<each>(tile.places, tile.lines, [&](int /*k*/, int place, int line) {
    detail::write(to, (place * tiling.line_count()) + line,
                  staged[(line * line_step) + (place * place_step)]);
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
