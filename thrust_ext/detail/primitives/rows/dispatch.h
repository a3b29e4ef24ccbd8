// The row mover behind permutes and transposes, and its choice of system.
#pragma once

#include <thrust_ext/detail/primitives/rows/host.h>
#include <thrust_ext/detail/primitives/rows/tiling.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/primitives/rows/cuda/transpose.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Starts writing the transpose of a matrix of `line_count` lines.
template <class Executor, class Matrix, class Output>
void transpose(Executor& executor, const Matrix& matrix, std::int64_t line_count,
               std::int64_t line_length, const Output& out) {
  THRUST_EXT_TRACE("transpose");
  using tiling_type = matrix_tiling<transpose_side<value_t<Matrix>>>;
  const tiling_type tiling(line_count, line_length);
  if constexpr (is_host_executor_v<Executor>) {
    executor.for_each(tiling.tile_count(), [=](std::int64_t number) {
      const matrix_tile tile = tiling(number);
      for (std::int64_t place = tile.first_place; place < tile.first_place + tile.places; ++place) {
        const auto from = matrix + ((tile.first_line * line_length) + place);
        const auto to = out + ((place * line_count) + tile.first_line);
        for (std::int64_t line = 0, step = line_length; line < tile.lines; ++line) {
          detail::write(to, line, detail::read(from, line * step));
        }
      }
    });
  } else {
#ifdef __CUDACC__
    executor.launch(gpu::transpose_tiles<Matrix, Output, tiling_type>, tiling.tile_count(),
                    gpu::transpose_threads, matrix, tiling, out);
#endif
  }
}

//! Row i becomes the old row `permutation[i]`, which is none of the columns. Finishes.
template <class Executor, class Columns, class Index>
void move_rows(Executor& executor, const Columns& columns, const Index* permutation,
               std::int64_t n) {
  if constexpr (is_host_executor_v<Executor>) {
    const auto spare = detail::make_scratch<typename column_facts<Columns>::room>(executor, n);
    detail::move_columns(executor, columns, permutation, n, spare.data());
  } else {
#ifdef __CUDACC__
    executor.reserve([&](const gpu_executor& inner) {
      gpu::enqueue_move_rows(inner, columns, n, [&](const gpu_executor&) { return permutation; });
    });
#endif
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
