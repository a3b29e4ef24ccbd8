// A stable merge sort. Blocks sort tiles on chip, and each pass then merges pairs of sorted shares,
// a tile of output to a block.
//
// It stands in for cub::DeviceMergeSort, whose kernels race on sm_90 and later in CCCL before 3.3.4
// and 3.4.2. A comparator that is no order may make it repeat elements, but never invent one.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Element, class Less>
class merge_block {
 public:
  static constexpr int each = merge_items<Element>;
  static constexpr int size = merge_threads * each;

  //! For tile `blockIdx.x` of `n` elements.
  __device__ merge_block(Element* staged, std::int64_t n, const Less& less)
      : first(std::int64_t{blockIdx.x} * size),
        count(static_cast<int>(lesser<std::int64_t>(n - first, size))),
        staged_(staged),
        less_(less) {}

  const std::int64_t first;
  const int count;

  template <class ElementAt>
  __device__ void load(const ElementAt& element_at) const {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (const int i = thread_in_block() + (k * merge_threads); i < count) {
        staged_[i] = element_at(i);
      }
    }
    __syncthreads();
  }

  //! Sorts each thread's own elements, by insertion.
  __device__ void sort_own() const {
    Element* const own = staged_ + (thread_in_block() * each);
    for (int k = 1; k < lesser(count - (thread_in_block() * each), int{each}); ++k) {
      const Element moving = own[k];
      int place = k;
      for (; place > 0 && less_(moving, own[place - 1]); --place) {
        own[place] = own[place - 1];
      }
      own[place] = moving;
    }
    __syncthreads();
  }

  //! Merges the staged [left, right) and [right, end), which hold this thread's places if it has
  //! any.
  __device__ void merge(int left, int right, int end) const {
    const int place = thread_in_block() * each;
    const int middle = right;
    Element merged[each];
    if (place < end) {
      const int before = place - left;
      int taken = larger(before - (end - middle), 0);
      for (int most = lesser(before, middle - left); taken < most;) {
        const int probe = (taken + most) / 2;
        const bool is_past = less_(staged_[middle + before - 1 - probe], staged_[left + probe]);
        most = is_past ? probe : most;
        taken = is_past ? taken : probe + 1;
      }
      left += taken;
      right += before - taken;
      Element from_left = staged_[lesser(left, end - 1)];
      Element from_right = staged_[lesser(right, end - 1)];
#pragma unroll
      for (int k = 0; k < each; ++k) {
        const bool takes_right = right < end && (left >= middle || less_(from_right, from_left));
        merged[k] = takes_right ? from_right : from_left;
        const Element next = staged_[lesser(takes_right ? ++right : ++left, end - 1)];
        from_left = takes_right ? from_left : next;
        from_right = takes_right ? next : from_right;
      }
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (place + k < end) {
        staged_[place + k] = merged[k];
      }
    }
    __syncthreads();
  }

  //! To `rows` after the last pass, and to `out` if that is null.
  template <class Index>
  __device__ void store(Element* out, Index* rows) const {
    for (int i = thread_in_block(); i < count; i += merge_threads) {
      if (rows != nullptr) {
        rows[first + i] = staged_[i].row;
      } else {
        out[first + i] = staged_[i];
      }
    }
  }

 private:
  Element* staged_;
  const Less& less_;
};

template <class Element, class Make, class Less, class Index>
__global__ void __launch_bounds__(merge_threads)
    sort_tiles(Make make, std::int64_t n, Less less, Element* out, Index* rows) {
  using block_type = merge_block<Element, Less>;
  __shared__ cub::Uninitialized<Element[block_type::size]> storage;
  const block_type block(storage.Alias(), n, less);
  block.load([&](int i) { return make(block.first + i); });
  block.sort_own();
  for (int threads = 1; threads * block_type::each < block.count; threads *= 2) {
    const int left = (thread_in_block() & -(2 * threads)) * block_type::each;
    const int length = threads * block_type::each;
    block.merge(left, lesser(left + length, block.count), lesser(left + (2 * length), block.count));
  }
  block.store(out, rows);
}

//! How many of the first `before` merged elements come from `left`. For a whole warp.
template <class Element, class Less>
__device__ std::int64_t split_merge(const Element* left, std::int64_t left_count,
                                    std::int64_t right_count, std::int64_t before, int probes,
                                    const Less& less) {
  std::int64_t taken = larger<std::int64_t>(before - right_count, 0);
  for (std::int64_t most = lesser(before, left_count); taken < most;) {
    const std::int64_t step = ((most - taken - 1) >> (__ffs(probes) - 1)) + 1;
    const std::int64_t probe = taken + (lane_index() * step);
    const bool is_taken = probe < most && !less(left[left_count + before - 1 - probe], left[probe]);
    const int passed = __clz(static_cast<int>(__brev(~__ballot_sync(all_lanes, is_taken))));
    most = lesser(most, taken + (passed * step));
    taken += passed == 0 ? 0 : ((passed - 1) * step) + 1;
  }
  return taken;
}

template <class Element, class Less, class Index>
__global__ void __launch_bounds__(merge_threads)
    merge_tiles(const Element* from, std::int64_t n, unsigned share_tiles, Less less, Element* out,
                Index* rows) {
  using block_type = merge_block<Element, Less>;
  __shared__ cub::Uninitialized<Element[block_type::size]> storage;
  __shared__ std::int64_t splits[2];
  const block_type block(storage.Alias(), n, less);

  const std::int64_t share = std::int64_t{share_tiles} * block_type::size;
  const std::int64_t origin =
      std::int64_t{blockIdx.x & ~((2 * share_tiles) - 1)} * block_type::size;
  const std::int64_t left_count = lesser(share, n - origin);
  const std::int64_t before = block.first - origin;
  if (warp_in_block() < 2) {
    const std::int64_t split =
        gpu::split_merge(from + origin, left_count, lesser(share, n - origin - left_count),
                         before + (warp_in_block() * block.count),
                         n < fewest_rows_to_probe_less ? warp_size : 4, less);
    if (lane_index() == 0) {
      splits[warp_in_block()] = split;
    }
  }
  __syncthreads();
  const auto lefts = static_cast<int>(
      larger<std::int64_t>(lesser<std::int64_t>(splits[1] - splits[0], block.count), 0));
  const Element* const left = from + origin + splits[0];
  const Element* const right = from + origin + left_count + (before - splits[0]);
  block.load([&](int i) { return i < lefts ? left[i] : right[i - lefts]; });
  block.merge(0, lefts, block.count);
  block.store(out, rows);
}

//! Sorts `make(0)` to `make(n - 1)`, and writes the `row` of each in turn.
template <class Element, class Make, class Less, class Index>
void enqueue_merge_sort(workspace space, const Make& make, std::int64_t n, const Less& less,
                        Index* rows) {
  space.trace("sort: merge");
  const std::int64_t tiles = ::cuda::ceil_div(n, std::int64_t{merge_block<Element, Less>::size});
  Element* from = space.take<Element>(n);
  Element* to = space.take<Element>(n);
  space.launch(sort_tiles<Element, Make, Less, Index>, tiles, merge_threads, make, n, less, from,
               tiles == 1 ? rows : nullptr);
  for (std::int64_t share = 1; share < tiles; share *= 2, std::swap(from, to)) {
    space.launch(merge_tiles<Element, Less, Index>, tiles, merge_threads, from, n,
                 static_cast<unsigned>(share), less, to, 2 * share >= tiles ? rows : nullptr);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
