#pragma once

#include "support.h"

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>

namespace test {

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

}  // namespace test
