// The range of codes in each key column: from the types, from two keys, or from the rows.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/keys/fields.h>

#include <thrust/reduce.h>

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
  THRUST_EXT_HOST_DEVICE int operator()(std::integral_constant<int, Field> /*field*/, const T& a,
                                        const T& b) const {
    const auto code_a = key_code<Order::descends(Field)>(a);
    const auto code_b = key_code<Order::descends(Field)>(b);
    ranges->least[Field] = lesser(code_a, code_b);
    ranges->greatest[Field] = larger(code_a, code_b);
    return 0;
  }
};

//! The ranges that just hold two keys.
template <class Order, class Key>
THRUST_EXT_HOST_DEVICE code_ranges<Key> ranges_between(const Key& a, const Key& b) {
  code_ranges<Key> ranges;
  visit_fields(a, b, set_ranges<Key, Order>{&ranges});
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
    return ranges_between<Order>(key, key);
  }
};

template <class Order, class Executor, class Keys>
code_ranges<value_t<Keys>> find_ranges(Executor& executor, Keys keys, std::int64_t n,
                                       row_sample sample = {}) {
  using ranges = code_ranges<value_t<Keys>>;
  const auto rows = make_computed_iterator<thrust::any_system_tag, ranges>(
      ranges_of_row<Keys, Order>{keys, sample});
  return thrust::reduce(executor.policy(), rows, rows + (n / sample.stride), ranges::empty(),
                        widen_ranges{});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
