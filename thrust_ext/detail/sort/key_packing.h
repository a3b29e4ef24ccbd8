// The fields of a key as one long number. Each field contributes its code less the least code of
// its column, in as many bits as the column's range needs; the first field is the most significant.
// A radix sort takes that number a word at a time.
#pragma once

#include <thrust_ext/detail/indexed_iterator.h>
#include <thrust_ext/detail/sort/key_fields.h>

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
      const int width = bit_count(ranges.greatest[field] - ranges.least[field]);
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
    visit_fields(key, key, add_field{this, span, &result});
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
            (key_code<Order::descends(Field)>(value) - packing->least_[Field]) &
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
};

//! Prepares one radix sort: the word of each row in `order`. With `starts`, `order` is first set to
//! the rows of `sample`.
template <class Packed, class Word, class Index>
struct pack_word {
  Packed packed;
  bit_span span;
  Word* words;
  Index* order;
  bool starts;
  row_sample sample;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t row = starts ? sample(i) : static_cast<std::int64_t>(order[i]);
    words[i] = static_cast<Word>(packed.packing.word(detail::read(packed.keys, row), span));
    if (starts) {
      order[i] = static_cast<Index>(row);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
