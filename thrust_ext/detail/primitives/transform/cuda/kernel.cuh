// The kernel of the wide transform.
#pragma once

#include <thrust_ext/detail/primitives/transform/spans.h>
#include <thrust_ext/detail/system/cuda/launch.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Transform>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(transform_threads, transform_blocks_per_processor)
    transform_spans(Transform transform) {
  transform(thread_index());
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
