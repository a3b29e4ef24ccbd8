#pragma once

#include <thrust_ext/detail/reduce_tiles.h>
#include <thrust_ext/segments.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/cuda/reduce_tiles.cuh>
#endif

#include <cuda/std/functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Without an `init`, numbers are summed in the wider of the item and output types.
template <class Item, class Result, bool = std::is_arithmetic_v<Item> && std::is_arithmetic_v<Result>>
struct default_accumulator {
  using type = Item;
};

template <class Item, class Result>
struct default_accumulator<Item, Result, true> : std::common_type<Item, Result> {};

template <class Items, class Output>
using accumulator_t = typename default_accumulator<value_t<Items>, value_t<Output>>::type;

}  // namespace detail

//! One result per segment: `init` combined with the segment's items in order, so `init` alone for an
//! empty one. Returns the end of `out`.
//!
//!     items   1 2 3
//!     counts  2 0 1   ->   3 0 3
//!
//! `operation` must be associative, and need not be commutative. As in `thrust::reduce`, results are
//! accumulated in the type of `init`. Work is split evenly whatever the segments' lengths.
template <class Policy, class Items, class System, class Allocator, class Output,
          class T = detail::accumulator_t<Items, Output>, class Operation = ::cuda::std::plus<>>
Output reduce_segments(const thrust::execution_policy<Policy>& policy, Items items,
                       const segments<System, Allocator>& runs, Output out, T init = T(),
                       Operation operation = Operation()) {
  if constexpr (detail::require_writable<Output, T>()) {
    using job = detail::reduce_job<decltype(detail::unwrap(items)), decltype(detail::unwrap(out)), T, Operation>;
    if (runs.item_count() > INT64_MAX - runs.segment_count()) {
      detail::fail<std::overflow_error>(runs.item_count(), " items and ", runs.segment_count(),
                                        " segments together pass 2^63 - 1");
    }
    auto executor = detail::make_executor(policy);
    reduce_by_tiles(executor, job{detail::unwrap(items), detail::unwrap(out), init, {operation},
                                  detail::segments_access::view(runs).offsets.data,
                                  runs.segment_count(), runs.item_count() + runs.segment_count()});
  }
  return out + runs.segment_count();
}

template <class Items, class System, class Allocator, class Output,
          class T = detail::accumulator_t<Items, Output>, class Operation = ::cuda::std::plus<>>
Output reduce_segments(Items items, const segments<System, Allocator>& runs, Output out, T init = T(),
                       Operation operation = Operation()) {
  return thrust_ext::reduce_segments(
      detail::policy_for_systems<detail::system_t<Items>, System, detail::system_t<Output>>(), items,
      runs, out, init, operation);
}

THRUST_EXT_NAMESPACE_END
