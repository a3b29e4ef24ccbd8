// Several consecutive elements moved by one wide load or store.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr std::size_t widest_access = 16;
inline constexpr int cache_line_bytes = 128;  // of the cache

template <class T>
inline constexpr bool is_vectorizable_v =
    std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
    widest_access % sizeof(T) == 0 && alignof(T) == sizeof(T);

template <class Iterator>
inline constexpr bool is_vectorizable_pointer_v = false;

template <class T>
inline constexpr bool is_vectorizable_pointer_v<T*> = is_vectorizable_v<std::remove_const_t<T>>;

//! `N` is a power of two.
template <class T, int N>
struct alignas(lesser(sizeof(T) * N, widest_access)) vector {
  T at[N];
};

template <class T>
__host__ __device__ bool is_aligned(const T* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

//! Elements [first, first + N) of `items`, with zeros for those at or past `count`. `first` is a
//! multiple of `N`.
template <int N, class Iterator, class Index>
__device__ vector<value_t<Iterator>, N> load_vector(const Iterator& items, Index first,
                                                    Index count) {
  using result = vector<value_t<Iterator>, N>;
  if constexpr (is_vectorizable_pointer_v<Iterator>) {
    if (is_aligned(items, alignof(result)) && first + N <= count) {
      return *reinterpret_cast<const result*>(items + first);
    }
  }
  result loaded;
#pragma unroll
  for (int k = 0; k < N; ++k) {
    loaded.at[k] = first + k < count ? detail::read(items, first + k) : value_t<Iterator>{};
  }
  return loaded;
}

//! Streams to device memory, leaving the cache to the input. The compiler may split a plain
//! assignment into one store an element.
template <class T, int N>
__device__ void store_vector(T* address, const vector<T, N>& items) {
  if constexpr (sizeof(items) == sizeof(uint4)) {
    const union {
      vector<T, N> in;
      uint4 out;
    } both{items};
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(both.out.x),
                 "r"(both.out.y), "r"(both.out.z), "r"(both.out.w)
                 : "memory");
  } else {
    *reinterpret_cast<vector<T, N>*>(address) = items;
  }
}

//! A vector as whole registers. Left to itself the compiler gives each byte a register of its own
//! as soon as it is loaded, which leaves room for few threads.
template <class T, int N>
struct packed_vector {
  using word = unsigned_t<lesser<std::size_t>(sizeof(T) * N, 4)>;
  using words = vector<word, sizeof(T) * N / sizeof(word)>;

  words held;

  //! Vector `v` of `items`, which need not be aligned.
  __device__ static packed_vector load(const T* items, std::int64_t v) {
    if (is_aligned(items, alignof(words))) {
      return {reinterpret_cast<const words*>(items)[v]};
    }
    vector<T, N> loaded;
#pragma unroll
    for (int k = 0; k < N; ++k) {
      loaded.at[k] = items[(v * N) + k];
    }
    const union {
      vector<T, N> in;
      words out;
    } both{loaded};
    return {both.out};
  }

  __device__ vector<T, N> unpack() const {
    union {
      words in;
      vector<T, N> out;
    } both{held};
    return both.out;
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
