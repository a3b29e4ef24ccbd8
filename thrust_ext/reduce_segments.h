#pragma once

#include <thrust_ext/detail/primitives/fold/dispatch.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! One result per segment: `init` combined with the segment's items in order, so `init` alone for
//! an empty one. Returns the end of `out`.
//!
//!     items   1 2 3
//!     counts  2 0 1   ->   3 0 3
//!
//! `operation` must be associative, and need not be commutative. As in `thrust::reduce`, results
//! are accumulated in the type of `init`. Work is split evenly whatever the segments' lengths.
template <class Policy, class Items, class System, class Allocator, class Output,
          class T = detail::accumulator_t<Items, Output>, class Operation = ::cuda::std::plus<>>
Output reduce_segments(const thrust::execution_policy<Policy>& policy, Items items,
                       const segments<System, Allocator>& runs, Output out, T init = T(),
                       Operation operation = Operation()) {
  return detail::reduce_between(policy, items, runs.item_count(),
                                detail::segments_access::view(runs).offsets.data,
                                runs.segment_count(), out, init, operation);
}

template <class Items, class System, class Allocator, class Output,
          class T = detail::accumulator_t<Items, Output>, class Operation = ::cuda::std::plus<>>
Output reduce_segments(Items items, const segments<System, Allocator>& runs, Output out,
                       T init = T(), Operation operation = Operation()) {
  return thrust_ext::reduce_segments(
      detail::policy_for_systems<detail::system_t<Items>, System, detail::system_t<Output>>(),
      items, runs, out, init, operation);
}

THRUST_EXT_NAMESPACE_END
