// A parallel stable comparison sort for the CPU systems: the threads sort shares, and shares are
// merged in pairs with every merge split among all threads. Thrust's own OMP sort merges on ever
// fewer threads, and allocates inside its parallel region, where a failure ends the program.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/worker_count.h>

#include <thrust/copy.h>
#include <thrust/merge.h>
#include <thrust/system/cpp/execution_policy.h>

#include <exception>
#include <mutex>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Lends a policy's allocator to one thread at a time.
template <class Policy>
struct shared_allocator {
  using value_type = char;

  Policy* policy;
  std::mutex* mutex;

  char* allocate(std::size_t bytes) const {
    const std::scoped_lock lock(*mutex);
    char* const block =
        thrust::get_temporary_buffer<char>(*policy, static_cast<std::ptrdiff_t>(bytes)).first.get();
    return block != nullptr ? block : throw std::bad_alloc();
  }

  void deallocate(char* block, std::size_t bytes) const {
    const std::scoped_lock lock(*mutex);
    thrust::return_temporary_buffer(*policy, thrust::pointer<char, Policy>(block),
                                    static_cast<std::ptrdiff_t>(bytes));
  }
};

//! The length of the shares that divide `n` items evenly among the threads.
template <class Policy>
std::int64_t sort_share_length(const host_executor<Policy>& /*executor*/, std::int64_t n) {
  const std::int64_t workers =
      larger<std::int64_t>(lesser<std::int64_t>(detail::worker_count<policy_system_t<Policy>>(),
                                                n / shortest_sort_share),
                           1);
  return ::cuda::ceil_div(n, workers);
}

//! Calls `sort_share(serial_policy, first, last)` for each share of `length` items, in parallel.
template <class Policy, class SortShare>
void sort_shares(host_executor<Policy>& executor, std::int64_t n, std::int64_t length,
                 const SortShare& sort_share) {
  std::mutex mutex;
  std::exception_ptr failure;
  executor.for_each(::cuda::ceil_div(n, length), [&](std::int64_t share) {
    try {
      sort_share(thrust::cpp::par(shared_allocator<Policy>{&executor.policy(), &mutex}),
                 share * length, lesser((share + 1) * length, n));
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  });
  if (failure) {
    std::rethrow_exception(failure);
  }
}

//! The parts of two neighbouring shares that one thread merges.
struct merge_piece {
  std::int64_t left_first;
  std::int64_t left_last;
  std::int64_t right_first;
  std::int64_t right_last;
};

//! Cuts the merge of [first, middle) and [middle, last) into pieces of `length` items. Each cut is
//! sought from the one before, so the pieces hold every item once even if `less` is no order, as
//! `<` is not among NaNs.
template <class Items, class Less>
void cut_merge(Items items, std::int64_t first, std::int64_t middle, std::int64_t last,
               std::int64_t length, const Less& less, merge_piece* pieces) {
  std::int64_t left = first;
  std::int64_t right = middle;
  while (left < middle || right < last) {
    const std::int64_t count = lesser(length, (middle - left) + (last - right));
    const std::int64_t from_left = detail::first_above(
        [&](std::int64_t i) { return less(items[right + count - 1 - i], items[left + i]); },
        larger<std::int64_t>(count - (last - right), 0), lesser(count, middle - left), false);
    *pieces++ = {left, left + from_left, right, right + (count - from_left)};
    left += from_left;
    right += count - from_left;
  }
}

//! Merges the sorted shares of `length` items in `items`, through `spare`.
template <class Executor, class Items, class Less>
void merge_shares(Executor& executor, Items items, Items spare, std::int64_t n, std::int64_t length,
                  const Less& less) {
  const std::int64_t piece_count = ::cuda::ceil_div(n, length);
  const auto pieces = detail::make_scratch<merge_piece>(executor, piece_count);
  Items from = items;
  Items to = spare;
  for (std::int64_t share = length; share < n; share *= 2, std::swap(from, to)) {
    for (std::int64_t first = 0; first < n; first += 2 * share) {
      detail::cut_merge(from, first, lesser(first + share, n), lesser(first + (2 * share), n),
                        length, less, pieces.data() + (first / length));
    }
    executor.for_each(piece_count, [&](std::int64_t k) {
      const merge_piece& piece = pieces.data()[k];
      thrust::merge(thrust::seq, from + piece.left_first, from + piece.left_last,
                    from + piece.right_first, from + piece.right_last, to + (k * length), less);
    });
  }
  if (from != items) {
    thrust::copy_n(executor.policy(), from, n, items);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
