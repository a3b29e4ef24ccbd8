// A desk is the little memory that a call which waits keeps at hand: its fault status, its mailbox
// and some scratch. Calls borrow a desk in turn and leave it clean, so that using one costs no
// allocation, memset or copy. Each context keeps its desks for as long as it lives.
#pragma once

#include <thrust_ext/detail/system/faults.h>
#include <thrust_ext/detail/system/cuda/context.cuh>

#include <map>
#include <mutex>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr std::size_t scratch_alignment = 256;
//! Holds all the scratch of most calls on a million items.
inline constexpr std::size_t desk_scratch_bytes = (256 << 10) - scratch_alignment;
//! Together they fill the smallest page that cudaMalloc maps.
inline constexpr int desks_per_allocation = 8;

struct desk {
  struct device_part {
    fault_guard guard;

    alignas(scratch_alignment) char scratch[desk_scratch_bytes];
  };

  //! Host memory that kernels write directly.
  struct mapped_part {
    fault record;
    alignas(16) char mailbox[64];
  };

  device_part* on_device = nullptr;
  mapped_part* mapped = nullptr;

  fault_status faults() const { return {&on_device->guard, &mapped->record}; }
};

class desk_store {
 public:
  //! That of the current context. Never destroyed, since exit handlers may still make calls.
  static desk_store& of_context() {
    static auto& stores = *new std::pair<std::mutex, std::map<unsigned long long, desk_store>>;
    const unsigned long long id = gpu::current_context_id();
    const std::scoped_lock lock(stores.first);
    return stores.second[id];
  }

  //! A new desk is cleared on `stream`, which must not be in a capture.
  desk borrow(cudaStream_t stream) {
    const std::scoped_lock lock(mutex_);
    if (!free_.empty()) {
      const desk last = free_.back();
      free_.pop_back();
      return last;
    }
    free_.reserve(made_ + 1);
    if (made_ % desks_per_allocation == 0) {
      allocate_more();
    }
    const desk made{newest_.on_device + (made_ % desks_per_allocation),
                    newest_.mapped + (made_ % desks_per_allocation)};
    ++made_;
    desk_store::clean(made, stream);
    return made;
  }

  static void clean(const desk& used, cudaStream_t stream) {
    used.mapped->record = {};
    gpu::check(::cudaMemsetAsync(used.on_device, 0, scratch_alignment, stream));
  }

  void give_back(const desk& cleaned) noexcept {
    const std::scoped_lock lock(mutex_);
    free_.push_back(cleaned);
  }

  //! An address for `context_of`. It also keeps mapped the page that `wait_for_context` allocates
  //! in.
  const void* anchor() {
    const std::scoped_lock lock(mutex_);
    if (anchor_ == nullptr) {
      gpu::check(cudaMalloc(&anchor_, 1));
    }
    return anchor_;
  }

 private:
  void allocate_more() {
    desk more;
    gpu::check(cudaMalloc(&more.on_device, desks_per_allocation * sizeof(desk::device_part)));
    if (const cudaError_t code = cudaHostAlloc(
            &more.mapped, desks_per_allocation * sizeof(desk::mapped_part), cudaHostAllocMapped);
        code != cudaSuccess) {
      static_cast<void>(cudaFree(more.on_device));
      gpu::check(code);
    }
    newest_ = more;
  }

  std::mutex mutex_;
  std::vector<desk> free_;
  desk newest_;  // the first of the last allocation
  int made_ = 0;
  void* anchor_ = nullptr;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
