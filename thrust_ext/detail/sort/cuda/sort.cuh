// Chooses how to sort on the GPU, from the types, the size and the keys' ranges.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/sort/cuda/direct.cuh>
#include <thrust_ext/detail/sort/cuda/radix.cuh>
#include <thrust_ext/detail/system/cuda/executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Calls `find(executor, permutation)` to fill a permutation, and does with it what the request
//! says.
template <class Index, class Keys, class KeyColumns, class ValueColumns, class Find>
void enqueue_through_permutation(gpu_executor executor,
                                 const sort_request<Keys, KeyColumns, ValueColumns>& request,
                                 const Find& find) {
  auto* const permutation = executor.take<Index>(request.size);
  find(executor, permutation);
  gpu::enqueue_move_rows(executor, request.columns(), request.size,
                         [&](const gpu_executor&) -> const Index* { return permutation; });
}

template <class Index, class Keys, class Indices, class Find>
void enqueue_through_permutation(gpu_executor executor,
                                 const argsort_request<Keys, Indices>& request, const Find& find) {
  if constexpr (std::is_pointer_v<Indices> && sizeof(written_index_t<Indices>) == sizeof(Index)) {
    if (detail::are_apart(request.keys, request.size, request.indices, request.size)) {
      find(executor, reinterpret_cast<Index*>(request.indices));
      return;
    }
  }
  auto* const permutation = executor.take<Index>(request.size);
  find(executor, permutation);
  executor.for_each(request.size, write_index<Index, Indices>{permutation, request.indices});
}

template <class Request, class Compare>
void enqueue_comparison_sort(const gpu_executor& executor, const Request& request,
                             const Compare& compare) {
  const auto sort = [&](const gpu_executor& outer, const auto& rows) {
    gpu::with_order_check(outer, rows, request.size,
                          [&](const gpu_executor& inner, std::uint32_t* broken) {
                            gpu::enqueue_merge_sort(inner, rows, request.size, broken);
                          });
  };
  if constexpr (has_carried_rows_v<Request>) {
    sort(executor, carried_rows<decltype(request.columns()), Compare>{request.columns(), compare});
  } else {
    detail::with_index_type(request.size, [&](auto narrowest) {
      using index = decltype(narrowest);
      gpu::enqueue_through_permutation<index>(
          executor, request, [&](const gpu_executor& inner, index* permutation) {
            sort(inner, numbered_rows<decltype(Request::keys), index, Compare>{
                            {request.keys, compare}, permutation});
          });
    });
  }
}

template <class Request>
inline constexpr bool may_sort_directly_v = false;
template <class Key, class ValueColumns>
inline constexpr bool
    may_sort_directly_v<sort_request<Key*, ::cuda::std::tuple<Key*>, ValueColumns>> =
        has_code_v<Key> && !is_fp8_v<Key>;

//! For keys with codes, all of which `ranges` holds.
template <class Order, class Request, class Key>
void enqueue_coded_sort(const gpu_executor& executor, const Request& request,
                        const code_ranges<Key>& ranges, bool may_wait) {
  const std::int64_t n = request.size;
  if constexpr (may_sort_directly_v<Request>) {
    const direct_plan plan = gpu::plan_direct_sort(ranges, n, may_wait);
    // Setting NaNs aside takes a wait.
    if (!plan.may_hold_nan || plan.merges || may_wait) {
      gpu::enqueue_direct_sort<Order::descends(0)>(executor, plan, n, request.keys,
                                                   request.value_columns);
      return;
    }
  }
  if constexpr (!may_sort_directly_v<Request> || is_real_v<Key>) {
    detail::with_index_type(n, [&](auto narrowest) {
      using index = decltype(narrowest);
      gpu::enqueue_through_permutation<index>(
          executor, request, [&](const gpu_executor& inner, index* permutation) {
            gpu::enqueue_packed_sort(inner, detail::pack_keys<Order>(request.keys, ranges), n,
                                     may_wait, permutation);
          });
    });
  }
}

template <class Order, class Keys>
code_ranges<value_t<Keys>> ranges_worth_finding(gpu_executor& executor, Keys keys, std::int64_t n,
                                                bool may_sort_directly) {
  using key = value_t<Keys>;
  if (n < fewest_rows_to_find_ranges<key> || !executor.may_wait()) {
    return detail::full_ranges<key>();
  }
  // Floats that are sorted where they lie are always read, to learn whether they have NaNs.
  if (n >= fewest_rows_to_sample && !(is_real_v<key> && may_sort_directly)) {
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

template <class Request, class Compare, class Hint>
void sort_rows(gpu_executor& executor, const Request& request, const Compare& compare,
               [[maybe_unused]] const Hint& hint) {
  using key = value_t<decltype(Request::keys)>;
  detail::require_key_comparison<true, Compare, key>();
  if constexpr (is_radix_sortable_v<Compare, key>) {
    const code_ranges<key> ranges = [&] {
      if constexpr (!std::is_same_v<Hint, no_hint>) {
        return detail::ranges_within<key, Compare>(hint.least, hint.greatest);
      } else {
        return gpu::ranges_worth_finding<Compare>(executor, request.keys, request.size,
                                                  may_sort_directly_v<Request>);
      }
    }();
    executor.reserve([&](const gpu_executor& inner) {
      gpu::enqueue_coded_sort<Compare>(inner, request, ranges, executor.may_wait());
    });
  } else {
    executor.reserve(
        [&](const gpu_executor& inner) { gpu::enqueue_comparison_sort(inner, request, compare); });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
