// Folds the rows of a row-major matrix, column by column: the work of one GPU thread.
//
// A thread owns a span of columns in one tile of rows, and its neighbours own the next columns, so
// the matrix is read in storage order.
#pragma once

#include <thrust_ext/detail/primitives/fold/tiles.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The columns that a thread owns, if the rows are whole spans.
template <class Items, class Local>
inline constexpr int row_span =
    lesser(read_width<Items>,
           static_cast<int>(::cuda::std::bit_floor(larger<std::size_t>(32 / sizeof(Local), 1))));

template <int Width, class Items, class Index, class Ends, class Sink>
struct reduce_row_tile {
  using local = typename Ends::fold_type::local;
  static constexpr int batch = gpu::row_fold_batch<local>;

  Items items;
  Index index;
  Ends ends;
  Sink sink;
  divisor spans;  // of a row

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t thread) const {
    const auto division = spans.divide(thread);
    const std::int64_t tile = division.quotient;
    const std::int64_t column = division.remainder * Width;
    const std::int64_t columns = ends.columns.value();
    const std::int64_t rows = index.item_count();
    const std::int64_t first = tile * ends.tile_size.value();
    const auto& fold = ends.fold;

    vector<local, Width> sums{};
    const auto leave = [&](local* parts) {
      detail::write_span(parts, (tile * columns) + column, sums);
    };
    bool is_front = true;
    for (std::int64_t row = first; row < lesser(first + ends.tile_size.value(), rows + 1);
         row += batch) {
      // Rows past the end repeat the last.
      const span_starts<batch> at{detail::tabulate<batch>([&](int v) {
                                    return (lesser(row + v, rows - 1) * columns) + column;
                                  }),
                                  columns};
      const auto loaded = detail::read_spans<Width>(items, at);
      const std::uint32_t starts = detail::starts_up_to_end<batch>(index, row).bits;
      THRUST_EXT_UNROLL
      for (int v = 0; v < batch; ++v) {
        const bool is_start = ((starts >> v) & 1) != 0;
        const bool has_sums = v > 0 || row > first;
        if (is_start && has_sums && row + v <= rows) {
          if (is_front) {
            leave(ends.fronts);
          } else {
            sink.template finish_span<Width>((index.segment_of(row + v - 1) * columns) + column,
                                             [&](int k) { return fold.widen(sums.at[k]); });
          }
        }
        is_front = is_front && !is_start;
        THRUST_EXT_UNROLL
        for (int k = 0; k < Width; ++k) {
          const local value = fold.lift(loaded.at[v][k]);
          sums.at[k] = has_sums && !is_start ? fold.join(sums.at[k], value) : value;
        }
      }
    }
    if (tile < ends.tile_count - 1) {
      leave(ends.tails);
    }
  }
};

//! For one segment and a fold that commutes. Several short rows are read as one long one of whole
//! spans, so a thread takes one row from each such group. Its results are tails of the columns that
//! it meets.
template <int Width, class Items, class Fold>
struct reduce_interleaved_rows {
  using local = typename Fold::local;
  static constexpr int batch = gpu::row_fold_batch<local>;

  Items items;
  std::int64_t size;
  Fold fold;
  divisor spans;  // of a long row
  std::int64_t tile_rows;
  local* tails;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t thread) const {
    const auto division = spans.divide(thread);
    const std::int64_t stride = spans.value() * Width;
    std::int64_t first = (division.quotient * tile_rows * stride) + (division.remainder * Width);
    const std::int64_t last = lesser(first + (tile_rows * stride), size);

    auto sums = detail::tabulate<Width>([&](int) { return fold.neutral(); });
    for (; first + ((batch - 1) * stride) + Width <= last; first += batch * stride) {
      const span_starts<batch> at{
          detail::tabulate<batch>([&](int v) { return first + (v * stride); }), stride};
      const auto loaded = detail::read_spans<Width>(items, at);
      THRUST_EXT_UNROLL
      for (int k = 0; k < Width; ++k) {
        // A batch is joined apart, which keeps the rounding of a long tile small.
        local part = fold.lift(loaded.at[0][k]);
        THRUST_EXT_UNROLL
        for (int v = 1; v < batch; ++v) {
          part = fold.join(part, fold.lift(loaded.at[v][k]));
        }
        sums.at[k] = fold.join(sums.at[k], part);
      }
    }
    for (; first < last; first += stride) {
      THRUST_EXT_UNROLL
      for (int k = 0; k < Width; ++k) {
        sums.at[k] = first + k < last
                         ? fold.join(sums.at[k], fold.lift(detail::read(items, first + k)))
                         : sums.at[k];
      }
    }
    detail::write_span(tails, thread * Width, sums);
  }
};

template <class Ends, class Sink>
struct finish_column {
  Ends ends;
  Sink sink;
  THRUST_EXT_EITHER_SIDE
  template <class Joiner = lone_joiner>
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t column, Joiner /*joiner*/ = {}) const {
    const auto whole = Joiner::join(ends, 0, ends.tile_count - 1, ends.tile_count - 1, column);
    if (Joiner::leads()) {
      sink.finish(column, whole);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
