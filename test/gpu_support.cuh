#pragma once

#include "support.h"

#include <atomic>
#include <chrono>
#include <thread>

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

//! Holds its stream until released, or for 20 seconds.
struct blocker {
  std::atomic<bool> released{false};
  std::atomic<bool> timed_out{false};

  static void hold(void* self) {
    auto& state = *static_cast<blocker*>(self);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    while (!state.released && !state.timed_out) {
      state.timed_out = std::chrono::steady_clock::now() > deadline;
      std::this_thread::yield();
    }
  }
};

inline bool allocates(cudaGraph_t graph) {
  std::size_t count = 0;
  REQUIRE(cudaGraphGetNodes(graph, nullptr, &count) == cudaSuccess);
  std::vector<cudaGraphNode_t> nodes(count);
  REQUIRE((count == 0 || cudaGraphGetNodes(graph, nodes.data(), &count) == cudaSuccess));
  return std::any_of(nodes.begin(), nodes.end(), [](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    return cudaGraphNodeGetType(node, &type) != cudaSuccess || type == cudaGraphNodeTypeMemAlloc;
  });
}

//! What `enqueue()` puts on a stream, captured in the strictest mode.
class captured_graph {
 public:
  template <class Enqueue>
  captured_graph(const own_stream& stream, const Enqueue& enqueue) : stream_(&stream) {
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    CHECK_NOTHROW(enqueue());
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    // A graph with allocation nodes cannot be cloned, and a sanitizer would report the attempt.
    cudaGraph_t clone = nullptr;
    can_be_cloned = !allocates(graph) && cudaGraphClone(&clone, graph) == cudaSuccess &&
                    cudaGraphDestroy(clone) == cudaSuccess;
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

  bool can_be_cloned = false;

 private:
  const own_stream* stream_;
  cudaGraphExec_t replayable_ = nullptr;
};

}  // namespace test
