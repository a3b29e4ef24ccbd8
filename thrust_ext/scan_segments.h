// Scans within each segment, with the operations and the sums of `reduce_segments`. `items` and
// `out` each have `runs.item_count()` elements, and `out` may be `items`. Each call returns the end
// of its output.
#pragma once

#include <thrust_ext/detail/segments/fold.h>
#include <thrust_ext/segments.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Each item combined with those before it in its segment.
//!
//!     items   3 1 2 5 4
//!     counts  3 0 2       ->   3 4 6 5 9
template <class Policy, class Items, class Segments, class Output,
          class Operation = ::cuda::std::plus<>, class = detail::index_t<Segments>>
Output inclusive_scan_segments(const thrust::execution_policy<Policy>& policy, Items items,
                               const Segments& runs, Output out,
                               Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::scan_by_segment<detail::fold_kind::inclusive_scan>(
      policy, items, detail::index_for_items(runs), out,
      detail::make_fold<detail::value_t<Items>, Output>(detail::no_init{}, operation));
}

template <class Items, class Segments, class Output, class Operation = ::cuda::std::plus<>,
          class = detail::index_t<Segments>>
Output inclusive_scan_segments(Items items, const Segments& runs, Output out,
                               Operation operation = Operation()) {
  return thrust_ext::inclusive_scan_segments(detail::policy_on<Segments, Items, Output>(), items,
                                             runs, out, operation);
}

//! `init` combined with the items before each in its segment.
//!
//!     items   3 1 2 5 4
//!     counts  3 0 2, init 0   ->   0 3 4 0 5
template <class Policy, class Items, class Segments, class Output, class T,
          class Operation = ::cuda::std::plus<>, class = detail::index_t<Segments>>
Output exclusive_scan_segments(const thrust::execution_policy<Policy>& policy, Items items,
                               const Segments& runs, Output out, T init,
                               Operation operation = Operation()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::scan_by_segment<detail::fold_kind::exclusive_scan>(
      policy, items, detail::index_for_items(runs), out,
      detail::make_fold<detail::value_t<Items>, Output>(init, operation));
}

template <class Items, class Segments, class Output, class T, class Operation = ::cuda::std::plus<>,
          class = detail::index_t<Segments>>
Output exclusive_scan_segments(Items items, const Segments& runs, Output out, T init,
                               Operation operation = Operation()) {
  return thrust_ext::exclusive_scan_segments(detail::policy_on<Segments, Items, Output>(), items,
                                             runs, out, init, operation);
}

THRUST_EXT_NAMESPACE_END
