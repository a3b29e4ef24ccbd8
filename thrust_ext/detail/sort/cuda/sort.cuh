// Chooses how to sort on the GPU, from the types, the size and the keys' ranges.
#pragma once

#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/sort/cuda/direct.cuh>
#include <thrust_ext/detail/sort/cuda/merge.cuh>
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/sort/cuda/radix.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {


template <class Keys, class KeyColumns, class ValueColumns, class Index>
void enqueue_apply(const workspace& space, const sort_request<Keys, KeyColumns, ValueColumns>& request,
                   const Index* order) {
  enqueue_move_rows(space, request.columns(), request.size, [&](const workspace&) { return order; });
}

template <class Keys, class Indices, class Index>
void enqueue_apply(const workspace& space, const argsort_request<Keys, Indices>& request,
                   const Index* order) {
  space.for_each(request.size, write_index<Index, Indices>{order, request.indices});
}

template <class Request>
inline constexpr bool may_sort_directly_v = false;
template <class Key, class ValueColumns>
inline constexpr bool may_sort_directly_v<sort_request<Key*, ::cuda::std::tuple<Key*>, ValueColumns>> =
    is_direct_key_v<Key>;

//! Makes the calls that an order object makes on a key, for `require_device_code`.
struct use_fields {
  template <class... Parts>
  __device__ void operator()(const Parts&... parts) const {
    (use(parts), ...);
  }

  template <class Key>
  __device__ void use(const Key& key) const {
    if constexpr (!std::is_same_v<plain_t<Key>, Key>) {
      use(plain<Key>::get(key));
    } else if constexpr (key_traits<Key>::is_tuple) {
      ::cuda::std::apply(*this, key);
    } else if constexpr (!has_code_v<Key>) {
      static_cast<void>(key < key);
    }
  }
};

//! `ranges` holds all keys, if they have codes.
template <bool MayWait, class Request, class Compare, class Ranges>
void enqueue_sort(workspace space, const Request& request, const Compare& compare,
                  [[maybe_unused]] const Ranges& ranges) {
  using keys = decltype(Request::keys);
  using key = value_t<keys>;
  const std::int64_t n = request.size;
  require_device_code<true, std::conditional_t<is_order_v<Compare>, use_fields, Compare>, const key,
                      const key>();
  if constexpr (!is_radix_sortable_v<Compare, key>) {
    with_index_type(n, [&](auto index) {
      const auto* const order = merge_order<decltype(index)>(space, request.keys, n, compare);
      enqueue_apply(space, request, order);
    });
  } else {
    const packed_keys<keys, Compare> packed{request.keys, key_packing<key, Compare>(ranges)};
    if constexpr (may_sort_directly_v<Request>) {
      // Wide keys gain more from sorting only their leading bits.
      const int bits = direct_bits(ranges);
      const bool refines = MayWait && n >= fewest_rows_to_refine && bits > 48;
      if (bits > 0 && n <= UINT32_MAX && !refines) {
        enqueue_direct_sort<Compare::descends(0)>(space, request.keys, request.value_columns, n, bits);
        return;
      }
    }
    if constexpr (key_traits<key>::is_tuple && key_traits<key>::bits > 32) {
      // Each radix pass is a launch, which is most of the cost of a small sort.
      const int bits = packed.packing.bits();
      if ((bits > 32 && n < fewest_rows_to_find_ranges<key_traits<key>::bits>) ||
          (bits > 64 && n < fewest_rows_to_refine)) {
        const auto* const order = merge_packed(space, packed, n);
        enqueue_apply(space, request, order);
        return;
      }
    }
    with_index_type(n, [&](auto index) {
      const auto* const order = radix_permutation<decltype(index), MayWait>(space, packed, n);
      enqueue_apply(space, request, order);
    });
  }
}

template <class Order, class Executor, class Keys>
code_ranges<value_t<Keys>> ranges_worth_finding(Executor& executor, Keys keys, std::int64_t n) {
  using key = value_t<Keys>;
  if (n < fewest_rows_to_find_ranges<key_traits<key>::bits>) {
    return full_ranges<key>();
  }
  // A lone float column is always read, to learn whether it has NaNs.
  if (n >= fewest_rows_to_sample && !std::is_floating_point_v<key>) {
    const key_packing<key, Order> sampled(
        find_ranges<Order>(executor, keys, n, {n / range_sample_size}));
    // Keys of several words must also fill the leading one, or sorting by that would leave ties.
    const int spare = key_traits<key>::bits - sampled.bits();
    if (spare <
        (key_traits<key>::bits <= 32 ? ((key_traits<key>::bits - 1) % radix_pass_bits) + 1 : 2)) {
      return full_ranges<key>();
    }
  }
  return find_ranges<Order>(executor, keys, n);
}

template <class Policy, class Request, class Compare>
void sort_rows(executor<Policy>& executor, const Request& request, const Compare& compare) {
  const auto sort = [&](const auto& ranges) {
    run_with_scratch(
        executor, [&](const workspace& space) { enqueue_sort<true>(space, request, compare, ranges); });
  };
  if constexpr (is_radix_sortable_v<Compare, value_t<decltype(Request::keys)>>) {
    sort(ranges_worth_finding<Compare>(executor, request.keys, request.size));
  } else {
    sort(nullptr);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
