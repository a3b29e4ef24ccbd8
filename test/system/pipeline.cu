// Every call under a pipeline: it never waits, a graph can hold it, and its errors come at
// `check()`.
#include "counting_allocator.h"
#include "eager_calls.h"
#include "gpu_support.cuh"

#if THRUST_VERSION >= 300100
#include <cuda/stream>
#else
#include <cuda/stream_ref>
#endif

#include <typeinfo>

namespace test {
namespace {

const longs sizes = small_tests ? longs{3000} : longs{3000, 1 << 17};

//! All that a call has changed, once the device is idle.
ints outcome_of(workload& data, i64 count) {
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  return join<int>({data.inputs(), data.results(count)});
}

//! That of the same call under a policy that waits.
ints expected_of(const std::string& name, i64 n, bool overlapping, int variant) {
  workload data(n, overlapping);
  data.refill(variant);
  return outcome_of(data, data.calls(thrust::device).at(name).run());
}

//! Calls `visit(name, overlapping)` for each call that need not learn a size. They take turns at
//! overlapping.
template <class Visit>
void for_each_sized_call(const Visit& visit) {
  static bool overlapping = false;
  for (const auto& named : workload(8, false).calls(thrust::device)) {
    if (!named.second.learns_size) {
      overlapping = !overlapping;
      CAPTURE(named.first, overlapping);
      visit(named.first, overlapping);
    }
  }
}

TEST_CASE("a call is captured cold, and its graph is right for any data of the same sizes",
          "[graph]") {
  const own_stream stream;
  for (const i64 n : sizes) {
    for_each_sized_call([&](const std::string& name, bool overlapping) {
      workload data(n, overlapping);
      workload other(n, false);
      ext::pipeline pipe(stream);
      i64 count = 0;
      const captured_graph graph(stream, [&] { count = data.calls(pipe.policy()).at(name).run(); });
      CHECK(graph.can_be_cloned);
      for (const int variant : {1, 2, 0}) {
        CAPTURE(n, variant);
        data.refill(variant);
        REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
        // Other calls under the pipeline, and their memory's release, leave the graph valid.
        other.calls(pipe.policy()).at(variant == 1 ? name : "argsort").run();
        pipe.check();
        graph.replay();
        pipe.check();
        const ints found = outcome_of(data, count);
        CHECK(first_difference(found, expected_of(name, n, overlapping, variant)) == nowhere);
      }
    });
  }
}

TEST_CASE("a call returns while its own stream and another are busy", "[busy]") {
  const own_stream stream;
  const own_stream another;
  const i64 n = sizes.back();
  for_each_sized_call([&](const std::string& name, bool overlapping) {
    {
      // The runtime may load a kernel only on an idle device.
      workload loading(n, overlapping);
      ext::pipeline first(stream);
      REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
      loading.calls(first.policy()).at(name).run();
    }
    workload data(n, overlapping);
    blocker busy[2];
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    REQUIRE(cudaLaunchHostFunc(stream, blocker::hold, &busy[0]) == cudaSuccess);
    REQUIRE(cudaLaunchHostFunc(another, blocker::hold, &busy[1]) == cudaSuccess);
    ext::pipeline pipe(::cuda::stream_ref{cudaStream_t{stream}});
    const i64 count = data.calls(pipe.policy()).at(name).run();
    busy[0].released = busy[1].released = true;
    pipe.check();
    CHECK(first_difference(outcome_of(data, count), expected_of(name, n, overlapping, 0)) ==
          nowhere);
    REQUIRE((!busy[0].timed_out && !busy[1].timed_out));
  });
}

__global__ void stay_busy(const volatile int* released) {
  for (const i64 start = clock64(); *released == 0 && clock64() - start < 20000000000;) {
  }
}

TEST_CASE("the end of a pipeline and of its segments waits for no other stream", "[busy]") {
  const own_stream stream;
  const own_stream another;
  const auto counts = to_device(ints{2, 0, 1});
  const auto use = [&] {
    ext::pipeline pipe(stream);
    CHECK(ext::segments_from_counts(pipe.policy(), counts.begin(), counts.end(), 3).item_count() ==
          3);
  };
  use();
  int* released = nullptr;
  REQUIRE(cudaMallocHost(&released, sizeof(int)) == cudaSuccess);
  *released = 0;
  stay_busy<<<1, 1, 0, another>>>(released);
  use();
  CHECK(cudaStreamQuery(another) == cudaErrorNotReady);
  static_cast<void>(cudaGetLastError());
  *released = 1;
  another.wait();
  CHECK(cudaFreeHost(released) == cudaSuccess);
}

TEST_CASE(
    "a call that would have to learn a size throws at once, and names the form that takes it") {
  const own_stream stream;
  ext::pipeline pipe(stream);
  workload data(8, false);
  for (const auto& [name, call] : data.calls(pipe.policy())) {
    if (call.learns_size) {
      const std::string message = message_of<std::invalid_argument>(call.run);
      CHECK((message.find("item_count") != std::string::npos ||
             message.find("at_most") != std::string::npos));
    }
  }
  device<int> items(3);
  ext::wrap_state<int> state;
  CHECK_THROWS_AS(
      ext::wrap_scan(pipe.policy(), items.begin(), items.end(), items.begin(), 5, state),
      std::invalid_argument);
  CHECK_THROWS_AS(ext::soa_sort(pipe.policy().on(nullptr), items.begin(), items.end()),
                  std::invalid_argument);
  const captured_graph graph(stream, [&] { CHECK_THROWS_AS(pipe.check(), thrust::system_error); });
}

TEST_CASE("a failed allocation under a pipeline leaks nothing, and leaves the input intact") {
  const own_stream stream;
  ledger book;
  for_each_sized_call([&](const std::string& name, bool overlapping) {
    workload data(20000, overlapping);
    const ints before = outcome_of(data, 0);
    for (int allowed = 0; true; ++allowed) {
      book = {allowed};
      bool failed = false;
      {
        ext::pipeline pipe(stream, counting_allocator<int>(book));
        failed =
            message_of<std::bad_alloc>(data.calls(pipe.policy()).at(name).run) != "no exception";
      }
      CHECK((book.live_bytes == 0 && failed == (book.allowed < 0)));
      if (!failed) {
        break;
      }
      CHECK(first_difference(data.inputs(), before) == nowhere);
    }
  });
}

TEST_CASE("a pipeline reuses its memory, and gives back what goes unused between two checks") {
  const own_stream stream;
  ledger book;
  ext::pipeline pipe(stream, counting_allocator<char>(book));
  device<int> keys(100000);
  ext::soa_sort(pipe.policy(), keys.begin(), keys.end());
  const i64 once = book.live_bytes;
  for (int round = 0; round < 9; ++round) {
    ext::soa_sort(pipe.policy(), keys.begin(), keys.end() - round);
  }
  pipe.check();
  CHECK((once > 0 && book.live_bytes == once));
  pipe.check();
  CHECK(book.live_bytes == 0);
}

struct no_order {
  THRUST_EXT_HOST_DEVICE bool operator()(int a, int b) const { return ((a * 7) + b) % 3 == 0; }
};

//! Data with two bad places, and one call for each kind of fault. Segments are then read in every
//! way.
class bad_workload {
 public:
  explicit bad_workload(i64 size) : n_(size) {}

  ints inputs() const { return join<int>({to_host(negative_), to_host(large_), to_host(rising_)}); }

  template <class Policy>
  std::map<std::string, std::function<void()>> calls(const Policy& on) {
    const i64 n = n_;
    const auto negative = negative_.begin();
    const auto large = large_.begin();
    const auto rising = rising_.begin();
    const auto unsorted = unsorted_.begin();
    const auto huge = huge_.begin();
    const auto out = out_.begin();
    const ext::uniform_segments halves(2, n / 2);
    const ext::at_most few(n / 9);
    const auto read = [=](const auto& runs) {
      thrust::copy_n(on, ext::make_segment_id_iterator(runs), runs.item_count(), out);
      ext::reduce_segments(on, rising, runs, out, 0, ::cuda::maximum<>{});
      ext::inclusive_scan_segments(on, rising, runs, out, ::cuda::maximum<>{});
      ext::argsort_segments(on, rising, runs, out);
    };
    return {
        {"negative count", [=] { read(ext::segments_from_counts(on, negative, negative + n, n)); }},
        {"total too large", [=] { read(ext::segments_from_counts(on, huge, huge + n, n)); }},
        {"wrong total", [=] { read(ext::segments_from_counts(on, rising, rising + n, n)); }},
        {"offsets decrease",
         [=] { read(ext::segments_from_offsets(on, unsorted, unsorted + n, n - 1)); }},
        {"first offset",
         [=] { read(ext::segments_from_offsets(on, rising + 1, rising + n, n - 2)); }},
        {"ids unsorted",
         [=] { read(ext::segments_from_sorted_ids(on, unsorted, unsorted + n, n)); }},
        {"id outside", [=] { read(ext::segments_from_sorted_ids(on, rising, rising + n, n / 2)); }},
        {"group outside",
         [=] { read(ext::group_by_ids(on, negative, negative + n, 2, negative)); }},
        {"too many keys", [=] { read(ext::segments_from_keys(on, rising, rising + n, few)); }},
        {"too many for a directory",
         [=] { read(ext::segments_from_keys(on, rising, rising + n, ext::at_most{2})); }},
        {"too many batches", [=] { read(ext::wrap_segments(on, rising, rising + n, 5, few)); }},
        {"negative padded",
         [=] { read(ext::wrap_segments(on, negative, negative + n, ext::wrap_padded(2), few)); }},
        {"sum", [=] { ext::reduce_segments(on, large, halves, out); }},
        {"scan in place", [=] { ext::exclusive_scan_segments(on, large, halves, large, 0); }},
        {"columns in place",
         [=] { ext::reduce_columns(on, large, ext::row_major(n / 2, 2), large); }},
        {"wrap in place", [=] { ext::wrap_scan(on, large, large + n, large, 1e12); }},
        {"index outside", [=] { ext::soa_permute(on, rising, rising + n, negative); }},
        {"no order", [=] { ext::argsort(on, rising, rising + n, out, no_order{}); }},
    };
  }

 private:
  template <class T>
  device<T> spoilt(std::vector<T> values, T bad) const {
    values[n_ / 3] = values[n_ - 5] = bad;
    return to_device(values);
  }

  ints numbers() const {
    return table(n_, [](i64 i) { return static_cast<int>(i); });
  }

  i64 n_;
  device<int> negative_ = spoilt(ints(n_, 1), -1);
  device<int> large_ = spoilt(ints(n_, 1), INT32_MAX);
  device<int> rising_ = to_device(numbers());
  device<int> unsorted_ = spoilt(numbers(), 2);
  device<i64> huge_ = spoilt(longs(n_, 1), INT64_MAX);
  device<int> out_ = device<int>(n_);
};

//! The type and message of what `call` throws.
std::string exception_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::exception& failure) {
    return std::string(typeid(failure).name()) + failure.what();
  }
  return "no exception";
}

TEST_CASE("bad data gives the exception of the waiting call, at check(), and the first one stays",
          "[graph]") {
  const own_stream stream;
  ext::pipeline pipe(stream);
  for (const i64 n : small_tests ? longs{3000} : longs{3000, 100000}) {
    bad_workload data(n);
    const ints before = data.inputs();
    const auto waiting = data.calls(thrust::device);
    const auto calls = data.calls(pipe.policy());
    for (const auto& named : calls) {
      CAPTURE(n, named.first);
      const std::string expected = exception_of(waiting.at(named.first));
      REQUIRE(expected != "no exception");
      const captured_graph graph(stream, named.second);
      for (const bool is_replay : {false, true}) {
        is_replay ? graph.replay() : named.second();
        calls.at("scan in place")();
        calls.at("wrong total")();
        CHECK(exception_of([&] { pipe.check(); }) == expected);
        CHECK_NOTHROW(pipe.check());
      }
      CHECK(first_difference(data.inputs(), before) == nowhere);
    }
  }
}

TEST_CASE("a graph that builds segments and works on them is right whatever their lengths",
          "[graph]") {
  const own_stream stream;
  for (const i64 segments : {300, 6000}) {
    constexpr i64 n = 60000;
    const auto items = to_device(random_values(n, -999, 999, 1));
    device<int> counts(segments);
    const auto run = [&](const auto& on, device<int>& out) {
      const auto runs = ext::segments_from_counts(on, counts.begin(), counts.end(), n);
      auto to = ext::reduce_segments(on, items.begin(), runs, out.begin());
      to = ext::inclusive_scan_segments(on, items.begin(), runs, to);
      to = ext::argsort_segments(on, items.begin(), runs, to);
      to = ext::top_k_segments(on, items.begin(), runs, 3, to);
      thrust::copy(on, items.begin(), items.end(), to);
      ext::sort_segments(on, to, runs);
    };
    device<int> found((3 * n) + (4 * segments));
    auto expected = found;
    ext::pipeline pipe(stream);
    const captured_graph graph(stream, [&] { run(pipe.policy(), found); });
    for (const int longest : {1, 30, 130, 400, 3000, 9000, 60000}) {
      CAPTURE(segments, longest);
      ints lengths = random_values(segments, 0, longest, longest);
      int left = n;
      for (int& length : lengths) {
        length = std::min(length, left);
        left -= length;
      }
      lengths.back() += left;
      thrust::copy(lengths.begin(), lengths.end(), counts.begin());
      run(thrust::device, expected);
      graph.replay();
      pipe.check();
      CHECK(first_difference(found, to_host(expected)) == nowhere);
    }
  }
}

}  // namespace
}  // namespace test
