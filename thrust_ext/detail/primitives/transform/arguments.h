// How a transform hands elements to its operation.
//
// Our own calls hand over copies. Thrust hands over references, and some operations use their
// addresses, so in place of a stock call stored elements are copied only if that cannot be seen.
#pragma once

#include <thrust_ext/detail/iterator/span.h>

#include <thrust/memory.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The operation of a copy.
struct same_value {
  THRUST_EXT_EITHER_SIDE
  template <class T>
  THRUST_EXT_HOST_DEVICE T operator()(T value) const {
    return value;
  }
};

enum class passing : std::uint8_t { copies, like_thrust };

template <passing Passing, class Operation, class Input>
inline constexpr bool passes_references_v =
    !std::is_same_v<Operation, same_value> &&
    Passing == passing::like_thrust &&  // NOLINT(modernize-avoid-c-style-cast)
    (is_stored_v<Input> || is_row_reference_v<reference_t<Input>>) &&
    !takes_copies_v<Operation, value_t<Input>>;

//! `operation(arguments...)`, with Thrust's raw references in place of its wrapped ones.
THRUST_EXT_EITHER_SIDE
template <passing Passing, class Operation, class... Arguments>
THRUST_EXT_HOST_DEVICE decltype(auto) apply_to(Operation& operation, Arguments&&... arguments) {
  if constexpr (Passing == passing::like_thrust) {
    return operation(thrust::raw_reference_cast(arguments)...);
  } else {
    return operation(static_cast<Arguments&&>(arguments)...);
  }
}

THRUST_EXT_EITHER_SIDE
template <passing Passing, class Operation, class Input>
THRUST_EXT_HOST_DEVICE decltype(auto) argument_at(const Input& input, std::int64_t i) {
  if constexpr (passes_references_v<Passing, Operation, Input>) {
    return *(input + i);
  } else {
    return detail::read(input, i);
  }
}

//! One position, with no spans.
THRUST_EXT_EITHER_SIDE
template <passing Passing, class Output, class Operation, class... Inputs>
THRUST_EXT_HOST_DEVICE void transform_one(std::int64_t i, const Output& out, Operation& operation,
                                          const Inputs&... inputs) {
  *(out + i) =
      detail::apply_to<Passing>(operation, detail::argument_at<Passing, Operation>(inputs, i)...);
}

//! A function of (v, k) that gives the argument at place k of span v.
template <passing Passing, class Operation, int N, int V, class Input>
THRUST_EXT_HOST_DEVICE auto arguments_at(const Input& input, const span_starts<V>& at) {
  if constexpr (passes_references_v<Passing, Operation, Input>) {
    return [&](int v, int k) -> decltype(auto) { return *(input + (at[v] + k)); };
  } else {
    return [spans = detail::read_spans<N>(input, at)](int v, int k) { return spans.at[v][k]; };
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
