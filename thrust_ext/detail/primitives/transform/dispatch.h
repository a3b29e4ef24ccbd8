// The transform behind copies, broadcasts and `for_each_item`, and its choice of system.
#pragma once

#include <thrust_ext/detail/iterator/piece.h>
#include <thrust_ext/detail/primitives/rows/dispatch.h>
#include <thrust_ext/detail/primitives/transform/arguments.h>
#include <thrust_ext/detail/primitives/tuning.h>
#include <thrust_ext/detail/system/overlap.h>
#include <thrust_ext/detail/system/worker_count.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/transform/cuda/kernel.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Starts `out[i] = operation(inputs[i]...)` for each i below `n`. An input that overlaps the
//! output must be in step with it.
template <passing Passing = passing::copies, class Executor, class Output, class Operation,
          class... Inputs>
void transform_items(Executor& executor, std::int64_t n, const Output& out,
                     const Operation& operation, const Inputs&... inputs) {
  if constexpr (is_host_executor_v<Executor>) {
    // A lone thread keeps one copy of the operation throughout, as it does in Thrust.
    const std::int64_t size =
        detail::worker_count<typename Executor::system>() > 1 ? host_tile : larger(n, host_tile);
    executor.for_each(::cuda::ceil_div(n, size), [&](std::int64_t tile) {
      Operation own = operation;
      // Pieces come by value, so that no store can change them.
      const auto transform = [&](std::int64_t /*done*/, std::int64_t length, auto to,
                                 auto... from) {
        for (std::int64_t k = 0; k < length; ++k) {
          detail::transform_one<Passing>(k, to, own, from...);
        }
      };
      detail::for_each_piece(tile * size, lesser(size, n - (tile * size)), transform, out,
                             inputs...);
    });
  } else if (n > 0) {
#ifdef __CUDACC__
    using transform_type = span_transform<Passing, Output, Operation, Inputs...>;
    const transform_type transform(n, out, operation, inputs...);
    executor.launch(gpu::transform_spans<transform_type>,
                    ::cuda::ceil_div(transform.thread_count(), gpu::transform_threads),
                    gpu::transform_threads, transform);
#endif
  }
}

template <class Iterator>
inline constexpr bool is_transpose_v = false;
template <class Matrix>
inline constexpr bool is_transpose_v<transpose_iterator<Matrix>> =
    is_vectorizable_v<value_t<Matrix>>;

template <class Matrix>
bool is_whole(const transpose_iterator<Matrix>& items, std::int64_t n) {
  return items.position() == 0 && n == items.access().index.item_count() && n > 0;
}

//! Starts a copy, under the same condition.
template <class Executor, class Output, class Input>
void copy_items(Executor& executor, std::int64_t n, const Output& out, const Input& input) {
  // Only against contiguous memory, which is never in step with a transpose: tiles would break
  // that.
  if constexpr (is_transpose_v<Input> && std::is_pointer_v<Output>) {
    if (const auto& from = input.access().contents; detail::is_whole(input, n)) {
      detail::transpose(executor, detail::unwrap(from.matrix), from.line_count, from.line_length,
                        out);
      return;
    }
  } else if constexpr (is_transpose_v<Output> && is_vectorizable_pointer_v<Input>) {
    if (const auto& to = out.access().contents; detail::is_whole(out, n)) {
      detail::transpose(executor, input, to.line_length, to.line_count, detail::unwrap(to.matrix));
      return;
    }
  }
  detail::transform_items(executor, n, out, same_value{}, input);
}

template <class Columns>
inline constexpr bool are_stored_v = false;
template <class... Columns>
inline constexpr bool are_stored_v<::cuda::std::tuple<Columns...>> =
    ((is_stored_v<Columns> && std::is_copy_constructible_v<value_t<Columns>>) && ...);

//! Calls `use(inputs...)`, with a copy in place of each that is out of step with the output.
template <class Executor, class Output, class Use>
void with_inputs_in_step(Executor& /*executor*/, std::int64_t /*n*/, const Output& /*out*/,
                         const Use& use) {
  use();
}

template <class Executor, class Output, class Use, class Input, class... Rest>
void with_inputs_in_step(Executor& executor, std::int64_t n, const Output& out, const Use& use,
                         const Input& input, const Rest&... rest) {
  detail::with_safe_input(executor, input, n, detail::overlap_of(input, n, out, n).is_out_of_step,
                          [&](const auto& safe) {
                            detail::with_inputs_in_step(
                                executor, n, out,
                                [&](const auto&... others) { use(safe, others...); }, rest...);
                          });
}

//! Calls `write(out, inputs...)`, which reads the inputs at the positions that it writes, and
//! finishes. If that could overwrite an input too early, it writes to scratch, which is then
//! copied. An output that transforms has no type for such scratch, so there the inputs are copied,
//! if `write` `TakesCopies`.
template <bool TakesCopies = true, class Executor, class Output, class Write, class... Inputs>
void write_safely(Executor& executor, std::int64_t n, const Output& out, const Write& write,
                  const Inputs&... inputs) {
  constexpr bool may_overlap = may_name_memory_v<Output> && (may_name_memory_v<Inputs> || ...);
  if constexpr (may_overlap && are_stored_v<decltype(detail::columns_of(out))>) {
    if ((detail::overlap_of(inputs, n, out, n).is_out_of_step || ...)) {
      THRUST_EXT_TRACE("overlap copy");
      using value = value_t<Output>;
      scratch_objects<value, Executor> results(executor, n);
      // An assignment to an object may keep part of it.
      if constexpr (!is_number_v<value>) {
        results.construct(values_at<Output, value>{out});
      }
      write(results.data(), inputs...);
      detail::transform_items(executor, n, out, same_value{}, results.data());
      executor.finish();
      return;
    }
    write(out, inputs...);
  } else if constexpr (may_overlap && TakesCopies) {
    detail::with_inputs_in_step(
        executor, n, out, [&](const auto&... safe) { write(out, safe...); }, inputs...);
  } else {
    write(out, inputs...);
  }
  executor.finish();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
