#pragma once

#include "support.h"

namespace test {

//! A stream that does not synchronise with the default one.
class own_stream {
 public:
  own_stream() {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) == cudaSuccess);
  }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;
  ~own_stream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }
  void wait() const { REQUIRE(cudaStreamSynchronize(stream_) == cudaSuccess); }

 private:
  cudaStream_t stream_ = nullptr;
};

//! What `enqueue()` puts on a stream, captured in the strictest mode.
class captured_graph {
 public:
  template <class Enqueue>
  captured_graph(const own_stream& stream, const Enqueue& enqueue) : stream_(&stream) {
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    CHECK_NOTHROW(enqueue());
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&replayable_, graph) == cudaSuccess);
    REQUIRE(cudaGraphDestroy(graph) == cudaSuccess);
  }

  captured_graph(const captured_graph&) = delete;
  captured_graph& operator=(const captured_graph&) = delete;
  ~captured_graph() { cudaGraphExecDestroy(replayable_); }

  void replay() const {
    REQUIRE(cudaGraphLaunch(replayable_, *stream_) == cudaSuccess);
    stream_->wait();
  }

 private:
  const own_stream* stream_;
  cudaGraphExec_t replayable_ = nullptr;
};

}  // namespace test
