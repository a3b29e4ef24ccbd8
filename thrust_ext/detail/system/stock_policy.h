// Tells Thrust's own policies from those of a user's system. Thrust hands an algorithm the type
// that its policy gave to `execution_policy`, so a class that merely derives from one of these, as
// RMM's does, arrives as that one.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <thrust/execution_policy.h>
#include <thrust/system/cpp/execution_policy.h>
#ifdef __CUDACC__
#include <thrust/system/cuda/execution_policy.h>
#endif

// Only declared, since the headers of these systems need OpenMP and TBB.
#define THRUST_EXT_DECLARE_POLICIES(name) \
  namespace system::name::detail {        \
  struct tag;                             \
  struct par_t;                           \
  template <class>                        \
  struct execution_policy;                \
  }

THRUST_NAMESPACE_BEGIN
THRUST_EXT_DECLARE_POLICIES(omp)
THRUST_EXT_DECLARE_POLICIES(tbb)
THRUST_NAMESPACE_END

#undef THRUST_EXT_DECLARE_POLICIES

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class... Policies>
inline constexpr bool is_any_of_v = (std::is_same_v<Policy, Policies> || ...);

template <class Policy, template <class> class Base>
inline constexpr bool has_allocator_on_v = false;
template <class Allocator, template <class> class Base>
inline constexpr bool
    has_allocator_on_v<thrust::detail::execute_with_allocator<Allocator, Base>, Base> = true;

template <class Policy, class Tag, class Par, template <class> class Base>
inline constexpr bool is_policy_of_v =
    is_any_of_v<Policy, Tag, Par> || has_allocator_on_v<Policy, Base>;

#define THRUST_EXT_IS_POLICY_OF(name)                                                            \
  is_policy_of_v<Policy, thrust::system::name::detail::tag, thrust::system::name::detail::par_t, \
                 thrust::system::name::detail::execution_policy>

template <class Policy>
inline constexpr bool is_stock_host_policy_v =
    THRUST_EXT_IS_POLICY_OF(cpp) || THRUST_EXT_IS_POLICY_OF(omp) || THRUST_EXT_IS_POLICY_OF(tbb);

#undef THRUST_EXT_IS_POLICY_OF

#ifdef __CUDACC__
template <class Policy>
inline constexpr bool is_plain_cuda_policy_v =
    is_any_of_v<Policy, thrust::cuda::tag, thrust::cuda_cub::par_t, thrust::cuda_cub::par_nosync_t,
                thrust::cuda_cub::execute_on_stream, thrust::cuda_cub::execute_on_stream_nosync>;

template <class Policy>
inline constexpr bool is_stock_cuda_policy_v =
    is_plain_cuda_policy_v<Policy> ||
    has_allocator_on_v<Policy, thrust::cuda_cub::execution_policy> ||
    has_allocator_on_v<Policy, thrust::cuda_cub::execute_on_stream_base> ||
    has_allocator_on_v<Policy, thrust::cuda_cub::execute_on_stream_nosync_base>;
#else
template <class Policy>
inline constexpr bool is_stock_cuda_policy_v = false;
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
