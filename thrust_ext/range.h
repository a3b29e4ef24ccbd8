#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cuda/std/span>

#include <cstdint>
#include <iterator>
#include <type_traits>
#if __cplusplus >= 202002L
#include <ranges>
#endif

THRUST_EXT_NAMESPACE_BEGIN

//! An iterator and a length, as `zip` and `expanded` return them. Owns nothing, so in C++20 it is a
//! borrowed view.
template <class Iterator>
class range {
 public:
  using iterator = Iterator;

  range() = default;
  THRUST_EXT_HOST_DEVICE range(const Iterator& first, std::int64_t size)
      : first_(first), size_(size) {}

  THRUST_EXT_HOST_DEVICE Iterator begin() const { return first_; }
  THRUST_EXT_HOST_DEVICE Iterator end() const { return first_ + size_; }
  THRUST_EXT_HOST_DEVICE std::int64_t size() const { return size_; }
  THRUST_EXT_HOST_DEVICE bool empty() const { return size_ == 0; }
  THRUST_EXT_HOST_DEVICE decltype(auto) operator[](std::int64_t i) const { return first_[i]; }

 private:
  Iterator first_;
  std::int64_t size_ = 0;
};

namespace detail {

template <class T, class = void>
inline constexpr bool is_container_v = false;
template <class T>
inline constexpr bool is_container_v<T, std::void_t<decltype(std::begin(std::declval<T&>()))>> =
    true;

//! Whether iterators of a forwarded container stay valid after the call that it is given to.
template <class Container>
#if __cplusplus >= 202002L
inline constexpr bool outlives_call_v =
    std::is_lvalue_reference_v<Container> ||
    std::ranges::enable_borrowed_range<std::remove_cv_t<Container>>;
#else
inline constexpr bool outlives_call_v = std::is_lvalue_reference_v<Container>;
#endif
template <class T, std::size_t Extent>
inline constexpr bool outlives_call_v<::cuda::std::span<T, Extent>> = true;
template <class Iterator>
inline constexpr bool outlives_call_v<range<Iterator>> = true;

}  // namespace detail

THRUST_EXT_NAMESPACE_END

#if __cplusplus >= 202002L
template <class Iterator>
inline constexpr bool std::ranges::enable_borrowed_range<thrust_ext::range<Iterator>> = true;
template <class Iterator>
inline constexpr bool std::ranges::enable_view<thrust_ext::range<Iterator>> = true;
#endif
