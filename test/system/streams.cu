#include "eager_calls.h"
#include "gpu_support.cuh"
#include "nvtx.h"

#include <future>
#include <memory>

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

//! Every call, each with data of its own, on one stream.
class all_calls {
 public:
  all_calls() {
    for (const auto& named : workload(8, false).calls(thrust::cuda::par_nosync.on(nullptr),
                                                      async_allocator<char>(nullptr))) {
      // Calls take turns at overlapping.
      trials_.push_back({named.first, std::make_unique<workload>(n, trials_.size() % 2 == 0), 0});
    }
  }

  //! `around(call)` runs each.
  template <class Around>
  void run(cudaStream_t stream, const Around& around) {
    for (trial& each : trials_) {
      const eager_call call =
          each.data->calls(thrust::cuda::par_nosync.on(stream), async_allocator<char>(stream))
              .at(each.name);
      around(eager_call{[&] { return each.count = call.run(); }, call.reads_back});
    }
    // This wait is the test's own, and must not break a capture either.
    const ext::detail::gpu::relaxed_capture capture;
    if (cudaStreamSynchronize(stream) != cudaSuccess) {
      throw std::runtime_error("the stream failed");
    }
  }

  void run(cudaStream_t stream) {
    run(stream, [](const eager_call& call) { call.run(); });
  }

  std::vector<ints> results() const {
    return table(static_cast<i64>(trials_.size()), [&](i64 k) {
      return join<int>({trials_[k].data->inputs(), trials_[k].data->results(trials_[k].count)});
    });
  }

 private:
  struct trial {
    std::string name;
    std::unique_ptr<workload> data;
    i64 count;
  };

  std::vector<trial> trials_;
};

//! The first use also loads the kernels, which the runtime may do only on an idle device.
const std::vector<ints>& results_alone() {
  static const std::vector<ints> results = [] {
    all_calls calls;
    calls.run(nullptr);
    return calls.results();
  }();
  return results;
}

TEST_CASE("each eager call has one NVTX range, of its own name") {
  workload data(n, false);
  if (!listens_to_nvtx) {
    SKIP("another tool is attached to NVTX");
  }
  for (const auto& [label, call] :
       data.calls(thrust::cuda::par_nosync.on(nullptr), async_allocator<char>(nullptr))) {
    const std::string name = label.substr(0, label.find(','));
    nvtx_events.clear();
    call.run();
    const bool is_stock = name.rfind("thrust::", 0) == 0;
    CHECK(nvtx_events ==
          (is_stock ? std::vector<std::string>{} : std::vector<std::string>{name, ")"}));
  }
}

TEST_CASE("calls on one stream finish while the default stream is held busy", "[busy]") {
  const auto& expected = results_alone();
  all_calls calls;
  const own_stream stream;
  blocker busy;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaLaunchHostFunc(nullptr, blocker::hold, &busy) == cudaSuccess);
  CHECK_NOTHROW(calls.run(stream));
  busy.released = true;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(!busy.timed_out);
  CHECK((calls.results() == expected));
}

TEST_CASE("host threads may call at once on their own streams", "[threads]") {
  const auto& expected = results_alone();
  const own_stream streams[4];
  std::vector<std::future<bool>> agreements;
  for (const own_stream& stream : streams) {
    agreements.push_back(std::async(std::launch::async, [&] {
      all_calls calls;
      calls.run(stream);
      return calls.results() == expected;
    }));
  }
  for (auto& agrees : agreements) {
    CHECK(agrees.get());
  }
}

TEST_CASE("under par_nosync a call is captured, unless it has data to check") {
  const auto& expected = results_alone();
  all_calls calls;
  const own_stream stream;
  calls.run(stream, [&](const eager_call& call) {
    std::string message;
    const captured_graph graph(stream,
                               [&] { message = message_of<thrust::system_error>(call.run); });
    CHECK((message.find("waits to check its data") != std::string::npos) == call.reads_back);
    if (call.reads_back) {
      call.run();
    } else {
      graph.replay();
    }
  });
  CHECK((calls.results() == expected));
}

TEST_CASE("under other policies a call refuses to be captured, and leaves the capture valid") {
  auto items = to_device(ints{1, 2});
  const own_stream stream;
  const captured_graph graph(stream, [&] {
    CHECK(message_of<thrust::system_error>([&] {
            thrust::copy_n(thrust::cuda::par.on(stream),
                           ext::make_repeat_iterator(items.begin(), 2), 1, items.begin() + 1);
          }).find("use thrust::cuda::par_nosync") != std::string::npos);
  });
}

TEST_CASE("calls, and the end of segments, leave a capture on another stream valid") {
  const auto& expected = results_alone();
  all_calls calls;
  const auto counts = to_device(ints{2, 0, 1});
  auto doomed = from_counts({2, 0, 1});
  const own_stream capturing;
  const own_stream stream;
  const captured_graph graph(capturing, [&] {
    std::async(std::launch::async, [&] { calls.run(stream); }).get();
    doomed = ext::segments_from_counts(thrust::cuda::par.on(stream), counts.begin(), counts.end());
    doomed = {};
    ext::release_scratch();
  });
  CHECK((calls.results() == expected));
}

__global__ void spin(i64 cycles) {
  for (const i64 start = clock64(); clock64() - start < cycles;) {
  }
}

TEST_CASE("segments may be destroyed while another stream still reads them") {
  const ints counts = random_values(5000, 0, 9, 1);
  const auto others = to_device(ints(5000, 4));
  const own_stream reader;
  auto runs = from_counts(counts);
  device<i64> ids(runs.item_count());
  const auto read = [&] {
    thrust::copy_n(thrust::cuda::par_nosync.on(reader), ext::make_segment_id_iterator(runs),
                   ids.size(), ids.begin());
  };
  read();
  spin<<<1, 1, 0, reader>>>(100000000);
  read();
  runs = {};
  runs = ext::segments_from_counts(others.begin(), others.end());
  reader.wait();
  CHECK(first_difference(ids, ids_of(counts)) == nowhere);
}

//! Without a wait, which would itself make the pool give memory back.
std::uint64_t pooled_bytes() {
  std::uint64_t bytes = 0;
  REQUIRE(cudaMemPoolGetAttribute(ext::detail::gpu::scratch_pool(),
                                  cudaMemPoolAttrReservedMemCurrent, &bytes) == cudaSuccess);
  return bytes;
}

TEST_CASE("only calls without an allocator use the pool, and release_scratch empties it at once") {
  auto keys = to_device(random_values(n, 0, 1 << 30, 1));
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  ext::soa_sort(keys.begin(), keys.end());
  CHECK(pooled_bytes() > 0);
  ext::release_scratch();
  CHECK(pooled_bytes() == 0);
  ext::soa_sort(thrust::cuda::par(async_allocator<char>(nullptr)), keys.begin(), keys.end());
  CHECK(pooled_bytes() == 0);
}

TEST_CASE("the pool keeps at most an eighth of the device", "[scale]") {
  std::size_t available = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&available, &total) == cudaSuccess);
  if (available < total / 2) {
    SKIP("needs half of the device's memory");
  }
  device<char> bytes(total / 6);
  // An output that overlaps its input takes scratch of its own size.
  thrust::copy_n(ext::make_repeat_iterator(bytes.begin(), 2), bytes.size(), bytes.begin());
  CHECK(pooled_bytes() <= total / 8);
}

}  // namespace
}  // namespace test
