// The wrap-around scan on the GPU: a route finds the state at regular cuts, and the loop is
// replayed from each. Floats have one route. Integers try the short route, and search if it gives
// up.
#pragma once

#include <thrust_ext/detail/wrap/cuda/float_route.cuh>
#include <thrust_ext/detail/wrap/cuda/replay.cuh>
#include <thrust_ext/detail/wrap/cuda/search_route.cuh>
#include <thrust_ext/detail/wrap/cuda/short_route.cuh>
#include <thrust_ext/detail/wrap/cuda/small.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Item>
struct begin_batch {
  wrap_state<Item> start;
  bool is_first;
  wrap_control<Item>* control;

  __device__ void operator()(std::int64_t /*only*/) const {
    control->flags = {0, 0, nowhere, 0, INT32_MAX};
    if (is_first) {
      control->so_far = {start};
    }
  }
};

template <class Item>
struct report_outcome {
  const wrap_control<Item>* control;
  std::int64_t n;
  status* result;
  __device__ void operator()(std::int64_t /*only*/) const {
    *result = to_status(control->so_far, n);
  }
};

//! One batch, by the route that needs little memory. For integers that may set `needs_search`.
template <class Job>
void enqueue_window_scan(workspace space, const Job& job, std::int64_t first, int n,
                         const typename Job::state& start,
                         wrap_control<typename Job::item_type>* control) {
  using item = typename Job::item_type;
  space.for_each(1, begin_batch<item>{start, first == 0, control});
  if constexpr (std::is_integral_v<item>) {
    const auto chunks = enqueue_short_route(space, input_of(job), n, control);
    enqueue_replay(space, job, first, n, chunks, control);
  } else {
    const auto chunks = enqueue_float_route(space, input_of(job), n, control);
    enqueue_replay(space, job, first, n, chunks, control);
  }
}

template <class Job>
void enqueue_search_scan(workspace space, const Job& job, std::int64_t first, int n,
                         wrap_control<typename Job::item_type>* control) {
  if constexpr (std::is_integral_v<typename Job::item_type>) {
    const auto chunks = enqueue_search_route(space, input_of(job), n, control);
    enqueue_replay(space, job, first, n, chunks, control);
  }
}

//! Every batch by every route, with the choice left to the device.
template <class Job>
void enqueue_batches(const workspace& space, const Job& job, std::int64_t n,
                     const typename Job::state& start,
                     wrap_control<typename Job::item_type>* control) {
  for (std::int64_t first = 0; first < n; first += longest_batch) {
    const auto length = static_cast<int>(lesser<std::int64_t>(n - first, longest_batch));
    enqueue_window_scan(space, job.from(first), first, length, start, control);
    enqueue_search_scan(space, job.from(first), first, length, control);
  }
}

template <class Job>
void enqueue_wrap_scan(workspace space, const Job& job, std::int64_t n,
                       const typename Job::state& start, status* result) {
  using item = typename Job::item_type;
  if (n <= largest_small_scan) {
    space.launch(scan_small<Job>, 1, small_tile, job, static_cast<int>(n), start, nullptr, result);
    return;
  }
  auto* const control = space.take<wrap_control<item>>(1);
  enqueue_batches(space, job, n, start, control);
  space.for_each(1, report_outcome<item>{control, n, result});
}

template <class Policy, class Job>
typename Job::outcome wrap_items(executor<Policy>& executor, const Job& job, std::int64_t n,
                                 const typename Job::state& start) {
  const auto memory = make_scratch<wrap_control<typename Job::item_type>>(executor, 1);
  auto* const control = memory.data();
  // Copies to the host include padding, which no kernel writes.
  check(cudaMemsetAsync(control, 0, sizeof *control, executor.stream()));
  if (n <= largest_small_scan) {
    launch(scan_small<Job>, 1, small_tile, executor.stream(), job, static_cast<int>(n), start,
           &control->so_far, nullptr);
    return executor.fetch(&control->so_far);
  }
  const auto run = [&](auto enqueue) {
    return run_with_scratch(executor, [&](const workspace& space) {
      enqueue(space);
      return space.fetch(control);
    });
  };
  if (n > longest_batch) {
    // The first batch writes before the last is read, so all memory is taken beforehand.
    return run([&](const workspace& space) { enqueue_batches(space, job, n, start, control); })
        .so_far;
  }
  const auto length = static_cast<int>(n);
  const auto tried = run(
      [&](const workspace& space) { enqueue_window_scan(space, job, 0, length, start, control); });
  if (tried.flags.needs_search == 0) {
    return tried.so_far;
  }
  return run([&](const workspace& space) { enqueue_search_scan(space, job, 0, length, control); })
      .so_far;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
