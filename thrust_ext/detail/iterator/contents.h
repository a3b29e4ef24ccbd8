// The contents of segments that several features share; see segmented.h.
#pragma once

#include <thrust_ext/detail/iterator/segmented.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
struct constant_function {
  // Spelled out, so that nvcc accepts a `T` whose own members are for the host only.
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE explicit constant_function(const T& held) : value(held) {}
  THRUST_EXT_EITHER_SIDE
  constant_function() = default;
  THRUST_EXT_EITHER_SIDE
  constant_function(const constant_function&) = default;
  THRUST_EXT_EITHER_SIDE
  constant_function& operator=(const constant_function&) = default;
  THRUST_EXT_EITHER_SIDE
  ~constant_function() = default;

  T value;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE T operator()(std::int64_t /*rank*/) const { return value; }
};

//! Segment s holds `values[s]` throughout.
template <class Values>
struct repeated_contents {
  static constexpr contents_kind kind = contents_kind::constant;
  using system = system_t<Values>;

  Values values;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    return detail::make_computed_iterator<thrust::any_system_tag, value_t<Values>>(
        constant_function<value_t<Values>>{detail::read(values, segment)});
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(values + part.first_segment, part.segment_count, walk::scattered());
  }
};

THRUST_EXT_EITHER_SIDE
template <class Values>
THRUST_EXT_HOST_DEVICE repeated_contents<Values> repeated(const Values& values) {
  return {values};
}

//! Every segment holds the first items of `values`.
template <class Values>
struct cycled_contents {
  static constexpr contents_kind kind = contents_kind::periodic;
  using system = system_t<Values>;

  Values values;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Values operator()(std::int64_t /*segment*/) const { return values; }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(values, lesser(part.longest, part.first + part.count), walk::scattered());
  }
};

THRUST_EXT_EITHER_SIDE
template <class Values>
THRUST_EXT_HOST_DEVICE cycled_contents<Values> cycled(const Values& values) {
  return {values};
}

struct multiple_of {
  std::int64_t step = 0;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return i * step; }
};

//! Segment s holds element s of each line of a matrix.
template <class Matrix>
struct transposed_contents {
  static constexpr contents_kind kind = contents_kind::strided;
  using system = system_t<Matrix>;

  Matrix matrix;
  std::int64_t line_count;
  std::int64_t line_length;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    return detail::make_mapped_iterator<true>(matrix + segment, multiple_of{line_length});
  }

  template <class Visit>
  void for_each_source(const covered& part, const Visit& visit) const {
    visit(matrix, line_count * line_length,
          walk{walk::shape::transposed, {line_count, line_length, part.first}});
  }
};

template <class Matrix>
using transpose_iterator =
    indexed_iterator<segmented_access<transposed_contents<Matrix>, uniform_index, true>>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
