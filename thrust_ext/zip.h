#pragma once

#include <thrust_ext/detail/core/errors.h>
#include <thrust_ext/detail/iterator/zip.h>
#include <thrust_ext/detail/primitives/transform/stock.h>
#include <thrust_ext/range.h>

#include <iterator>

THRUST_EXT_NAMESPACE_BEGIN

//! Equally long containers as one range of tuples, which reads and writes them in step.
//!
//!     x  1 2
//!     y  a b   ->   (1, a) (2, b)
//!
//! Lazy: valid while the containers' iterators are. Throws `std::invalid_argument` if their lengths
//! differ. Unlike those of `thrust::zip_iterator`, its rows swap correctly on the host.
template <class... Containers,
          std::enable_if_t<
              ((detail::is_container_v<Containers> && detail::outlives_call_v<Containers>) && ...),
              int> = 0>
auto zip(Containers&&... containers) {
  static_assert(sizeof...(Containers) > 0, "thrust_ext: zip needs at least one container");
  const std::int64_t lengths[] = {static_cast<std::int64_t>(std::size(containers))...};
  for (std::size_t column = 1; column < std::size(lengths); ++column) {
    if (lengths[column] != lengths[0]) {
      detail::fail<std::invalid_argument>("column ", column, " of a zip has ", lengths[column],
                                          " rows, but column 0 has ", lengths[0]);
    }
  }
  return range(detail::make_zip(std::begin(containers)...), lengths[0]);
}

template <class... Containers, std::enable_if_t<(detail::is_container_v<Containers> && ...) &&
                                                    !(detail::outlives_call_v<Containers> && ...),
                                                int> = 0>
void zip(Containers&&... temporaries) = delete;  // the range would outlive a container

template <class... Arguments,
          std::enable_if_t<!(detail::is_container_v<Arguments> && ...), int> = 0>
auto zip(Arguments&&... /*arguments*/) {
  static_assert(
      sizeof...(Arguments) == 0,
      "thrust_ext: zip takes containers, so give it an iterator as thrust_ext::range(first, size)");
  return range<int*>();
}

THRUST_EXT_NAMESPACE_END
