// Compares keys as the sort orders them.
#pragma once

#include <thrust_ext/detail/core/conversion.h>
#include <thrust_ext/detail/keys/fields.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! -1, 0 or 1 as field `a` sorts before, with or after field `b`.
THRUST_EXT_EITHER_SIDE
template <bool Descending, class A, class B>
THRUST_EXT_HOST_DEVICE int compare_field(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B> && fraction_bits<A> != 0) {
    const auto code_a = detail::key_code<Descending>(a);
    const auto code_b = detail::key_code<Descending>(b);
    return code_a < code_b ? -1 : code_a != code_b;
  } else if constexpr (is_number_v<A> && is_number_v<B> &&
                       (!std::is_same_v<A, B> || is_narrow_real_v<A>)) {
    using common = comparable_t<A, B>;
    return detail::compare_field<Descending>(detail::number_cast<common>(a),
                                             detail::number_cast<common>(b));
  } else {
    if (detail::is_nan_number(a) || detail::is_nan_number(b)) {
      return int{detail::is_nan_number(a)} - int{detail::is_nan_number(b)};
    }
    constexpr int sign = Descending ? -1 : 1;
    return a < b ? -sign : b < a ? sign : 0;
  }
}

template <class Order>
struct compare_fields {
  template <int Field, class A, class B>
  THRUST_EXT_HOST_DEVICE int operator()(std::integral_constant<int, Field> /*field*/, const A& a,
                                        const B& b) const {
    return detail::compare_field<Order::descends(Field)>(a, b);
  }
};

template <class Order, class Key>
THRUST_EXT_HOST_DEVICE constexpr bool require_directions() {
  constexpr bool fits =
      Order::direction_count == 0 || Order::direction_count == key_traits<Key>::fields;
  static_assert(fits, "thrust_ext: order_by needs exactly one direction for each key column");
  return fits;
}

//! `compare_field(a, b) < 0`. A GPU does it in two comparisons, written in PTX because fast math
//! would flush denormals.
template <bool Descending, class Real>
THRUST_EXT_HOST_DEVICE bool is_real_before(Real a, Real b) {
#ifdef __CUDA_ARCH__
  std::uint32_t found = 0;
  if constexpr (std::is_same_v<Real, float>) {
    asm("{.reg .pred p; setp.ltu.f32 p, %1, %2; setp.eq.and.f32 p, %3, %3, p; selp.u32 %0, 1, 0, "
        "p;}"
        : "=r"(found)
        : "f"(Descending ? b : a), "f"(Descending ? a : b), "f"(a));
  } else {
    asm("{.reg .pred p; setp.ltu.f64 p, %1, %2; setp.eq.and.f64 p, %3, %3, p; selp.u32 %0, 1, 0, "
        "p;}"
        : "=r"(found)
        : "d"(Descending ? b : a), "d"(Descending ? a : b), "d"(a));
  }
  return found != 0;
#else
  return detail::compare_field<Descending>(a, b) < 0;
#endif
}

//! What the order objects share: they compare keys as the sort does, on host and device.
template <class Order>
struct order_comparator {
  template <class A, class B>
  THRUST_EXT_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    if constexpr (!detail::require_directions<Order, A>()) {
      return false;
    } else if constexpr (std::is_same_v<A, B> && is_integer_v<A>) {
      return Order::descends(0) ? b < a : a < b;
    } else if constexpr (std::is_same_v<A, B> &&
                         (std::is_same_v<A, float> || std::is_same_v<A, double>)) {
      return detail::is_real_before<Order::descends(0)>(a, b);
    } else {
      return detail::visit_fields(a, b, compare_fields<Order>{}) < 0;
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
