// What a wrap-around scan can write: its sums, its heads into a `start_bitmap`, or nothing.
#pragma once

#include <thrust_ext/detail/core/sums.h>
#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Receives the running sums.
template <class Output, class Item>
struct sum_sink {
  using value_type = result_t<Output, wide_sum_t<Item>>;

  Output out;
  bool writes = true;  // or only checks

  THRUST_EXT_HOST_DEVICE sum_sink from(std::int64_t position) const {
    return {out + position, writes};
  }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int position, Sum sum) const {
    value_type result{};
    if (!detail::convert_exactly(sum, result)) {
      return false;
    }
    if (writes) {
      detail::write(out, position, result);
    }
    return true;
  }
};

template <class Sink>
inline constexpr bool takes_sums_v = false;
template <class Output, class Item>
inline constexpr bool takes_sums_v<sum_sink<Output, Item>> = true;

//! Gives a sink what it takes of one item. Returns false if it cannot hold that.
template <class Sink, class Sum>
THRUST_EXT_HOST_DEVICE bool put_step([[maybe_unused]] const Sink& sink,
                                     [[maybe_unused]] int position, [[maybe_unused]] Sum sum,
                                     [[maybe_unused]] bool starts) {
  if constexpr (takes_sums_v<Sink>) {
    return sink.put(position, sum);
  } else if constexpr (std::is_same_v<Sink, start_bitmap>) {
    sink.put(position, starts);
  }
  return true;
}

//! The same job, but for sums that are only checked.
template <class Job>
THRUST_EXT_HOST_DEVICE Job only_checking(Job job) {
  if constexpr (takes_sums_v<typename Job::sink_type>) {
    job.sink.writes = false;
  }
  return job;
}

//! For passes that only want the state.
struct no_sink {
  THRUST_EXT_HOST_DEVICE static no_sink from(std::int64_t /*position*/) { return {}; }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
