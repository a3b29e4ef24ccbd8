// The kinds of call on the GPU, by where their memory comes from.
#pragma once

#include <thrust_ext/detail/system/stock_policy.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>
#include <thrust_ext/detail/system/cuda/pipeline.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A policy without an allocator: small blocks lie on the desk, and others come from the pool.
class pooled_call final : public gpu_call {
 public:
  using gpu_call::gpu_call;

  char* allocate(std::size_t bytes) override {
    const std::size_t end =
        on_desk_ + (::cuda::ceil_div(bytes, scratch_alignment) * scratch_alignment);
    if (end <= desk_scratch_bytes && desk() != nullptr) {
      desk_scratch_ = desk()->on_device->scratch;
      return desk_scratch_ + std::exchange(on_desk_, end);
    }
    is_idle = false;
    return static_cast<char*>(gpu::allocate_pooled(bytes, stream));
  }

  void deallocate(char* block, std::size_t /*bytes*/) override {
    if (const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) -
                                   reinterpret_cast<std::uintptr_t>(desk_scratch_);
        offset < on_desk_) {
      on_desk_ = offset;
    } else {
      gpu::check(is_idle ? ::cudaFree(block) : ::cudaFreeAsync(block, stream));
    }
  }

 private:
  char* desk_scratch_ = nullptr;
  std::size_t on_desk_ = 0;
};

//! A policy with an allocator. As in Thrust, that gets no block back from a call that waits while
//! work may still use it.
template <class Policy>
class allocator_call final : public gpu_call {
 public:
  allocator_call(cudaStream_t on, waiting how, Policy& policy)
      : gpu_call(on, how), policy_(&policy) {}

  char* allocate(std::size_t bytes) override { return detail::allocate_from(*policy_, bytes); }

  void deallocate(char* block, std::size_t bytes) override {
    if (rule == waiting::at_finish) {
      detail::free_quietly([&] { wait(); });
    }
    detail::return_to(*policy_, block, bytes);
  }

 private:
  Policy* policy_;
};

//! A `nosync` call, which has nothing but its caller's block and `status`.
class nosync_call final : public gpu_call {
 public:
  nosync_call(cudaStream_t on, status* result) : gpu_call(on, waiting::never), result_(result) {}

  char* allocate(std::size_t /*bytes*/) override { throw std::bad_alloc(); }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) override {}
  fault_status faults() override { return {nullptr, nullptr, result_}; }

 private:
  status* result_;
};

class pipeline_call final : public gpu_call {
 public:
  explicit pipeline_call(pipeline_state& state)
      : gpu_call(state.stream(), waiting::never), state_(&state) {}

  char* allocate(std::size_t bytes) override { return state_->allocate(bytes); }
  void deallocate(char* block, std::size_t bytes) override { state_->deallocate(block, bytes); }
  fault_status faults() override { return state_->faults(); }
  block_source* keeper() override { return state_; }

 private:
  pipeline_state* state_;
};

inline gpu_executor executor_for(pipeline_policy& policy, bool /*reads_back*/) {
  pipeline_state& state = *policy.get_allocator().state;
  if (thrust::cuda_cub::stream(policy) != state.stream()) {
    detail::fail<std::invalid_argument>("a pipeline's policy cannot be moved to another stream");
  }
  return gpu_executor(std::make_shared<pipeline_call>(state));
}

template <class Policy>
gpu_executor executor_for(Policy& policy, bool reads_back) {
  cudaStream_t stream = thrust::cuda_cub::stream(policy);
  const bool waits = reads_back || thrust::cuda_cub::must_perform_optional_synchronization(policy);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  gpu::check(cudaStreamIsCapturing(stream, &capture));
  const bool is_capturing = capture != cudaStreamCaptureStatusNone;
  if (waits && is_capturing) {
    throw thrust::system_error(
        cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
        reads_back ? "thrust_ext: this call waits to check its data, so a graph cannot capture it; "
                     "use a thrust_ext::pipeline"
                   : "thrust_ext: this call waits for its stream, so a graph cannot capture it; "
                     "use thrust::cuda::par_nosync or a thrust_ext::pipeline");
  }
  const waiting rule = waits          ? waiting::at_finish
                       : is_capturing ? waiting::never
                                      : waiting::to_learn;
  if constexpr (is_plain_cuda_policy_v<Policy>) {
    return gpu_executor(std::make_shared<pooled_call>(stream, rule));
  } else {
    return gpu_executor(std::make_shared<allocator_call<Policy>>(stream, rule, policy));
  }
}

//! Runs `work(executor)` in CUB's convention. `result` is absent if the call reports nothing.
template <class Work>
cudaError_t run_nosync(void* memory, std::size_t& bytes, std::optional<status*> result,
                       cudaStream_t stream, const Work& work) {
  try {
    const gpu_executor executor(std::make_shared<nosync_call>(stream, result.value_or(nullptr)));
    const std::size_t needed = executor.measure(work);
    if (memory == nullptr) {
      bytes = needed;
    } else if (bytes < needed || result == std::optional<status*>(nullptr)) {
      return cudaErrorInvalidValue;
    } else {
      work(executor.within(memory, bytes));
    }
    return cudaSuccess;
  } catch (const thrust::system_error& failure) {
    return static_cast<cudaError_t>(failure.code().value());
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::logic_error&) {
    return cudaErrorInvalidValue;
  } catch (const std::overflow_error&) {
    return cudaErrorInvalidValue;
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
