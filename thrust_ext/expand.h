#pragma once

#include <thrust_ext/detail/segments/expand.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Writes `values[i]` `counts[i]` times, for each i in turn, and returns the end of what it wrote.
//!
//!     values  a b c
//!     counts  2 0 3   ->   a a c c c
//!
//! The counts are integers of any type, and `values` has an element for each. Throws, before
//! writing anything, `std::invalid_argument` for a negative count, `std::overflow_error` for a
//! total past 2^63 - 1 and `std::length_error` if the output is too short.
template <class Policy, class Counts, class Values, class Output>
Output expand(const thrust::execution_policy<Policy>& policy, Counts counts_first,
              Counts counts_last, Values values, Output out_first, Output out_last) {
  THRUST_EXT_NVTX_RANGE();
  return out_first +
         detail::expand_safely(policy, counts_first, counts_last, values, out_first, out_last);
}

template <class Counts, class Values, class Output>
Output expand(Counts counts_first, Counts counts_last, Values values, Output out_first,
              Output out_last) {
  return thrust_ext::expand(detail::policy_for<Counts, Values, Output>(), counts_first, counts_last,
                            values, out_first, out_last);
}

THRUST_EXT_NAMESPACE_END
