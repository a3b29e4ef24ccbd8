// The defining loop on one CPU thread, in runs that each take the form that suits the data there.
#pragma once

#include <thrust_ext/detail/wrap/loop.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Long enough to hide the choice of a form.
inline constexpr int host_run = 4096;
//! The choice follows the open segment's count, averaged over about this many runs.
inline constexpr int runs_averaged = 8;
//! Counts are limited to this, so that one long segment is soon forgotten.
inline constexpr std::int64_t largest_averaged_count = 256;

//! Takes a scan, unless it has failed, on through items [first, last); `first` is a multiple of 32.
template <class Job>
typename Job::outcome run_serially(const Job& job, std::int64_t first, std::int64_t last,
                                   typename Job::outcome so_far) {
  const auto open_count = [&] { return lesser(so_far.state.count, largest_averaged_count); };
  std::int64_t usual = runs_averaged * open_count();
  for (; first < last && !so_far.failed(); first += host_run) {
    const auto length = static_cast<int>(lesser<std::int64_t>(last - first, host_run));
    so_far = job.from(first).run(so_far.state, length, usual / runs_averaged);
    so_far.unfit_position += so_far.failed() ? first : 0;
    usual += open_count() - (usual / runs_averaged);
  }
  return so_far;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
