// The entries of the sorts within segments and of top-k, and their choice of system.
#pragma once

#include <thrust_ext/detail/segments/view.h>
#include <thrust_ext/detail/sort/host_segments.h>
#include <thrust_ext/detail/sort/top_k.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/top_k.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Executor, class Request, class Order, class Index>
void sort_within(Executor& executor, const Request& request, const Order& order,
                 const Index& index) {
  if (request.size == 0) {
    return;
  }
  if constexpr (is_host_executor_v<Executor>) {
    detail::sort_segments_on_host(executor, request, order, index);
  } else {
#ifdef __CUDACC__
    gpu::sort_segments(executor, request, order, index);
#endif
  }
}

template <class Policy, class Request, class Segments, class Compare>
void sort_each(const thrust::execution_policy<Policy>& policy, const Request& request,
               const Segments& runs, const Compare& compare) {
  if constexpr (detail::require_reachable<Policy, segments_system_t<Segments>>() &&
                detail::require_sortable<Request, Compare>()) {
    const auto index = detail::index_for_items(runs);
    auto executor = detail::make_executor<decltype(request.columns())>(
        policy, !is_uniform_v<index_t<Segments>>);
    detail::sort_within(executor, request,
                        detail::as_order<value_t<decltype(Request::keys)>>(compare), index);
  }
}

template <class Executor, class Keys, class Order, class Table>
void fill_top_table(Executor& executor, const Keys& keys, const Order& order, const Table& table) {
  const std::int64_t n = table.segments.item_count();
  const std::int64_t entries = table.segments.segment_count() * table.k;
  if constexpr (is_radix_sortable_v<Order, value_t<Keys>>) {
    if (n > 0 && table.k <= largest_selected_k &&
        !detail::overlap_of(keys, n, table.positions, entries).exists) {
      THRUST_EXT_TRACE("top k: selected");
      if constexpr (is_host_executor_v<Executor>) {
        detail::with_keys_at_hand(executor, keys, n, [&](const auto& stored) {
          detail::select_top_k_on_host(executor, stored, order, table);
        });
      } else {
#ifdef __CUDACC__
        gpu::select_top_k(executor, keys, order, table);
#endif
      }
      return;
    }
  }
  detail::with_index_type(n, [&](auto index) {
    const auto permutation = detail::make_scratch<decltype(index)>(executor, n);
    detail::sort_within(executor,
                        argsort_request<Keys, decltype(index)*>{keys, permutation.data(), n}, order,
                        table.segments);
    table.fill_from(executor, permutation.data());
    executor.finish();
  });
}

template <class Policy, class Keys, class Segments, class Positions, class Compare>
Positions top_of_each(const thrust::execution_policy<Policy>& policy, Keys keys,
                      const Segments& runs, std::int64_t k, Positions positions,
                      const Compare& compare) {
  constexpr bool has_sign = !std::is_unsigned_v<written_index_t<Positions>>;
  static_assert(has_sign,
                "thrust_ext: positions must be signed integers, since a segment of "
                "fewer than k items gets -1");
  using request_type = argsort_request<unwrapped_t<Keys>, unwrapped_t<Positions>>;
  if constexpr (has_sign && detail::require_reachable<Policy, segments_system_t<Segments>>() &&
                detail::require_sortable<request_type, Compare>()) {
    detail::require_size(runs.segment_count(), detail::non_negative("k", k));
    const request_type request =
        detail::make_argsort_request(keys, keys + runs.item_count(), positions);
    const top_table<index_t<Segments>, unwrapped_t<Positions>> table{detail::index_for_items(runs),
                                                                     request.indices, k};
    auto executor = detail::make_executor<Positions>(policy, !is_uniform_v<index_t<Segments>>);
    if (k > 0) {
      detail::fill_top_table(executor, request.keys, detail::as_order<value_t<Keys>>(compare),
                             table);
    }
  }
  return positions + (runs.segment_count() * k);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
