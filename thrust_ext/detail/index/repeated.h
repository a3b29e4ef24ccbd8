// Another index, over and over; see interface.h. The columns of a column-major matrix are divided
// so.
#pragma once

#include <thrust_ext/detail/core/divisor.h>
#include <thrust_ext/detail/index/interface.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Index>
class repeated_index {
 public:
  using system = typename Index::system;

  repeated_index(const Index& index, std::int64_t times)
      : index_(index),
        times_(times),
        items_(index.item_count()),
        segments_(index.segment_count()) {}

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const {
    return index_.segment_count() * times_;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return index_.item_count() * times_; }
  THRUST_EXT_HOST_DEVICE std::int64_t longest() const { return index_.longest(); }
  THRUST_EXT_HOST_DEVICE bool may_have_empty() const { return index_.may_have_empty(); }
  THRUST_EXT_HOST_DEVICE static bool has_ordinals() { return false; }
  THRUST_EXT_HOST_DEVICE static std::int64_t segment_of_ordinal(std::int64_t ordinal) {
    return ordinal;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    const auto [time, own] = segments_.divide(segment);
    return (time * index_.item_count()) + index_.offset(own);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    const auto [time, own] = items_.divide(position);
    return (time * index_.segment_count()) + index_.segment_of(own);
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_after(std::int64_t segment) const {
    return segment_of(offset(segment + 1));
  }

  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_at(std::int64_t position) const {
    const std::int64_t own = items_.remainder(position);
    return own + N <= index_.item_count() ? index_.template starts_at<N>(own)
                                          : detail::walk_starts<N>(*this, position);
  }

 private:
  Index index_;
  std::int64_t times_;
  divisor items_;
  divisor segments_;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
