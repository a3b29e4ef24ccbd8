// The executor of the CPU systems; see executor.h.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/system/faults.h>
#include <thrust_ext/detail/system/policy.h>
#include <thrust_ext/detail/system/scratch.h>

#include <thrust/for_each.h>
#include <thrust/reduce.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy>
class host_executor {
 public:
  using system = policy_system_t<Policy>;

  host_executor(Policy& policy, bool is_serial) : policy_(&policy), is_serial_(is_serial) {}

  Policy& policy() const { return *policy_; }
  static bool waits() { return true; }

  char* allocate(std::size_t bytes) { return detail::allocate_from(*policy_, bytes); }
  void deallocate(char* block, std::size_t bytes) { detail::return_to(*policy_, block, bytes); }

  //! An exception cannot leave a parallel loop, so it is thrown again once the loop has ended.
  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    if (is_serial_ || count <= 1) {
      for (std::int64_t i = 0; i < count; ++i) {
        function(i);
      }
      return;
    }
    std::exception_ptr failure;
    std::mutex mutex;
    thrust::for_each_n(policy(), detail::positions(), count, [&](std::int64_t i) {
      try {
        function(i);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        failure = std::current_exception();
      }
    });
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    std::fill_n(first, count, T{});
  }

  template <class Items, class T, class Operation>
  T reduce(const Items& items, std::int64_t count, const T& init, Operation operation) const {
    return thrust::reduce(policy(), items, items + count, init, operation);
  }

  template <class T>
  T* mailbox() {
    static_assert(sizeof(T) <= sizeof mailbox_);
    return ::new (static_cast<void*>(mailbox_)) T{};
  }

  fault_status faults() { return {&guard_, &record_}; }

  void finish() {
    if (record_.kind != fault_kind::none) {
      guard_ = {};
      detail::throw_fault(std::exchange(record_, {}));
    }
  }

  const std::uint32_t* settle_faults() {
    finish();
    return nullptr;
  }

 private:
  Policy* policy_;
  bool is_serial_;
  fault_guard guard_{};
  fault record_;
  alignas(std::max_align_t) char mailbox_[64] = {};
};

template <class Executor>
inline constexpr bool is_host_executor_v = false;
template <class Policy>
inline constexpr bool is_host_executor_v<host_executor<Policy>> = true;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
