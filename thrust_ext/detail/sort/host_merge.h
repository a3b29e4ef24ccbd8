// A parallel stable sort for the CPU systems: each thread sorts a run, and runs are merged in pairs
// with every merge split among all threads. Thrust's own OMP sort merges on ever fewer threads, and
// allocates inside its parallel region, where a failure ends the program.
#pragma once

#include <thrust_ext/detail/executor.h>
#include <thrust_ext/detail/search.h>
#include <thrust_ext/detail/worker_count.h>

#include <thrust/copy.h>
#include <thrust/merge.h>
#include <thrust/system/cpp/execution_policy.h>

#include <exception>
#include <mutex>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Shorter runs would not repay starting their threads.
inline constexpr std::int64_t shortest_sort_run = 4096;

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

//! How many runs to cut `n` items into.
template <class Policy>
std::int64_t sort_run_count(const host_executor<Policy>& /*executor*/, std::int64_t n) {
  return larger<std::int64_t>(
      lesser<std::int64_t>(worker_count<policy_system_t<Policy>>(), n / shortest_sort_run), 1);
}

//! Calls `sort_run(serial_policy, first, last)` for each run of `length` items, in parallel.
template <class Policy, class SortRun>
void sort_runs(host_executor<Policy>& executor, std::int64_t n, std::int64_t length,
               const SortRun& sort_run) {
  std::mutex mutex;
  std::exception_ptr failure;
  executor.for_each(divide_up(n, length), [&](std::int64_t run) {
    try {
      sort_run(thrust::cpp::par(shared_allocator<Policy>{&executor.policy(), &mutex}), run * length,
               lesser((run + 1) * length, n));
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  });
  if (failure) {
    std::rethrow_exception(failure);
  }
}

//! Merges the sorted runs of `length` items in `items`, through `spare`.
template <class Executor, class Items, class Less>
void merge_runs(Executor& executor, Items items, Items spare, std::int64_t n, std::int64_t length,
                const Less& less) {
  const std::int64_t pieces = divide_up(n, length);
  Items from = items;
  Items to = spare;
  for (std::int64_t run = length; run < n; run *= 2, std::swap(from, to)) {
    executor.for_each(pieces, [&](std::int64_t piece) {
      const std::int64_t start = piece * length / (2 * run) * (2 * run);
      const std::int64_t left = lesser(run, n - start);
      const std::int64_t right = lesser(run, n - start - left);
      const Items a = from + start;
      const Items b = a + left;
      // How many of the merge's first `count` items come from the left run.
      const auto taken = [&](std::int64_t count) {
        return first_above([&](std::int64_t i) { return less(b[count - 1 - i], a[i]); },
                           larger<std::int64_t>(count - right, 0), lesser(count, left), false);
      };
      const std::int64_t first = (piece * length) - start;
      const std::int64_t last = lesser(first + length, left + right);
      thrust::merge(thrust::seq, a + taken(first), a + taken(last), b + (first - taken(first)),
                    b + (last - taken(last)), to + (start + first), less);
    });
  }
  if (from != items) {
    thrust::copy_n(executor.policy(), from, n, items);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
