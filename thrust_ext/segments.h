#pragma once

#include <thrust_ext/detail/keys/equality.h>
#include <thrust_ext/detail/segments/builders.h>
#include <thrust_ext/segments_ref.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Keys, class Allocator>
auto make_from_keys(const thrust::execution_policy<Policy>& policy, Keys first, Keys last,
                    std::optional<std::int64_t> limit, const Allocator& allocator) {
  return detail::make_marked_segments<true>(policy, allocator, detail::length_of(first, last),
                                            limit, [&](auto& executor, const start_bitmap& starts) {
                                              detail::mark_key_changes<equality::of_order>(
                                                  executor, first, starts);
                                            });
}

}  // namespace detail

//! A division of the positions 0 to `item_count()` into consecutive segments, some of which may be
//! empty, with an index that finds a position's segment in constant time.
//!
//! Takes at most 64 bytes a segment plus 4 KiB, whatever the total. Iterators and views of it stay
//! valid when it is moved, until it is destroyed or assigned to. With the default allocator that
//! waits for all work of the current CUDA context, and of the one that built it, unless it was
//! built under a `pipeline`.
template <class System, class Allocator = typename detail::default_allocator<System>::type>
class segments {
 public:
  //! No segments and no items, which is also what a move leaves behind.
  segments() = default;
  segments(segments&& other) noexcept
      : memory_(std::move(other.memory_)), ref_(std::exchange(other.ref_, {})) {}

  segments& operator=(segments&& other) noexcept {
    memory_ = std::exchange(other.memory_, {});
    ref_ = std::exchange(other.ref_, {});
    return *this;
  }

  std::int64_t segment_count() const { return ref_.segment_count(); }
  std::int64_t item_count() const { return ref_.item_count(); }
  std::size_t memory_bytes() const { return memory_.bytes(); }

  //! The first of the offsets that it was built from, or 0. Positions count from there.
  std::int64_t first_offset() const { return ref_.first_offset(); }

  //! An iterator to the `segment_count() + 1` offsets, from 0 to `item_count()`.
  auto offsets() const& { return ref_.offsets(); }

  //! An iterator to the `segment_count()` lengths.
  auto counts() const& { return ref_.counts(); }

  segments_ref<System> ref() const& { return ref_; }

  //! A view whose `first_offset()` is 0, for items that start at the first segment.
  segments_ref<System> rebased() const& { return ref_.rebased(); }

  // These would outlive their segments.
  void offsets() const&& = delete;
  void counts() const&& = delete;
  void ref() const&& = delete;
  void rebased() const&& = delete;

 private:
  friend struct detail::segments_access;

  template <class Build>
  segments(const Allocator& allocator, const Build& build) {
    const detail::built_index built = build([&](std::int64_t words) {
      memory_ = {words, allocator};
      return memory_.data();
    });
    THRUST_EXT_TRACE(built.layout.has_start_words ? "segments: start words"
                                                  : "segments: directory");
    ref_ = detail::segments_access::make_ref<segments_ref<System>>(built.layout.index<System>(),
                                                                   built.first_offset);
  }

  detail::owned_array<std::int64_t, System, Allocator> memory_;
  segments_ref<System> ref_;
};

using device_segments = segments<thrust::device_system_tag>;
using host_segments = segments<thrust::host_system_tag>;

//! After the other arguments of a builder that would have to count its segments: the result has
//! exactly `count`, of which the last ones are empty. If there are more, that is
//! `std::length_error`.
struct at_most {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit at_most(Integer segments) : count(static_cast<std::int64_t>(segments)) {}

  std::int64_t count;
};

// Every builder copies what it needs from its range, of random-access iterators. Its last argument
// may be an allocator of the system's memory: one of bytes, or one that can be rebound. Without a
// policy it runs where its iterators say.

//! Segments with the given lengths, which may be of any integer type and may be 0.
//!
//!     counts  2 0 3   ->   offsets  0 2 2 5
//!
//! Throws `std::invalid_argument` for a negative count and `std::overflow_error` for a total past
//! 2^63 - 1.
template <class Policy, class Counts, class Allocator = detail::policy_allocator_t<Policy>,
          detail::if_allocator<Allocator> = 0>
auto segments_from_counts(const thrust::execution_policy<Policy>& policy, Counts first, Counts last,
                          const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_counts(policy, first, last, std::nullopt, allocator);
}

//! For a caller who knows the total. Another total is `std::invalid_argument`.
template <class Policy, class Counts, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_counts(const thrust::execution_policy<Policy>& policy, Counts first, Counts last,
                          std::int64_t item_count, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_counts(policy, first, last, item_count, allocator);
}

template <class Counts, class... Rest>
auto segments_from_counts(Counts first, Counts last, const Rest&... rest) {
  return thrust_ext::segments_from_counts(detail::policy_for<Counts>(), first, last, rest...);
}

//! The n segments between n + 1 offsets of any integer type, as in CSR and Arrow. The first offset
//! need not be 0; positions count from it, and calls that take items then need `rebased()`.
//!
//! Throws `std::invalid_argument` if the offsets decrease or there are none.
template <class Policy, class Offsets, class Allocator = detail::policy_allocator_t<Policy>,
          detail::if_allocator<Allocator> = 0>
auto segments_from_offsets(const thrust::execution_policy<Policy>& policy, Offsets first,
                           Offsets last, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_offsets(policy, first, last, std::nullopt, allocator);
}

//! For a caller who knows the total. Another total, or a first offset that is not 0, is
//! `std::invalid_argument`.
template <class Policy, class Offsets, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_offsets(const thrust::execution_policy<Policy>& policy, Offsets first,
                           Offsets last, std::int64_t item_count,
                           const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_offsets(policy, first, last, item_count, allocator);
}

template <class Offsets, class... Rest>
auto segments_from_offsets(Offsets first, Offsets last, const Rest&... rest) {
  return thrust_ext::segments_from_offsets(detail::policy_for<Offsets>(), first, last, rest...);
}

//! Segments from each item's segment id, of any integer type.
//!
//!     ids  0 0 2 2 2, 4 segments   ->   counts  2 0 3 0
//!
//! Throws `std::invalid_argument` for ids that are unsorted or outside [0, segment_count).
template <class Policy, class Ids, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_sorted_ids(const thrust::execution_policy<Policy>& policy, Ids first, Ids last,
                              std::int64_t segment_count,
                              const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  const std::int64_t items = detail::length_of(first, last);
  const std::int64_t n = detail::non_negative("the segment count", segment_count);
  return detail::make_segments<detail::require_integers<Ids>()>(
      policy, allocator, [&](auto& executor, const auto& allocate) {
        return detail::index_from_ids(executor, detail::unwrap(first), items, n, allocate);
      });
}

template <class Ids, class... Rest>
auto segments_from_sorted_ids(Ids first, Ids last, std::int64_t segment_count,
                              const Rest&... rest) {
  return thrust_ext::segments_from_sorted_ids(detail::policy_for<Ids>(), first, last, segment_count,
                                              rest...);
}

//! One segment for each stretch of equal keys, which have `<` or `==`, and may be a `zip`. Equal is
//! as the sort's order has it: NaNs are one group, and so are -0.0 and +0.0. Group k's key is
//! `first[s.offsets()[k]]`.
//!
//!     keys  4 4 9 4   ->   offsets  0 2 3 4
template <class Policy, class Keys, class Allocator = detail::policy_allocator_t<Policy>,
          detail::if_allocator<Allocator> = 0>
auto segments_from_keys(const thrust::execution_policy<Policy>& policy, Keys first, Keys last,
                        const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_keys(policy, first, last, std::nullopt, allocator);
}

//!     keys  4 4 9, at_most{4}   ->   counts  2 1 0 0
template <class Policy, class Keys, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_keys(const thrust::execution_policy<Policy>& policy, Keys first, Keys last,
                        at_most limit, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_keys(policy, first, last, limit.count, allocator);
}

template <class Keys, class... Rest>
auto segments_from_keys(Keys first, Keys last, const Rest&... rest) {
  return thrust_ext::segments_from_keys(detail::policy_for<Keys>(), first, last, rest...);
}

//! A segment starts at position 0, and at every flag that converts to `true`.
//!
//!     flags  0 0 1 1 0   ->   offsets  0 2 3 5
template <class Policy, class Flags, class Allocator = detail::policy_allocator_t<Policy>,
          detail::if_allocator<Allocator> = 0>
auto segments_from_flags(const thrust::execution_policy<Policy>& policy, Flags first, Flags last,
                         const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_flags(policy, first, last, std::nullopt, allocator);
}

template <class Policy, class Flags, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_flags(const thrust::execution_policy<Policy>& policy, Flags first, Flags last,
                         at_most limit, const Allocator& allocator = Allocator()) {
  THRUST_EXT_NVTX_RANGE();
  return detail::make_from_flags(policy, first, last, limit.count, allocator);
}

template <class Flags, class... Rest>
auto segments_from_flags(Flags first, Flags last, const Rest&... rest) {
  return thrust_ext::segments_from_flags(detail::policy_for<Flags>(), first, last, rest...);
}

THRUST_EXT_NAMESPACE_END
