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

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! An executor's scratch, for the stock algorithm that one of its threads runs.
template <class Executor>
struct executor_allocator {
  using value_type = char;

  Executor* executor;

  char* allocate(std::size_t bytes) const { return executor->allocate(bytes); }
  void deallocate(char* block, std::size_t bytes) const { executor->deallocate(block, bytes); }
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

//! The parts of two neighbouring shares that one thread merges.
struct merge_task {
  std::int64_t left_first;
  std::int64_t left_last;
  std::int64_t right_first;
  std::int64_t right_last;
};

//! Cuts the merge of [first, middle) and [middle, last) into tasks of `length` items. Each cut is
//! sought from the one before, so the tasks hold every item once even if `less` is no order, as
//! `<` is not among NaNs.
template <class Items, class Less>
void cut_merge(Items items, std::int64_t first, std::int64_t middle, std::int64_t last,
               std::int64_t length, const Less& less, merge_task* tasks) {
  std::int64_t left = first;
  std::int64_t right = middle;
  while (left < middle || right < last) {
    const std::int64_t count = lesser(length, (middle - left) + (last - right));
    const std::int64_t from_left = detail::merge_path(
        count, middle - left, last - right,
        [&](std::int64_t r, std::int64_t l) { return less(items[right + r], items[left + l]); });
    *tasks++ = {left, left + from_left, right, right + (count - from_left)};
    left += from_left;
    right += count - from_left;
  }
}

//! Merges the sorted shares of `length` items in `items`, through `spare`.
template <class Executor, class Items, class Less>
void merge_shares(Executor& executor, Items items, Items spare, std::int64_t n, std::int64_t length,
                  const Less& less) {
  const std::int64_t task_count = ::cuda::ceil_div(n, length);
  const auto tasks = detail::make_scratch<merge_task>(executor, task_count);
  Items from = items;
  Items to = spare;
  for (std::int64_t share = length; share < n; share *= 2, std::swap(from, to)) {
    for (std::int64_t first = 0; first < n; first += 2 * share) {
      detail::cut_merge(from, first, lesser(first + share, n), lesser(first + (2 * share), n),
                        length, less, tasks.data() + (first / length));
    }
    executor.for_each(task_count, [&](std::int64_t k) {
      const merge_task& task = tasks.data()[k];
      thrust::merge(thrust::seq, from + task.left_first, from + task.left_last,
                    from + task.right_first, from + task.right_last, to + (k * length), less);
    });
  }
  if (from != items) {
    thrust::copy_n(executor.policy(), from, n, items);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
