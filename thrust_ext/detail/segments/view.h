// What the public views of segments share, and the library's way into every kind of segments.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/index/ragged.h>
#include <thrust_ext/detail/index/uniform.h>
#ifndef __CUDACC_RTC__
#include <thrust_ext/detail/primitives/transform/stock.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Index>
struct offset_at {
  Index index;
  // The offsets of default-constructed segments, a single 0, are not stored.
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t segment) const {
    return segment == 0 ? 0 : index.offset(segment);
  }
};

template <class Index>
struct count_at {
  Index index;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t segment) const {
    return index.offset(segment + 1) - index.offset(segment);
  }
};

//! The accessors of `segments_ref` and `uniform_segments`; see segments_ref.h.
template <class Derived, class Index>
class segments_view {
 public:
  segments_view() = default;

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const { return index_.segment_count(); }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return index_.item_count(); }
  THRUST_EXT_HOST_DEVICE std::int64_t first_offset() const { return first_offset_; }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    return index_.segment_of(position);
  }
  THRUST_EXT_HOST_DEVICE std::int64_t rank_of(std::int64_t position) const {
    return index_.locate(position).rank;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    return offset_at<Index>{index_}(segment);
  }
  THRUST_EXT_HOST_DEVICE std::int64_t count(std::int64_t segment) const {
    return count_at<Index>{index_}(segment);
  }

#ifndef __CUDACC_RTC__
  THRUST_EXT_HOST_DEVICE auto offsets() const {
    return detail::make_computed_iterator<typename Index::system>(offset_at<Index>{index_});
  }
  THRUST_EXT_HOST_DEVICE auto counts() const {
    return detail::make_computed_iterator<typename Index::system>(count_at<Index>{index_});
  }
#endif

  THRUST_EXT_HOST_DEVICE Derived ref() const { return static_cast<const Derived&>(*this); }

  THRUST_EXT_HOST_DEVICE Derived rebased() const {
    Derived same = ref();
    static_cast<segments_view&>(same).first_offset_ = 0;
    return same;
  }

 protected:
  THRUST_EXT_HOST_DEVICE explicit segments_view(const Index& index) : index_(index) {}

 private:
  friend struct segments_access;

  Index index_;
  std::int64_t first_offset_ = 0;
};

#ifndef __CUDACC_RTC__
struct segments_access {
  template <class Derived, class Index>
  THRUST_EXT_HOST_DEVICE static Index index(const segments_view<Derived, Index>& view) {
    return view.index_;
  }

  template <class Ref, class Index>
  static Ref make_ref(const Index& index, std::int64_t first_offset) {
    Ref made;
    made.index_ = index;
    made.first_offset_ = first_offset;
    return made;
  }

  //! `build(allocate)` returns a `built_index`.
  template <class Owner, class Allocator, class Build>
  static Owner make_owner(const Allocator& allocator, const Build& build) {
    return Owner(allocator, build);
  }
};

//! The index of any kind of segments.
THRUST_EXT_EITHER_SIDE
template <class Segments>
THRUST_EXT_HOST_DEVICE auto index_of(const Segments& runs)
    -> decltype(segments_access::index(runs.ref())) {
  return segments_access::index(runs.ref());
}

template <class Segments>
using index_t = decltype(detail::index_of(std::declval<const Segments&>()));

// nvcc before 12.9 can garble a member type of a `decltype`, unless a class stands between.
template <class Index>
struct index_system {
  using type = typename Index::system;
};

template <class Segments>
using segments_system_t = typename index_system<index_t<Segments>>::type;

//! The index, for a call that takes items by position.
template <class Segments>
index_t<Segments> index_for_items(const Segments& runs) {
  if (runs.first_offset() != 0) {
    detail::fail<std::invalid_argument>(
        "the offsets of these segments start at ", runs.first_offset(),
        ", so it is unclear where their items are. Pass items + s.first_offset(), or items if they "
        "already start there, and s.rebased()");
  }
  return detail::index_of(runs);
}

//! The policy of a call on segments that was given none.
template <class Segments, class... Iterators>
auto policy_on() {
  return detail::policy_for_systems<segments_system_t<Segments>, system_t<Iterators>...>();
}
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
