#include "counting_allocator.h"
#include "eager_calls.h"

namespace test {
namespace {

const i64 workload_size = on_gpu && !small_tests ? 1 << 19 : 20000;

TEST_CASE("a failed allocation throws bad_alloc, leaks nothing and leaves the input intact") {
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  for_each_call(policy, allocator, [&](const std::string& name, bool overlapping) {
    workload data(workload_size, overlapping);
    const ints before = data.inputs();
    const auto call = data.calls(policy, allocator).at(name).run;
    // Thrust's own merge sort allocates hundreds of times, so those are only sampled.
    for (int allowed = 0;; allowed += allowed < 16 ? 1 : allowed / 2) {
      CAPTURE(allowed);
      book = {allowed};
      const bool failed = message_of<std::bad_alloc>(call) != "no exception";
      CHECK(book.live_bytes == 0);
      CHECK(failed == (book.allowed < 0));
      if (!failed) {
        break;
      }
      CHECK(first_difference(data.inputs(), before) == nowhere);
    }
  });
}

TEST_CASE(
    "every call gives the same results over its input as apart from it, and copies only then") {
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  ints apart;
  for_each_call(policy, allocator, [&](const std::string& name, bool overlapping) {
    workload data(workload_size, overlapping);
    i64 count = 0;
    const bool copies =
        takes_path("overlap copy", [&] { count = data.calls(policy, allocator).at(name).run(); });
    // A sort has read all keys before it writes a position.
    const bool sorts = name.find("argsort") == 0 || name.find("group_by_ids") == 0 ||
                       name == "top_k_segments" || name == "nth_segments";
    CHECK(copies == (overlapping && count > 0 && !sorts));
    if (overlapping) {
      CHECK(first_difference(data.results(count), apart) == nowhere);
    }
    apart = data.results(count);
  });
}

//! As PyTorch's and CuPy's are: no template, so it cannot be rebound. Its blocks are misaligned
//! too.
struct byte_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) { return source.allocate(bytes + 1) + 1; }
  void deallocate(char* block, std::size_t bytes) { source.deallocate(block - 1, bytes + 1); }

  counting_allocator<char> source;
};

TEST_CASE("an allocator of bytes serves for segments and for scratch") {
  ledger book;
  byte_allocator allocator{counting_allocator<char>(book)};
  const auto counts = to_device(ints{2, 0, 3});
  {
    const auto runs = ext::segments_from_counts(thrust::device(allocator), counts.begin(),
                                                counts.end(), allocator);
    CHECK(take(ext::make_segment_id_iterator(runs), 5) == longs{0, 0, 2, 2, 2});
    CHECK(book.live_bytes == static_cast<i64>(runs.memory_bytes()) + 1);
  }
  CHECK(book.live_bytes == 0);
}

template <class T>
struct failing_allocator : counting_allocator<T> {
  using counting_allocator<T>::counting_allocator;

  void deallocate(T* block, std::size_t count) {
    counting_allocator<T>::deallocate(block, count);
    throw std::runtime_error("cannot free");
  }
};

TEST_CASE("an exception from the user's function leaves a parallel loop") {
#ifdef __CUDACC__
  const auto policy = thrust::host;
#else
  const auto policy = thrust::device;
#endif
  const auto refuse = [](i64 position, i64 /*segment*/, i64 /*rank*/) {
    if (position == 70000) {
      throw std::runtime_error("refused");
    }
  };
  CHECK(message_of<std::runtime_error>([&] {
          ext::for_each_item(policy, ext::uniform_segments(1000, 100), refuse);
        }) == "refused");
}

TEST_CASE("an allocator that throws while freeing does not end the program") {
  ledger book;
  const auto counts = to_device(ints{1, 2, 3});
  CHECK(ext::segments_from_counts(counts.begin(), counts.end(), failing_allocator<i64>(book))
            .item_count() == 6);
  CHECK(book.live_bytes == 0);
}

#ifdef __CUDACC__
TEST_CASE("scratch stays within its documented bounds") {
  constexpr i64 n = 1 << 22;
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  const std::map<std::string, double> bytes_per_item = {{"expand", 0.01},
                                                        {"wrap_scan, short", 3.5},
                                                        {"wrap_scan, long", 16},
                                                        {"greedy_segments", 16},
                                                        {"wrap_segments, padded", 23},
                                                        {"soa_sort_by_key", 12 + 32},
                                                        {"argsort", 32},
                                                        {"sort_segments", 4 + 32},
                                                        {"sort_segments_by_key", 12 + 32},
                                                        {"top_k_segments", 1},
                                                        {"reduce_segments", 0.4},
                                                        {"inclusive_scan_segments", 0.4},
                                                        {"reduce_row_segments", 0.4},
                                                        {"reduce_columns, checked", 0.4}};
  for (const auto& bound : bytes_per_item) {
    CAPTURE(bound.first);
    workload data(n, false);
    book = {};
    data.calls(policy, allocator).at(bound.first).run();
    CHECK(book.peak_bytes > 0);
    CHECK(static_cast<double>(book.peak_bytes) / n <= bound.second);
  }
}

TEST_CASE("a sort by one key column needs no more scratch than one copy and a tenth") {
  constexpr i64 n = 1 << 23;
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  const auto check = [&](const auto& numbers) {
    auto keys = to_device(numbers);
    device<int> values(n);
    book = {};
    ext::soa_sort_by_key(policy, keys.begin(), keys.end(), values.begin());
    CHECK(static_cast<double>(book.peak_bytes) / n <= 1.1 * (sizeof(numbers[0]) + sizeof(int)));
  };
  check(random_values(n, -5, 5, 1));
  check(random_values<i64>(n, INT64_MIN, INT64_MAX, 2));
  check(join<double>({random_values<double>(n - 1, -1, 1, 3), {std::nan("")}}));
}
#endif

}  // namespace
}  // namespace test
