// Floating-point operations that give IEEE results under any compiler flags. --use_fast_math
// flushes denormals even in __fadd_rn, -ffast-math assumes that there are no NaNs, and both
// compilers fuse a multiply in the caller's iterator into an add of ours.
#pragma once

#include <thrust_ext/detail/core/numbers.h>

#include <cfenv>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T, class = void>
inline constexpr bool has_equality_v = false;
template <class T>
inline constexpr bool
    has_equality_v<T, std::void_t<decltype(std::declval<const T&>() == std::declval<const T&>())>> =
        true;

//! For any type. A class has NaNs if its `numeric_limits` say so.
THRUST_EXT_EITHER_SIDE
template <class T>
THRUST_EXT_HOST_DEVICE bool is_nan([[maybe_unused]] const T& value) {
  if constexpr (std::is_same_v<T, float>) {
    return (::cuda::std::bit_cast<std::uint32_t>(value) & 0x7fffffffU) > 0x7f800000U;
  } else if constexpr (is_narrow_real_v<T>) {
    return detail::is_nan(detail::number_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return (::cuda::std::bit_cast<std::uint64_t>(static_cast<double>(value)) << 1) >
           0xffe0000000000000U;
  } else if constexpr (is_class_with_nan_v<T> && has_equality_v<T>) {
    const T& same = value;
    return !(value == same);
  } else {
    return false;
  }
}

template <class T>
THRUST_EXT_HOST_DEVICE T exact_add(T a, T b) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the branches are alike only on some hosts
  if constexpr (std::is_floating_point_v<T>) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) {
      asm("add.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      return a;
    } else {
      return __dadd_rn(a, b);
    }
#elif defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__) && !__FINITE_MATH_ONLY__
    return a + b;  // there is no instruction to fuse into
#else
    const volatile T rounded = b;
    return a + rounded;
#endif
  } else {
    return a + b;
  }
}

//! `a > b`, or `a >= b` if `OrEqual`. `b` is not a NaN.
template <bool OrEqual, class T>
THRUST_EXT_HOST_DEVICE bool exact_greater(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    int result = 0;
    if constexpr (OrEqual) {
      asm("{.reg .pred p; setp.ge.f32 p, %1, %2; selp.s32 %0, 1, 0, p;}"
          : "=r"(result)
          : "f"(a), "f"(b));
    } else {
      asm("{.reg .pred p; setp.gt.f32 p, %1, %2; selp.s32 %0, 1, 0, p;}"
          : "=r"(result)
          : "f"(a), "f"(b));
    }
    return result != 0;
  } else {
    return OrEqual ? a >= b : a > b;
  }
#elif __FINITE_MATH_ONLY__
  return (OrEqual ? a >= b : a > b) && !is_nan(a);
#else
  return OrEqual ? a >= b : a > b;
#endif
}

template <class T>
THRUST_EXT_HOST_DEVICE double exact_double(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    double result = 0;
    asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(value));
    return result;
  } else
#endif
  {
    return static_cast<double>(value);
  }
}

THRUST_EXT_HOST_DEVICE inline float exact_float(double value) {
#ifdef __CUDA_ARCH__
  float result = 0;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
  return result;
#else
  return static_cast<float>(value);
#endif
}

//! While it lives, this host thread keeps denormals: a program linked with -ffast-math starts with
//! them flushed to zero.
class ieee_scope {
 public:
  ieee_scope() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ieee_scope(const ieee_scope&) = delete;
  ieee_scope& operator=(const ieee_scope&) = delete;
  ~ieee_scope() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
