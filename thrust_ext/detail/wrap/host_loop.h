// The defining loop on one CPU thread, in stretches that each take the form that suits the data
// there.
#pragma once

#include <thrust_ext/detail/wrap/loop.h>
#include <thrust_ext/detail/wrap/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Takes a scan, unless it has failed, on through items [first, last); `first` is a multiple of 32.
template <class Job>
typename Job::outcome run_serially(const Job& job, std::int64_t first, std::int64_t last,
                                   typename Job::outcome so_far) {
  // Sums of 128 bits take three times as long, so they are kept for the stretches that need them.
  using item = typename Job::item_type;
  using sum = std::conditional_t<std::is_integral_v<item>, std::int64_t, item>;
  for (; first < last && !so_far.failed(); first += host_stretch) {
    const auto length = static_cast<int>(lesser<std::int64_t>(last - first, host_stretch));
    so_far = job.from(first).template run<sum>(so_far.state, length);
    so_far.unfit_position += so_far.failed() ? first : 0;
  }
  return so_far;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
