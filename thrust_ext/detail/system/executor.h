// An executor is what an algorithm needs from a system. Both kinds have:
//
//     system                   the Thrust system that it runs on
//     for_each(count, f)       starts `f(i)` for each i below `count`, in parallel
//     clear(first, count)      starts setting elements to zero bytes
//     reduce(items, count, init, operation)    waits, and returns the result
//     allocate, deallocate     scratch, which `make_scratch` takes and returns in stack order
//     faults()                 the `fault_status` to which work reports bad data
//     waits()                  whether `finish` waits; on the host always
//     mailbox<T>()             where work leaves a `T` for the host to read after `finish`;
//                              null unless the executor waits
//     finish()                 waits for the work so far, and throws the first fault reported
//     settle_faults()          `finish`, after work that reports in parallel. If it may not
//                              wait, returns a flag on the device that any fault has set
//
// Work runs in the order in which it was started. Each kind has further members, for the code that
// runs on it alone.
#pragma once

#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/detail/system/host_executor.h>
#include <thrust_ext/detail/system/nvtx.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/calls.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The executor of a call that writes through `Outputs`, which are iterators or tuples of them. A
//! call that does not `read_back` anything need not wait under `par_nosync`.
template <class... Outputs, class Policy>
auto make_executor(const thrust::execution_policy<Policy>& base,
                   [[maybe_unused]] bool reads_back = true) {
  // Thrust's own entry points drop const in this way: a policy's allocator has state.
  auto& policy = const_cast<Policy&>(static_cast<const Policy&>(base));
  if constexpr (is_cuda_v<policy_system_t<Policy>>) {
#ifdef __CUDACC__
    return gpu::executor_for(policy, reads_back);
#else
    static_assert(sizeof(Policy) == 0,
                  "thrust_ext: calls on the GPU need a CUDA compiler. Compile this file with nvcc, "
                  "or set THRUST_DEVICE_SYSTEM to a CPU system");
#endif
  } else {
    return host_executor<Policy>(policy, (shares_words_v<Outputs> || ...));
  }
}

#ifdef __CUDACC__
//! A `nosync` call brings its executor in place of a policy.
template <class... Outputs>
gpu_executor make_executor(const gpu_executor& given, bool /*reads_back*/ = true) {
  return given;
}
#endif

//! For a call that has to learn something from the device. `cure` names the form that does not.
template <class Executor>
void require_waiting(const Executor& executor, const char* what, const char* cure) {
  if (!executor.waits()) {
    detail::fail<std::invalid_argument>("under a pipeline a call cannot wait to learn ", what, "; ",
                                        cure);
  }
}

template <class Iterator, class T>
struct copy_one {
  Iterator from;
  T* to;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    to[i] = static_cast<T>(detail::read(from, i));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
