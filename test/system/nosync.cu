#include "gpu_support.cuh"
#include "sort_checks.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/transform.h>

#include <optional>

namespace test {
namespace {

//! Asks for the size, and runs with a guard after exactly that much misaligned scratch.
template <class Call>
void run_nosync(Call call) {
  std::size_t bytes = 0;
  REQUIRE(call(nullptr, bytes) == cudaSuccess);
  device<char> scratch(bytes + 65, 'x');
  std::size_t too_few = bytes - 1;
  CHECK(call(raw(scratch), too_few) == cudaErrorInvalidValue);
  REQUIRE(call(raw(scratch) + 1, bytes) == cudaSuccess);
  CHECK(take(scratch.end() - 64, 64) == std::vector<char>(64, 'x'));
}

//! Sorts items by key, scans them under a budget, and expands the keys by the items.
class pipeline {
 public:
  static constexpr i64 n = 50000;
  static constexpr int budget = 200;
  static constexpr i64 capacity = 40 * n;

  pipeline() {
    for (int stage = 0; stage < 3; ++stage) {
      std::size_t bytes = 0;
      REQUIRE(enqueue(stage, nullptr, bytes) == cudaSuccess);
      scratch_.resize(std::max(scratch_.size(), bytes));
    }
    graph_.emplace(stream_, [&] {
      for (int stage = 0; stage < 3; ++stage) {
        std::size_t bytes = scratch_.size();
        CHECK(enqueue(stage, raw(scratch_), bytes) == cudaSuccess);
      }
    });
  }

  void replay(const ints& new_keys, const ints& new_items) {
    thrust::copy(new_keys.begin(), new_keys.end(), keys.begin());
    thrust::copy(new_items.begin(), new_items.end(), items.begin());
    thrust::fill(out.begin(), out.end(), -1);
    if (graph_) {
      graph_->replay();
    }
  }

  device<int> keys = device<int>(n);
  device<int> items = keys;
  device<std::int16_t> sums = device<std::int16_t>(n);
  device<int> out = device<int>(capacity + 8);
  device<ext::status> results = device<ext::status>(2);

 private:
  cudaError_t enqueue(int stage, void* scratch, std::size_t& bytes) {
    namespace nosync = ext::nosync;
    return stage == 0 ? nosync::soa_sort_by_key(scratch, bytes, keys.begin(), keys.end(),
                                                items.begin(), stream_)
           : stage == 1
               ? nosync::wrap_scan(scratch, bytes, items.begin(), items.end(), sums.begin(), budget,
                                   raw(results), stream_)
               : nosync::expand(scratch, bytes, items.begin(), items.end(), keys.begin(),
                                out.begin(), out.begin() + capacity, raw(results) + 1, stream_);
  }

  own_stream stream_;
  device<char> scratch_;
  std::optional<captured_graph> graph_;
};

longs fields_of(const ext::status& status) {
  return {static_cast<i64>(status.code), status.position, status.value, status.written};
}

longs failure(ext::error code, i64 position, i64 value, i64 written) {
  return fields_of({code, position, value, written});
}

TEST_CASE("a captured pipeline replays on other data, other routes and bad data") {
  constexpr i64 n = pipeline::n;
  pipeline graph;
  const ints in_order = table(n, [](i64 i) { return static_cast<int>(i); });
  for (const int greatest : {60, 1, 40, 0}) {
    CAPTURE(greatest);
    const ints drawn_keys = random_values(n, -1000, 1000, greatest);
    const ints drawn_items = random_values(n, 0, greatest, 1);
    graph.replay(drawn_keys, drawn_items);

    auto keys = to_device(drawn_keys);
    auto items = to_device(drawn_items);
    device<std::int16_t> sums(n);
    device<int> out(graph.out.size(), -1);
    ext::soa_sort_by_key(keys.begin(), keys.end(), items.begin());
    ext::wrap_scan(items.begin(), items.end(), sums.begin(), pipeline::budget);
    const i64 total =
        ext::expand(items.begin(), items.end(), keys.begin(), out.begin(), out.end()) - out.begin();
    CHECK(first_difference(graph.sums, to_host(sums)) == nowhere);
    CHECK(first_difference(graph.out, to_host(out)) == nowhere);
    CHECK(fields_of(graph.results[0]) == failure(ext::error::none, 0, 0, n));
    CHECK(fields_of(graph.results[1]) == failure(ext::error::none, 0, 0, total));

    ints bad(n, 41);
    bad[30000] = 40000;
    graph.replay(in_order, bad);
    CHECK(fields_of(graph.results[0]) == failure(ext::error::sum_overflow, 30000, 40000, 30000));
    CHECK(fields_of(graph.results[1]) == failure(ext::error::output_too_short, 47805, 41, 0));
    bad[20000] = -4;
    graph.replay(in_order, bad);
    CHECK(fields_of(graph.results[1]) == failure(ext::error::negative_count, 20000, -4, 0));
    CHECK(to_host(graph.out) == ints(graph.out.size(), -1));
  }
}

TEST_CASE("nosync scans stay within their scratch at every size") {
  for (const i64 n : {0, 1000, 8193, 300000}) {
    const auto items = to_device(random_values(n, 0.0F, 1.0F, 2));
    device<float> out(n);
    device<float> expected(n);
    device<ext::status> result(1);
    run_nosync([&](void* scratch, std::size_t& bytes) {
      return ext::nosync::wrap_scan(scratch, bytes, items.begin(), items.end(), out.begin(), 9.0F,
                                    raw(result), nullptr);
    });
    ext::wrap_scan(items.begin(), items.end(), expected.begin(), 9.0F);
    CHECK(first_difference(out, to_host(expected)) == nowhere);
    CHECK(fields_of(result[0]) == failure(ext::error::none, 0, 0, n));
  }
}

TEST_CASE("nosync argsort gives the same order with a hint and without") {
  for (const i64 n : {0, 1000, 1 << 22}) {
    const ints a = random_values(n, -50, 49, 3);
    const ints b = random_values(n, 1000, 1364, 4);
    const ints expected = order_of(table(n, [&](i64 i) { return (a[i] * 10000) - b[i]; }));
    auto da = to_device(a);
    auto db = to_device(b);
    const auto keys = ext::zip(da, db);
    const auto order = ext::order_by(ext::ascending, ext::descending);
    const ext::nosync::key_range hint{::cuda::std::make_tuple(-50, 1000),
                                      ::cuda::std::make_tuple(49, 1364)};
    const auto check = [&](const auto&... hints) {
      device<int> indices(n);
      run_nosync([&](void* scratch, std::size_t& bytes) {
        return ext::nosync::argsort(scratch, bytes, keys.begin(), keys.end(), indices.begin(),
                                    order, hints..., nullptr);
      });
      CHECK(first_difference(indices, expected) == nowhere);
    };
    check();
    check(hint);
  }
}

TEST_CASE("taking more scratch than was given throws") {
  namespace detail = ext::detail;
  auto executor = detail::make_executor(thrust::device);
  device<char> memory(1024);
  detail::gpu_executor inner = executor.within(raw(memory), 1024);
  CHECK(inner.take<char>(1000) == raw(memory));
  CHECK(message_of<std::logic_error>([&] { inner.take<char>(1); }) ==
        "thrust_ext: a call needs 1280 bytes of scratch, but was given 1024");
  CHECK_THROWS_AS(detail::make_scratch<int>(inner, 1), std::logic_error);
  // A dry run cannot learn a size from the device, and so reserves too little for this.
  CHECK_THROWS_AS(executor.reserve([&](detail::gpu_executor own) {
    own.take<char>(own.try_fetch(raw(memory)) ? 100000 : 1);
  }),
                  std::logic_error);
}

TEST_CASE("bad host arguments are returned, not thrown") {
  const float* const none = nullptr;
  float* const out = nullptr;
  device<char> scratch(1024);
  std::size_t bytes = scratch.size();
  CHECK(ext::nosync::wrap_scan(nullptr, bytes, none, none, out, std::nanf(""), nullptr, nullptr) ==
        cudaErrorInvalidValue);
  CHECK(ext::nosync::wrap_scan(raw(scratch), bytes, none, none, out, 1.0F, nullptr, nullptr) ==
        cudaErrorInvalidValue);
}

TEST_CASE("a key range wider than its keys is clamped") {
  const auto keys = random_values<std::uint8_t>(5000, 0, 255, 5);
  const auto on_device = to_device(keys);
  const auto check = [&](const auto& hint) {
    device<int> indices(keys.size());
    run_nosync([&](void* scratch, std::size_t& bytes) {
      return ext::nosync::argsort(scratch, bytes, on_device.begin(), on_device.end(),
                                  indices.begin(), ext::ascending, hint, nullptr);
    });
    CHECK(first_difference(indices, order_of(keys)) == nowhere);
  };
  check(ext::nosync::key_range{0, 256});
  check(ext::nosync::key_range{-1, 255});
  check(ext::nosync::key_range{-1e30, HUGE_VAL});
}

TEST_CASE("nosync calls may write over their input, and a refusal keeps it") {
  device<ext::status> result(1);
  auto values = to_device(ints{3, 1, 2, 0, 0, 0});
  run_nosync([&](void* scratch, std::size_t& bytes) {
    return ext::nosync::expand(scratch, bytes, values.begin(), values.begin() + 3, values.begin(),
                               values.begin(), values.end(), raw(result), nullptr);
  });
  CHECK(to_host(values) == ints{3, 3, 3, 1, 2, 2});

  for (const i64 n : {100, 50000}) {
    ints items(n, 1);
    items[n - 2] = items[n - 1] = INT32_MIN;
    values = to_device(items);
    run_nosync([&](void* scratch, std::size_t& bytes) {
      return ext::nosync::wrap_scan(scratch, bytes, values.begin(), values.end(), values.begin(), 0,
                                    raw(result), nullptr);
    });
    CHECK(fields_of(result[0]) ==
          failure(ext::error::sum_overflow, n - 1, 1 + (2 * i64{INT32_MIN}), 0));
    CHECK(first_difference(values, items) == nowhere);
  }
}

TEST_CASE("a captured build, scan, reduction and transform replay on other lengths") {
  for (const int mean : {4, 600}) {
    constexpr int segments = 3000;
    const int total = segments * mean;
    const ints values = random_values(total, 0, 9, 6);
    const auto items = to_device(values);
    device<int> counts(segments);
    device<i64> running(total);
    device<i64> sums(segments);
    device<ext::status> result(1);
    const own_stream stream;
    const auto policy = thrust::cuda::par_nosync.on(stream);

    ext::device_segments_ref runs;
    std::size_t bytes = 0;
    const auto build = [&](void* scratch) {
      REQUIRE(ext::nosync::segments_from_counts(scratch, bytes, counts.begin(), counts.end(), total,
                                                runs, raw(result), stream) == cudaSuccess);
    };
    build(nullptr);
    device<char> scratch(bytes);
    const captured_graph graph(stream, [&] {
      build(raw(scratch));
      ext::inclusive_scan_segments(policy, items.begin(), runs, running.begin());
      ext::reduce_segments(policy, items.begin(), runs, sums.begin());
      thrust::transform(policy, running.begin(), running.end(),
                        ext::make_expand_iterator(sums.begin(), runs), running.begin(),
                        ::cuda::std::minus<>{});
    });

    // Each item ends as the negative of what follows it in its segment.
    const auto check = [&](const ints& given, const ints& effective, const longs& status) {
      thrust::copy(given.begin(), given.end(), counts.begin());
      graph.replay();
      const longs ids = ids_of(effective);
      longs expected(total);
      for (i64 i = total - 2; i >= 0; --i) {
        expected[i] = ids[i] == ids[i + 1] ? expected[i + 1] - values[i + 1] : 0;
      }
      CHECK(fields_of(result[0]) == status);
      CHECK(first_difference(running, expected) == nowhere);
    };
    const ints even(segments, mean);
    const ints gapped = table(segments, [&](i64 i) { return i % 3 == 1 ? 3 * mean : 0; });
    check(even, even, failure(ext::error::none, 0, 0, total));
    check(gapped, gapped, failure(ext::error::none, 0, 0, total));

    ints bad = even;
    bad[2500] = -1;
    check(bad, {total}, failure(ext::error::negative_count, 2500, -1, 0));
    bad[2500] = INT32_MAX;
    check(bad, {total},
          failure(ext::error::wrong_total, segments, i64{INT32_MAX} + total - mean, 0));
    check(ints(segments, 0), {total}, failure(ext::error::wrong_total, segments, 0, 0));
  }
}

}  // namespace
}  // namespace test
