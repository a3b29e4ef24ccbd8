// What the checked and `nosync` forms of `expand` share.
#pragma once

#include <thrust_ext/detail/segments/dispatch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Returns the number of items written, if it waits.
template <class Policy, class Counts, class Values, class Output>
std::int64_t expand_safely(const Policy& policy, Counts first, Counts last, Values values,
                           Output out, Output out_last) {
  std::int64_t written = 0;
  if constexpr (detail::require_integers<Counts>() &&
                detail::require_writable<Output, value_t<Values>>()) {
    auto executor = detail::make_executor<Output>(policy);
    // A `nosync` call, whose policy is its executor, leaves the total on the device.
    if constexpr (!std::is_same_v<Policy, decltype(executor)>) {
      detail::require_waiting(
          executor, "where expand ends",
          "copy from make_expand_iterator, over segments_from_counts(first, last, item_count)");
    }
    const std::int64_t n = detail::length_of(first, last);
    const std::int64_t capacity = detail::length_of(out, out_last);
    const auto with_safe = [&](const auto& input, const auto& use) {
      detail::with_safe_input(executor, detail::unwrap(input), n,
                              detail::overlap_of(input, n, out, capacity).exists, use);
    };
    with_safe(first, [&](auto counts) {
      with_safe(values, [&](const auto& safe_values) {
        written = detail::expand_counts(executor, given_counts<decltype(counts)>{counts, n},
                                        safe_values, detail::unwrap(out), capacity);
      });
    });
  }
  return written;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
