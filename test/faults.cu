#include "eager_calls.h"

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>

namespace test {
namespace {

struct ledger {
  int allowed = INT32_MAX;
  i64 live_bytes = 0;
  i64 peak_bytes = 0;
};

//! Device memory, until the ledger's allowance of allocations runs out.
template <class T>
struct counting_allocator {
  using value_type = T;

  explicit counting_allocator(ledger& owner) : book(&owner) {}
  template <class U>
  counting_allocator(const counting_allocator<U>& other) : book(other.book) {}

  T* allocate(std::size_t count) {
    if (book->allowed-- <= 0) {
      throw std::bad_alloc();
    }
    book->live_bytes += static_cast<i64>(count * sizeof(T));
    book->peak_bytes = std::max(book->peak_bytes, book->live_bytes);
    return thrust::device_malloc<T>(std::max<std::size_t>(count, 1)).get();
  }

  void deallocate(T* block, std::size_t count) {
    book->live_bytes -= static_cast<i64>(count * sizeof(T));
    thrust::device_free(thrust::device_pointer_cast(block));
  }

  ledger* book;
};

TEST_CASE("a failed allocation throws bad_alloc, leaks nothing and leaves the input intact") {
  const i64 n = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA ? 1 << 19 : 20000;
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  for (const auto& named : workload(1).calls(policy, allocator)) {
    CAPTURE(named.first);
    workload data(n);
    const ints before = data.inputs();
    const auto call = data.calls(policy, allocator).at(named.first);
    for (int allowed = 0;; ++allowed) {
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
  }
}

#ifdef __CUDACC__
TEST_CASE("scratch stays within its documented bounds") {
  constexpr i64 n = 1 << 22;
  ledger book;
  counting_allocator<char> allocator(book);
  const auto policy = thrust::device(allocator);
  const std::map<std::string, double> bytes_per_item = {{"expand", 0.01},
                                                        {"wrap_scan, short", 1},
                                                        {"wrap_scan, long", 14},
                                                        {"soa_sort_by_key", 12 + 32},
                                                        {"argsort", 32}};
  for (const auto& bound : bytes_per_item) {
    CAPTURE(bound.first);
    workload data(n);
    book = {};
    data.calls(policy, allocator).at(bound.first)();
    CHECK(book.peak_bytes > 0);
    CHECK(static_cast<double>(book.peak_bytes) / n <= bound.second);
  }
}
#endif

}  // namespace
}  // namespace test
