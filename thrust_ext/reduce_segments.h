// One result for each segment. Work is split evenly whatever the lengths, and results repeat bit
// for bit. `runs` is any kind of segments, `items` has `runs.item_count()` elements, and the output
// has room for `runs.segment_count()`. Each call returns the end of its output.
#pragma once

#include <thrust_ext/detail/segments/fold.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! `init` combined with the segment's items in order, so `init` alone for an empty one.
//!
//!     items   1 2 3
//!     counts  2 0 1   ->   3 0 3
//!
//! `operation` must be associative, and need not be commutative. Integer sums are exact. A result
//! that an integer output cannot hold throws `std::overflow_error`. `init` never narrows the items.
template <class Policy, class Items, class Segments, class Output, class T = detail::value_t<Items>,
          class Operation = ::cuda::std::plus<>, class = detail::index_t<Segments>>
Output reduce_segments(const thrust::execution_policy<Policy>& policy, Items items,
                       const Segments& runs, Output out, T init = T(),
                       Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::fold_by_segment<detail::fold_kind::reduction>(
      policy, items, detail::index_for_items(runs), detail::one_column{}, out,
      detail::make_fold<detail::value_t<Items>, Output>(init, operation));
}

template <class Items, class Segments, class Output, class T = detail::value_t<Items>,
          class Operation = ::cuda::std::plus<>, class = detail::index_t<Segments>>
Output reduce_segments(Items items, const Segments& runs, Output out, T init = T(),
                       Operation operation = Operation()) {
  return thrust_ext::reduce_segments(detail::policy_on<Segments, Items, Output>(), items, runs, out,
                                     init, operation);
}

//! The rank of each segment's first least item, or of its first NaN; -1 if it is empty.
//!
//!     items   3 1 2 5 4
//!     counts  3 0 2       ->   1 -1 1
template <class Policy, class Items, class Segments, class Ranks, class = detail::index_t<Segments>>
Ranks argmin_segments(const thrust::execution_policy<Policy>& policy, Items items,
                      const Segments& runs, Ranks ranks) {
  THRUST_EXT_NVTX_RANGE();
  return detail::rank_extremes<false>(policy, items, runs, ranks);
}

template <class Items, class Segments, class Ranks, class = detail::index_t<Segments>>
Ranks argmin_segments(Items items, const Segments& runs, Ranks ranks) {
  return thrust_ext::argmin_segments(detail::policy_on<Segments, Items, Ranks>(), items, runs,
                                     ranks);
}

//! The rank of each segment's first greatest item, or of its first NaN; -1 if it is empty.
//!
//!     items   3 1 2 5 4
//!     counts  3 0 2       ->   0 -1 0
template <class Policy, class Items, class Segments, class Ranks, class = detail::index_t<Segments>>
Ranks argmax_segments(const thrust::execution_policy<Policy>& policy, Items items,
                      const Segments& runs, Ranks ranks) {
  THRUST_EXT_NVTX_RANGE();
  return detail::rank_extremes<true>(policy, items, runs, ranks);
}

template <class Items, class Segments, class Ranks, class = detail::index_t<Segments>>
Ranks argmax_segments(Items items, const Segments& runs, Ranks ranks) {
  return thrust_ext::argmax_segments(detail::policy_on<Segments, Items, Ranks>(), items, runs,
                                     ranks);
}

THRUST_EXT_NAMESPACE_END
