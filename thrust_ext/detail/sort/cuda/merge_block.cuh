// Sorting and merging one tile in shared memory, by a block of any number of warps.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/sort/cuda/elements.cuh>
#include <thrust_ext/detail/system/cuda/launch.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Rows, int Each = rows_per_thread<Rows>>
class merge_block {
 public:
  using element = typename Rows::element;
  static constexpr int each = Each;

  static launch_shape shape(int threads) {
    return {threads,
            threads * ((each * sizeof(element)) + (Rows::has_known_order ? 0 : sizeof(int)))};
  }

  //! The kernel must have been launched with `shape`.
  __device__ merge_block(const Rows& rows, int threads, int count)
      : rows_(rows), staged_(gpu::launched_memory<element>()), threads_(threads), count_(count) {}

  //! From `element_at(i, i - threadIdx.x)`. The second is a constant, where the block's size is.
  template <class ElementAt>
  __device__ void load(const ElementAt& element_at) const {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (const int i = thread_in_block() + (k * threads_); i < count_) {
        staged_[i] = element_at(i, k * threads_);
      }
    }
    __syncthreads();
  }

  __device__ void sort() {
    sort_own();
    for (int threads = 2; threads / 2 * each < count_; threads *= 2) {
      const int left = (thread_in_block() & -threads) * each;
      synchronize(threads);
      merge(left, lesser(left + (threads / 2 * each), count_),
            lesser(left + (threads * each), count_), threads);
    }
  }

  //! Merges the staged [left, right) and [right, end), which a group of `threads` shares.
  __device__ void merge(int left, int right, int end, int threads) {
    const int place = thread_in_block() * each;
    const int middle = right;
    // Each thread must stop where the next one starts, or the comparator is no order.
    int* const starts = reinterpret_cast<int*>(staged_ + (threads_ * each));
    element merged[each];
    if (place < end) {
      const int before = place - left;
      const int taken = detail::merge_path(before, middle - left, end - middle, [&](int r, int l) {
        return rows_.less(staged_[middle + r], staged_[left + l]);
      });
      left += taken;
      right += before - taken;
      if constexpr (!Rows::has_known_order) {
        starts[threadIdx.x] = left;
      }
      element from_left = staged_[lesser(left, end - 1)];
      element from_right = staged_[lesser(right, end - 1)];
#pragma unroll
      for (int k = 0; k < each; ++k) {
        const bool takes_right =
            Rows::has_known_order
                ? (right < end) & ((left >= middle) | rows_.less(from_right, from_left))
                : right < end && (left >= middle || rows_.less(from_right, from_left));
        merged[k] = takes_right ? from_right : from_left;
        const element next = staged_[lesser(takes_right ? ++right : ++left, end - 1)];
        from_left = takes_right ? from_left : next;
        from_right = takes_right ? next : from_right;
      }
    }
    synchronize(threads);
    if constexpr (!Rows::has_known_order) {
      loses_ = loses_ || (place + each < end && starts[threadIdx.x + 1] != left);
    }
    put(merged, end);
  }

  //! Calls `put_at(i - threadIdx.x, element)` for each i, or sets `*broken` if elements were lost.
  //! The tile is then still stored if it `must` be.
  template <class PutAt>
  __device__ void store(std::uint32_t* broken, bool must, const PutAt& put_at) const {
    if (__syncthreads_or(static_cast<int>(loses_)) != 0 && !Rows::has_known_order) {
      *broken = 1;
      if (!must) {
        return;
      }
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (const int i = thread_in_block() + (k * threads_); i < count_) {
        put_at(k * threads_, staged_[i]);
      }
    }
  }

 private:
  __device__ static void synchronize(int threads) {
    if (threads <= warp_size) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  //! Exchanging only neighbours keeps the sort stable.
  __device__ void sort_own() const {
    const int place = thread_in_block() * each;
    if (place >= count_) {
      return;
    }
    element own[each];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      own[k] = staged_[lesser(place + k, count_ - 1)];
    }
#pragma unroll 1
    for (int round = 0; round < each; round += 2) {
#pragma unroll
      for (int step = 0; step < each - 1; ++step) {
        const int k = step < each / 2 ? 2 * step : (2 * (step - (each / 2))) + 1;
        const bool swaps = Rows::has_known_order
                               ? (place + k + 1 < count_) & rows_.less(own[k + 1], own[k])
                               : place + k + 1 < count_ && rows_.less(own[k + 1], own[k]);
        const element first = swaps ? own[k + 1] : own[k];
        own[k + 1] = swaps ? own[k] : own[k + 1];
        own[k] = first;
      }
    }
    put(own, count_);
  }

  __device__ void put(const element (&own)[each], int end) const {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (const int i = (thread_in_block() * each) + k; i < end) {
        staged_[i] = own[k];
      }
    }
  }

  const Rows& rows_;
  element* staged_;
  int threads_;
  int count_;
  bool loses_ = false;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
