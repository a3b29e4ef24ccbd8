// The reference type of `zip`, and the private traits of Thrust that it needs.
//
// It is a tuple of references, like the stock one, without that one's two ways to lose values. The
// stock one is swapped through a temporary that refers to the same elements. And assigning one
// temporary to another moves the elements, so ours must not derive from it.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <thrust/detail/raw_reference_cast.h>
#include <thrust/iterator/zip_iterator.h>
#include <cuda/std/tuple>

#include <type_traits>
#include <utility>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class... References>
using stock_zip_reference = thrust::detail::tuple_of_iterator_references<References...>;

template <class... References>
class zip_reference;

template <class T>
inline constexpr bool is_zip_reference_v = false;
template <class... References>
inline constexpr bool is_zip_reference_v<zip_reference<References...>> = true;

//! Whether `T` is a `zip_reference`, or a stock one with ours somewhere inside.
template <class T>
inline constexpr bool holds_zip_reference_v = is_zip_reference_v<T>;
template <class... References>
inline constexpr bool holds_zip_reference_v<stock_zip_reference<References...>> =
    (holds_zip_reference_v<References> || ...);

template <class T>
inline constexpr bool is_row_reference_v = is_zip_reference_v<T>;
template <class... References>
inline constexpr bool is_row_reference_v<stock_zip_reference<References...>> = true;

template <class A, class B, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE void swap_rows(A& a, B& b, std::index_sequence<Columns...> columns);

THRUST_EXT_EITHER_SIDE
template <class A, class B>
THRUST_EXT_HOST_DEVICE void swap_cells(A& a, B& b) {
  if constexpr (is_row_reference_v<A>) {
    detail::swap_rows(a, b, std::make_index_sequence<::cuda::std::tuple_size<A>::value>{});
  } else if constexpr (thrust::detail::is_wrapped_reference<A>::value) {
    const typename A::value_type held = a;
    a = b;
    b = held;
  } else {
    using ::cuda::std::swap;
    swap(a, b);
  }
}

template <class A, class B, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE void swap_rows(A& a, B& b, std::index_sequence<Columns...> /*columns*/) {
  (detail::swap_cells(::cuda::std::get<Columns>(a), ::cuda::std::get<Columns>(b)), ...);
}

template <class... References>
class zip_reference : public ::cuda::std::tuple<References...> {
  using base = ::cuda::std::tuple<References...>;

 public:
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE explicit zip_reference(std::in_place_t /*tag*/, References... references)
      : base(static_cast<References&&>(references)...) {}

  zip_reference(const zip_reference&) = default;

  //! From the same row through `device_reference`s: Thrust hands functions the raw references.
  template <class... Wrapped,
            std::enable_if_t<sizeof...(Wrapped) == sizeof...(References), int> = 0>
  THRUST_EXT_HOST_DEVICE zip_reference(const zip_reference<Wrapped...>& other)
      : base(static_cast<const base&>(
            stock_zip_reference<References...>(thrust::raw_reference_cast(other.stock())))) {}

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the elements see to that
  THRUST_EXT_HOST_DEVICE zip_reference& operator=(const zip_reference& other) {
    assign(static_cast<const base&>(other));
    return *this;
  }

  template <class Row, class = decltype(std::declval<stock_zip_reference<References...>&>() =
                                            std::declval<const Row&>())>
  THRUST_EXT_HOST_DEVICE zip_reference& operator=(const Row& row) {
    assign(row);
    return *this;
  }

  THRUST_EXT_EITHER_SIDE
  template <class... Values, std::enable_if_t<sizeof...(Values) == sizeof...(References), int> = 0>
  THRUST_EXT_HOST_DEVICE operator ::cuda::std::tuple<Values...>() const {
    return as_tuple<Values...>(std::index_sequence_for<Values...>{});
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE stock_zip_reference<References...> stock() const {
    return static_cast<const base&>(*this);
  }

  THRUST_EXT_HOST_DEVICE friend void swap(zip_reference a, zip_reference b) {
    detail::swap_cells(a, b);
  }

 private:
  THRUST_EXT_EITHER_SIDE
  template <class Value, class Reference>
  THRUST_EXT_HOST_DEVICE static Value as_value(Reference& reference) {
    return reference;
  }

  THRUST_EXT_EITHER_SIDE
  template <class... Values, std::size_t... Columns>
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<Values...> as_tuple(
      std::index_sequence<Columns...> /*columns*/) const {
    return ::cuda::std::tuple<Values...>(zip_reference::as_value<Values>(
        ::cuda::std::get<Columns>(static_cast<const base&>(*this)))...);
  }

  THRUST_EXT_EITHER_SIDE
  template <class Row>
  THRUST_EXT_HOST_DEVICE void assign(const Row& row) const {
    stock() = row;
  }
};

//! Between rows of different kinds, of which one is ours, and between stock rows that hold ours.
template <
    class A, class B,
    std::enable_if_t<is_row_reference_v<A> && is_row_reference_v<B> && !std::is_same_v<A, B> &&
                         (holds_zip_reference_v<A> || holds_zip_reference_v<B>),
                     int> = 0>
THRUST_EXT_HOST_DEVICE void swap(A& a, B& b) {
  detail::swap_cells(a, b);
}

template <class... References,
          std::enable_if_t<(holds_zip_reference_v<References> || ...), int> = 0>
THRUST_EXT_HOST_DEVICE void swap(stock_zip_reference<References...>& a,
                                 stock_zip_reference<References...>& b) {
  detail::swap_cells(a, b);
}

template <class Row>
struct raw_row;
template <class... References>
struct raw_row<stock_zip_reference<References...>> {
  using type = zip_reference<References...>;
};

template <class... References>
using raw_zip_reference =
    raw_row<typename thrust::detail::raw_reference<stock_zip_reference<References...>>::type>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END

THRUST_NAMESPACE_BEGIN
namespace detail {

#if THRUST_VERSION >= 300100
template <class... References>
inline constexpr bool is_proxy_reference_v<thrust_ext::detail::zip_reference<References...>> = true;
#else
template <class... References>
struct is_proxy_reference<thrust_ext::detail::zip_reference<References...>> : true_type {};
#endif

#if THRUST_VERSION >= 300000
template <class... References>
inline constexpr bool can_unwrap<thrust_ext::detail::zip_reference<References...>> =
    (can_unwrap<References> || ...);
#else
template <class... References>
struct is_unwrappable<thrust_ext::detail::zip_reference<References...>>
    : is_unwrappable<tuple_of_iterator_references<References...>> {};
#endif

template <class... References>
struct raw_reference<thrust_ext::detail::zip_reference<References...>>
    : thrust_ext::detail::raw_zip_reference<References...> {};

template <class... References>
struct raw_reference<const thrust_ext::detail::zip_reference<References...>>
    : thrust_ext::detail::raw_zip_reference<References...> {};

}  // namespace detail
THRUST_NAMESPACE_END

template <class... References>
struct cuda::std::tuple_size<thrust_ext::detail::zip_reference<References...>>
    : ::cuda::std::tuple_size<::cuda::std::tuple<References...>> {};

template <std::size_t Column, class... References>
struct cuda::std::tuple_element<Column, thrust_ext::detail::zip_reference<References...>>
    : ::cuda::std::tuple_element<Column, ::cuda::std::tuple<References...>> {};

template <class... References>
struct std::tuple_size<thrust_ext::detail::zip_reference<References...>>
    : std::integral_constant<std::size_t, sizeof...(References)> {};

template <std::size_t Column, class... References>
struct std::tuple_element<Column, thrust_ext::detail::zip_reference<References...>>
    : ::cuda::std::tuple_element<Column, ::cuda::std::tuple<References...>> {};
