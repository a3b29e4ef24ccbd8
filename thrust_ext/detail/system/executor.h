// Turns an execution policy into what the algorithms need from a system: a parallel loop, scratch
// memory, and a way to read one result. Algorithms overload on the two kinds of executor.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/core/integer.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/executor.cuh>
#endif

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/memory.h>

#include <new>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class = void>
struct policy_system {
  using type = thrust::host_system_tag;  // thrust::seq
};

template <class Policy>
struct policy_system<Policy, std::void_t<typename Policy::tag_type>> {
  // A tag used as a policy inherits the `tag_type` of the system that its own builds on.
  using type = std::conditional_t<std::is_same_v<Policy, thrust::device_system_tag> ||
                                      std::is_same_v<Policy, thrust::host_system_tag>,
                                  Policy, typename Policy::tag_type>;
};

template <class Policy>
using policy_system_t = typename policy_system<Policy>::type;

//! The policy of a call that was given none.
template <class... Systems>
auto policy_for_systems() {
  using system = common_system_t<Systems...>;
  constexpr bool mixed = std::is_same_v<system, host_and_device_memory_are_mixed_so_pass_a_policy>;
  static_assert(!mixed,
                "thrust_ext: this call mixes host and device iterators. A raw pointer means the "
                "host: wrap it in thrust::device_pointer_cast, or pass thrust::device first");
  if constexpr (mixed || std::is_same_v<system, thrust::any_system_tag>) {
    return thrust::device_system_tag{};
  } else {
    return system{};
  }
}

template <class... Iterators>
auto policy_for() {
  return policy_for_systems<system_t<Iterators>...>();
}

template <class Policy>
class host_executor {
 public:
  explicit host_executor(Policy& policy) : policy_(&policy) {}

  Policy& policy() const { return *policy_; }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    thrust::for_each_n(policy(), thrust::counting_iterator<std::int64_t>(0), count,
                       [&function](std::int64_t i) { function(i); });
  }

  template <class T>
  T fetch(const T* address) const {
    return *address;
  }

  void wait() const {}

 private:
  Policy* policy_;
};

template <class Executor>
inline constexpr bool is_host_executor_v = false;

template <class Policy>
inline constexpr bool is_host_executor_v<host_executor<Policy>> = true;

template <class Policy>
auto make_executor(const thrust::execution_policy<Policy>& base) {
  // Thrust's own entry points drop const in this way: a policy's allocator has state.
  auto& policy = const_cast<Policy&>(static_cast<const Policy&>(base));
  if constexpr (is_cuda_v<policy_system_t<Policy>>) {
#ifdef __CUDACC__
    return gpu::make_executor(policy);
#else
    static_assert(sizeof(Policy) == 0,
                  "thrust_ext: calls on the GPU need a CUDA compiler. Compile this file with nvcc, "
                  "or set THRUST_DEVICE_SYSTEM to a CPU system");
#endif
  } else {
    return host_executor<Policy>(policy);
  }
}

//! Uninitialised memory from the policy's allocator, returned when this goes out of scope.
template <class T, class Executor>
class scratch {
 public:
  scratch(Executor& executor, std::int64_t count) : policy_(&executor.policy()) {
    if (count > static_cast<std::int64_t>((PTRDIFF_MAX - alignof(T)) / sizeof(T))) {
      throw std::bad_alloc();
    }
    bytes_ = static_cast<std::ptrdiff_t>((count * sizeof(T)) + alignof(T));
    block_ = thrust::get_temporary_buffer<char>(*policy_, bytes_).first;
    if (block_.get() == nullptr) {
      throw std::bad_alloc();
    }
  }

  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { thrust::return_temporary_buffer(*policy_, block_, bytes_); }

  T* data() const {
    // A policy's allocator may hand out bytes at any address.
    const auto padding = -reinterpret_cast<std::uintptr_t>(block_.get()) % alignof(T);
    return reinterpret_cast<T*>(block_.get() + padding);
  }

 private:
  using policy_type = std::remove_reference_t<decltype(std::declval<Executor&>().policy())>;

  policy_type* policy_;
  thrust::pointer<char, policy_type> block_;
  std::ptrdiff_t bytes_ = 0;
};

template <class T, class Executor>
scratch<T, Executor> make_scratch(Executor& executor, std::int64_t count) {
  return scratch<T, Executor>(executor, count);
}

template <class Iterator, class T>
struct copy_one {
  Iterator from;
  T* to;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    to[i] = static_cast<T>(detail::read(from, i));
  }
};

//! `iterator[i]`, read where the executor runs.
template <class Executor, class Iterator>
value_t<Iterator> fetch_element(Executor& executor, const Iterator& iterator, std::int64_t i) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return executor.fetch(iterator + i);
  } else {
    const auto slot = make_scratch<value_t<Iterator>>(executor, 1);
    executor.for_each(1, copy_one<Iterator, value_t<Iterator>>{iterator + i, slot.data()});
    return executor.fetch(slot.data());
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
