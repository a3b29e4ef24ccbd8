#pragma once

#include <thrust_ext/detail/core/config.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/pool.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN

//! Returns to the driver the scratch memory that calls without an allocator keep for reuse on the
//! current device: at most an eighth of its memory. That covers every unit of the program,
//! and is safe in an exit handler. Does nothing without a CUDA compiler.
inline void release_scratch() {
#ifdef __CUDACC__
  detail::gpu::trim_pool();
#endif
}

THRUST_EXT_NAMESPACE_END
