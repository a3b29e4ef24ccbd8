#pragma once

#include <thrust_ext/detail/primitives/transform/stock.h>

THRUST_EXT_NAMESPACE_BEGIN

//! `function(inputs[i]...)` at position i, without storing the result.
//!
//!     a  1 2 3
//!     b  4 5 6, multiplies   ->   4 10 18
//!
//! The inputs are one or more random-access iterators of any kind. `function` gets their values,
//! and may be called any number of times for a position. Unless the inputs are on the host it must
//! be callable on the device. Read-only.
template <class Function, class Input, class... More>
auto make_map_iterator(Function function, Input input, More... more) {
  using system = detail::common_system_t<detail::system_t<Input>, detail::system_t<More>...>;
  const auto result = detail::require_map_function<system, Function, detail::value_t<Input>,
                                                   detail::value_t<More>...>();
  return detail::make_map<typename decltype(result)::type>(function, detail::iterator_of(input),
                                                           detail::iterator_of(more)...);
}

THRUST_EXT_NAMESPACE_END
