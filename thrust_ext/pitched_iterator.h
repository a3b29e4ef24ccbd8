#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/matrix_shape.h>

#include <thrust/memory.h>

THRUST_EXT_NAMESPACE_BEGIN

//! The distance from one line of a matrix to the next in bytes, as `cudaMallocPitch` gives it.
struct pitch_bytes {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit pitch_bytes(Integer bytes) : value(bytes) {}
  detail::int128 value;
};

//! The distance from one line of a matrix to the next in elements, as BLAS gives it.
struct leading_dimension {
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit leading_dimension(Integer elements) : value(elements) {}
  detail::int128 value;
};

namespace detail {

template <class Iterator>
struct pitched_access {
  using value_type = value_t<Iterator>;
  using reference = reference_t<Iterator>;
  using system = system_t<Iterator>;
  using element = std::remove_pointer_t<decltype(detail::unwrap(std::declval<Iterator>()))>;
  using byte = std::conditional_t<std::is_const_v<element>, const char, char>;

  element* first = nullptr;
  divisor line_length;
  std::int64_t padding_bytes = 0;

  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    byte* const address =
        reinterpret_cast<byte*>(first + i) + (line_length.wide_quotient(i) * padding_bytes);
    // A raw pointer, or the Thrust pointer that yields this iterator's kind of reference.
    using pointer = decltype(&std::declval<reference&>());
    return *pointer(reinterpret_cast<element*>(address));
  }
};

}  // namespace detail

//! Padded storage as a dense range in storage order. The padding is never read or written.
//!
//!     a b c . d e f ., row_major(2, 3), a pitch of 4 elements   ->   a b c d e f
//!
//! `first` is a pointer or a contiguous iterator. Lazy, and writable if `first` is. Throws
//! `std::invalid_argument` if the pitch is shorter than a line or not a multiple of the element's
//! alignment, and `std::overflow_error` if the storage would pass 2^63 - 1 bytes.
template <class Pointer>
auto make_pitched_iterator(Pointer first, const matrix_shape& shape, pitch_bytes pitch) {
  static_assert(thrust::is_contiguous_iterator_v<Pointer>,
                "thrust_ext: pitched storage needs a pointer or a contiguous iterator");
  using access = detail::pitched_access<Pointer>;
  using value = detail::value_t<Pointer>;

  const detail::int128 line_bytes = detail::int128{shape.line_length()} * sizeof(value);
  if (pitch.value < line_bytes) {
    detail::fail<std::invalid_argument>("a pitch of ", pitch.value,
                                        " bytes is shorter than a line of ", line_bytes, " bytes");
  }
  if (pitch.value % alignof(value) != 0) {
    detail::fail<std::invalid_argument>("a pitch of ", pitch.value,
                                        " bytes is not a multiple of the element's alignment, ",
                                        alignof(value));
  }
  if (pitch.value > INT64_MAX || pitch.value * shape.line_count() > INT64_MAX) {
    detail::fail<std::overflow_error>(shape.line_count(), " lines with a pitch of ", pitch.value,
                                      " bytes take more than 2^63 - 1 bytes");
  }
  return detail::indexed_iterator<access>(
      access{detail::unwrap(first), detail::divisor(shape.line_length()),
             static_cast<std::int64_t>(pitch.value - line_bytes)});
}

template <class Pointer>
auto make_pitched_iterator(Pointer first, const matrix_shape& shape, leading_dimension dimension) {
  pitch_bytes pitch(0);
  pitch.value = dimension.value * sizeof(detail::value_t<Pointer>);
  return thrust_ext::make_pitched_iterator(first, shape, pitch);
}

template <class Pointer, class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
void make_pitched_iterator(Pointer, const matrix_shape&,
                           Number say_pitch_bytes_or_leading_dimension) = delete;

THRUST_EXT_NAMESPACE_END
