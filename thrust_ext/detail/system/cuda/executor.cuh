// The executor of a CUDA policy: all work, copies and waits go to the policy's stream.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>
#include <thrust_ext/detail/system/cuda/pool.cuh>

#include <thrust/execution_policy.h>
#include <thrust/system/cuda/execution_policy.h>

#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! `Policy` is a reference to the caller's policy, or one of ours held by value.
template <class Policy>
class executor {
 public:
  executor(Policy policy, cudaStream_t stream) : policy_(policy), stream_(stream) {}
  executor(const executor&) = delete;
  executor& operator=(const executor&) = delete;

  std::remove_reference_t<Policy>& policy() { return policy_; }
  cudaStream_t stream() const { return stream_; }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    for_each_index(stream_, count, function);
  }

  template <class T>
  T fetch(const T* address) const {
    return read_back(stream_, address);
  }

  void wait() const { check(cudaStreamSynchronize(stream_)); }

 private:
  Policy policy_;
  cudaStream_t stream_;
};

template <class Policy, class Stock>
inline constexpr bool is_or_is_on_v =
    std::is_same_v<Policy, std::decay_t<Stock>> ||
    std::is_same_v<Policy, decltype(std::declval<Stock>().on(cudaStream_t{}))>;

template <class Policy>
inline constexpr bool lacks_allocator_v = std::is_same_v<Policy, thrust::cuda::tag> ||
                                          is_or_is_on_v<Policy, decltype(thrust::cuda::par)> ||
                                          is_or_is_on_v<Policy, decltype(thrust::cuda::par_nosync)>;

template <class Policy>
auto make_executor(Policy& policy) {
  cudaStream_t stream = thrust::cuda_cub::stream(policy);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture));
  if (capture != cudaStreamCaptureStatusNone) {
    throw thrust::system_error(cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
                               "thrust_ext: this call waits for its stream, so a graph cannot "
                               "capture it; use thrust_ext::nosync or the iterators");
  }
  if constexpr (lacks_allocator_v<Policy>) {
    auto pooled = thrust::cuda::par_nosync(pool_allocator{stream}).on(stream);
    return executor<decltype(pooled)>(pooled, stream);
  } else {
    return executor<Policy&>(policy, stream);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
