// Several consecutive elements in registers, moved by one wide load or store.
#pragma once

#include <thrust_ext/detail/core/integer.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

#include <cstring>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

inline constexpr std::size_t widest_access = 16;
inline constexpr int cache_line_bytes = 128;

template <class T>
inline constexpr bool is_vectorizable_v =
    std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
    widest_access % sizeof(T) == 0;
//! The value type of libcu++'s output iterators.
template <>
inline constexpr bool is_vectorizable_v<void> = false;

template <class Iterator>
inline constexpr bool is_vectorizable_pointer_v = false;

template <class T>
inline constexpr bool is_vectorizable_pointer_v<T*> = is_vectorizable_v<std::remove_const_t<T>>;

//! `N` is a power of two.
template <class T, int N>
struct alignas(is_vectorizable_v<T> ? lesser(sizeof(T) * N, widest_access) : alignof(T)) vector {
  T at[N];
};

template <class Function, int... K>
THRUST_EXT_HOST_DEVICE auto tabulate(const Function& function,
                                     std::integer_sequence<int, K...> /*places*/) {
  return vector<decltype(function(0)), sizeof...(K)>{{function(K)...}};
}

//! `function(0)` to `function(N - 1)`, called in that order.
template <int N, class Function>
THRUST_EXT_HOST_DEVICE auto tabulate(const Function& function) {
  return detail::tabulate(function, std::make_integer_sequence<int, N>{});
}

template <class T>
THRUST_EXT_HOST_DEVICE bool is_aligned(const T* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

//! `bit_cast` for vectors. nvcc turns that into moves of single bytes.
template <class To, class From>
THRUST_EXT_HOST_DEVICE To repack(const From& from) {
  const union {
    From in;
    To out;
  } both{from};
  return both.out;
}

//! `address` is aligned for a `Vector`.
template <class Vector, class T>
THRUST_EXT_HOST_DEVICE Vector load_aligned(const T* address) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const Vector*>(address);
#else
  Vector loaded;
  std::memcpy(static_cast<void*>(&loaded), address, sizeof loaded);
  return loaded;
#endif
}

//! Streams to device memory, leaving the cache to the input. The compiler may split a plain
//! assignment into one store an element.
template <class T, int N>
THRUST_EXT_HOST_DEVICE void store_aligned(T* address, const vector<T, N>& items) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(items) == sizeof(uint4)) {
    const auto words = detail::repack<uint4>(items);
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words.x),
                 "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
  } else {
    *reinterpret_cast<vector<T, N>*>(address) = items;
  }
#else
  std::memcpy(static_cast<void*>(address), &items, sizeof items);
#endif
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
