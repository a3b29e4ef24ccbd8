// Segments that own no memory. Every iterator and algorithm that takes `segments` takes these too.
//
// NVRTC compiles this header, with only libcu++ on its include path and with `--device-int128`. The
// views then lack `offsets()` and `counts()`.
#pragma once

#include <thrust_ext/detail/segments/view.h>

THRUST_EXT_NAMESPACE_BEGIN

//! A trivially copyable view of `segments`, for your own kernels and function objects. Valid while
//! its owner lives, and safe as a temporary.
//!
//! It has the owner's accessors and, on host and device, `segment_of(position)`,
//! `rank_of(position)`, `offset(segment)` and `count(segment)`.
template <class System>
class segments_ref
    : public detail::segments_view<segments_ref<System>, detail::ragged_index<System>> {};

using device_segments_ref = segments_ref<thrust::device_system_tag>;
using host_segments_ref = segments_ref<thrust::host_system_tag>;

//! `count` segments of `length` items each, such as the rows of a matrix. Has the accessors of
//! `segments_ref`, takes no memory and suits any system.
class uniform_segments : public detail::segments_view<uniform_segments, detail::uniform_index> {
 public:
  uniform_segments() = default;

  //! Throws `std::invalid_argument` for a negative number and `std::overflow_error` for more than
  //! 2^63 - 1 items. In device code those trap.
  THRUST_EXT_HOST_DEVICE uniform_segments(std::int64_t count, std::int64_t length)
      : segments_view(detail::uniform_index(detail::non_negative("the segment count", count),
                                            detail::non_negative("the segment length", length))) {
    detail::require_size(count, length);
  }
};

THRUST_EXT_NAMESPACE_END
