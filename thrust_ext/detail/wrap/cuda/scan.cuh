// The wrap-around scan on the GPU: a route finds the state at regular cuts, and the loop is
// replayed from each. Floats have one route. Integers try the window route, and search if it gives
// up.
#pragma once

#include <thrust_ext/detail/system/cuda/nosync_executor.cuh>
#include <thrust_ext/detail/wrap/cuda/float_route.cuh>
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

  __device__ void operator()(std::int64_t /*only*/) const {
    if (kind == batch_start::of_scan ||
        (kind == batch_start::after_check && !control->so_far.failed())) {
      control->reset();
      control->so_far = {start};
    }
    control->flags = {route, INT32_MAX, 0};
  }
};

template <class Item>
struct report_outcome {
  const wrap_control<Item>* control;
  std::int64_t n;
  bool checks_first;
  status* result;
  __device__ void operator()(std::int64_t /*only*/) const {
    *result = gpu::to_status(control->so_far, n, checks_first);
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

  //! The route that needs little memory. For integers it may give up.
  void enqueue_first_route(workspace space, const wrap_state<item>& start, batch_start kind,
                           [[maybe_unused]] bool waits) const {
    const bool on_host = std::is_floating_point_v<item> && waits && kind == batch_start::of_scan &&
                         n <= most_floats_for_host;
    space.for_each(1, begin_batch<item>{start, kind, on_host ? by_host : by_window, control});
    if constexpr (std::is_integral_v<item>) {
      replay(space, gpu::enqueue_window_route(space, detail::input_of(job), n, control));
    } else if (on_host) {
      const auto chunks = gpu::take_chunk_states<item>(space, n, shortest_chunk_shift, {});
      gpu::find_states_on_host(space, detail::input_of(job), chunks, start);
      replay(space, chunks);
    } else {
      replay(space, gpu::enqueue_float_route(space, detail::input_of(job), n, waits, control));
    }
  }

  void enqueue_search([[maybe_unused]] workspace space) const {
    if constexpr (std::is_integral_v<item>) {
      replay(space, gpu::enqueue_search_route(space, detail::input_of(job), n, control));
    }
  }

 private:
  void replay(const workspace& space, const chunk_states<item>& chunks) const {
    gpu::enqueue_replay(space, job, first, n, checks_first, chunks, control);
  }
};

//! Every batch by every route, with the choice left to the device.
template <class Job>
void enqueue_batches(const workspace& space, const Job& job, std::int64_t n,
                     const typename Job::state& start, bool checks_first, bool waits,
                     wrap_control<typename Job::item_type>* control) {
  const auto enqueue = [&](const Job& own, batch_start kind, bool checks_batch) {
    for (std::int64_t first = 0; first < n;
         first += longest_batch, kind = batch_start::after_batch) {
      const wrap_batch<Job> batch{own.from(first), first,
                                  static_cast<int>(lesser<std::int64_t>(n - first, longest_batch)),
                                  checks_batch, control};
      batch.enqueue_first_route(space, start, kind, waits);
      batch.enqueue_search(space);
    }
  };
  if (checks_first && n > longest_batch) {
    enqueue(detail::only_checking(job), batch_start::of_scan, false);
    enqueue(job, batch_start::after_check, false);
  } else {
    enqueue(job, batch_start::of_scan, checks_first);
  }
}

//! One batch, taking the search route's memory only if the data calls for it.
template <class Executor, class Job>
typename Job::outcome scan_by_need(Executor& executor, const wrap_batch<Job>& batch,
                                   const typename Job::state& start) {
  auto found = executor.run([&](const workspace& space) {
    batch.enqueue_first_route(space, start, batch_start::of_scan, true);
    return space.fetch(batch.control);
  });
  if (found.flags.route == by_narrow_sums) {
    found = executor.run([&](const workspace& space) {
      batch.enqueue_search(space);
      return space.fetch(batch.control);
    });
  }
  [[maybe_unused]] constexpr const char* names[] = {"wrap: window", "wrap: narrow sums",
                                                    "wrap: wide sums", "wrap: tree", "wrap: host"};
  THRUST_EXT_TRACE(names[found.flags.route]);
  return found.so_far;
}

//! The one entry of the checked and `nosync` scans. A call that waits returns the outcome; one that
//! does not leaves it in `result`, unless that is null.
template <class Executor, class Job>
typename Job::outcome wrap_items(Executor& executor, const Job& job, std::int64_t n,
                                 const typename Job::state& start, bool checks_first,
                                 status* result) {
  using item = typename Job::item_type;
  const auto memory = detail::make_scratch<wrap_control<item>>(executor, 1);
  wrap_control<item>* const control = memory.data();

  if (n > largest_small_scan && n <= longest_batch && executor.waits()) {
    return gpu::scan_by_need(
        executor, wrap_batch<Job>{job, 0, static_cast<int>(n), checks_first, control}, start);
  }
  // The first batch writes before the last is read, so all memory is taken beforehand.
  return executor.run([&](const workspace& space) {
    if (n <= largest_small_scan) {
      space.trace("wrap: small");
      space.launch(scan_small<Job>, 1, small_tile, job, static_cast<int>(n), start, checks_first,
                   control, result);
    } else {
      gpu::enqueue_batches(space, job, n, start, checks_first, executor.waits(), control);
      space.for_each(result != nullptr ? 1 : 0,
                     report_outcome<item>{control, n, checks_first, result});
    }
    return executor.waits() ? space.fetch(control).so_far : typename Job::outcome{start};
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
