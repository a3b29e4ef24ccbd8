// What an iterator reads, whether it writes, and which Thrust system it belongs to.
#pragma once

#include <thrust_ext/detail/core/numbers.h>

#include <thrust/iterator/detail/any_system_tag.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#if THRUST_VERSION >= 300000
#include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif
#include <cuda/std/iterator>
#include <cuda/std/tuple>
#ifdef __CUDACC__
#include <thrust/system/cuda/detail/execution_policy.h>
#endif

#include <type_traits>
#include <utility>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN

namespace detail {

template <class T>
inline constexpr bool is_tuple_v = false;
template <class... Parts>
inline constexpr bool is_tuple_v<::cuda::std::tuple<Parts...>> = true;

template <class T, class = void>
inline constexpr bool has_begin_v = false;
template <class T>
inline constexpr bool has_begin_v<T, std::void_t<decltype(std::declval<T&>().begin())>> = true;

template <class T, class = void>
inline constexpr bool has_dereference_v = false;
template <class T>
inline constexpr bool has_dereference_v<T, std::void_t<decltype(*std::declval<T&>())>> = true;

//! A `__device__` lambda with no stated return type. Host code takes its result for an `int`, so
//! no type may be derived from it: the host would launch a kernel that was never compiled.
template <class Function>
inline constexpr bool hides_result_v =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Function) &&
    !__nv_is_extended_device_lambda_with_preserved_return_type(Function);
#else
    false;
#endif

//! Whether an iterator, or one inside it, takes its value type from such a lambda.
template <class Iterator>
inline constexpr bool has_hidden_value_v = false;
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
template <template <class...> class Adaptor, class... Parts>
inline constexpr bool has_hidden_value_v<Adaptor<Parts...>> = (has_hidden_value_v<Parts> || ...);
template <class Function, class Base>
inline constexpr bool has_hidden_value_v<thrust::transform_iterator<Function, Base>> =
    hides_result_v<Function> || has_hidden_value_v<Base>;
#endif

//! Every iterator that a call is given passes through this. It refuses a container or a range, and
//! then goes on as if it had been given the iterator.
template <class Iterator, bool = has_begin_v<Iterator> && !has_dereference_v<Iterator>>
struct as_iterator {
  static_assert(!has_hidden_value_v<Iterator>,
                "thrust_ext: state the return type of the __device__ lambda in this transform "
                "iterator, as in [] __device__ (int x) -> float { ... }");
  using type = Iterator;
};
template <class Container>
struct as_iterator<Container, true> {
  static_assert(sizeof(Container) == 0,
                "thrust_ext: this call takes iterators, so write container.begin() or "
                "zip(...).begin()");
  using type = decltype(std::declval<Container&>().begin());
};

THRUST_EXT_EITHER_SIDE
template <class Iterator>
THRUST_EXT_HOST_DEVICE typename as_iterator<Iterator>::type iterator_of(const Iterator& given) {
  if constexpr (std::is_same_v<typename as_iterator<Iterator>::type, Iterator>) {
    return given;
  } else {
    return const_cast<Iterator&>(given).begin();
  }
}

template <class Iterator>
using value_t = std::remove_cv_t<
    typename ::cuda::std::iterator_traits<typename as_iterator<Iterator>::type>::value_type>;

template <class Iterator>
using reference_t = decltype(*std::declval<const typename as_iterator<Iterator>::type&>());

template <class Iterator>
using system_t = typename thrust::iterator_system<typename as_iterator<Iterator>::type>::type;

//! The value type of an output iterator, or `Fallback` if it declares none.
template <class Iterator, class Fallback>
using value_or_t =
    std::conditional_t<std::is_void_v<value_t<Iterator>>, Fallback, value_t<Iterator>>;

//! The element behind a reference, plain or Thrust's; `void` for a value or any other proxy.
template <class Reference, class = void>
struct referent {
  using type = std::conditional_t<std::is_lvalue_reference_v<Reference>,
                                  std::remove_reference_t<Reference>, void>;
};

template <class Reference>
struct referent<Reference, std::void_t<typename Reference::value_type,
                                       decltype(std::declval<typename Reference::pointer>().get())>>
    : std::remove_pointer<decltype(std::declval<typename Reference::pointer>().get())> {};

//! Thrust's references to const elements declare an assignment that cannot be instantiated.
template <class Reference>
inline constexpr bool refers_to_const_v = std::is_const_v<typename referent<Reference>::type>;

//! Whether the elements lie in memory as they are read or written, and are not computed,
//! transformed or discarded.
template <class Iterator>
inline constexpr bool is_stored_v =
    !std::is_void_v<typename referent<reference_t<Iterator>>::type> ||
    std::is_same_v<reference_t<Iterator>, std::vector<bool>::reference>;

template <class Iterator, class Value = value_t<Iterator>>
inline constexpr bool is_writable_v = std::is_assignable_v<reference_t<Iterator>, Value> &&
                                      !refers_to_const_v<reference_t<Iterator>> &&
                                      !std::is_same_v<reference_t<Iterator>, value_t<Iterator>>;

// The `require_` functions return their condition, so that a caller can skip the code that would
// bury the message under further errors.
template <class Iterator, class Value = value_t<Iterator>>
THRUST_EXT_HOST_DEVICE constexpr bool require_writable() {
  static_assert(
      is_writable_v<Iterator, Value>,
      "thrust_ext: this call writes to an iterator that is read-only, or that cannot take "
      "the values");
  return is_writable_v<Iterator, Value>;
}

template <class Iterator>
THRUST_EXT_HOST_DEVICE constexpr bool require_integers() {
  static_assert(is_integer_v<value_t<Iterator>>,
                "thrust_ext: counts, offsets, ids and indices must be integers");
  return is_integer_v<value_t<Iterator>>;
}

//! Whether assigning a `From` sets all of a `To` and does nothing else. Only then may the result be
//! formed in a register and stored later, together with its neighbours.
template <class To, class From>
inline constexpr bool is_plain_assignment_v = std::is_trivially_assignable_v<To&, From> ||
                                              (is_number_v<To> && is_number_v<std::decay_t<From>>);
template <class... To, class... From>
inline constexpr bool
    is_plain_assignment_v<::cuda::std::tuple<To...>, ::cuda::std::tuple<From...>> =
        (is_plain_assignment_v<To, From> && ...);

//! The system of an iterator that reads both host and device memory, as far as its types tell.
//! Thrust runs nothing on it, and the name shows in the compiler's message.
struct host_and_device_memory_are_mixed_so_pass_a_policy {};

template <class... Systems>
struct common_system {
  using type = thrust::any_system_tag;
};

template <class First, class... Rest>
struct common_system<First, Rest...> {
  using other = typename common_system<Rest...>::type;
  // The OMP and TBB tags convert to the CPP tag, and the any-system tag converts to all.
  using type = std::conditional_t<
      std::is_same_v<other, thrust::any_system_tag>, First,
      std::conditional_t<std::is_convertible_v<First, other>, other,
                         std::conditional_t<std::is_convertible_v<other, First>, First,
                                            host_and_device_memory_are_mixed_so_pass_a_policy>>>;
};

template <class... Systems>
using common_system_t = typename common_system<Systems...>::type;

#ifdef __CUDACC__
template <class System>
inline constexpr bool is_cuda_v = std::is_same_v<System, thrust::cuda::tag>;
#else
template <class System>
inline constexpr bool is_cuda_v = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA &&
                                  std::is_same_v<System, thrust::device_system_tag>;
#endif

//! A raw pointer in place of a contiguous iterator; any other iterator as it is.
THRUST_EXT_EITHER_SIDE
template <class Iterator>
THRUST_EXT_HOST_DEVICE auto unwrap(Iterator iterator) {
  return thrust::try_unwrap_contiguous_iterator(detail::iterator_of(iterator));
}

template <class Iterator>
using unwrapped_t = decltype(detail::unwrap(std::declval<Iterator>()));

}  // namespace detail
THRUST_EXT_NAMESPACE_END
