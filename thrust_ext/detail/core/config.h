// The version, the namespace and the few macros that differ between compilers.
#pragma once

// NVRTC has neither Thrust nor the standard library. It compiles segments_ref.h alone.
#ifdef __CUDACC_RTC__
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#else
#include <thrust/iterator/iterator_traits.h>
#include <thrust/version.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#endif

#define THRUST_EXT_VERSION_MAJOR 0
#define THRUST_EXT_VERSION_MINOR 3
#define THRUST_EXT_VERSION_PATCH 0

#if defined(__CUDACC_RTC__) && !defined(__CUDACC_RTC_INT128__)
#error "thrust_ext needs NVRTC's option --device-int128"
#elif !defined(__CUDACC_RTC__) && THRUST_VERSION < 200800
#error "thrust_ext needs CCCL 2.8 or later: put a newer CCCL first with -I, or use a newer toolkit"
#endif

#ifdef __CUDACC__
#define THRUST_EXT_HOST_DEVICE __host__ __device__
#define THRUST_EXT_COMPILER cuda
#else
#define THRUST_EXT_HOST_DEVICE
#define THRUST_EXT_COMPILER host
#endif

// Precedes a host-device template whose arguments may work on one side only, such as a
// std::vector iterator or a __device__ function object.
#ifdef __NVCC__
#define THRUST_EXT_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define THRUST_EXT_EITHER_SIDE
#endif

// THRUST_EXT_CONSTANT declares an object that both host and device code may refer to.
#ifdef __CUDA_ARCH__
#define THRUST_EXT_CONSTANT __device__ constexpr
#define THRUST_EXT_PRAGMA(words) _Pragma(#words)
#define THRUST_EXT_UNROLL _Pragma("unroll")
#define THRUST_EXT_UNROLL_BY(count) THRUST_EXT_PRAGMA(unroll count)
#else
#define THRUST_EXT_CONSTANT inline constexpr
#define THRUST_EXT_UNROLL
#define THRUST_EXT_UNROLL_BY(count)
#endif

// For a function that is given a kernel's address. Another shared library's copy of it would hand
// the kernel to a CUDA runtime that has not registered it. Hidden visibility would do as well, but
// nvcc warns of that for instances with local types.
#define THRUST_EXT_IN_CALLER inline __attribute__((always_inline))
// For a function whose static state all shared libraries of a process must share.
#define THRUST_EXT_SHARED __attribute__((visibility("default")))

// In device-debug and separable builds a kernel calls functions that were compiled without its
// limit on registers, and nvlink refuses one that needs more. So those builds leave every thread
// all registers: no limit on blocks, and no block of over 256 threads.
#if defined(__CUDACC_DEBUG__) || defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define THRUST_EXT_KEEPS_ALL_REGISTERS
#define THRUST_EXT_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)
#else
#define THRUST_EXT_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#endif

// Called on the host with the name of each path that a call takes. The tests define it, to prove
// that the path which they are about ran.
#ifndef THRUST_EXT_TRACE
#define THRUST_EXT_TRACE(path) static_cast<void>(0)
#endif
// The same for a kernel's fallbacks, with a name that is an identifier.
#ifndef THRUST_EXT_TRACE_ON_GPU
#define THRUST_EXT_TRACE_ON_GPU(path) static_cast<void>(0)
#endif

// With THRUST_CUB_WRAPPED_NAMESPACE there is no ::thrust.
#ifdef THRUST_WRAPPED_NAMESPACE
#define THRUST_EXT_WRAPPER THRUST_WRAPPED_NAMESPACE
#define THRUST_EXT_ALIASES namespace thrust = THRUST_NS_QUALIFIER;
#else
#define THRUST_EXT_WRAPPER plain
#define THRUST_EXT_ALIASES
#endif

#ifdef __CUDA_ARCH_LIST__
#define THRUST_EXT_ARCHITECTURES __CUDA_ARCH_LIST__
#else
#define THRUST_EXT_ARCHITECTURES any
#endif

// Definitions depend on the compiler, on Thrust's version, systems and namespace, and on the GPU
// architectures. Naming those in an inline namespace lets units that differ in them be linked into
// one program, where each launches its own kernels. The commas fill up the list of architectures.
#define THRUST_EXT_PASTE(major, minor, compiler, cccl, host, device, wrapper, a, b, c, d, e, f, g, \
                         h, i, j, k, l, m, n, o, p, ...)                                           \
  v##major##_##minor##_##compiler##_##cccl##_##host##_##device##_##wrapper##_##a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p
#define THRUST_EXT_JOIN(...) THRUST_EXT_PASTE(__VA_ARGS__, , , , , , , , , , , , , , , , )
#ifdef __CUDACC_RTC__
#define THRUST_EXT_NAMESPACE_BEGIN \
  namespace thrust_ext {           \
  inline namespace nvrtc {
#else
#define THRUST_EXT_NAMESPACE_BEGIN                                                          \
  namespace thrust_ext {                                                                    \
  inline namespace THRUST_EXT_JOIN(THRUST_EXT_VERSION_MAJOR, THRUST_EXT_VERSION_MINOR,      \
                                   THRUST_EXT_COMPILER, THRUST_VERSION, THRUST_HOST_SYSTEM, \
                                   THRUST_DEVICE_SYSTEM, THRUST_EXT_WRAPPER,                \
                                   THRUST_EXT_ARCHITECTURES) {                              \
  THRUST_EXT_ALIASES
#endif
#define THRUST_EXT_NAMESPACE_END \
  }                              \
  }

#ifdef __CUDACC_RTC__
THRUST_EXT_NAMESPACE_BEGIN
namespace std = ::cuda::std;
// On the device a view's system makes no difference.
namespace thrust {
struct any_system_tag {};
struct device_system_tag {};
struct host_system_tag {};
}  // namespace thrust
THRUST_EXT_NAMESPACE_END
#endif
