#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/iterator/zip_reference.h>
#include <thrust_ext/range.h>

#include <iterator>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class... Iterators>
struct zip_access {
  using value_type = ::cuda::std::tuple<value_t<Iterators>...>;
  using reference = zip_reference<reference_t<Iterators>...>;
  using system = common_system_t<system_t<Iterators>...>;

  ::cuda::std::tuple<Iterators...> columns;

  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    return row(i, std::index_sequence_for<Iterators...>{});
  }

  THRUST_EXT_EITHER_SIDE
  template <std::size_t... Columns>
  THRUST_EXT_HOST_DEVICE reference row(std::int64_t i,
                                       std::index_sequence<Columns...> /*columns*/) const {
    return reference(std::in_place, *(::cuda::std::get<Columns>(columns) + i)...);
  }
};

template <class... Iterators>
using zip_iterator = indexed_iterator<zip_access<Iterators...>>;

template <class Container>
inline constexpr bool outlives_call_v = std::is_lvalue_reference_v<Container>;
template <class Iterator>
inline constexpr bool outlives_call_v<range<Iterator>> = true;  // it owns nothing

}  // namespace detail

//! Equally long containers as one range of tuples, which reads and writes them in step.
//!
//!     x  1 2
//!     y  a b   ->   (1, a) (2, b)
//!
//! Lazy: valid while the containers' iterators are. Throws `std::invalid_argument` if their lengths
//! differ. Unlike those of `thrust::zip_iterator`, its rows swap correctly on the host.
template <class... Containers,
          std::enable_if_t<(detail::outlives_call_v<Containers> && ...), int> = 0>
auto zip(Containers&&... containers) {
  static_assert(sizeof...(Containers) > 0, "thrust_ext: zip needs at least one container");
  const std::int64_t lengths[] = {static_cast<std::int64_t>(std::size(containers))...};
  for (std::size_t column = 1; column < std::size(lengths); ++column) {
    if (lengths[column] != lengths[0]) {
      detail::fail<std::invalid_argument>("column ", column, " of a zip has ", lengths[column],
                                          " rows, but column 0 has ", lengths[0]);
    }
  }
  using access = detail::zip_access<decltype(std::begin(containers))...>;
  return range(detail::indexed_iterator<access>(access{{std::begin(containers)...}}), lengths[0]);
}

template <class... Containers,
          std::enable_if_t<!(detail::outlives_call_v<Containers> && ...), int> = 0>
void zip(Containers&&... temporaries) = delete;  // the range would outlive a container

THRUST_EXT_NAMESPACE_END
