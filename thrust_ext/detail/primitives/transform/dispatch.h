// The transform behind copies, broadcasts and `for_each_item`, and its choice of system.
#pragma once

#include <thrust_ext/detail/iterator/piece.h>
#include <thrust_ext/detail/primitives/rows/dispatch.h>
#include <thrust_ext/detail/primitives/transform/arguments.h>
#include <thrust_ext/detail/primitives/tuning.h>
#include <thrust_ext/detail/system/overlap.h>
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
    executor.for_each(::cuda::ceil_div(n, host_tile), [&](std::int64_t tile) {
      Operation own = operation;
      // Pieces come by value, so that no store can change them.
      const auto transform = [&](std::int64_t /*done*/, std::int64_t length, auto to,
                                 auto... from) {
        for (std::int64_t k = 0; k < length; ++k) {
          detail::transform_one<Passing>(k, to, own, from...);
        }
      };
      detail::for_each_piece(tile * host_tile, lesser(host_tile, n - (tile * host_tile)), transform,
                             out, inputs...);
    });
  } else if (n > 0) {
#ifdef __CUDACC__
    executor.enqueue([&](const gpu::workspace& space) {
      gpu::enqueue_transform<Passing>(space, n, out, operation, inputs...);
    });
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

//! Calls `write(out)`, which reads `inputs` at the positions that it writes, and finishes. If that
//! could overwrite an input too early, it is given scratch to write, which is then copied.
template <class Executor, class Output, class Write, class... Inputs>
void write_safely(Executor& executor, std::int64_t n, const Output& out, const Write& write,
                  [[maybe_unused]] const Inputs&... inputs) {
  if constexpr (are_stored_v<decltype(detail::columns_of(out))> &&
                (may_name_memory_v<Inputs> || ...)) {
    if ((detail::overlap_of(inputs, n, out, n).is_out_of_step || ...)) {
      THRUST_EXT_TRACE("overlap copy");
      using value = value_t<Output>;
      scratch_objects<value, Executor> results(executor, n);
      if constexpr (!std::is_trivially_copyable_v<value>) {
        results.construct(values_at<Output, value>{out});
      }
      write(results.data());
      detail::transform_items(executor, n, out, same_value{}, results.data());
      executor.finish();
      return;
    }
  }
  write(out);
  executor.finish();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
