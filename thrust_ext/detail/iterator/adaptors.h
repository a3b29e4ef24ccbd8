// What each stock iterator is made of, those of Thrust, libcu++ and the standard library alike.
// Whatever looks inside a stock iterator reads this description, and names no adaptor itself.
#pragma once

#include <thrust_ext/detail/core/traits.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_input_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#if THRUST_VERSION >= 300000
#include <thrust/iterator/offset_iterator.h>
#endif
#if THRUST_VERSION >= 300100
#include <cuda/iterator>
#endif

#include <iterator>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
struct private_access;
}  // namespace detail
THRUST_EXT_NAMESPACE_END

// These show their parts only to other instances of their template.
THRUST_NAMESPACE_BEGIN
template <>
class permutation_iterator<thrust_ext::detail::private_access, void> {
 public:
  template <class Gather>
  static auto elements_of(const Gather& gather) {
    return gather.m_element_iterator;
  }
};
THRUST_NAMESPACE_END

#if THRUST_VERSION >= 300200
template <>
class cuda::zip_transform_iterator<thrust_ext::detail::private_access> {
 public:
  template <class Iterator>
  static auto parts(const Iterator& items) {
    return items.__iters();
  }
};
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! What position i of an adaptor is, given the iterators that are its `parts`.
enum class adaptor_kind : std::uint8_t {
  unknown,    //!< It is no stock adaptor, and has no `parts`.
  generator,  //!< A function of i alone. There are no parts.
  zip,        //!< The tuple of `part[i]`, for each part.
  transform,  //!< `part[i]` of each part, read or written through a function that may read
              //!< anything.
  reverse,    //!< `base[-1 - i]`, of the one part.
  strided,    //!< `base[i * stride()]`, of the one part.
  gather,     //!< `base[indices[i]]`, of the two parts.
};

//! `adaptor<Iterator>::kind`, and `parts(iterator)` as a `cuda::std::tuple`.
template <class Iterator, class = void>
struct adaptor {
  static constexpr adaptor_kind kind = adaptor_kind::unknown;
};

struct generator_adaptor {
  static constexpr adaptor_kind kind = adaptor_kind::generator;

  template <class Iterator>
  static ::cuda::std::tuple<> parts(const Iterator& /*iterator*/) {
    return {};
  }
};

template <adaptor_kind Kind>
struct adaptor_of_base {
  static constexpr adaptor_kind kind = Kind;

  template <class Iterator>
  static auto parts(const Iterator& iterator) {
    return ::cuda::std::make_tuple(iterator.base());
  }
};

using transform_adaptor = adaptor_of_base<adaptor_kind::transform>;
using reverse_adaptor = adaptor_of_base<adaptor_kind::reverse>;

// clang-format off
template <class... P> struct adaptor<std::move_iterator<P...>> : transform_adaptor {};
template <class... P> struct adaptor<std::reverse_iterator<P...>> : reverse_adaptor {};
template <class... P> struct adaptor<::cuda::std::move_iterator<P...>> : transform_adaptor {};
template <class... P> struct adaptor<::cuda::std::reverse_iterator<P...>> : reverse_adaptor {};
template <class... P> struct adaptor<thrust::counting_iterator<P...>> : generator_adaptor {};
template <class... P> struct adaptor<thrust::discard_iterator<P...>> : generator_adaptor {};
template <class... P> struct adaptor<thrust::transform_iterator<P...>> : transform_adaptor {};
template <class... P> struct adaptor<thrust::transform_output_iterator<P...>> : transform_adaptor {};
template <class... P> struct adaptor<thrust::transform_input_output_iterator<P...>> : transform_adaptor {};
#if THRUST_VERSION < 300200
template <class... P> struct adaptor<thrust::reverse_iterator<P...>> : reverse_adaptor {};
#endif
#if THRUST_VERSION >= 300100
template <> struct adaptor<::cuda::discard_iterator> : generator_adaptor {};
template <class... P> struct adaptor<::cuda::constant_iterator<P...>> : generator_adaptor {};
template <class Start> struct adaptor<::cuda::counting_iterator<Start>> : generator_adaptor {};
template <class F, class Base> struct adaptor<::cuda::transform_iterator<F, Base>> : transform_adaptor {};
template <class F, class Base> struct adaptor<::cuda::transform_output_iterator<F, Base>> : transform_adaptor {};
#endif
#if THRUST_VERSION >= 300200
template <class... P> struct adaptor<::cuda::transform_input_output_iterator<P...>> : transform_adaptor {};
#endif
// clang-format on

template <class Columns>
struct adaptor<thrust::zip_iterator<Columns>> {
  static constexpr adaptor_kind kind = adaptor_kind::zip;

  static Columns parts(const thrust::zip_iterator<Columns>& rows) {
    return rows.get_iterator_tuple();
  }
};

template <class Base, class Indices>
struct adaptor<thrust::permutation_iterator<Base, Indices>> {
  static constexpr adaptor_kind kind = adaptor_kind::gather;

  static auto parts(const thrust::permutation_iterator<Base, Indices>& gather) {
    return ::cuda::std::make_tuple(
        thrust::permutation_iterator<private_access, void>::elements_of(gather), gather.base());
  }
};

//! Told by their members, since naming Thrust's strided iterator is deprecated.
template <class Iterator>
struct adaptor<Iterator, std::void_t<decltype(*(std::declval<const Iterator&>().base() +
                                                std::declval<const Iterator&>().stride()))>>
    : adaptor_of_base<adaptor_kind::strided> {};

#if THRUST_VERSION >= 300000
//! An offset that is itself read from memory makes this a gather.
template <class Base, class Offset>
struct adaptor<thrust::offset_iterator<Base, Offset>> {
  static constexpr adaptor_kind kind =
      has_dereference_v<Offset> ? adaptor_kind::gather : adaptor_kind::transform;

  static auto parts(const thrust::offset_iterator<Base, Offset>& shifted) {
    if constexpr (kind == adaptor_kind::gather) {
      return ::cuda::std::make_tuple(shifted.base(), detail::positions());
    } else {
      return ::cuda::std::make_tuple(shifted.base() + shifted.offset());
    }
  }
};
#endif

#if THRUST_VERSION >= 300100
template <class Base, class Indices>
struct adaptor<::cuda::permutation_iterator<Base, Indices>> {
  static constexpr adaptor_kind kind = adaptor_kind::gather;

  static auto parts(const ::cuda::permutation_iterator<Base, Indices>& gather) {
    return ::cuda::std::make_tuple(gather.base(), gather.__index());
  }
};
#endif

#if THRUST_VERSION >= 300200
template <class... Columns>
struct adaptor<::cuda::zip_iterator<Columns...>> {
  static constexpr adaptor_kind kind = adaptor_kind::zip;

  static auto parts(const ::cuda::zip_iterator<Columns...>& rows) { return rows.__iterators(); }
};

template <class Function, class... Inputs>
struct adaptor<::cuda::zip_transform_iterator<Function, Inputs...>>
    : ::cuda::zip_transform_iterator<private_access> {
  static constexpr adaptor_kind kind = adaptor_kind::transform;
};
#endif

template <class Iterator>
inline constexpr bool is_stock_zip_v = adaptor<Iterator>::kind == adaptor_kind::zip;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
