#pragma once

#include <thrust_ext/detail/iterator/member.h>
#include <thrust_ext/detail/primitives/transform/stock.h>

THRUST_EXT_NAMESPACE_BEGIN

//! One field of an array of structs as a column: a sort key, or one side of a `thrust::copy`
//! between the two layouts. Lazy, and writable if `structs` is.
THRUST_EXT_EITHER_SIDE
template <class Structs, class Struct, class Field>
THRUST_EXT_HOST_DEVICE auto make_member_iterator(Structs structs, Field Struct::* member) {
  using access = detail::member_access<Structs, Struct, Field>;
  return detail::indexed_iterator<access>(access{structs, member});
}

THRUST_EXT_NAMESPACE_END
