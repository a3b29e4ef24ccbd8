// The range of codes in each key column: from the types, from two bounds, or from the rows.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/keys/fields.h>

#include <algorithm>
#include <cmath>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The least and greatest code in each key column.
template <class Key>
struct code_ranges {
  static constexpr int fields = key_traits<Key>::fields;
  using code = unsigned_t<larger<std::size_t>(key_traits<Key>::widest, 4)>;

  code least[fields];
  code greatest[fields];

  //! The identity of `widen_ranges`.
  static code_ranges empty() {
    code_ranges ranges{};
    for (code& least : ranges.least) {
      least = ~code{0};
    }
    return ranges;
  }
};

struct widen_ranges {
  template <class Ranges>
  THRUST_EXT_HOST_DEVICE Ranges operator()(Ranges a, const Ranges& b) const {
    for (int field = 0; field < Ranges::fields; ++field) {
      a.least[field] = lesser(a.least[field], b.least[field]);
      a.greatest[field] = larger(a.greatest[field], b.greatest[field]);
    }
    return a;
  }
};

template <class Key, class Order>
struct set_ranges {
  code_ranges<Key>* ranges;

  template <int Field, class T>
  THRUST_EXT_HOST_DEVICE int operator()(std::integral_constant<int, Field> /*field*/,
                                        const T& value, const T& /*same*/) const {
    ranges->least[Field] = ranges->greatest[Field] =
        detail::key_code<Order::descends(Field)>(value);
    return 0;
  }
};

//! The value of `T` nearest to a bound of any type. A NaN bounds nothing.
template <class T, class Bound>
T limited_to(const Bound& bound, bool is_upper) {
  if constexpr (std::is_same_v<T, Bound> && !is_real_v<T>) {
    return bound;
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(detail::limited_to<std::underlying_type_t<T>>(bound, is_upper));
  } else if constexpr (std::is_enum_v<Bound>) {
    return detail::limited_to<T>(static_cast<std::underlying_type_t<Bound>>(bound), is_upper);
  } else if constexpr (is_real_v<T>) {
    return detail::is_nan(bound) ? detail::number_cast<T>(is_upper ? HUGE_VAL : -HUGE_VAL)
                                 : detail::number_cast<T>(bound);
  } else {
    using limits = std::numeric_limits<T>;
    using wide = std::conditional_t<is_real_v<Bound>, long double, int128>;
    const auto value = detail::number_cast<wide>(bound);
    if (detail::is_nan(bound)) {
      return is_upper ? limits::max() : limits::min();
    }
    return static_cast<T>(std::clamp<wide>(value, limits::min(), limits::max()));
  }
}

template <class Key, class Order>
struct set_bound {
  code_ranges<Key>* ranges;
  bool is_upper;

  template <int Field, class T, class Bound>
  int operator()(std::integral_constant<int, Field> /*field*/, const T& /*of_key*/,
                 const Bound& bound) const {
    const typename code_ranges<Key>::code code =
        detail::key_code<Order::descends(Field)>(detail::limited_to<T>(bound, is_upper));
    ranges->least[Field] = lesser(ranges->least[Field], code);
    ranges->greatest[Field] = larger(ranges->greatest[Field], code);
    return 0;
  }
};

//! The ranges that hold all keys between two bounds, whose fields may be of other types.
template <class Key, class Order, class Bound>
code_ranges<Key> ranges_within(const Bound& least, const Bound& greatest) {
  auto ranges = code_ranges<Key>::empty();
  detail::visit_fields(Key{}, least, set_bound<Key, Order>{&ranges, false});
  detail::visit_fields(Key{}, greatest, set_bound<Key, Order>{&ranges, true});
  return ranges;
}

//! Sets the greatest code of each field of `Key`, moving `greatest` on.
template <class Key, class Plain = typename key_traits<Key>::plain_type>
struct greatest_codes {
  template <class Code>
  static void set(Code*& greatest) {
    *greatest++ = static_cast<Code>(low_bits(code_bits<Plain>));
  }
};

template <class Key, class... Parts>
struct greatest_codes<Key, ::cuda::std::tuple<Parts...>> {
  template <class Code>
  static void set(Code*& greatest) {
    (greatest_codes<Parts>::set(greatest), ...);
  }
};

//! The ranges that hold every value of the key's types.
template <class Key>
code_ranges<Key> full_ranges() {
  code_ranges<Key> ranges{};
  auto* greatest = ranges.greatest;
  greatest_codes<Key>::set(greatest);
  return ranges;
}

//! Which rows to look at: all, or one from each `stride` at a scattered place, so that periodic
//! data is not missed.
struct row_sample {
  std::int64_t stride = 1;

  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    const auto scattered = (static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15U) >> 40;
    return stride == 1 ? i : (i * stride) + static_cast<std::int64_t>((scattered * stride) >> 24);
  }
};

template <class Keys, class Order>
struct ranges_of_row {
  Keys keys;
  row_sample sample;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE code_ranges<value_t<Keys>> operator()(std::int64_t i) const {
    const value_t<Keys> key = detail::read(keys, sample(i));
    code_ranges<value_t<Keys>> ranges;
    detail::visit_fields(key, key, set_ranges<value_t<Keys>, Order>{&ranges});
    return ranges;
  }
};

template <class Order, class Executor, class Keys>
code_ranges<value_t<Keys>> find_ranges(Executor& executor, Keys keys, std::int64_t n,
                                       row_sample sample = {}) {
  using ranges = code_ranges<value_t<Keys>>;
  const auto rows = detail::make_computed_iterator<thrust::any_system_tag, ranges>(
      ranges_of_row<Keys, Order>{keys, sample});
  return executor.reduce(rows, n / sample.stride, ranges::empty(), widen_ranges{});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
