// Waiting for the work of a CUDA context, without changing which context is current.
//
// The driver's functions are fetched through the runtime, so that users need not link the driver.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>

#include <cuda.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Function>
Function* driver_function(const char* name) {
  void* found = nullptr;
#if CUDART_VERSION >= 12050
  gpu::check(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault));
#else
  gpu::check(cudaGetDriverEntryPoint(name, &found, cudaEnableDefault));
#endif
  gpu::check(found != nullptr ? cudaSuccess : cudaErrorInsufficientDriver);
  return reinterpret_cast<Function*>(found);
}

struct driver_functions {
  decltype(cuCtxGetCurrent)* current =
      gpu::driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxSetCurrent)* make_current =
      gpu::driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  decltype(cuCtxGetId)* id_of = gpu::driver_function<decltype(cuCtxGetId)>("cuCtxGetId");
  decltype(cuPointerGetAttribute)* attribute =
      gpu::driver_function<decltype(cuPointerGetAttribute)>("cuPointerGetAttribute");
};

inline const driver_functions& driver() {
  static const driver_functions functions{};
  return functions;
}

//! Null if this thread has none.
inline CUcontext current_context() {
  CUcontext context = nullptr;
  return driver().current(&context) == CUDA_SUCCESS ? context : nullptr;
}

//! Unlike a `CUcontext`, never used again after the context is destroyed or its device reset.
inline unsigned long long current_context_id() {
  unsigned long long id = 0;
  if (driver().id_of(nullptr, &id) != CUDA_SUCCESS) {
    gpu::check(cudaFree(nullptr));  // makes the runtime's context current
    driver().id_of(nullptr, &id);
  }
  return id;
}

//! The context in which cudaMalloc gave out an address, or null once that is gone. So unlike a
//! `CUcontext`, such an address is safe to keep.
inline CUcontext context_of(const void* address) {
  CUcontext found = nullptr;
  const CUresult code = driver().attribute(static_cast<void*>(&found), CU_POINTER_ATTRIBUTE_CONTEXT,
                                           reinterpret_cast<CUdeviceptr>(address));
  return code == CUDA_SUCCESS ? found : nullptr;
}

//! While it lives a context is current, unless that is null.
class context_scope {
 public:
  explicit context_scope(CUcontext context)
      : callers_(gpu::current_context()), is_other_(context != nullptr && context != callers_) {
    if (is_other_) {
      driver().make_current(context);
    }
  }

  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

  ~context_scope() {
    if (is_other_) {
      driver().make_current(callers_);
    }
  }

 private:
  CUcontext callers_;
  bool is_other_;
};

//! Waits for every stream of the current context, as freeing memory from cudaMalloc does.
//! cudaDeviceSynchronize would end any capture in progress, so it is the last resort.
inline void wait_for_context() {
  void* token = nullptr;
  if (cudaMalloc(&token, 1) != cudaSuccess || cudaFree(token) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    gpu::check(cudaDeviceSynchronize());
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
