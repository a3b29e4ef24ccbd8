// Launches the wide transform.
#pragma once

#include <thrust_ext/detail/primitives/transform/spans.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Transform>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(transform_threads, transform_blocks_per_processor)
    transform_spans(Transform transform) {
  transform(thread_index());
}

template <passing Passing, class Output, class Operation, class... Inputs>
void enqueue_transform(const workspace& space, std::int64_t n, const Output& out,
                       const Operation& operation, const Inputs&... inputs) {
  using transform_type = span_transform<Passing, Output, Operation, Inputs...>;
  const transform_type transform(n, out, operation, inputs...);
  space.launch(transform_spans<transform_type>,
               ::cuda::ceil_div(transform.thread_count(), transform_threads), transform_threads,
               transform);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
