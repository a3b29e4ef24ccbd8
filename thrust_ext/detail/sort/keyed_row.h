// A key with its row number, which the comparing sorts of every system move together.
#pragma once

#include <thrust_ext/detail/core/integer.h>

#include <cstddef>
#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Key, class Index>
inline constexpr std::size_t keyed_bytes = sizeof(Key) + sizeof(Index);

template <class Key, class Index>
struct alignas(keyed_bytes<Key, Index> == 8 || keyed_bytes<Key, Index> == 16
                   ? keyed_bytes<Key, Index>
                   : larger(alignof(Key), alignof(Index))) keyed_row {
  Key key;
  Index row;
};

//! Keys travel with their row numbers if scratch allows two copies of both. Others stay where they
//! are and are compared there.
template <class Key, class Index>
inline constexpr bool key_fits_element_v =
    std::is_trivially_destructible_v<Key> && std::is_default_constructible_v<Key> &&
    std::is_copy_assignable_v<Key> && sizeof(Key) <= 16 &&
    (2 * sizeof(keyed_row<Key, Index>)) + sizeof(Index) <= sizeof(Key) + 32;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
