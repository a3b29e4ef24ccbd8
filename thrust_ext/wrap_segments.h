#pragma once

#include <thrust_ext/detail/wrap/dispatch.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/wrap_rule.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Allocator>
inline constexpr bool is_wrap_state_v = false;

template <class T>
inline constexpr bool is_wrap_state_v<wrap_state<T>> = true;

template <class Items, class Allocator>
constexpr bool require_cuttable() {
  static_assert(!is_wrap_state_v<Allocator>,
                "thrust_ext: wrap_segments takes no wrap_state; only wrap_scan carries one on");
  return !is_wrap_state_v<Allocator> && detail::require_summable<Items>();
}

template <class Policy, class Keys, class Items, class Rule, class Allocator>
auto find_segments(const thrust::execution_policy<Policy>& policy, Keys keys, Items items,
                   std::int64_t n, const Rule& rule, std::optional<std::int64_t> limit,
                   const Allocator& allocator) {
  return detail::make_marked_segments<detail::require_cuttable<Items, Allocator>()>(
      policy, allocator, n, limit, [&](auto& executor, const start_bitmap& starts) {
        detail::mark_heads(executor, keys, detail::unwrap(items),
                           detail::make_step<costed_t<value_t<Items>, Rule>>(rule), starts);
      });
}

}  // namespace detail

//! The segments that `wrap_scan` would sum, without the sums: batches under a budget.
//!
//!     7 6 2 2 5 5 8 4, threshold 20   ->   offsets  0 4 7 8
//!
//! The items are integers of up to 64 bits, `float` or `double`. `rule` is a number, or from
//! wrap_rule.h.
template <class Policy, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>, detail::if_allocator<Allocator> = 0>
auto wrap_segments(const thrust::execution_policy<Policy>& policy, Items first, Items last,
                   const Rule& rule, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::find_segments(policy, detail::no_keys{}, first, detail::length_of(first, last),
                               rule, std::nullopt, allocator);
}

template <class Policy, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>>
auto wrap_segments(const thrust::execution_policy<Policy>& policy, Items first, Items last,
                   const Rule& rule, at_most limit, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::find_segments(policy, detail::no_keys{}, first, detail::length_of(first, last),
                               rule, limit.count, allocator);
}

template <class Items, class Rule, class... Rest>
auto wrap_segments(Items first, Items last, const Rule& rule, const Rest&... rest) {
  return thrust_ext::wrap_segments(detail::policy_for<Items>(), first, last, rule, rest...);
}

//! `wrap_segments` in which a key that is not `==` to the one before also starts a segment.
template <class Policy, class Keys, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>, detail::if_allocator<Allocator> = 0>
auto wrap_segments_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                          Keys keys_last, Items values, const Rule& rule,
                          const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::find_segments(policy, keys_first, values, detail::length_of(keys_first, keys_last),
                               rule, std::nullopt, allocator);
}

template <class Policy, class Keys, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>>
auto wrap_segments_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                          Keys keys_last, Items values, const Rule& rule, at_most limit,
                          const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::find_segments(policy, keys_first, values, detail::length_of(keys_first, keys_last),
                               rule, limit.count, allocator);
}

template <class Keys, class Items, class Rule, class... Rest>
auto wrap_segments_by_key(Keys keys_first, Keys keys_last, Items values, const Rule& rule,
                          const Rest&... rest) {
  return thrust_ext::wrap_segments_by_key(detail::policy_for<Keys, Items>(), keys_first, keys_last,
                                          values, rule, rest...);
}

THRUST_EXT_NAMESPACE_END
