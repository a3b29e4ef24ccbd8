// Turns an execution policy into what the algorithms need from a system: a parallel loop, scratch
// memory, and a way to read one result.
#pragma once

#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/system/nvtx.h>
#include <thrust_ext/detail/system/scratch.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/system/cuda/executor.cuh>
#endif

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/memory.h>

#include <cstring>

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
  return detail::policy_for_systems<system_t<Iterators>...>();
}

template <class Policy>
class host_executor {
 public:
  using system = policy_system_t<Policy>;
  template <class T>
  using block = policy_block<T, Policy>;

  host_executor(Policy& policy, bool is_serial) : policy_(&policy), is_serial_(is_serial) {}

  Policy& policy() const { return *policy_; }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    if (is_serial_ || count <= 1) {
      for (std::int64_t i = 0; i < count; ++i) {
        function(i);
      }
    } else {
      thrust::for_each_n(policy(), thrust::counting_iterator<std::int64_t>(0), count,
                         [&function](std::int64_t i) { function(i); });
    }
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    std::memset(first, 0, count * sizeof(T));
  }

  template <class T>
  T fetch(const T* address) const {
    return *address;
  }

  void finish() const {}

 private:
  Policy* policy_;
  bool is_serial_;
};

template <class Executor>
inline constexpr bool is_host_executor_v = false;

template <class Policy>
inline constexpr bool is_host_executor_v<host_executor<Policy>> = true;

//! The executor of a call that writes through `Outputs`, which are iterators or tuples of them. A
//! call that does not `read_back` anything need not wait under `par_nosync`.
template <class... Outputs, class Policy>
auto make_executor(const thrust::execution_policy<Policy>& base,
                   [[maybe_unused]] bool reads_back = true) {
  // Thrust's own entry points drop const in this way: a policy's allocator has state.
  auto& policy = const_cast<Policy&>(static_cast<const Policy&>(base));
  if constexpr (is_cuda_v<policy_system_t<Policy>>) {
#ifdef __CUDACC__
    return gpu::make_executor(policy, reads_back);
#else
    static_assert(sizeof(Policy) == 0,
                  "thrust_ext: calls on the GPU need a CUDA compiler. Compile this file with nvcc, "
                  "or set THRUST_DEVICE_SYSTEM to a CPU system");
#endif
  } else {
    return host_executor<Policy>(policy, (shares_words_v<Outputs> || ...));
  }
}

//! Whether a call under `Policy` can read memory that belongs to `System`.
template <class Policy, class System>
constexpr bool require_reachable() {
  constexpr bool reachable = std::is_same_v<System, thrust::any_system_tag> ||
                             is_cuda_v<System> == is_cuda_v<policy_system_t<Policy>>;
  static_assert(reachable,
                "thrust_ext: these segments are in another system's memory than the call runs on. "
                "Build them from iterators of that system, or with the same policy");
  return reachable;
}

template <class Iterator, class T>
struct copy_one {
  Iterator from;
  T* to;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    to[i] = static_cast<T>(detail::read(from, i));
  }
};

template <class T>
struct store_one {
  T* address;
  T value;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t /*only*/) const { *address = value; }
};

//! Sets one value in the executor's memory, in stream order.
template <class Executor, class T>
void store(const Executor& executor, T* address, const T& value) {
  executor.for_each(1, store_one<T>{address, value});
}

//! `iterator[i]`, read where the executor runs.
template <class Executor, class Iterator>
value_t<Iterator> fetch_element(Executor& executor, const Iterator& iterator, std::int64_t i) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return executor.fetch(iterator + i);
  } else {
    const auto slot = detail::make_scratch<value_t<Iterator>>(executor, 1);
    executor.for_each(1, copy_one<Iterator, value_t<Iterator>>{iterator + i, slot.data()});
    return executor.fetch(slot.data());
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
