// The fields of a key as one long number. Each field contributes its code less the least code of
// its column, in as many bits as the column's range needs; the first field is the most significant.
// A radix sort takes that number a word at a time.
#pragma once

#include <thrust_ext/detail/keys/ranges.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Bits [first, first + count) of the packed number; `count` is at most 64.
struct bit_span {
  int first;
  int count;
};

template <class Key, class Order>
class key_packing {
 public:
  explicit key_packing(const code_ranges<Key>& ranges) {
    for (int field = fields - 1; field >= 0; --field) {
      const int width = ::cuda::std::bit_width(ranges.greatest[field] - ranges.least[field]);
      least_[field] = ranges.least[field];
      mask_[field] = static_cast<code>(low_bits(width));
      width_[field] = width;
      place_[field] = bits_;
      bits_ += width;
    }
  }

  int bits() const { return bits_; }

  THRUST_EXT_HOST_DEVICE std::uint64_t word(const Key& key, bit_span span) const {
    std::uint64_t result = 0;
    detail::visit_fields(key, key, add_field{this, span, &result});
    return result & low_bits(span.count);
  }

 private:
  static constexpr int fields = code_ranges<Key>::fields;
  using code = typename code_ranges<Key>::code;

  struct add_field {
    const key_packing* packing;
    bit_span span;
    std::uint64_t* word;

    template <int Field, class T>
    THRUST_EXT_HOST_DEVICE int operator()(std::integral_constant<int, Field> /*field*/,
                                          const T& value, const T& /*same*/) const {
      const int shift = packing->place_[Field] - span.first;
      // A branch, so that a column with no bits in the span need not be loaded.
      if (shift < span.count && shift > -packing->width_[Field]) {
        const std::uint64_t bits =
            (detail::key_code<Order::descends(Field)>(value) - packing->least_[Field]) &
            packing->mask_[Field];
        *word |= shift >= 0 ? bits << shift : bits >> -shift;
      }
      return 0;
    }
  };

  code least_[fields] = {};
  code mask_[fields] = {};
  int width_[fields] = {};
  int place_[fields] = {};
  int bits_ = 0;
};

//! Keys, and how to pack them.
template <class Keys, class Order>
struct packed_keys {
  Keys keys;
  key_packing<value_t<Keys>, Order> packing;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE std::uint64_t word(std::int64_t row, bit_span span) const {
    return packing.word(detail::read(keys, row), span);
  }
};

template <class Order, class Keys>
packed_keys<Keys, Order> pack_keys(const Keys& keys, const code_ranges<value_t<Keys>>& ranges) {
  return {keys, key_packing<value_t<Keys>, Order>(ranges)};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
