// A parallel stable radix sort for the CPU systems. In each pass the threads count the digits of
// their shares, and then move those to their places. Unlike Thrust's it takes any key that has a
// code, leaves out unused bits, and allocates before it moves anything.
#pragma once

#include <thrust_ext/detail/sort/host_merge.h>

#include <algorithm>
#include <array>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Sorts by the low `bits` of `code_of(key)`. `values` move too, unless they are `nullptr`.
template <class Executor, class CodeOf, class Key, class Values>
void radix_sort_on_host(Executor& executor, std::int64_t n, int bits, const CodeOf& code_of,
                        Key* keys, Values values) {
  constexpr bool has_values = !std::is_null_pointer_v<Values>;
  constexpr int digits = 1 << host_digit_bits;
  using value = std::conditional_t<has_values, std::remove_pointer_t<Values>, char>;
  struct table {
    Key* keys;
    value* values;
  };
  const std::int64_t length = detail::sort_share_length(executor, n);
  const std::int64_t shares = ::cuda::ceil_div(n, length);
  const auto spare_keys = detail::make_scratch<Key>(executor, n);
  const auto spare_values = detail::make_scratch<value>(executor, has_values ? n : 0);
  const auto memory = detail::make_scratch<std::array<std::int64_t, digits>>(executor, shares);
  auto* const places = memory.data();
  table from{keys, values};
  table to{spare_keys.data(), spare_values.data()};

  // `visit` gets copies of all that it uses, which the stores of a byte-sized key could alias.
  const auto for_each_row = [&](int shift, const auto& visit) {
    executor.for_each(shares, [&](std::int64_t share) {
      auto own = places[share];
      const auto each = visit;
      const CodeOf code = code_of;
      const Key* const source = from.keys;
      for (std::int64_t i = share * length, last = lesser(i + length, n); i < last; ++i) {
        each(i, own[(code(source[i]) >> shift) % digits]++);
      }
      places[share] = own;
    });
  };
  for (int shift = 0; shift < bits; shift += host_digit_bits, std::swap(from, to)) {
    std::fill_n(places, shares, std::array<std::int64_t, digits>{});
    for_each_row(shift, [](std::int64_t /*row*/, std::int64_t /*count*/) {});
    for (std::int64_t k = 0, total = 0; k < digits * shares; ++k) {
      total += std::exchange(places[k % shares][k / shares], total);
    }
    for_each_row(shift, [from, to](std::int64_t row, std::int64_t place) {
      to.keys[place] = from.keys[row];
      if constexpr (has_values) {
        to.values[place] = from.values[row];
      }
    });
  }
  executor.for_each(from.keys == keys ? 0 : shares, [&](std::int64_t share) {
    const std::int64_t first = share * length;
    std::copy_n(from.keys + first, lesser(length, n - first), to.keys + first);
    if constexpr (has_values) {
      std::copy_n(from.values + first, lesser(length, n - first), to.values + first);
    }
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
