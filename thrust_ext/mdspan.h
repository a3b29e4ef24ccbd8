// Matrices that are described by a rank-2 `cuda::std::mdspan`.
#pragma once

#include <thrust_ext/pitched_iterator.h>

#include <cuda/std/mdspan>
#if __has_include(<cuda/__mdspan/host_device_accessor.h>)
#include <thrust/device_ptr.h>
#include <cuda/mdspan>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Accessor, class T>
auto typed_for_system(T* first) {
#if __has_include(<cuda/__mdspan/host_device_accessor.h>)
  if constexpr (::cuda::is_device_accessor_v<Accessor>) {
    return thrust::device_pointer_cast(first);
  } else
#endif
  {
    return first;
  }
}

}  // namespace detail

//! Its extents, and the layout in which its lines are contiguous. Throws `std::invalid_argument` if
//! neither its rows nor its columns are.
template <class T, class Extents, class Layout, class Accessor>
matrix_shape shape_of(const ::cuda::std::mdspan<T, Extents, Layout, Accessor>& matrix) {
  static_assert(Extents::rank() == 2, "thrust_ext: a matrix is an mdspan of rank 2");
  const auto rows = static_cast<std::int64_t>(matrix.extent(0));
  const auto columns = static_cast<std::int64_t>(matrix.extent(1));
  if constexpr (std::is_same_v<Layout, ::cuda::std::layout_left>) {
    return thrust_ext::column_major(rows, columns);
  } else {
    // The stride of an extent of 1 says nothing.
    const bool has_rows = matrix.stride(1) == 1 || columns <= 1 || rows == 0;
    if (!has_rows && matrix.stride(0) != 1 && rows > 1) {
      detail::fail<std::invalid_argument>(
          "an mdspan needs contiguous rows or columns, but its strides are ", matrix.stride(0),
          " and ", matrix.stride(1));
    }
    return {rows, columns, has_rows ? layout::row_major : layout::column_major};
  }
}

//! Its elements as a dense range in the order of `shape_of(matrix)`. As for a pointer, that is host
//! memory unless a policy says otherwise or this is a `cuda::device_mdspan`.
template <class T, class Extents, class Layout, class Accessor>
auto make_pitched_iterator(const ::cuda::std::mdspan<T, Extents, Layout, Accessor>& matrix) {
  static_assert(std::is_same_v<typename Accessor::data_handle_type, T*> &&
                    std::is_same_v<typename Accessor::reference, T&>,
                "thrust_ext: this mdspan's accessor does not read plain memory");
  const matrix_shape shape = thrust_ext::shape_of(matrix);
  const std::int64_t stride =
      shape.line_count() > 1 && shape.size() > 0
          ? static_cast<std::int64_t>(matrix.stride(shape.is_row_major() ? 0 : 1))
          : shape.line_length();
  return thrust_ext::make_pitched_iterator(detail::typed_for_system<Accessor>(matrix.data_handle()),
                                           shape, leading_dimension(stride));
}

THRUST_EXT_NAMESPACE_END
