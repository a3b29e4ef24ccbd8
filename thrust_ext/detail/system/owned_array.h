// Memory that outlasts a call, from the caller's allocator or the library's.
#pragma once

#include <thrust_ext/detail/system/executor.h>

#include <memory>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct default_allocator {
  using type = std::allocator<std::int64_t>;
};

//! An allocator as a call uses it.
template <class Allocator, class Executor>
Allocator for_call(const Allocator& allocator, const Executor& /*executor*/) {
  return allocator;
}

#ifdef __CUDACC__
template <>
struct default_allocator<thrust::cuda::tag> {
  using type = gpu::lasting_allocator<std::int64_t>;
};

inline gpu::lasting_allocator<std::int64_t> for_call(
    const gpu::lasting_allocator<std::int64_t>& /*allocator*/, const gpu_executor& executor) {
  return {executor.stream(), executor.keeper()};
}
#endif

template <class Policy>
using policy_allocator_t = typename default_allocator<policy_system_t<Policy>>::type;

//! Uninitialised, movable storage in `System`'s memory. A Thrust vector would initialise it, on the
//! default stream.
template <class T, class System, class Allocator>
class owned_array {
 public:
  owned_array() = default;

  owned_array(std::int64_t count, const Allocator& allocator) {
    if (count > static_cast<std::int64_t>(PTRDIFF_MAX / sizeof(T)) - 1) {
      throw std::bad_alloc();
    }
    block_ = std::make_unique<block>(
        sizeof(unit) == sizeof(T) ? count : (count * sizeof(T)) + alignof(T) - 1, allocator);
  }

  T* data() const {
    return block_ ? detail::align_for<T>(thrust::raw_pointer_cast(block_->memory)) : nullptr;
  }
  std::size_t bytes() const { return block_ ? block_->count * sizeof(unit) : 0; }

 private:
  using allocator_type = typename allocator_of<T, Allocator>::type;
  using unit = typename allocator_type::value_type;

  // Held by pointer, so that the allocator need be neither assignable nor default-constructible.
  struct block {
    block(std::size_t size, const Allocator& source)
        : allocator(source), count(size), memory(allocator.allocate(size)) {}
    block(const block&) = delete;
    block& operator=(const block&) = delete;

    ~block() {
#ifdef __CUDACC__
      [[maybe_unused]] const std::conditional_t<
          is_cuda_v<System> && !std::is_same_v<allocator_type, gpu::lasting_allocator<T>>,
          gpu::relaxed_capture, char> capture{};
#endif
      detail::free_quietly([&] { allocator.deallocate(memory, count); });
    }

    allocator_type allocator;
    std::size_t count;
    decltype(std::declval<allocator_type&>().allocate(0)) memory;
  };

  std::unique_ptr<block> block_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
