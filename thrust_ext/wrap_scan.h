#pragma once

#include <thrust_ext/detail/wrap/dispatch.h>
#include <thrust_ext/wrap_rule.h>

THRUST_EXT_NAMESPACE_BEGIN

//! Scans one chunk of a stream: starts from `state` and leaves in it the segment still open, so
//! that the chunks together give what one scan would. A throw leaves `state` as it was.
template <class Policy, class Items, class Output, class Rule, class T>
Output wrap_scan(const thrust::execution_policy<Policy>& policy, Items first, Items last,
                 Output out, const Rule& rule, wrap_state<T>& state) {
  THRUST_EXT_NVTX_RANGE();
  constexpr bool matches = std::is_same_v<T, detail::value_t<Items>>;
  static_assert(matches, "thrust_ext: the T of wrap_state<T> must be the input's value type");
  if constexpr (matches) {
    return detail::scan_sums(policy, detail::no_keys{}, first, detail::length_of(first, last), out,
                             rule, &state);
  } else {
    return out;
  }
}

template <class Items, class Output, class Rule, class T>
Output wrap_scan(Items first, Items last, Output out, const Rule& rule, wrap_state<T>& state) {
  return thrust_ext::wrap_scan(detail::policy_for<Items, Output>(), first, last, out, rule, state);
}

//! Running sums that restart as `rule` says: a number, `wrap_before(t)` or `wrap_after(t)`. Returns
//! the end of `out`, which may be `first`.
//!
//!     7 6 2 2 5 5 8 4, threshold 20   ->   7 13 15 17 | 5 10 18 | 4
//!
//! The items are integers of up to 64 bits, `float` or `double`, and `out` has room for as many.
//! The result is exactly that of the serial loop, bit for bit. Throws `std::overflow_error` for a
//! sum that the output type cannot hold; `out` may then be part-written, but the input is as it
//! was.
template <class Policy, class Items, class Output, class Rule>
Output wrap_scan(const thrust::execution_policy<Policy>& policy, Items first, Items last,
                 Output out, const Rule& rule) {
  THRUST_EXT_NVTX_RANGE();
  return detail::scan_sums(policy, detail::no_keys{}, first, detail::length_of(first, last), out,
                           rule, nullptr);
}

template <class Items, class Output, class Rule>
Output wrap_scan(Items first, Items last, Output out, const Rule& rule) {
  return thrust_ext::wrap_scan(detail::policy_for<Items, Output>(), first, last, out, rule);
}

//! `wrap_scan` in which a key that is not `==` to the one before also starts a segment.
template <class Policy, class Keys, class Items, class Output, class Rule>
Output wrap_scan_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                        Keys keys_last, Items values, Output out, const Rule& rule) {
  THRUST_EXT_NVTX_RANGE();
  return detail::scan_sums(policy, keys_first, values, detail::length_of(keys_first, keys_last),
                           out, rule, nullptr);
}

template <class Keys, class Items, class Output, class Rule>
Output wrap_scan_by_key(Keys keys_first, Keys keys_last, Items values, Output out,
                        const Rule& rule) {
  return thrust_ext::wrap_scan_by_key(detail::policy_for<Keys, Items, Output>(), keys_first,
                                      keys_last, values, out, rule);
}

THRUST_EXT_NAMESPACE_END
