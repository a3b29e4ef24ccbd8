#pragma once

#include <thrust_ext/detail/core/config.h>

#include <thrust/memory.h>

#include <cstdint>
#include <memory>
#include <new>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Uninitialised, movable storage from an allocator. A Thrust vector would initialise it, on the
//! default stream.
template <class T, class Allocator>
class owned_array {
 public:
  owned_array() = default;

  owned_array(std::int64_t count, const Allocator& allocator) {
    if (count > static_cast<std::int64_t>(PTRDIFF_MAX / sizeof(T))) {
      throw std::bad_alloc();
    }
    if (count > 0) {
      block_ = std::make_unique<block>(static_cast<std::size_t>(count), allocator);
    }
  }

  T* data() const { return block_ ? thrust::raw_pointer_cast(block_->memory) : nullptr; }
  std::size_t bytes() const { return block_ ? block_->count * sizeof(T) : 0; }

 private:
  using allocator_type = typename std::allocator_traits<Allocator>::template rebind_alloc<T>;

  // Held by pointer, so that the allocator need be neither assignable nor default-constructible.
  struct block {
    block(std::size_t size, const Allocator& source)
        : allocator(source), count(size), memory(allocator.allocate(size)) {}
    block(const block&) = delete;
    block& operator=(const block&) = delete;
    ~block() { allocator.deallocate(memory, count); }

    allocator_type allocator;
    std::size_t count;
    decltype(std::declval<allocator_type&>().allocate(0)) memory;
  };

  std::unique_ptr<block> block_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
