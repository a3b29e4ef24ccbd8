// The defining loop on one CPU thread, in runs that each take the form that suits the data there.
#pragma once

#include <thrust_ext/detail/wrap/loop.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Long enough to hide the choice of a form, and short enough to follow changes in the data.
inline constexpr int host_run = 1024;

//! Whether a run of these 64-bit items sums to less than 2^60, as one of 32-bit items does.
template <class Items>
bool are_small(const Items& items, int length) {
  constexpr std::uint64_t bound = (std::uint64_t{1} << 59) / host_run;
  constexpr std::uint64_t below_zero = std::is_signed_v<value_t<Items>> ? bound : 0;
  std::uint64_t bits = 0;
  for (int i = 0; i < length; ++i) {
    bits |= static_cast<std::uint64_t>(detail::read(items, i)) + below_zero;
  }
  return bits < 2 * bound;
}

//! Sums of 128 bits take three times as long, so they are kept for the runs that need them.
template <class Job>
typename Job::outcome run_narrowly(const Job& job, const typename Job::state& start, int length) {
  if constexpr (std::is_same_v<run_sum_t<typename Job::item_type>, int128>) {
    if (detail::are_small(job.items, length)) {
      return job.template run<std::int64_t>(start, length);
    }
  }
  return job.run(start, length);
}

//! Takes a scan, unless it has failed, on through items [first, last); `first` is a multiple of 32.
template <class Job>
typename Job::outcome run_serially(const Job& job, std::int64_t first, std::int64_t last,
                                   typename Job::outcome so_far) {
  for (; first < last && !so_far.failed(); first += host_run) {
    const auto length = static_cast<int>(lesser<std::int64_t>(last - first, host_run));
    so_far = run_narrowly(job.from(first), so_far.state, length);
    so_far.unfit_position += so_far.failed() ? first : 0;
  }
  return so_far;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
