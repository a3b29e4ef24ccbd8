// The kinds of number, and which type holds which. The standard traits leave out the narrow
// floating-point types of CUDA and other libraries, and 128-bit integers in strict mode.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <cuda/std/limits>
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <limits>

// NOLINTBEGIN(bugprone-reserved-identifier): only declared, since a host compiler may lack them
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier)

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T, class To, class = void>
inline constexpr bool has_conversion_v = false;
template <class T, class To>
inline constexpr bool
    has_conversion_v<T, To, std::void_t<decltype(std::declval<const T&>().operator To())>> =
        sizeof(T) == 2 && std::is_trivially_copyable_v<T>;

//! Whether `T` has the bits of `Half`: it is that type, or a 2-byte class such as `c10::Half` with
//! a conversion operator of its own to it. One that converts to anything also converts to `void*`.
template <class T, class Half>
inline constexpr bool has_bits_of_v =
    std::is_same_v<T, Half> || (has_conversion_v<T, Half> && !has_conversion_v<T, void*>);

template <class T>
inline constexpr bool is_half_v = has_bits_of_v<T, __half> || has_bits_of_v<T, __nv_bfloat16>;

//! The CUDA type whose bits a half has.
template <class T>
using half_of_t = std::conditional_t<has_bits_of_v<T, __half>, __half, __nv_bfloat16>;

template <class T>
inline constexpr bool is_fp8_v =
    std::is_same_v<T, __nv_fp8_e4m3> || std::is_same_v<T, __nv_fp8_e5m2>;

template <class T, bool = std::is_class_v<T>>
inline constexpr bool is_class_with_nan_v = false;
template <class T>
inline constexpr bool is_class_with_nan_v<T, true> =
    std::numeric_limits<T>::has_quiet_NaN || ::cuda::std::numeric_limits<T>::has_quiet_NaN;

//! Any other small class that stands for a `float`, as `c10::Half` does under a host compiler.
template <class T, bool = is_class_with_nan_v<T>>
inline constexpr bool is_small_float_v = false;
template <class T>
inline constexpr bool is_small_float_v<T, true> =
    std::numeric_limits<T>::has_quiet_NaN && sizeof(T) <= 2 && std::is_constructible_v<float, T> &&
    std::is_constructible_v<T, float>;

//! The floating-point types narrower than `float`, in which the library computes with them.
template <class T>
inline constexpr bool is_narrow_real_v = is_half_v<T> || is_fp8_v<T> || is_small_float_v<T>;

template <class T>
using computed_as_t = std::conditional_t<is_narrow_real_v<T>, float, T>;

template <class T>
inline constexpr bool is_real_v = std::is_floating_point_v<T> || is_narrow_real_v<T>;

template <class T>
inline constexpr bool is_whole_v =
    std::is_integral_v<T> || std::is_same_v<T, int128> || std::is_same_v<T, uint128>;

template <class T>
inline constexpr bool is_number_v = is_whole_v<T> || is_real_v<T>;

template <class T>
inline constexpr bool has_sign_v = std::is_signed_v<T> || std::is_same_v<T, int128> || is_real_v<T>;

//! The type holds every integer from 0 to 2^digits - 1.
template <class T>
inline constexpr int digits = has_bits_of_v<T, __half>           ? 11
                              : has_bits_of_v<T, __nv_bfloat16>  ? 8
                              : std::is_same_v<T, __nv_fp8_e4m3> ? 4
                              : std::is_same_v<T, __nv_fp8_e5m2> ? 3
                              : std::is_same_v<T, int128>        ? 127
                              : std::is_same_v<T, uint128>       ? 128
                                                                 : std::numeric_limits<T>::digits;

//! Whether the number type `To` holds every value of `From`.
template <class To, class From>
inline constexpr bool holds_v =
    std::is_same_v<To, From> || (is_half_v<To> && is_half_v<From> && digits<To> == digits<From>) ||
    (is_number_v<From> && digits<To> >= digits<From> && (has_sign_v<To> || !has_sign_v<From>) &&
     (is_whole_v<From> || std::is_floating_point_v<To>));

template <class... Types>
using widest_real_t =
    std::conditional_t<(std::is_same_v<Types, long double> || ...), long double, double>;

template <class... Types>
using widest_whole_t = std::conditional_t<(std::is_same_v<Types, uint128> || ...), uint128, int128>;

template <class A, class B, class First, class... Rest>
struct first_that_holds
    : std::conditional_t<holds_v<First, A> && holds_v<First, B>, first_that_holds<A, B, First>,
                         first_that_holds<A, B, Rest...>> {};
template <class A, class B, class Last>
struct first_that_holds<A, B, Last> {
  using type = Last;
};

//! The narrowest type that holds `A` and `B`. Where none does, as for a 64-bit integer and a
//! fraction, the widest type of their kind stands in.
template <class A, class B>
using holds_both_t = typename std::conditional_t<
    is_whole_v<A> && is_whole_v<B>,
    first_that_holds<A, B, A, B, int, std::int64_t, widest_whole_t<A, B>>,
    first_that_holds<A, B, A, B, float, widest_real_t<A, B>>>::type;

template <class A, class B>
inline constexpr bool have_common_holder_v =
    holds_v<holds_both_t<A, B>, A> && holds_v<holds_both_t<A, B>, B>;

#ifdef __CUDACC__
// PyTorch builds extensions without the half types' own conversions, so these use the intrinsics.

template <class Half>
__host__ __device__ float half_to_float(const Half& value) {
  const auto bits = ::cuda::std::bit_cast<unsigned short>(value);
  if constexpr (has_bits_of_v<Half, __half>) {
    return ::__half2float(__half(__half_raw{bits}));
  } else {
    return ::__bfloat162float(__nv_bfloat16(__nv_bfloat16_raw{bits}));
  }
}

template <class Half, class From>
__host__ __device__ Half round_to_half(From value) {
  constexpr bool is_single = holds_v<float, From>;
  if constexpr (has_bits_of_v<Half, __half>) {
    const __half_raw raw = is_single ? ::__float2half_rn(static_cast<float>(value))
                                     : ::__double2half(static_cast<double>(value));
    return ::cuda::std::bit_cast<Half>(raw.x);
  } else {
    const __nv_bfloat16_raw raw = is_single ? ::__float2bfloat16_rn(static_cast<float>(value))
                                            : ::__double2bfloat16(static_cast<double>(value));
    return ::cuda::std::bit_cast<Half>(raw.x);
  }
}
#endif

//! `static_cast`, for any two number types.
THRUST_EXT_EITHER_SIDE
template <class To, class From>
THRUST_EXT_HOST_DEVICE To number_cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
#ifdef __CUDACC__
  } else if constexpr (is_half_v<From>) {
    return detail::number_cast<To>(detail::half_to_float(value));
  } else if constexpr (is_half_v<To> && !is_narrow_real_v<From>) {
    return detail::round_to_half<To>(value);
#endif
  } else if constexpr (is_narrow_real_v<From>) {
    return detail::number_cast<To>(static_cast<float>(value));
  } else if constexpr (is_narrow_real_v<To>) {
    return To(static_cast<std::conditional_t<is_small_float_v<To>, float, double>>(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
