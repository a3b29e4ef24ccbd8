// Sums and minima over a block whose size only its launch knows. All its threads must call these.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>

#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Every lane gets the result of these two.
template <class T>
__device__ T warp_sum(T own) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, std::uint32_t>) {
    return __reduce_add_sync(all_lanes, own);
  }
#endif
  typename cub::WarpReduce<T>::TempStorage unused;
  return cub::ShuffleIndex<warp_size>(cub::WarpReduce<T>(unused).Sum(own), 0, all_lanes);
}

template <class T>
__device__ T warp_least(T own) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, std::uint32_t>) {
    return __reduce_min_sync(all_lanes, own);
  }
#endif
  typename cub::WarpReduce<T>::TempStorage unused;
  return cub::ShuffleIndex<warp_size>(cub::WarpReduce<T>(unused).Reduce(own, ::cuda::minimum<>{}),
                                      0, all_lanes);
}

__device__ inline int block_threads() {
  return static_cast<int>(blockDim.x);
}

//! An atomic add to shared memory. The compiler would first sum `atomicAdd`'s addends across the
//! warp, which is slower where few lanes take part.
__device__ inline std::uint32_t add_on_chip(std::uint32_t* count, std::uint32_t addend) {
  auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(count));

  std::uint32_t before = 0;
  asm volatile("atom.shared.add.u32 %0, [%1], %2;"
               : "=r"(before)
               : "r"(address), "r"(addend)
               : "memory");
  return before;
}

//! Makes each of `own` the least of all threads'. These two use `shared`, with an entry for each
//! warp, and pass one barrier.
template <class T, int N>
__device__ void block_least(T (&own)[N], T (*shared)[N]) {
#pragma unroll
  for (int k = 0; k < N; ++k) {
    own[k] = gpu::warp_least(own[k]);
    if (lane_index() == 0) {
      shared[warp_in_block()][k] = own[k];
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < N; ++k) {
    own[k] = gpu::warp_least(shared[lesser(lane_index(), (block_threads() / warp_size) - 1)][k]);
  }
}

//! The sum over the threads before this one.
__device__ inline std::uint32_t block_sum_before(std::uint32_t own, std::uint32_t* shared) {
  cub::WarpScan<std::uint32_t>::TempStorage unused;
  std::uint32_t through = 0;
  cub::WarpScan<std::uint32_t>(unused).InclusiveSum(own, through);
  if (lane_index() == warp_size - 1) {
    shared[warp_in_block()] = through;
  }
  __syncthreads();
  return through - own + gpu::warp_sum(lane_index() < warp_in_block() ? shared[lane_index()] : 0U);
}

//! Scans a table of `N` counts a thread. Calls `visit(i, before, through)` with the sums up to each
//! of this thread's.
template <int N, class Visit>
__device__ void scan_counts(const std::uint32_t* counts, std::uint32_t* shared,
                            const Visit& visit) {
  const std::uint32_t* const own = counts + (thread_in_block() * N);
  std::uint32_t total = 0;
#pragma unroll
  for (int k = 0; k < N; ++k) {
    total += own[k];
  }
  std::uint32_t before = gpu::block_sum_before(total, shared);
#pragma unroll
  for (int k = 0; k < N; ++k) {
    const std::uint32_t through = before + own[k];
    visit((thread_in_block() * N) + k, before, through);
    before = through;
  }
}

//! The first of a thread's `N` places, which are a warp's size apart. Addresses are then constant
//! offsets from one, whatever the block's size.
template <int N>
__device__ int first_own_place() {
  unsigned thread = threadIdx.x;
  asm volatile("" : "+r"(thread));  // or the places are all worked out ahead of a loop, and spilled
  return static_cast<int>(((thread & 0x3e0) * N) + (thread & 0x1f));
}

//! Calls `visit(k, i)` for each such place i below `count`. In 64 bits the compiler knows that
//! adding a constant cannot overflow.
template <int N, class Visit>
__device__ void for_own_places(int count, const Visit& visit) {
  const int first = gpu::first_own_place<N>();
#pragma unroll
  for (int k = 0; k < N; ++k) {
    if (k * warp_size < count - first) {
      visit(k, std::int64_t{first} + (k * warp_size));
    }
  }
}

//! The same for all `N`, with the last place for those beyond it. With no branches between them,
//! loads overlap.
template <int N, class T, class Load>
__device__ void load_own_places(int count, T (&own)[N], const Load& load) {
  const int first = gpu::first_own_place<N>();
#pragma unroll
  for (int k = 0; k < N; ++k) {
    own[k] = load(lesser(first + (k * warp_size), count - 1));
  }
}

//! The same from device memory, where limiting each place costs more than telling warps apart.
template <int N, class T, class Load>
__device__ void fetch_own_places(int count, T (&own)[N], const Load& load) {
  const int first = gpu::first_own_place<N>();
  if (const int left = count - first + lane_index(); left >= N * warp_size) {
#pragma unroll
    for (int k = 0; k < N; ++k) {
      own[k] = load(std::int64_t{first} + (k * warp_size));
    }
  } else if (left > 0) {
    gpu::load_own_places(count, own, load);
  } else {
    const T last = load(count - 1);
    gpu::load_own_places(count, own, [&](auto /*i*/) { return last; });
  }
}

template <int N>
__device__ void clear_counts(std::uint32_t* counts) {
  counts += gpu::first_own_place<N>();
#pragma unroll
  for (int k = 0; k < N; ++k, counts += warp_size) {
    *counts = 0;
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
