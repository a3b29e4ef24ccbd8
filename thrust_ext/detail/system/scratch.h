// Uninitialised memory that lasts for a scope.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <thrust/memory.h>

#include <cstdint>
#include <memory>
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

//! Where the bytes of a call come from.
class block_source {
 public:
  block_source() = default;
  block_source(const block_source&) = delete;
  block_source& operator=(const block_source&) = delete;
  virtual ~block_source() = default;

  virtual char* allocate(std::size_t bytes) = 0;
  virtual void deallocate(char* block, std::size_t bytes) = 0;
};

//! From a policy's allocator.
template <class Policy>
char* allocate_from(Policy& policy, std::size_t bytes) {
  char* const block =
      thrust::get_temporary_buffer<char>(policy, static_cast<std::ptrdiff_t>(bytes)).first.get();
  return block != nullptr ? block : throw std::bad_alloc();
}

template <class Policy>
void return_to(Policy& policy, char* block, std::size_t bytes) {
  thrust::return_temporary_buffer(policy, thrust::pointer<char, Policy>(block),
                                  static_cast<std::ptrdiff_t>(bytes));
}

//! An allocator of bytes is used as it is, since it may not be one that can be rebound.
template <class T, class Allocator, class = void>
struct allocator_of {
  using type = typename std::allocator_traits<Allocator>::template rebind_alloc<T>;
};
template <class T, class Allocator>
struct allocator_of<T, Allocator,
                    std::enable_if_t<sizeof(std::declval<typename Allocator::value_type>()) == 1>> {
  using type = Allocator;
};

//! Far below where a sum of sizes could overflow, and far above any memory.
template <class T>
std::size_t bytes_of(std::int64_t count) {
  return count <= static_cast<std::int64_t>(PTRDIFF_MAX / 256 / sizeof(T)) ? count * sizeof(T)
                                                                           : throw std::bad_alloc();
}

//! `count` places for a `T`, from an executor.
template <class T, class Executor>
class scratch {
 public:
  scratch(Executor& executor, std::int64_t count)
      : executor_(&executor),
        bytes_(count > 0 ? detail::bytes_of<T>(count) + alignof(T) : 0),
        block_(count > 0 ? executor.allocate(bytes_) : nullptr) {}

  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;

  ~scratch() {
    if (bytes_ > 0) {
      detail::free_quietly([&] { executor_->deallocate(block_, bytes_); });
    }
  }

  T* data() const { return detail::align_for<T>(block_); }

 private:
  Executor* executor_;
  std::size_t bytes_;
  char* block_;
};

template <class T, class Executor>
scratch<T, Executor> make_scratch(Executor& executor, std::int64_t count) {
  return {executor, count};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
