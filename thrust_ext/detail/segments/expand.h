// What the checked and `nosync` forms of `expand` share.
#pragma once

#include <thrust_ext/detail/segments/dispatch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Counts, class Values, class Output>
constexpr bool require_expandable() {
  return detail::require_integers<Counts>() && detail::require_writable<Output, value_t<Values>>();
}

template <class Executor, class Counts, class Values, class Output>
status expand_safely(Executor& executor, const Counts& counts, std::int64_t n, const Values& values,
                     const Output& out, std::int64_t capacity, const tile_sums& sums,
                     status* result) {
  status found;
  const auto is_at_risk = [&](const auto& input) {
    return detail::overlap_of(input, n, out, capacity).exists;
  };
  detail::with_safe_input(executor, counts, n, is_at_risk(counts), [&](auto safe_counts) {
    detail::with_safe_input(executor, values, n, is_at_risk(values), [&](const auto& safe_values) {
      found = detail::expand_counts(executor, given_counts<decltype(safe_counts)>{safe_counts, n},
                                    sums, safe_values, out, capacity, result);
    });
  });
  return found;
}

//! Returns the number of items written, or throws.
template <class Executor, class Counts, class Values, class Output>
std::int64_t expand_checked(Executor& executor, const Counts& counts, std::int64_t n,
                            const Values& values, const Output& out, std::int64_t capacity) {
  const summed_counts<Executor> summed(executor, n);
  const auto result = detail::make_scratch<status>(executor, 1);
  const status found = detail::expand_safely(executor, counts, n, values, out, capacity,
                                             summed.sums(), result.data());

  if (found.code == error::output_too_short) {
    detail::fail<std::length_error>(
        "the counts add up to ", executor.fetch(&summed.sums().ends[summed.sums().tiles - 1].items),
        " but the output holds ", capacity, "; the first count that does not fit is ", found.value,
        " at position ", found.position);
  }
  if (found.code != error::none) {
    detail::fail_count(found.position, detail::fetch_element(executor, counts, found.position));
  }
  return found.written;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
