// What the segment and matrix reductions share: the default accumulator, and the choice of system.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/primitives/fold/host.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/fold/cuda/items.cuh>
#endif

#include <cuda/std/functional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Without an `init`, numbers are summed in the wider of the item and output types.
template <class Item, class Result,
          bool = std::is_arithmetic_v<Item> && std::is_arithmetic_v<Result>>
struct default_accumulator {
  using type = Item;
};

template <class Item, class Result>
struct default_accumulator<Item, Result, true> : std::common_type<Item, Result> {};

template <class Items, class Output>
using accumulator_t = typename default_accumulator<value_t<Items>, value_t<Output>>::type;

template <class Policy, class Items, class Offsets, class Output, class T, class Operation>
Output reduce_between(const thrust::execution_policy<Policy>& policy, Items items,
                      std::int64_t item_count, Offsets offsets, std::int64_t segment_count,
                      Output out, const T& init, const Operation& operation) {
  if constexpr (require_writable<Output, T>()) {
    using job = reduce_job<decltype(detail::unwrap(items)), Offsets, decltype(detail::unwrap(out)),
                           T, Operation>;
    if (item_count > INT64_MAX - segment_count) {
      fail<std::overflow_error>(item_count, " items and ", segment_count,
                                " results together pass 2^63 - 1");
    }
    auto executor = make_executor(policy);
    if (segment_count > 0) {
      reduce_by_tiles(executor, job{detail::unwrap(items),
                                    detail::unwrap(out),
                                    init,
                                    {operation},
                                    offsets,
                                    segment_count,
                                    item_count + segment_count});
    }
  }
  return out + segment_count;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
