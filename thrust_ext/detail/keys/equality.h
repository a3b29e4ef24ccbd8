// Which keys differ from the one before. Numbers are compared by their codes, so no compiler flag
// changes the answer.
#pragma once

#include <thrust_ext/detail/keys/compare.h>
#include <thrust_ext/detail/primitives/changes.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

enum class equality : std::uint8_t {
  of_operator,  //!< As `==` has it: a NaN equals nothing.
  of_order,     //!< As the sort has it: neither key comes first.
};

template <class T, class = void>
inline constexpr bool has_less_v = false;
template <class T>
inline constexpr bool
    has_less_v<T, std::void_t<decltype(std::declval<const T&>() < std::declval<const T&>())>> =
        true;

template <equality Equality>
struct field_differs {
  THRUST_EXT_EITHER_SIDE
  template <class Field, class T>
  THRUST_EXT_HOST_DEVICE int operator()(Field /*field*/, const T& a, const T& b) const {
    constexpr bool by_order = Equality == equality::of_order;
    if constexpr (fraction_bits<T> != 0) {
      constexpr auto nan = static_cast<unsigned_t<sizeof(T)>>(low_bits(code_bits<T>));
      const auto code = detail::key_code<false>(a);
      return code != detail::key_code<false>(b) || (!by_order && code == nan);
    } else if constexpr (by_order && !has_code_v<T> && has_less_v<T>) {
      return detail::compare_field<false>(a, b) != 0;
    } else {
      return !(a == b);
    }
  }
};

template <equality Equality>
struct key_differs {
  template <class Key>
  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t /*position*/, const Key& previous,
                                         const Key& key) const {
    return detail::visit_fields(previous, key, field_differs<Equality>{}) != 0;
  }
};

template <equality Equality, class Executor, class Keys>
void mark_key_changes(Executor& executor, const Keys& keys, const start_bitmap& changes) {
  detail::mark_changes(executor, detail::unwrap(keys), key_differs<Equality>{}, changes);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
