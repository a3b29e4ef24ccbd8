// The wrap-around scan on the GPU: a route finds the state at regular cuts, and the loop is
// replayed from each. Integers try the window route, and search if it gives up. Floats are
// surveyed, and take the window route unless prefix sums serve.
#pragma once

#include <thrust_ext/detail/system/cuda/executor.cuh>
#include <thrust_ext/detail/wrap/cuda/float_route.cuh>
#include <thrust_ext/detail/wrap/cuda/prefix_route.cuh>
#include <thrust_ext/detail/wrap/cuda/replay.cuh>
#include <thrust_ext/detail/wrap/cuda/search_route.cuh>
#include <thrust_ext/detail/wrap/cuda/small.cuh>
#include <thrust_ext/detail/wrap/cuda/window_route.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

enum class batch_start : std::uint8_t { of_scan, after_check, after_batch };

template <class Item>
struct begin_batch {
  wrap_state<Item> start;
  batch_start kind;
  route_kind route;
  wrap_control<Item>* control;
  std::int64_t n;
  fault_status faults;
  bool checks_first;

  __device__ void operator()(std::int64_t /*only*/) const {
    if (kind == batch_start::of_scan ||
        (kind == batch_start::after_check && !control->so_far.failed())) {
      control->reset();
      control->so_far = {start};
      control->faults = faults;
      control->checks_first = checks_first;
      faults.report_written(n);
    }
    control->flags = {route, INT32_MAX, 0, {}};
  }
};

template <class Job>
struct wrap_batch {
  using item = typename Job::item_type;

  Job job;  // from `first` on
  std::int64_t first;
  int n;
  bool checks_first;
  wrap_control<item>* control;

  int* busy;  // for each strip of floats, and one more

  //! What needs little memory: for integers the window route, and for floats the survey.
  void enqueue_start(gpu_executor executor, begin_batch<item> begin,
                     [[maybe_unused]] bool waits) const {
    const bool on_host = std::is_floating_point_v<item> && waits &&
                         begin.kind == batch_start::of_scan && n <= most_floats_for_host;
    begin.route = on_host ? by_host : by_window;
    executor.for_each(1, begin);
    if constexpr (std::is_integral_v<item>) {
      replay(executor, gpu::enqueue_window_route(executor, detail::input_of(job), n, control));
    } else if (on_host) {
      const auto chunks = gpu::take_chunk_states<item>(executor, n, shortest_chunk_shift, {});
      gpu::find_states_on_host(executor, detail::input_of(job), chunks, begin.start);
      replay(executor, chunks);
    } else {
      gpu::enqueue_float_survey(executor, detail::input_of(job), n, busy, control);
    }
  }

  //! The routes that link every item to its next head.
  void enqueue_search(gpu_executor executor) const {
    if constexpr (std::is_integral_v<item>) {
      replay(executor, gpu::enqueue_search_route(executor, detail::input_of(job), n, control));
    } else {
      replay(executor,
             gpu::enqueue_prefix_route(executor, detail::input_of(job), n, busy, control));
    }
  }

  void enqueue_float_window([[maybe_unused]] gpu_executor executor,
                            [[maybe_unused]] bool waits) const {
    if constexpr (std::is_floating_point_v<item>) {
      replay(executor,
             gpu::enqueue_float_route(executor, detail::input_of(job), n, waits, control));
    }
  }

 private:
  void replay(const gpu_executor& executor, const chunk_states<item>& chunks) const {
    gpu::enqueue_replay(executor, job, first, n, checks_first, chunks, control);
  }
};

//! Every batch by every route, with the choice left to the device.
template <class Job>
void enqueue_batches(const gpu_executor& executor, const Job& job,
                     begin_batch<typename Job::item_type> begin, int* busy, bool waits) {
  const auto enqueue = [&](const Job& own, bool checks_batch) {
    for (std::int64_t first = 0; first < begin.n;
         first += longest_batch, begin.kind = batch_start::after_batch) {
      const wrap_batch<Job> batch{
          own.from(first),
          first,
          static_cast<int>(lesser<std::int64_t>(begin.n - first, longest_batch)),
          checks_batch,
          begin.control,
          busy};
      batch.enqueue_start(executor, begin, false);
      batch.enqueue_search(executor);
      batch.enqueue_float_window(executor, waits);
    }
  };
  const bool checks_all_first = begin.checks_first && begin.n > longest_batch;
  if (checks_all_first) {
    enqueue(detail::only_checking(job), false);
    begin.kind = batch_start::after_check;
  }
  enqueue(job, begin.checks_first && !checks_all_first);
}

//! A scan that writes sums finishes, and returns the state after the items if the executor waits.
template <class Job>
typename Job::state wrap_items(gpu_executor& executor, const Job& job, std::int64_t n,
                               const typename Job::state& start, bool checks_first) {
  using item = typename Job::item_type;
  if (n <= largest_small_scan<item>) {
    return gpu::wrap_few_items(executor, job, static_cast<int>(n), start, checks_first);
  }
  const auto control = detail::make_scratch<wrap_control<item>>(executor, 1);
  const auto busy = detail::make_scratch<int>(
      executor,
      std::is_integral_v<item> ? 0 : (lesser<std::int64_t>(n, longest_batch) / strip_size) + 2);
  const begin_batch<item> begin{start, batch_start::of_scan, by_window,   control.data(),
                                n,     executor.faults(),    checks_first};
  wrap_control<item> found{};
  const auto run = [&](const auto& enqueue) {
    executor.reserve([&](const gpu_executor& inner) {
      enqueue(inner);
      found = inner.waits() ? inner.try_fetch(control.data()).value_or(found) : found;
    });
  };
  if (n > longest_batch || !executor.waits()) {
    // The first batch writes before the last is read, so all memory is taken beforehand.
    run([&](const gpu_executor& inner) {
      gpu::enqueue_batches(inner, job, begin, busy.data(), executor.waits());
    });
  } else {
    // A search's memory is taken only if the data calls for it.
    const wrap_batch<Job> batch{job,        0, static_cast<int>(n), checks_first, control.data(),
                                busy.data()};
    run([&](const gpu_executor& inner) { batch.enqueue_start(inner, begin, true); });
    if (found.flags.route == by_narrow_sums || found.flags.route == by_prefix) {
      run([&](const gpu_executor& inner) { batch.enqueue_search(inner); });
    }
    if (std::is_floating_point_v<item> && found.flags.route == by_window) {
      run([&](const gpu_executor& inner) { batch.enqueue_float_window(inner, true); });
    }
    [[maybe_unused]] constexpr const char* names[] = {"wrap: window",    "wrap: narrow sums",
                                                      "wrap: wide sums", "wrap: tree",
                                                      "wrap: host",      "wrap: prefix"};
    THRUST_EXT_TRACE(names[found.flags.route]);
  }
  return found.so_far.state;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
