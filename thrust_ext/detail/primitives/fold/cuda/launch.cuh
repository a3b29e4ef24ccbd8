// Cuts a fold into tiles for the GPU, and starts its kernels.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/primitives/fold/rows.h>
#include <thrust_ext/detail/primitives/fold/cuda/reduce.cuh>
#include <thrust_ext/detail/primitives/fold/cuda/scan.cuh>

#include <algorithm>
#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Fold>
using local_ends = open_ends_storage<Fold, typename Fold::local, gpu_executor>;

template <class Function>
__global__ void __launch_bounds__(row_fold_threads)
    fold_rows(std::int64_t threads, Function function) {
  if (thread_index() < threads) {
    function(thread_index());
  }
}

template <class Function>
void launch_row_fold(const gpu_executor& executor, std::int64_t threads, const Function& function) {
  executor.launch(fold_rows<Function>, ::cuda::ceil_div(threads, row_fold_threads),
                  row_fold_threads, threads, function);
}

inline std::int64_t blocks_for_tiles(std::int64_t tiles) {
  return ::cuda::ceil_div(tiles, fold_warps);
}

template <class Items>
inline constexpr bool holds_gather_v = adaptor<Items>::kind == adaptor_kind::gather;
template <class Function, class Value, class System, class... Inputs>
inline constexpr bool
    holds_gather_v<indexed_iterator<map_access<Function, Value, System, Inputs...>>> =
        (holds_gather_v<Inputs> || ...);

//! A gather finds its elements in the cache only if few blocks share much of it. A map's function
//! may hide a gather.
template <class Items>
launch_shape reduce_shape(std::int64_t tiles) {
  launch_shape shape(fold_threads);
  if (tiles > few_open_ends) {
    shape.shared_percent = holds_gather_v<Items>                          ? gather_shared_percent
                           : mapping<Items>::applies && is_dense_v<Items> ? map_shared_percent
                                                                          : 0;
  }
  return shape;
}

//! Returns false, having done nothing, if interleaving would not pay.
template <class Items, class Sink>
bool reduce_interleaved(gpu_executor& executor, const Items& items, std::int64_t rows,
                        std::int64_t columns, const Sink& sink) {
  using fold_type = typename Sink::fold_type;
  using local = typename fold_type::local;
  constexpr int width = row_span<Items, local>;
  constexpr std::int64_t fewest_rows = row_fold_rows<value_t<Items>, local>;
  const std::int64_t tile_rows =
      std::clamp(rows * columns / width / interleaved_threads / fewest_rows, std::int64_t{1},
                 std::int64_t{4}) *
      fewest_rows;
  constexpr std::int64_t least =
      larger<std::int64_t>(interleaved_row_bytes / sizeof(value_t<Items>), 1);
  // The rows of a group fill whole memory sectors.
  const std::int64_t unit = 2 * width / std::gcd(columns, std::int64_t{2} * width);
  const std::int64_t group = ::cuda::ceil_div(least, unit * columns) * unit;
  if (rows < group * tile_rows) {
    return false;
  }
  THRUST_EXT_TRACE("fold: interleaved");
  const std::int64_t tiles = ::cuda::ceil_div(rows, group * tile_rows);
  const bool has_few = tiles * group * columns <= few_interleaved_ends;
  const local_ends<fold_type> storage(
      executor, {sink.fold, (tiles * group) + 1, 1, columns, has_few ? 0 : rows});
  const auto& ends = storage.ends();
  const std::int64_t spans = group * columns / width;
  gpu::launch_row_fold(
      executor, tiles * spans,
      reduce_interleaved_rows<width, Items, fold_type>{items, rows * columns, sink.fold,
                                                       divisor(spans), tile_rows, ends.tails});
  storage.build_tree(uniform_index(1, ends.tile_count));
  const finish_column<std::decay_t<decltype(ends)>, Sink> finish{ends, sink};
  if (has_few) {
    gpu::finish_by_warps(executor, columns, finish);
  } else {
    executor.for_each(columns, finish);
  }
  executor.finish();
  return true;
}

template <class Items, class Fold, class Index>
std::int64_t item_tile_size(const Index& index) {
  constexpr std::int64_t round = warp_rounds<Fold, Items, Index>::round_size;
  return round *
         lesser<std::int64_t>((index.item_count() / (round * few_open_ends)) + 1, fold_rounds);
}

template <class Item, class Local>
std::int64_t row_tile_size(std::int64_t rows, std::int64_t columns) {
  return ((rows / small_row_fold_rows) + 1) * columns <= few_open_ends ? small_row_fold_rows
                                                                       : row_fold_rows<Item, Local>;
}

template <class Items, class Index, class Ends, class Sink>
void reduce_row_tiles(gpu_executor& executor, const Items& items, const Index& index,
                      const Ends& ends, const Sink& sink) {
  const auto launch_with = [&](auto width) {
    const std::int64_t spans = ends.columns.value() / width;
    gpu::launch_row_fold(executor, ends.tile_count * spans,
                         reduce_row_tile<decltype(width)::value, Items, Index, Ends, Sink>{
                             items, index, ends, sink, divisor(spans)});
  };
  constexpr int width = row_span<Items, typename Ends::fold_type::local>;
  if (ends.columns.value() % width == 0) {
    launch_with(std::integral_constant<int, width>{});
  } else {
    launch_with(std::integral_constant<int, 1>{});
  }
}

template <bool IsExclusive, class Items, class Index, class Sink>
void scan_items(gpu_executor& executor, const Items& items, const Index& index, const Sink& sink) {
  using fold_type = typename Sink::fold_type;
  using carry = tile_carry<fold_type, typename fold_type::local>;
  const std::int64_t size = gpu::item_tile_size<Items, fold_type>(index);
  const std::int64_t tiles = ::cuda::ceil_div(index.item_count(), size);
  const bool has_few = tiles <= few_open_ends;
  const local_ends<fold_type> storage(executor,
                                      {sink.fold, tiles, size, 1, has_few ? 0 : index.longest()});
  executor.trace(has_few ? "fold: few tiles" : "fold: many tiles");
  const std::int64_t carry_count = has_few ? 0 : tiles - 1;
  const auto carries = detail::make_scratch<carry>(executor, carry_count);
  const auto& ends = storage.ends();
  using ends_type = std::decay_t<decltype(ends)>;

  executor.launch(fold_tails<Items, Index, ends_type>, blocks_for_tiles(tiles - 1), fold_threads,
                  items, index, ends);
  storage.build_tree(index);
  executor.for_each(carry_count, store_carry<ends_type, Index>{ends, index, carries.data()});
  executor.launch(scan_tiles<IsExclusive, Items, Index, Sink, ends_type>, blocks_for_tiles(tiles),
                  fold_threads, items, index, ends, carries.data(), sink);
  executor.finish();
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
