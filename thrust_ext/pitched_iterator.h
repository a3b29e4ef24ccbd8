#pragma once

#include <thrust_ext/detail/matrix/pitched.h>
#include <thrust_ext/detail/primitives/transform/stock.h>
#include <thrust_ext/matrix_shape.h>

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
  detail::check_pitch<detail::value_t<Pointer>>(pitch.value, shape.line_count(),
                                                shape.line_length());
  return detail::make_segmented_iterator<true>(
      detail::pitched_contents<Pointer>{detail::unwrap(first),
                                        static_cast<std::int64_t>(pitch.value)},
      detail::uniform_index(shape.line_count(), shape.line_length()));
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
