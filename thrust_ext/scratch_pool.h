#pragma once

#include <thrust_ext/detail/core/config.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/pool.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN

//! Returns to the driver the scratch memory that calls without an allocator keep for reuse on the
//! current device: at most an eighth of its memory. Does nothing without a CUDA compiler.
inline void release_scratch() {
#ifdef __CUDACC__
  const detail::gpu::relaxed_capture capture;
  if (cudaMemPool_t pool = detail::gpu::scratch_pool(); pool != nullptr) {
    detail::gpu::check(cudaMemPoolTrimTo(pool, 0));
  }
#endif
}

THRUST_EXT_NAMESPACE_END
