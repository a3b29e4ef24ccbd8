// Uninitialised memory that lasts for a scope.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <thrust/memory.h>

#include <cstdint>
#include <new>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Frees memory from a destructor. A failure there cannot be reported, and must not end the
//! program: it leaves the block allocated.
template <class Free>
void free_quietly(const Free& free) noexcept {
  try {
    free();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

//! The first place for a `T` in a block. An allocator of bytes may hand out any address.
template <class T>
T* align_for(void* block) {
  return reinterpret_cast<T*>(static_cast<char*>(block) +
                              (-reinterpret_cast<std::uintptr_t>(block) % alignof(T)));
}

//! From the allocator of an executor's policy.
template <class T, class Policy>
class policy_block {
 public:
  template <class Executor>
  policy_block(Executor& executor, std::int64_t count) : policy_(&executor.policy()) {
    if (count > static_cast<std::int64_t>((PTRDIFF_MAX - alignof(T)) / sizeof(T))) {
      throw std::bad_alloc();
    }
    if (count > 0) {
      bytes_ = static_cast<std::ptrdiff_t>((count * sizeof(T)) + alignof(T));
      block_ = thrust::get_temporary_buffer<char>(*policy_, bytes_).first;
      if (block_.get() == nullptr) {
        throw std::bad_alloc();
      }
    }
  }

  policy_block(const policy_block&) = delete;
  policy_block& operator=(const policy_block&) = delete;

  ~policy_block() {
    if (bytes_ > 0) {
      detail::free_quietly([&] { thrust::return_temporary_buffer(*policy_, block_, bytes_); });
    }
  }

  T* data() const { return detail::align_for<T>(block_.get()); }

 private:
  Policy* policy_;
  thrust::pointer<char, Policy> block_;
  std::ptrdiff_t bytes_ = 0;
};

template <class T, class Executor>
using scratch = typename Executor::template block<T>;

template <class T, class Executor>
scratch<T, Executor> make_scratch(Executor& executor, std::int64_t count) {
  return scratch<T, Executor>(executor, count);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
