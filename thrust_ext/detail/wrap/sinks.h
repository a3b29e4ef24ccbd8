// What a wrap-around scan can write: its sums, its heads, or nothing.
#pragma once

#include <thrust_ext/detail/core/sums.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Receives the running sums.
template <class Output, class Item>
struct sum_sink {
  static constexpr bool takes_sums = true;
  using value_type = result_t<Output, wide_sum_t<Item>>;

  Output out;
  bool writes = true;  // or only checks

  THRUST_EXT_HOST_DEVICE sum_sink from(std::int64_t position) const {
    return {out + position, writes};
  }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int position, Sum sum, bool /*starts*/) const {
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

//! The same job, but for sums that are only checked.
template <class Job>
THRUST_EXT_HOST_DEVICE Job only_checking(Job job) {
  if constexpr (Job::sink_type::takes_sums) {
    job.sink.writes = false;
  }
  return job;
}

//! Receives a bit for each item that starts a segment. Passes start on word boundaries, and store
//! every word that they reach.
struct head_sink {
  static constexpr bool takes_sums = false;
  using value_type = char;

  std::uint32_t* words;

  THRUST_EXT_HOST_DEVICE head_sink from(std::int64_t position) const {
    return {words + (position / 32)};
  }

  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int position, Sum /*sum*/, bool starts) const {
    std::uint32_t& word = words[position / 32];
    word = (position % 32 == 0 ? 0 : word) | (std::uint32_t{starts} << (position % 32));
    return true;
  }
};

//! For passes that only want the state.
struct no_sink {
  THRUST_EXT_HOST_DEVICE static no_sink from(std::int64_t /*position*/) { return {}; }
  template <class Sum>
  THRUST_EXT_HOST_DEVICE bool put(int /*position*/, Sum /*sum*/, bool /*starts*/) const {
    return true;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
