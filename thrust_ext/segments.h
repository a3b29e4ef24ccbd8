#pragma once

#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/segments/dispatch.h>
#include <thrust_ext/detail/system/owned_array.h>
#include <thrust_ext/detail/segments/index_layout.h>

#include <thrust/copy.h>
#ifdef __CUDACC__
#include <thrust/system/cuda/memory.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct default_allocator {
  using type = std::allocator<std::int64_t>;
};

#ifdef __CUDACC__
template <>
struct default_allocator<thrust::cuda::tag> {
  using type = thrust::cuda::allocator<std::int64_t>;
};
#endif

template <class Policy>
using policy_allocator_t = typename default_allocator<policy_system_t<Policy>>::type;

template <class... Iterators>
using allocator_for_t = policy_allocator_t<decltype(policy_for<Iterators...>())>;

struct segments_access;

}  // namespace detail

//! A division of the positions 0 to `item_count()` into consecutive segments, some of which may be
//! empty, with an index that finds a position's segment in constant time.
//!
//! Takes at most 64 bytes a segment plus 4 KiB, whatever the total. Iterators over it stay valid
//! when it is moved, until it is destroyed or assigned to.
template <class System, class Allocator = typename detail::default_allocator<System>::type>
class segments {
 public:
  //! No segments and no items, which is also what a move leaves behind.
  segments() = default;
  segments(segments&& other) noexcept : parts_(std::exchange(other.parts_, {})) {}

  segments& operator=(segments&& other) noexcept {
    parts_ = std::exchange(other.parts_, {});
    return *this;
  }

  std::int64_t segment_count() const { return parts_.segment_count; }
  std::int64_t item_count() const { return parts_.item_count; }

  std::size_t memory_bytes() const {
    return parts_.offsets.bytes() + parts_.cells.bytes() + parts_.non_empty.bytes();
  }

  //! An iterator to the `segment_count() + 1` offsets, from 0 to `item_count()`.
  auto offsets() const& {
    return detail::make_computed_iterator<System>(detail::offset_at<System>{view().offsets});
  }

  //! An iterator to the `segment_count()` lengths.
  auto counts() const& {
    return detail::make_computed_iterator<System>(detail::count_at<System>{view().offsets});
  }

  void offsets() const&& = delete;  // the iterator would outlive its segments
  void counts() const&& = delete;   // the iterator would outlive its segments

 private:
  friend struct detail::segments_access;

  template <class T>
  using array = detail::owned_array<T, Allocator>;

  struct parts {
    array<std::int64_t> offsets;
    array<std::uint64_t> cells;
    array<std::uint32_t> non_empty;
    std::int64_t segment_count = 0;
    std::int64_t item_count = 0;
    detail::index_layout layout{};
  };

  detail::segment_view<System> view() const {
    return {{parts_.offsets.data()},
            {parts_.cells.data()},
            {parts_.non_empty.data()},
            parts_.layout.shift,
            parts_.layout.has_rank_words};
  }

  template <class Executor>
  void build_index(Executor& executor, const Allocator& allocator) {
    const std::int64_t* const offsets = parts_.offsets.data();
    const detail::index_layout layout = detail::choose_index(segment_count(), item_count());
    parts_.layout = layout;
    parts_.cells = {layout.cell_count, allocator};
    if (layout.has_rank_words) {
      const std::int64_t starts = list_non_empty(executor, allocator);
      executor.for_each(
          layout.cell_count,
          detail::build_rank_word{{offsets, parts_.non_empty.data()}, starts, parts_.cells.data()});
    } else {
      executor.for_each(
          layout.cell_count,
          detail::build_directory_entry{{offsets}, segment_count(), layout, parts_.cells.data()});
    }
    executor.wait();
  }

  //! Returns the number of non-empty segments, and keeps a list of them unless that is all.
  template <class Executor>
  std::int64_t list_non_empty(Executor& executor, const Allocator& allocator) {
    const auto list = detail::make_scratch<std::uint32_t>(executor, segment_count());
    const thrust::counting_iterator<std::uint32_t, thrust::use_default, thrust::use_default,
                                    std::int64_t>
        ids(0);
    const std::int64_t count =
        thrust::copy_if(executor.policy(), ids, ids + segment_count(), list.data(),
                        detail::is_non_empty{parts_.offsets.data()}) -
        list.data();
    if (count < segment_count()) {
      parts_.non_empty = {count, allocator};
      executor.for_each(count, detail::copy_one<const std::uint32_t*, std::uint32_t>{
                                   list.data(), parts_.non_empty.data()});
      executor.wait();
    }
    return count;
  }

  parts parts_;
};

using device_segments = segments<thrust::device_system_tag>;
using host_segments = segments<thrust::host_system_tag>;

namespace detail {

//! The library's way into `segments`.
struct segments_access {
  template <class System, class Allocator>
  static segment_view<System> view(const segments<System, Allocator>& runs) {
    return runs.view();
  }

  //! `fill(offsets)` writes `count + 1` checked offsets.
  template <class Policy, class Executor, class Allocator, class Fill>
  static auto build(Executor& executor, std::int64_t count, const Allocator& allocator, Fill fill) {
    segments<policy_system_t<Policy>, Allocator> runs;
    // No allocator grants 2^63 - 1 offsets, so limiting the size loses nothing.
    runs.parts_.offsets = {lesser<std::int64_t>(count, INT64_MAX - 1) + 1, allocator};
    fill(runs.parts_.offsets.data());
    runs.parts_.segment_count = count;
    runs.parts_.item_count = executor.fetch(runs.parts_.offsets.data() + count);
    runs.build_index(executor, allocator);
    return runs;
  }
};

}  // namespace detail

//! Segments with the given lengths, which may be of any integer type and may be 0.
//!
//!     counts  2 0 3   ->   offsets  0 2 2 5
//!
//! Throws `std::invalid_argument` for a negative count and `std::overflow_error` for a total past
//! 2^63 - 1.
template <class Policy, class Counts, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_counts(const thrust::execution_policy<Policy>& policy, Counts first, Counts last,
                          const Allocator& allocator = Allocator()) {
  const std::int64_t n = detail::length_of(first, last);
  auto executor = detail::make_executor(policy);
  return detail::segments_access::build<Policy>(executor, n, allocator, [&](std::int64_t* offsets) {
    if constexpr (detail::require_integers<Counts>()) {
      detail::offsets_from_counts(executor, detail::unwrap(first), n, offsets);
    }
  });
}

template <class Counts, class Allocator = detail::allocator_for_t<Counts>>
auto segments_from_counts(Counts first, Counts last, const Allocator& allocator = Allocator()) {
  return thrust_ext::segments_from_counts(detail::policy_for<Counts>(), first, last, allocator);
}

//! The n segments between n + 1 offsets, as in CSR and Arrow. The first offset need not be 0;
//! positions count from it.
//!
//! Throws `std::invalid_argument` if the offsets decrease or there are none.
template <class Policy, class Offsets, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_offsets(const thrust::execution_policy<Policy>& policy, Offsets first,
                           Offsets last, const Allocator& allocator = Allocator()) {
  const std::int64_t n = detail::length_of(first, last) - 1;
  if (n < 0) {
    detail::fail<std::invalid_argument>("there are no offsets; n segments need n + 1");
  }
  auto executor = detail::make_executor(policy);
  return detail::segments_access::build<Policy>(executor, n, allocator, [&](std::int64_t* offsets) {
    if constexpr (detail::require_integers<Offsets>()) {
      detail::offsets_from_offsets(executor, detail::unwrap(first), n, offsets);
    }
  });
}

template <class Offsets, class Allocator = detail::allocator_for_t<Offsets>>
auto segments_from_offsets(Offsets first, Offsets last, const Allocator& allocator = Allocator()) {
  return thrust_ext::segments_from_offsets(detail::policy_for<Offsets>(), first, last, allocator);
}

//! Segments from each item's segment id.
//!
//!     ids  0 0 2 2 2, 4 segments   ->   counts  2 0 3 0
//!
//! Throws `std::invalid_argument` for ids that are unsorted or outside [0, segment_count).
template <class Policy, class Ids, class Allocator = detail::policy_allocator_t<Policy>>
auto segments_from_sorted_ids(const thrust::execution_policy<Policy>& policy, Ids first, Ids last,
                              std::int64_t segment_count,
                              const Allocator& allocator = Allocator()) {
  const std::int64_t items = detail::length_of(first, last);
  const std::int64_t n = detail::non_negative("the segment count", segment_count);
  auto executor = detail::make_executor(policy);
  return detail::segments_access::build<Policy>(executor, n, allocator, [&](std::int64_t* offsets) {
    if constexpr (detail::require_integers<Ids>()) {
      detail::offsets_from_ids(executor, detail::unwrap(first), items, n, offsets);
    }
  });
}

template <class Ids, class Allocator = detail::allocator_for_t<Ids>>
auto segments_from_sorted_ids(Ids first, Ids last, std::int64_t segment_count,
                              const Allocator& allocator = Allocator()) {
  return thrust_ext::segments_from_sorted_ids(detail::policy_for<Ids>(), first, last, segment_count,
                                              allocator);
}

THRUST_EXT_NAMESPACE_END
