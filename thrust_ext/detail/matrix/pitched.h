// The lines of padded storage.
#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/segmented.h>

#include <thrust/memory.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator>
struct pitched_contents {
  static constexpr contents_kind kind = contents_kind::plain;
  using system = system_t<Iterator>;
  using element = std::remove_pointer_t<unwrapped_t<Iterator>>;
  using byte = std::conditional_t<std::is_const_v<element>, const char, char>;
  //! A raw pointer, or the Thrust pointer that yields this iterator's kind of reference.
  using pointer = decltype(&std::declval<reference_t<Iterator>&>());

  element* first = nullptr;
  std::int64_t pitch = 0;

  THRUST_EXT_HOST_DEVICE byte* line(std::int64_t number) const {
    return reinterpret_cast<byte*>(first) + (number * pitch);
  }
  THRUST_EXT_HOST_DEVICE pointer operator()(std::int64_t number) const {
    return pointer(reinterpret_cast<element*>(line(number)));
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    constexpr auto size = static_cast<std::int64_t>(sizeof(element));
    const std::int64_t skipped = part.first - (part.first_segment * part.longest);
    const std::int64_t bytes =
        ((part.segment_count - 1) * (pitch - (part.longest * size))) + (part.count * size);
    visit(line(part.first_segment) + (skipped * size), bytes,
          walk{walk::shape::pitched, {part.longest, pitch, skipped, size}});
  }
};

template <class Element>
void check_pitch(int128 pitch, std::int64_t line_count, std::int64_t line_length) {
  const int128 line_bytes = int128{line_length} * sizeof(Element);
  if (pitch < line_bytes) {
    detail::fail<std::invalid_argument>("a pitch of ", pitch, " bytes is shorter than a line of ",
                                        line_bytes, " bytes");
  }
  if (pitch % alignof(Element) != 0) {
    detail::fail<std::invalid_argument>("a pitch of ", pitch,
                                        " bytes is not a multiple of the element's alignment, ",
                                        alignof(Element));
  }
  if (pitch > INT64_MAX || pitch * line_count > INT64_MAX) {
    detail::fail<std::overflow_error>(line_count, " lines with a pitch of ", pitch,
                                      " bytes take more than 2^63 - 1 bytes");
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
