// From the arguments of a public builder to a `segments`.
#pragma once

#include <thrust_ext/detail/segments/sorted_ids.h>
#include <thrust_ext/detail/segments/view.h>
#include <thrust_ext/detail/system/owned_array.h>

#include <optional>

THRUST_EXT_NAMESPACE_BEGIN

template <class System, class Allocator>
class segments;
struct at_most;
namespace detail {

//! A builder's last argument is an allocator unless it is a size.
template <class Allocator>
using if_allocator = std::enable_if_t<
    !std::is_convertible_v<Allocator, std::int64_t> && !std::is_same_v<Allocator, at_most>, int>;

//! `build(executor, allocate)` returns a `built_index`, and is compiled only if `IsValid`.
template <bool IsValid, class... Outputs, class Policy, class Allocator, class Build>
auto make_segments(const thrust::execution_policy<Policy>& policy, const Allocator& allocator,
                   const Build& build) {
  if constexpr (IsValid) {
    using owner = segments<policy_system_t<Policy>, Allocator>;
    auto executor = detail::make_executor<Outputs...>(policy);
    return segments_access::make_owner<owner>(
        detail::for_call(allocator, executor),
        [&](const auto& allocate) { return build(executor, allocate); });
  } else {
    return segments<policy_system_t<Policy>, policy_allocator_t<Policy>>();
  }
}

//! `make_source()` gives a source of counts; see counts.h.
template <class Integers, class Policy, class Allocator, class MakeSource>
auto make_counted_segments(const thrust::execution_policy<Policy>& policy,
                           const Allocator& allocator, std::optional<std::int64_t> item_count,
                           const MakeSource& make_source) {
  return detail::make_segments<detail::require_integers<Integers>()>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        if (!item_count) {
          detail::require_waiting(executor, "the number of items",
                                  "pass the item_count after first and last");
        }
        const total_rule rule =
            item_count ? total_rule{fault_kind::wrong_total,
                                    detail::non_negative("the item count", *item_count)}
                       : total_rule{};
        return detail::index_from_counts(executor, make_source(), rule, allocate);
      });
}

template <class Policy, class Counts, class Allocator>
auto make_from_counts(const thrust::execution_policy<Policy>& policy, Counts first, Counts last,
                      std::optional<std::int64_t> item_count, const Allocator& allocator) {
  return detail::make_counted_segments<Counts>(policy, allocator, item_count, [&] {
    return given_counts<unwrapped_t<Counts>>{detail::unwrap(first), detail::length_of(first, last)};
  });
}

template <class Policy, class Offsets, class Allocator>
auto make_from_offsets(const thrust::execution_policy<Policy>& policy, Offsets first, Offsets last,
                       std::optional<std::int64_t> item_count, const Allocator& allocator) {
  if (detail::length_of(first, last) == 0) {
    detail::fail<std::invalid_argument>("there are no offsets; n segments need n + 1");
  }
  return detail::make_counted_segments<Offsets>(policy, allocator, item_count, [&] {
    return offset_distances<unwrapped_t<Offsets>>{detail::unwrap(first),
                                                  detail::length_of(first, last) - 1};
  });
}

//! `mark(executor, bitmap)` starts setting a bit for each of `n` items that starts a segment.
template <bool IsValid, class Policy, class Allocator, class Mark>
auto make_marked_segments(const thrust::execution_policy<Policy>& policy,
                          const Allocator& allocator, std::int64_t n,
                          std::optional<std::int64_t> limit, const Mark& mark) {
  return detail::make_segments<IsValid>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        return detail::index_from_starts(
            executor, n, limit, [&](const start_bitmap& starts) { mark(executor, starts); },
            allocate);
      });
}

template <class Policy, class Flags, class Allocator>
auto make_from_flags(const thrust::execution_policy<Policy>& policy, Flags first, Flags last,
                     std::optional<std::int64_t> limit, const Allocator& allocator) {
  return detail::make_marked_segments<true>(policy, allocator, detail::length_of(first, last),
                                            limit, [&](auto& executor, const start_bitmap& starts) {
                                              detail::mark_changes(executor, detail::unwrap(first),
                                                                   is_set{}, starts);
                                            });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
