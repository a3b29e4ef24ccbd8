#pragma once

#include <thrust_ext/detail/system/executor.h>

#include <thrust/reduce.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Predicate>
struct position_if {
  Predicate predicate;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return predicate(i) ? i : INT64_MAX;
  }
};

struct pick_lesser {
  template <class T>
  THRUST_EXT_HOST_DEVICE T operator()(T a, T b) const {
    return lesser(a, b);
  }
};

//! The first i in [0, count) for which `predicate(i)` holds, or `count`. For input checks, which
//! expect to find nothing: `thrust::find_if` would wait for the stream once every million items.
template <class Executor, class Predicate>
std::int64_t first_position(Executor& executor, std::int64_t count, const Predicate& predicate) {
  const auto found = detail::make_computed_iterator(position_if<Predicate>{predicate});
  return thrust::reduce(executor.policy(), found, found + count, count, pick_lesser{});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
