// The executor of the `nosync` calls. Its scratch is a stack in the caller's block, and it never
// waits. A call runs twice: once to measure that stack, and once to enqueue its work.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/system/scratch.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

class nosync_executor {
 public:
  using system = thrust::cuda::tag;

  template <class T>
  class block {
   public:
    block(nosync_executor& owner, std::int64_t count)
        : owner_(&owner), before_(owner.space_), data_(owner.space_.take<T>(count)) {}
    block(const block&) = delete;
    block& operator=(const block&) = delete;
    ~block() { owner_->space_ = before_; }

    T* data() const { return data_; }

   private:
    nosync_executor* owner_;
    workspace before_;
    T* data_;
  };

  explicit nosync_executor(const workspace& space) : space_(space) {}

  bool measuring() const { return space_.measuring(); }
  static bool waits() { return false; }
  static bool may_wait() { return false; }
  static void finish() {}

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    space_.for_each(count, function);
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    space_.clear(first, count);
  }

  template <class Algorithm>
  void enqueue(const Algorithm& algorithm) const {
    algorithm(space_);
  }

  template <class Algorithm>
  auto run(const Algorithm& algorithm) const {
    return algorithm(space_);
  }

  //! Memory that stays taken, to outlast the call.
  template <class T>
  T* keep(std::int64_t count) {
    return space_.take<T>(count);
  }

  //! A status may be null only while measuring.
  void require_status(const void* result) const {
    if (!measuring() && result == nullptr) {
      detail::fail<std::invalid_argument>("the status is null");
    }
  }

 private:
  workspace space_;
};

//! Runs `call(executor)` in CUB's convention.
template <class Call>
cudaError_t run_nosync(void* scratch, std::size_t& bytes, cudaStream_t stream, const Call& call) {
  try {
    std::size_t needed = 1;
    nosync_executor measuring(workspace{needed, stream});
    call(measuring);
    if (scratch == nullptr) {
      bytes = needed;
    } else if (bytes < needed) {
      return cudaErrorInvalidValue;
    } else {
      nosync_executor enqueuing(workspace{scratch, stream});
      call(enqueuing);
    }
    return cudaSuccess;
  } catch (const thrust::system_error& failure) {
    return static_cast<cudaError_t>(failure.code().value());
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::invalid_argument&) {
    return cudaErrorInvalidValue;
  } catch (const std::overflow_error&) {
    return cudaErrorInvalidValue;
  }
}

template <class Executor>
inline constexpr bool is_nosync_v = std::is_same_v<Executor, nosync_executor>;

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
