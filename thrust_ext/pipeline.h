// Calls that never wait, on one stream or in a graph. Empty without a CUDA compiler.
#pragma once

#include <thrust_ext/detail/core/config.h>

#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/pipeline.cuh>

THRUST_EXT_NAMESPACE_BEGIN

//! Owns the memory of the calls made under its policy, and a record of their first error.
//!
//!     thrust_ext::pipeline pipe(stream);
//!     auto rows = thrust_ext::segments_from_offsets(pipe.policy(), first, last, item_count);
//!     thrust_ext::reduce_segments(pipe.policy(), items, rows, out);
//!     pipe.check();
//!
//! For one host thread at a time. Its policies, the `segments` built under them and the graphs
//! captured from them must not outlive it. Its destructor waits for its stream alone, and drops an
//! error that no `check()` has thrown.
class pipeline {
 public:
  //! `stream` belongs to the current device, and outlives the pipeline.
  explicit pipeline(cudaStream_t stream)
      : state_(std::make_unique<detail::gpu::pipeline_state>(
            stream, std::make_unique<detail::gpu::pool_source>())) {}

  //! `allocator` gives device memory that any stream may use at once. It is an allocator of bytes,
  //! or one that can be rebound.
  template <class Allocator>
  pipeline(cudaStream_t stream, const Allocator& allocator)
      : state_(std::make_unique<detail::gpu::pipeline_state>(
            stream, std::make_unique<detail::gpu::allocator_source<Allocator>>(allocator))) {}

  //! The same two, for a `cuda::stream_ref`.
  template <class Stream, class... Allocator,
            class = decltype(cudaStream_t{std::declval<const Stream&>().get()})>
  explicit pipeline(const Stream& stream, const Allocator&... allocator)
      : pipeline(cudaStream_t{stream.get()}, allocator...) {}

  //! A Thrust policy. Stock algorithms treat it as `par_nosync` with an allocator. Our calls under
  //! it never wait, and nor does destroying a `segments` built under it.
  auto policy() const {
    return thrust::cuda::par_nosync(detail::gpu::pipeline_allocator{state_.get()})
        .on(state_->stream());
  }

  //! Waits for the stream. If a call has met bad data since the last `check()`, throws what the
  //! first such call would have thrown, and forgets it. Until then later calls stay within their
  //! ranges, and give unspecified values. During a capture it throws `thrust::system_error`, and
  //! leaves that valid.
  void check() {
    if (state_->current_capture() != 0) {
      throw thrust::system_error(cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
                                 "thrust_ext: check() waits, so call it after launching the graph");
    }
    if (const detail::fault found = state_->take_fault(); found.kind != detail::fault_kind::none) {
      detail::throw_fault(found);
    }
  }

 private:
  std::unique_ptr<detail::gpu::pipeline_state> state_;
};

THRUST_EXT_NAMESPACE_END
#endif
