// The executor of a CUDA policy: all work, copies and waits go to the policy's stream.
#pragma once

#include <thrust_ext/detail/system/scratch.h>
#include <thrust_ext/detail/system/stock_policy.h>
#include <thrust_ext/detail/system/cuda/pool.cuh>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <thrust/execution_policy.h>
#include <thrust/system/cuda/execution_policy.h>

#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! `Policy` is a reference to the caller's policy, or one of ours held by value.
template <class Policy>
class executor {
 public:
  using system = thrust::cuda::tag;
  template <class T>
  using block = policy_block<T, std::remove_reference_t<Policy>>;

  executor(Policy policy, cudaStream_t stream, bool waits, bool is_capturing)
      : policy_(policy), stream_(stream), waits_(waits), is_capturing_(is_capturing) {}
  executor(const executor&) = delete;
  executor& operator=(const executor&) = delete;

  std::remove_reference_t<Policy>& policy() { return policy_; }
  cudaStream_t stream() const { return stream_; }

  //! Whether `finish` waits.
  bool waits() const { return waits_; }
  //! Whether the call may wait to learn what only makes it faster.
  bool may_wait() const { return !is_capturing_; }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    gpu::for_each_index(stream_, count, function);
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    workspace(nullptr, stream_).clear(first, count);
  }

  template <class T>
  T fetch(const T* address) const {
    return gpu::read_back(stream_, address);
  }

  //! Enqueues work that needs no scratch.
  template <class Algorithm>
  void enqueue(const Algorithm& algorithm) const {
    algorithm(workspace(nullptr, stream_));
  }

  //! Runs `algorithm(workspace)` in one allocation and returns its result. The algorithm ends with
  //! a `fetch`, or returns nothing and is finished here.
  template <class Algorithm>
  auto run(const Algorithm& algorithm) {
    std::size_t bytes = 0;
    algorithm(workspace(bytes, stream_));
    const auto memory = detail::make_scratch<char>(*this, static_cast<std::int64_t>(bytes));
    const workspace space(memory.data(), stream_);
    if constexpr (std::is_void_v<decltype(algorithm(space))>) {
      algorithm(space);
      finish();
    } else {
      return algorithm(space);
    }
  }

  //! Ends the call, or the part of it that uses some scratch.
  void finish() const {
    if (waits_) {
      gpu::check(cudaStreamSynchronize(stream_));
    }
  }

 private:
  relaxed_capture capture_;
  Policy policy_;
  cudaStream_t stream_;
  bool waits_;
  bool is_capturing_;
};

template <class Policy>
auto make_executor(Policy& policy, bool reads_back) {
  cudaStream_t stream = thrust::cuda_cub::stream(policy);
  const bool waits = reads_back || thrust::cuda_cub::must_perform_optional_synchronization(policy);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  gpu::check(cudaStreamIsCapturing(stream, &capture));
  const bool is_capturing = capture != cudaStreamCaptureStatusNone;
  if (waits && is_capturing) {
    throw thrust::system_error(
        cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
        reads_back ? "thrust_ext: this call waits to check its data, so a graph cannot capture it; "
                     "use thrust_ext::nosync, or an output too wide to overflow"
                   : "thrust_ext: this call waits for its stream, so a graph cannot capture it; "
                     "use thrust::cuda::par_nosync");
  }
  if constexpr (is_plain_cuda_policy_v<Policy>) {
    auto pooled = thrust::cuda::par_nosync(pool_allocator{stream, waits}).on(stream);
    return executor<decltype(pooled)>(pooled, stream, waits, is_capturing);
  } else {
    return executor<Policy&>(policy, stream, waits, is_capturing);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
