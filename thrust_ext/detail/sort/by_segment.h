// The entries of the sorts and selections within segments, and their choice of system.
#pragma once

#include <thrust_ext/detail/segments/view.h>
#include <thrust_ext/detail/sort/host_segments.h>
#include <thrust_ext/detail/sort/host_select.h>
#include <thrust_ext/detail/sort/rank_table.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/select.cuh>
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

//! Returns false, having written nothing, if the job needs a whole sort.
template <bool IsTop, class Executor, class Keys, class Order, class Table>
bool select_ranks(Executor& executor, const Keys& keys, const Order& order, const Table& table) {
  if constexpr (is_host_executor_v<Executor>) {
    detail::select_on_host<IsTop>(executor, keys, order, table);
    return true;
  } else {
#ifdef __CUDACC__
    if constexpr (key_traits<value_t<Keys>>::bits <= 128) {
      return gpu::select_ranks<IsTop>(executor, keys, order, table);
    }
#endif
    return false;
  }
}

template <bool IsTop, class Executor, class Keys, class Order, class Table>
void fill_rank_table(Executor& executor, const Keys& keys, const Order& order, const Table& table) {
  const std::int64_t n = table.segments.item_count();
  const std::int64_t entries = table.segments.segment_count() * table.k;
  if constexpr (is_radix_sortable_v<Order, value_t<Keys>>) {
    if (n > 0 && !detail::overlap_of(keys, n, table.positions, entries).exists &&
        detail::select_ranks<IsTop>(executor, keys, order, table)) {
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

//! Stands for the ranks of `top_k_segments`.
struct from_the_top {};

//! Writes the positions of k ranks of each segment, from its entry of `ranks` on.
template <class Policy, class Keys, class Segments, class Ranks, class Positions, class Compare>
Positions select_of_each(const thrust::execution_policy<Policy>& policy, Keys keys,
                         const Segments& runs, [[maybe_unused]] Ranks ranks, std::int64_t k,
                         Positions positions, const Compare& compare) {
  constexpr bool is_top = std::is_same_v<Ranks, from_the_top>;
  constexpr bool has_sign = !std::is_unsigned_v<written_index_t<Positions>>;
  static_assert(has_sign,
                "thrust_ext: positions must be signed integers, since a segment of "
                "too few items gets -1");
  using request_type = argsort_request<unwrapped_t<Keys>, unwrapped_t<Positions>>;
  if constexpr (has_sign && detail::require_reachable<Policy, segments_system_t<Segments>>() &&
                detail::require_integers<std::conditional_t<is_top, int*, Ranks>>() &&
                detail::require_sortable<request_type, Compare>()) {
    detail::require_size(runs.segment_count(), detail::non_negative("k", k));
    const request_type request =
        detail::make_argsort_request(keys, keys + runs.item_count(), positions);
    const auto index = detail::index_for_items(runs);
    auto executor = detail::make_executor<Positions>(policy, !is_uniform_v<index_t<Segments>>);
    const auto stored =
        detail::make_scratch<std::int64_t>(executor, is_top ? 0 : runs.segment_count());
    if constexpr (!is_top) {
      executor.for_each(runs.segment_count(),
                        store_rank<unwrapped_t<Ranks>>{detail::unwrap(ranks), stored.data()});
    }
    if (k > 0) {
      detail::fill_rank_table<is_top>(executor, request.keys,
                                      detail::as_order<value_t<Keys>>(compare),
                                      rank_table<index_t<Segments>, unwrapped_t<Positions>>{
                                          index, request.indices, k, stored.data()});
    }
  }
  return positions + (runs.segment_count() * k);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
