// How a transform hands elements to its operation, and its results to the output.
//
// Our own calls hand over copies. Thrust hands over references, and some operations use their
// addresses, so in place of a stock call stored elements are copied only if that cannot be seen.
#pragma once

#include <thrust_ext/detail/iterator/read_spans.h>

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

enum class passing : std::uint8_t { copies, like_thrust_on_host, like_thrust_on_gpu };

template <class Reference>
inline constexpr bool is_row_v = is_row_reference_v<Reference> || is_tuple_v<Reference>;

//! Whether an element is more than its iterator's value type says, as a user's proxy may be.
template <class Input, class Reference = std::decay_t<reference_t<Input>>>
inline constexpr bool has_odd_reference_v =
    !is_row_v<Reference> && !std::is_same_v<Reference, value_t<Input>> &&
    !std::is_same_v<std::remove_cv_t<typename referent<Reference>::type>, value_t<Input>> &&
    !std::is_same_v<Reference, std::vector<bool>::reference>;

template <passing Passing, class Operation, class Input>
THRUST_EXT_HOST_DEVICE constexpr bool passes_references() {
  if constexpr (std::is_same_v<Operation, same_value>) {
    return has_odd_reference_v<Input>;
  } else if constexpr (Passing != passing::copies) {
    return has_odd_reference_v<Input> || ((is_stored_v<Input> || is_row_v<reference_t<Input>>) &&
                                          !takes_copies_v<Operation, value_t<Input>>);
  } else {
    return false;
  }
}

//! An element of `Input` as the operation gets it. Thrust passes raw references in place of its
//! wrapped ones, and a computed value as an lvalue, which on the GPU is const.
THRUST_EXT_EITHER_SIDE
template <passing Passing, class Input, class Element>
THRUST_EXT_HOST_DEVICE decltype(auto) as_argument(Element&& element) {
  if constexpr (Passing == passing::copies) {
    return static_cast<Element&&>(element);
  } else if constexpr (Passing == passing::like_thrust_on_gpu &&
                       std::is_same_v<reference_t<Input>, value_t<Input>>) {
    return static_cast<const Element&>(element);
  } else {
    return thrust::raw_reference_cast(element);
  }
}

THRUST_EXT_EITHER_SIDE
template <passing Passing, class Operation, class Input>
THRUST_EXT_HOST_DEVICE decltype(auto) argument_at(const Input& input, std::int64_t i) {
  if constexpr (detail::passes_references<Passing, Operation, Input>()) {
    return *(input + i);
  } else {
    return detail::read(input, i);
  }
}

//! A row with values in place of its references; any other type as it is.
template <class T, bool = is_row_v<T>>
struct row_values {
  using type = std::conditional_t<std::is_void_v<typename referent<T>::type>, T,
                                  std::remove_cv_t<typename referent<T>::type>>;
};
template <template <class...> class Row, class... Parts>
struct row_values<Row<Parts...>, true> {
  using type = ::cuda::std::tuple<typename row_values<std::decay_t<Parts>>::type...>;
};

//! A result that is a row of references may refer to the very columns that it is assigned to, in
//! another order, so all of it is read first.
THRUST_EXT_EITHER_SIDE
template <class Target, class Result>
THRUST_EXT_HOST_DEVICE void assign_result(Target&& target, Result&& result) {
  using given = std::decay_t<Result>;
  using values = typename row_values<given>::type;
  if constexpr (is_row_v<std::decay_t<Target>> && is_row_v<given> &&
                !std::is_same_v<values, given> && std::is_copy_constructible_v<values>) {
    values held = static_cast<const given&>(result);
    static_cast<Target&&>(target) = std::move(held);
  } else {
    static_cast<Target&&>(target) = static_cast<Result&&>(result);
  }
}

//! One position, with no spans.
THRUST_EXT_EITHER_SIDE
template <passing Passing, class Output, class Operation, class... Inputs>
THRUST_EXT_HOST_DEVICE void transform_one(std::int64_t i, const Output& out, Operation& operation,
                                          const Inputs&... inputs) {
  detail::assign_result(*(out + i), operation(detail::as_argument<Passing, Inputs>(
                                        detail::argument_at<Passing, Operation>(inputs, i))...));
}

//! A function of (v, k) that gives the argument at place k of span v.
template <passing Passing, class Operation, int N, int V, class Input>
THRUST_EXT_HOST_DEVICE auto arguments_at(const Input& input, const span_starts<V>& at) {
  if constexpr (detail::passes_references<Passing, Operation, Input>()) {
    return [&](int v, int k) -> decltype(auto) { return *(input + (at[v] + k)); };
  } else {
    return [spans = detail::read_spans<N>(input, at)](int v, int k) { return spans.at[v][k]; };
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
