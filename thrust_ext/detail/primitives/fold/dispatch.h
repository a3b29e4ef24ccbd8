// The segmented fold behind every reduction and scan by segment, row or column, and its choice of
// system.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/primitives/fold/host.h>
#include <thrust_ext/detail/primitives/fold/make_fold.h>
#include <thrust_ext/detail/primitives/transform/dispatch.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/fold/cuda/launch.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Stands for the columns of a flat range, and keeps the kernels for rows from being compiled.
using one_column = std::integral_constant<std::int64_t, 1>;

template <class Executor, class Index, class Sink>
void fill_empty_segments(Executor& executor, const Index& index, std::int64_t columns,
                         const Sink& sink) {
  const std::int64_t count = index.segment_count() * columns;
  if constexpr (is_vectorizable_pointer_v<decltype(Sink::out)> &&
                is_number_v<typename Sink::result> && is_number_v<value_t<decltype(Sink::out)>>) {
    // Writing every result costs less than reading every offset, where they are single numbers.
    typename Sink::result value{};
    const bool fits = detail::convert_result(sink.fold.empty(), value);
    if (fits && sink.writes && sink.refused == nullptr && columns == 1) {
      using constant = constant_function<typename Sink::result>;
      detail::copy_items(
          executor, count, sink.out,
          detail::make_computed_iterator<thrust::any_system_tag, typename Sink::result>(
              constant{value}));
      return;
    }
  }
  executor.for_each(count, fill_if_empty<Index, Sink>{index, divisor(columns), sink});
}

//! Runs `reduce_tiles(ends)`, joins the tiles and finishes.
template <class Part, class Executor, class Items, class Index, class Sink, class ReduceTiles>
void reduce_in_tiles(Executor& executor, [[maybe_unused]] const Items& items, const Index& index,
                     std::int64_t columns, const Sink& sink, std::int64_t tile_size,
                     const ReduceTiles& reduce_tiles) {
  using fold_type = typename Sink::fold_type;
  const std::int64_t tiles = (index.item_count() / tile_size) + 1;
  const bool has_few = !is_host_executor_v<Executor> && tiles * columns <= gpu::few_open_ends;
  open_ends_storage<fold_type, Part, Executor> storage(
      executor, {sink.fold, tiles, tile_size, columns, has_few ? 0 : index.longest()});
  if constexpr (is_host_executor_v<Executor>) {
    storage.construct([&](std::int64_t) { return detail::lifted(sink.fold, items, 0); });
  }
  const std::int64_t maybe_empty = index.may_have_empty() ? index.segment_count() * columns : 0;
  const bool fills_last = has_few && maybe_empty <= gpu::most_filled_with_ends;
  if (maybe_empty > 0 && !fills_last) {
    detail::fill_empty_segments(executor, index, columns, sink);
  }
  if (index.item_count() > 0) {
    reduce_tiles(storage.ends());
  }
  storage.build_tree(index);
  const finish_open_segment<open_ends<fold_type, Part>, Index, Sink> finish{storage.ends(), index,
                                                                            sink};
  if (!has_few) {
    executor.for_each((tiles - 1) * columns, finish);
  } else if constexpr (!is_host_executor_v<Executor>) {
#ifdef __CUDACC__
    THRUST_EXT_TRACE("fold: few tiles");
    gpu::finish_by_warps(executor, (tiles - 1) * columns, finish, fills_last ? maybe_empty : 0,
                         fill_if_empty<Index, Sink>{index, divisor(columns), sink});
#endif
  }
  executor.finish();
}

template <class Executor, class Items, class Index, class Columns, class Sink>
void reduce_pass(Executor& executor, const Items& items, const Index& index, Columns columns,
                 const Sink& sink) {
  using fold_type = typename Sink::fold_type;
  if constexpr (is_host_executor_v<Executor>) {
    using carry = typename fold_type::carry;
    constexpr std::int64_t block = column_carries<carry>::capacity;
    const std::int64_t blocks = ::cuda::ceil_div(std::int64_t{columns}, block);
    detail::reduce_in_tiles<carry>(
        executor, items, index, columns, sink, larger(host_tile / columns, host_tile_rows),
        [&](const auto& ends) {
          executor.for_each(ends.tile_count * blocks, [&](std::int64_t task) {
            const std::int64_t first = task % blocks * block;
            detail::reduce_tile_on_host(items, index, ends, sink, task / blocks, first,
                                        lesser(block, columns - first));
          });
        });
  } else {
#ifdef __CUDACC__
    using local = typename fold_type::local;
    if constexpr (std::is_same_v<Columns, one_column>) {
      detail::reduce_in_tiles<local>(
          executor, items, index, 1, sink, gpu::item_tile_size<Items, fold_type>(index),
          [&](const auto& ends) {
            executor.launch(gpu::reduce_tiles<Items, Index, std::decay_t<decltype(ends)>, Sink>,
                            gpu::blocks_for_tiles(ends.tile_count),
                            gpu::reduce_shape<Items>(ends.tile_count), items, index, ends, sink);
          });
    } else {
      if constexpr (fold_type::commutes && is_uniform_v<Index>) {
        if (index.segment_count() == 1 &&
            gpu::reduce_interleaved(executor, items, index.item_count(), columns, sink)) {
          return;
        }
      }
      detail::reduce_in_tiles<local>(
          executor, items, index, columns, sink,
          gpu::row_tile_size<value_t<Items>, local>(index.item_count(), columns),
          [&](const auto& ends) { gpu::reduce_row_tiles(executor, items, index, ends, sink); });
    }
#endif
  }
}

template <bool IsExclusive, class Executor, class Items, class Index, class Sink>
void scan_pass(Executor& executor, const Items& items, const Index& index, const Sink& sink) {
  if constexpr (is_host_executor_v<Executor>) {
    using fold_type = typename Sink::fold_type;
    const std::int64_t tiles = ::cuda::ceil_div(index.item_count(), host_tile);
    open_ends_storage<fold_type, typename fold_type::carry, Executor> storage(
        executor, {sink.fold, tiles, host_tile, 1, index.longest()});
    storage.construct([&](std::int64_t) { return detail::lifted(sink.fold, items, 0); });
    executor.for_each(tiles - 1, [&](std::int64_t tile) {
      detail::fold_tail_on_host(items, index, storage.ends(), tile);
    });
    storage.build_tree(index);
    executor.for_each(tiles, [&](std::int64_t tile) {
      detail::scan_tile_on_host<IsExclusive>(items, index, storage.ends(), sink, tile);
    });
    executor.finish();
  } else {
#ifdef __CUDACC__
    gpu::scan_items<IsExclusive>(executor, items, index, sink);
#endif
  }
}

template <class Fold, class = void>
inline constexpr bool has_own_operation_v = false;
template <class Fold>
inline constexpr bool has_own_operation_v<Fold, std::void_t<decltype(Fold::operation)>> = true;

//! Makes the call of a fold's own operation, for `require_device_code`. Only device code knows what
//! a `__device__` lambda returns.
struct join_directly {
#ifdef __CUDACC__
  template <class Operation, class T>
  __device__ void operator()(Operation&& operation, const T& value) const {
    using returned = std::decay_t<decltype(operation(value, value))>;
    if constexpr (hides_result_v<std::decay_t<Operation>> && is_number_v<T> &&
                  is_number_v<returned>) {
      static_assert(holds_v<T, returned>,
                    "thrust_ext: this __device__ lambda returns a wider type than the items, so "
                    "state it, as in [] __device__ (long a, long b) -> long { ... }");
    }
    static_cast<void>(operation(value, value));
  }
#endif
};

template <class Policy, class Index, class Output, class Fold>
constexpr bool require_foldable() {
  if constexpr (std::is_same_v<Fold, no_fold>) {
    return false;
  } else {
    return detail::require_reachable<Policy, typename Index::system>() &&
           detail::require_writable<Output,
                                    typename fold_sink<Fold, unwrapped_t<Output>>::result>();
  }
}

enum class fold_kind : std::uint8_t { reduction, inclusive_scan, exclusive_scan };

//! Every reduction and scan. A reduction has one result for each column of each segment of a
//! row-major matrix whose rows `index` divides. Returns the end of the output.
template <fold_kind Kind, class Policy, class Items, class Index, class Columns, class Output,
          class Fold>
Output fold_by_segment(const thrust::execution_policy<Policy>& policy, Items first,
                       const Index& index, Columns columns, Output out, const Fold& fold) {
  constexpr bool reduces = Kind == fold_kind::reduction;
  const int128 results =
      int128{reduces ? index.segment_count() : index.item_count()} * std::int64_t{columns};
  if (reduces && results > INT64_MAX - index.item_count()) {
    detail::fail<std::overflow_error>(index.item_count(), " items and ", results,
                                      " results together pass 2^63 - 1");
  }
  const auto result_count = static_cast<std::int64_t>(results);
  if constexpr (detail::require_foldable<Policy, Index, Output, Fold>()) {
    if constexpr (has_own_operation_v<Fold>) {
      detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, join_directly,
                                  decltype(Fold::operation), const typename Fold::local>();
    }
    fold_sink<Fold, unwrapped_t<Output>> sink{fold, detail::unwrap(out)};
    const bool may_overflow = sink.may_overflow(
        {index.longest(), reduces ? index.may_have_empty() : Kind == fold_kind::exclusive_scan});
    auto executor = detail::make_executor<Output>(policy, may_overflow);
    if (result_count == 0) {
      return out;
    }
    sink.faults = may_overflow ? executor.faults() : fault_status{};
    const std::int64_t n = index.item_count() * columns;
    const overlap shared = detail::overlap_of(first, n, out, result_count);
    detail::with_safe_input(
        executor, detail::unwrap(first), n, reduces ? shared.exists : shared.is_out_of_step,
        [&](const auto& items) {
          // Where a refusal would lose input, a first pass only checks.
          for (int pass = may_overflow && shared.exists ? 0 : 1; pass < 2; ++pass) {
            sink.writes = pass == 1;
            if constexpr (reduces) {
              detail::reduce_pass(executor, items, index, columns, sink);
            } else {
              detail::scan_pass<Kind == fold_kind::exclusive_scan>(executor, items, index, sink);
            }
            sink.refused = may_overflow ? executor.settle_faults() : nullptr;
          }
        });
  }
  return out + result_count;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
