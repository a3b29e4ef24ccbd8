#include "eager_calls.h"
#include "gpu_support.cuh"

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

namespace test {
namespace {

const i64 n = small_tests ? 10000 : 1 << 19;

//! Stream-ordered memory, so that the segments of a call do not wait for the device either.
template <class T>
struct async_allocator {
  using value_type = T;

  explicit async_allocator(cudaStream_t on) : stream(on) {}
  template <class U>
  async_allocator(const async_allocator<U>& other) : stream(other.stream) {}

  T* allocate(std::size_t count) {
    T* block = nullptr;
    return cudaMallocAsync(&block, count * sizeof(T), stream) == cudaSuccess
               ? block
               : throw std::bad_alloc();
  }

  void deallocate(T* block, std::size_t /*count*/) { cudaFreeAsync(block, stream); }

  cudaStream_t stream;
};

//! Runs every call in turn on the stream.
void run_all(workload& data, cudaStream_t stream) {
  const auto policy = thrust::cuda::par.on(stream);
  const async_allocator<char> allocator(stream);
  for (const auto& named : data.calls(policy, allocator)) {
    named.second();
  }
}

ints results_alone() {
  workload data(n);
  run_all(data, nullptr);
  return join<int>({data.inputs(), to_host(data.out)});
}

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

TEST_CASE("calls on one stream finish while the default stream is held busy", "[busy]") {
  // This also loads the kernels, which the runtime may do only on an idle device.
  const ints expected = results_alone();
  workload data(n);
  const own_stream stream;
  blocker busy;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaLaunchHostFunc(nullptr, blocker::hold, &busy) == cudaSuccess);
  CHECK_NOTHROW(run_all(data, stream));
  busy.released = true;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(!busy.timed_out);
  CHECK(first_difference(join<int>({data.inputs(), to_host(data.out)}), expected) == nowhere);
}

TEST_CASE("host threads may call at once on their own streams") {
  const ints expected = results_alone();
  const own_stream streams[6];
  std::vector<std::future<ints>> results;
  for (const own_stream& stream : streams) {
    results.push_back(std::async(std::launch::async, [&stream] {
      workload data(n);
      run_all(data, stream);
      return join<int>({data.inputs(), to_host(data.out)});
    }));
  }
  for (auto& result : results) {
    CHECK(first_difference(result.get(), expected) == nowhere);
  }
}

TEST_CASE("checked calls refuse to be captured, and leave the capture valid") {
  workload data(100);
  const own_stream stream;
  const auto policy = thrust::cuda::par.on(stream);
  const async_allocator<char> allocator(stream);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  for (const auto& named : data.calls(policy, allocator)) {
    CAPTURE(named.first);
    CHECK(message_of<thrust::system_error>(named.second).find("use thrust_ext::nosync") !=
          std::string::npos);
  }
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}

std::uint64_t pooled_bytes() {
  std::uint64_t bytes = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemPoolGetAttribute(ext::detail::gpu::scratch_pool(),
                                  cudaMemPoolAttrReservedMemCurrent, &bytes) == cudaSuccess);
  return bytes;
}

TEST_CASE("only calls without an allocator use the pool, and release_scratch empties it") {
  workload data(n);
  run_all(data, nullptr);
  CHECK(pooled_bytes() > 0);
  ext::release_scratch();
  CHECK(pooled_bytes() == 0);
  ext::wrap_scan(thrust::cuda::par(async_allocator<char>(nullptr)), data.extra.begin(),
                 data.extra.end(), data.out.begin(), 5000);
  CHECK(pooled_bytes() == 0);
}

}  // namespace
}  // namespace test
