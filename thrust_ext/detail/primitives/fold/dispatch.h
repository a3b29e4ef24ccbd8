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

template <class Index, class Sink>
struct fill_if_empty {
  Index index;
  divisor columns;
  Sink sink;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t segment = columns.quotient(i);
    if (index.offset(segment) == index.offset(segment + 1)) {
      sink.put(i, sink.fold.empty());
    }
  }
};

template <class Executor, class Index, class Sink>
void fill_empty_segments(Executor& executor, const Index& index, std::int64_t columns,
                         const Sink& sink) {
  const std::int64_t count = index.segment_count() * columns;
  if constexpr (is_vectorizable_pointer_v<decltype(Sink::out)> &&
                is_number_v<typename Sink::result> && is_number_v<value_t<decltype(Sink::out)>>) {
    // Writing every result costs less than reading every offset, where they are single numbers.
    typename Sink::result value{};
    const bool fits = detail::convert_result(sink.fold.empty(), value);
    if (fits && sink.writes && columns == 1) {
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
  open_ends_storage<fold_type, Part, Executor> storage(
      executor, {sink.fold, tiles, tile_size, columns, index.longest()});
  if constexpr (is_host_executor_v<Executor>) {
    storage.construct([&](std::int64_t) { return detail::lifted(sink.fold, items, 0); });
  }
  if (index.may_have_empty()) {
    detail::fill_empty_segments(executor, index, columns, sink);
  }
  if (index.item_count() > 0) {
    reduce_tiles(storage.ends());
  }
  storage.build_tree(index);
  executor.for_each(
      (tiles - 1) * columns,
      finish_open_segment<open_ends<fold_type, Part>, Index, Sink>{storage.ends(), index, sink});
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
          executor, items, index, 1, sink, gpu::item_tile_size<Items, Index, fold_type>,
          [&](const auto& ends) { gpu::reduce_item_tiles(executor, items, index, ends, sink); });
    } else {
      if constexpr (fold_type::commutes && is_uniform_v<Index>) {
        if (index.segment_count() == 1 &&
            gpu::reduce_interleaved(executor, items, index.item_count(), columns, sink)) {
          return;
        }
      }
      detail::reduce_in_tiles<local>(
          executor, items, index, columns, sink, gpu::row_fold_rows<value_t<Items>, local>,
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
  } else {
#ifdef __CUDACC__
    gpu::scan_items<IsExclusive>(executor, items, index, sink);
#endif
  }
}

//! Runs `pass(sink)`, and throws for the first sum that the output cannot hold. If `checks_first`,
//! that happens before anything is written.
template <class Executor, class Sink, class Pass>
void run_checked(Executor& executor, Sink sink, [[maybe_unused]] bool may_overflow,
                 [[maybe_unused]] bool checks_first, const Pass& pass) {
  if constexpr (Sink::is_checked) {
    if (may_overflow) {
      const auto position = detail::make_scratch<std::int64_t>(executor, 1);
      const auto sum = detail::make_scratch<typename Sink::total>(executor, 1);
      sink.unfit = {position.data(), sum.data()};
      detail::store(executor, position.data(), sink.unfit.seeks);
      sink.writes = !checks_first;
      pass(sink);
      if (const std::int64_t unfit = executor.fetch(position.data()); unfit != sink.unfit.seeks) {
        sink.unfit.seeks = unfit;
        sink.writes = false;
        pass(sink);
        detail::fail_unfit(Sink::fold_type::result_name, unfit, executor.fetch(sum.data()));
      }
      if (checks_first) {
        sink.writes = true;
        pass(sink);
      }
      return;
    }
  }
  pass(sink);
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

//! What reductions and scans share: the checks of types, overlap and sums around `pass(executor,
//! items, sink)`. A scan may write where it reads if `is_scan`.
template <class Policy, class Items, class Output, class Fold, class Pass>
Output run_fold(const thrust::execution_policy<Policy>& policy, Items first,
                std::int64_t item_count, const stretch_lengths& lengths, Output out_first,
                std::int64_t result_count, const Fold& fold, bool is_scan, const Pass& pass) {
  using sink_type = fold_sink<Fold, unwrapped_t<Output>>;
  if constexpr (detail::require_writable<Output, typename sink_type::result>()) {
    if constexpr (has_own_operation_v<Fold>) {
      detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, join_directly,
                                  decltype(Fold::operation), const typename Fold::local>();
    }
    const sink_type sink{fold, detail::unwrap(out_first)};
    const bool may_overflow = sink.may_overflow(lengths);
    auto executor = detail::make_executor<Output>(policy, may_overflow);
    if (result_count > 0) {
      const overlap shared = detail::overlap_of(first, item_count, out_first, result_count);
      detail::with_safe_input(
          executor, detail::unwrap(first), item_count,
          is_scan ? shared.is_out_of_step : shared.exists, [&](const auto& items) {
            detail::run_checked(executor, sink, may_overflow, shared.exists,
                                [&](const sink_type& own) { pass(executor, items, own); });
          });
    }
  }
  return out_first + result_count;
}

template <class Policy, class Items, class Output, class Pass>
Output run_fold(const thrust::execution_policy<Policy>& /*policy*/, Items /*first*/,
                std::int64_t /*item_count*/, const stretch_lengths& /*lengths*/, Output out_first,
                std::int64_t /*result_count*/, no_fold /*fold*/, bool /*is_scan*/,
                const Pass& /*pass*/) {
  return out_first;
}

//! One result for each column of each segment of a row-major matrix whose rows `index` divides.
template <class Policy, class Items, class Index, class Columns, class Output, class Fold>
Output reduce_by_segment(const thrust::execution_policy<Policy>& policy, Items items,
                         const Index& index, Columns columns, Output out, const Fold& fold) {
  if (int128{index.segment_count()} * std::int64_t{columns} > INT64_MAX - index.item_count()) {
    detail::fail<std::overflow_error>(index.item_count(), " items and ",
                                      int128{index.segment_count()} * std::int64_t{columns},
                                      " results together pass 2^63 - 1");
  }
  return detail::run_fold(policy, items, index.item_count() * columns,
                          {index.longest(), index.may_have_empty()}, out,
                          index.segment_count() * columns, fold, false,
                          [&](auto& executor, const auto& safe, const auto& sink) {
                            detail::reduce_pass(executor, safe, index, columns, sink);
                          });
}

template <bool IsExclusive, class Policy, class Items, class Index, class Output, class Fold>
Output scan_by_segment(const thrust::execution_policy<Policy>& policy, Items items,
                       const Index& index, Output out, const Fold& fold) {
  return detail::run_fold(policy, items, index.item_count(), {index.longest(), IsExclusive}, out,
                          index.item_count(), fold, true,
                          [&](auto& executor, const auto& safe, const auto& sink) {
                            detail::scan_pass<IsExclusive>(executor, safe, index, sink);
                          });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
