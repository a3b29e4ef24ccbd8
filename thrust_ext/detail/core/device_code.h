// Makes a user's function that lacks __device__ a compile error.
//
// Code that serves both host and device turns nvcc's check off, and nvcc then compiles a call to a
// host function into nothing, without a word. A kernel that makes the same call directly brings the
// check back. It is never launched.
#pragma once

#include <thrust_ext/detail/core/config.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! For a plain `if`. Unlike the preprocessor it leaves the host's branch in device code, so that
//! the kernels which that launches are compiled.
#ifdef __CUDA_ARCH__
constexpr bool is_on_host = false;
#else
constexpr bool is_on_host = true;
#endif

#ifdef __CUDACC__
template <class Function, class... Arguments>
__global__ void this_call_needs_a_device_function(Function* function, Arguments*... arguments) {
  static_cast<void>((*function)(static_cast<Arguments&&>(*arguments)...));
}
#endif

//! For `require_device_code` of a type's own `<`.
struct compare_directly {
#ifdef __CUDACC__
  template <class T>
  __device__ bool operator()(const T& value) const {
    return value < value;
  }
#endif
};

//! If `Applies`, device code must be able to call the function with rvalues of these types.
template <bool Applies, class Function, class... Arguments>
void require_device_code() {
#ifdef __CUDACC__
  if constexpr (Applies) {
    [[maybe_unused]] const auto kernel = this_call_needs_a_device_function<Function, Arguments...>;
  }
#endif
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
