// Chooses how to sort on the GPU, from the types, the size and the keys' ranges.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/sort/cuda/direct.cuh>
#include <thrust_ext/detail/sort/cuda/merge.cuh>
#include <thrust_ext/detail/sort/cuda/radix.cuh>
#include <thrust_ext/detail/system/cuda/nosync_executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Keys, class KeyColumns, class ValueColumns, class Index>
void enqueue_apply(const workspace& space,
                   const sort_request<Keys, KeyColumns, ValueColumns>& request,
                   const Index* permutation) {
  gpu::enqueue_move_rows(space, request.columns(), request.size,
                         [&](const workspace&) { return permutation; });
}

template <class Keys, class Indices, class Index>
void enqueue_apply(const workspace& space, const argsort_request<Keys, Indices>& request,
                   const Index* permutation) {
  space.for_each(request.size, write_index<Index, Indices>{permutation, request.indices});
}

template <class Request>
inline constexpr bool may_sort_directly_v = false;
template <class Key, class ValueColumns>
inline constexpr bool
    may_sort_directly_v<sort_request<Key*, ::cuda::std::tuple<Key*>, ValueColumns>> =
        is_direct_key_v<Key>;

//! `ranges` holds all keys, if they have codes.
template <class Executor, class Request, class Compare, class Ranges>
void enqueue_sort(const Executor& executor, workspace space, const Request& request,
                  const Compare& compare, [[maybe_unused]] const Ranges& ranges) {
  using keys = decltype(Request::keys);
  using key = value_t<keys>;
  const std::int64_t n = request.size;
  detail::require_key_comparison<true, Compare, key>();
  if constexpr (!is_radix_sortable_v<Compare, key>) {
    detail::with_index_type(n, [&](auto index) {
      auto* const permutation =
          gpu::merge_permutation<decltype(index)>(space, request.keys, n, compare);
      gpu::require_permutation(space, permutation, n, executor.waits());
      gpu::enqueue_apply(space, request, permutation);
    });
  } else {
    const packed_keys<keys, Compare> packed{request.keys, key_packing<key, Compare>(ranges)};
    if constexpr (may_sort_directly_v<Request>) {
      // Wide keys gain more from sorting only their leading bits.
      const int bits = gpu::direct_bits(ranges);
      const bool refines = executor.may_wait() && n >= fewest_rows_to_refine && bits > 48;
      if (bits > 0 && n <= UINT32_MAX && !refines) {
        gpu::enqueue_direct_sort<Compare::descends(0)>(space, request.keys, request.value_columns,
                                                       n, bits);
        return;
      }
    }
    if constexpr (key_traits<key>::is_tuple && key_traits<key>::bits > 32) {
      // Each radix pass is a launch, which is most of the cost of a small sort.
      const int bits = packed.packing.bits();
      if ((bits > 32 && n < fewest_rows_to_find_ranges<key_traits<key>::bits>) ||
          (bits > 64 && n < fewest_rows_to_refine)) {
        const auto* const permutation = gpu::merge_packed(space, packed, n);
        gpu::enqueue_apply(space, request, permutation);
        return;
      }
    }
    detail::with_index_type(n, [&](auto index) {
      const auto* const permutation =
          gpu::radix_permutation<decltype(index)>(space, packed, n, executor.may_wait());
      gpu::enqueue_apply(space, request, permutation);
    });
  }
}

template <class Order, class Executor, class Keys>
code_ranges<value_t<Keys>> ranges_worth_finding(Executor& executor, Keys keys, std::int64_t n) {
  using key = value_t<Keys>;
  if (n < fewest_rows_to_find_ranges<key_traits<key>::bits>) {
    return detail::full_ranges<key>();
  }
  // A lone float column is always read, to learn whether it has NaNs.
  if (n >= fewest_rows_to_sample && !std::is_floating_point_v<key>) {
    const key_packing<key, Order> sampled(
        detail::find_ranges<Order>(executor, keys, n, {n / range_sample_size}));
    // Keys of several words must also fill the leading one, or sorting by that would leave ties.
    const int spare = key_traits<key>::bits - sampled.bits();
    if (spare <
        (key_traits<key>::bits <= 32 ? ((key_traits<key>::bits - 1) % radix_pass_bits) + 1 : 2)) {
      return detail::full_ranges<key>();
    }
  }
  THRUST_EXT_TRACE("sort: ranges");
  return detail::find_ranges<Order>(executor, keys, n);
}

//! The one entry of the checked and `nosync` sorts. `hint` has a `least` and a `greatest` key, or
//! is `no_hint`.
template <class Executor, class Request, class Compare, class Hint>
void sort_rows(Executor& executor, const Request& request, const Compare& compare,
               [[maybe_unused]] const Hint& hint) {
  using key = value_t<decltype(Request::keys)>;
  const auto ranges = [&] {
    if constexpr (!is_radix_sortable_v<Compare, key>) {
      return nullptr;
    } else if constexpr (!std::is_same_v<Hint, no_hint>) {
      return detail::ranges_within<key, Compare>(hint.least, hint.greatest);
    } else if constexpr (is_nosync_v<Executor>) {
      return detail::full_ranges<key>();
    } else {
      return executor.may_wait()
                 ? gpu::ranges_worth_finding<Compare>(executor, request.keys, request.size)
                 : detail::full_ranges<key>();
    }
  }();
  executor.run([&](const workspace& space) {
    gpu::enqueue_sort(executor, space, request, compare, ranges);
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
