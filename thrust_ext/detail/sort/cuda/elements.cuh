// What the comparing kernels sort. They take *rows*: an object that loads a position as an
// `element`, compares two of those with `less`, and stores one at its place in the sorted segment.
//
// Only the library's own orders are known to be orders. Under any other comparator the kernels
// check that they lose no element, and set a flag if they would.
#pragma once

#include <thrust_ext/detail/primitives/spread/scale.h>
#include <thrust_ext/detail/sort/keyed_row.h>
#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/primitives/rows/cuda/records.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

struct sorted_place {
  std::int64_t first;  // of the segment
  std::int64_t length;
  std::int64_t rank;
};

//! The codes of all fields of a key as one number, least significant word first.
template <int Words>
struct packed_number {
  std::uint32_t words[Words];

  __device__ std::uint64_t pair(int low) const {
    return (low + 1 < Words ? std::uint64_t{words[(low + 1) % Words]} << 32 : 0) |
           (low < Words ? words[low % Words] : 0);
  }

  //! With `tie` as one more word below.
  __device__ packed_number<Words + 1> above(std::uint32_t tie) const {
    packed_number<Words + 1> longer{{tie}};
    for (int k = 0; k < Words; ++k) {
      longer.words[k + 1] = words[k];
    }
    return longer;
  }

  __device__ bool operator<(const packed_number& other) const {
    if constexpr (Words <= 2) {
      return pair(0) < other.pair(0);
    } else {
      // One chain of borrows, which the compiler does not make of a 128-bit comparison.
      std::uint32_t borrow = 0;
      asm("{.reg .u64 t; sub.cc.u64 t, %1, %2; subc.cc.u64 t, %3, %4; subc.u32 %0, 0, 0;}"
          : "=r"(borrow)
          : "l"(pair(0)), "l"(other.pair(0)), "l"(pair(2)), "l"(other.pair(2)));
      return borrow != 0;
    }
  }
};

template <class Order>
struct append_code {
  uint128* number;

  template <int Field, class T>
  __host__ __device__ int operator()(std::integral_constant<int, Field> /*field*/, const T& value,
                                     const T& /*same*/) const {
    *number = (*number << code_bits<T>) | detail::key_code<Order::descends(Field)>(value);
    return 0;
  }
};

template <class Key>
using packed_number_t = packed_number<(key_traits<Key>::bits + 31) / 32>;

template <class Order, class Key>
__device__ packed_number_t<Key> pack_number(const Key& key) {
  uint128 number = 0;
  detail::visit_fields(key, key, append_code<Order>{&number});
  packed_number_t<Key> packed;
  for (std::uint32_t& word : packed.words) {
    word = static_cast<std::uint32_t>(number);
    number >>= 32;
  }
  return packed;
}

//! What of an element decides its order: its packed key if that leaves room for a tie, or all.
template <class Rows>
__device__ auto deciding_part(const typename Rows::element& element) {
  if constexpr (Rows::has_short_number) {
    return Rows::number_of(element);
  } else {
    return element;
  }
}

//! Whether one such part goes before another. Of equal keys, the one with the lower tie does.
template <class Rows, class Part, class Tie>
__device__ bool goes_before(const Rows& rows, const Part& a, Tie a_tie, const Part& b, Tie b_tie) {
  if constexpr (!Rows::has_short_number) {
    return a_tie < b_tie ? !rows.less(b, a) : rows.less(a, b);
  } else if constexpr (sizeof(Tie) <= 4) {
    return a.above(a_tie) < b.above(b_tie);
  } else {
    return a.above(0) < b.above(a_tie < b_tie ? 1 : 0);
  }
}

//! Whole rows of up to 16 bytes travel, and are sorted in place. The first column is the key.
template <class Columns, class Compare>
struct carried_rows {
  using layout = record_layout<Columns>;
  using key = value_t<::cuda::std::tuple_element_t<0, Columns>>;
  using element = typename layout::record;
  static constexpr bool has_known_order = is_radix_sortable_v<Compare, key>;
  static constexpr bool is_carried = true;
  static constexpr bool has_wide_index = false;
  static constexpr bool has_short_number = has_known_order && key_traits<key>::bits <= 96;

  Columns columns;
  mutable Compare compare;

  __device__ static bool is_in_place() { return true; }
  __device__ element load(std::int64_t position) const { return layout::pack(columns, position); }

  __device__ void store(const sorted_place& to, const element& sorted) const {
    layout::unpack(sorted, columns, to.first + to.rank);
  }

  __device__ static key key_of(const element& row) {
    return gpu::packed_value<layout::template place<0>, key>(row.registers);
  }
  __device__ static packed_number_t<key> number_of(const element& row) {
    return gpu::pack_number<Compare>(key_of(row));
  }

  __device__ bool less(const element& a, const element& b) const {
    const key key_a = key_of(a);
    const key key_b = key_of(b);
    return compare(key_a, key_b);
  }
};

template <class Request>
inline constexpr bool has_carried_rows_v = false;
template <class Keys, class... Values>
inline constexpr bool has_carried_rows_v<
    sort_request<Keys, ::cuda::std::tuple<Keys>, ::cuda::std::tuple<Values...>>> =
    record_layout<::cuda::std::tuple<Keys, Values...>>::plan.packs_all &&
    record_layout<::cuda::std::tuple<Keys, Values...>>::bytes <= 16;

template <class Index>
struct bare_row {
  Index row;
};

//! Row numbers travel, and are written to `permutation`. If it `refines` that, they come from there
//! too.
template <class Keys, class Index, class Compare>
struct numbered_rows {
  using key = value_t<Keys>;
  static constexpr bool has_known_order = is_radix_sortable_v<Compare, key>;
  static constexpr bool is_carried = false;
  static constexpr bool has_wide_index = sizeof(Index) > 4;
  using held_key = std::conditional_t<has_known_order, packed_number_t<key>, key>;
  static constexpr bool has_key = key_fits_element_v<held_key, Index>;
  static constexpr bool has_short_number =
      has_known_order && has_key && key_traits<key>::bits <= 96;
  using element = std::conditional_t<has_key, keyed_row<held_key, Index>, bare_row<Index>>;

  compare_rows<Keys, Compare> by_key;
  Index* permutation;
  bool refines = false;

  __device__ bool is_in_place() const { return refines; }

  __device__ element load(std::int64_t position) const {
    const Index row = refines ? permutation[position] : static_cast<Index>(position);
    if constexpr (!has_key) {
      return {row};
    } else if constexpr (!has_known_order) {
      return {detail::read(by_key.keys, static_cast<std::int64_t>(row)), row};
    } else {
      const key own = detail::read(by_key.keys, static_cast<std::int64_t>(row));
      return {gpu::pack_number<Compare>(own), row};
    }
  }

  __device__ void store(const sorted_place& to, const element& sorted) const {
    permutation[to.first + to.rank] = sorted.row;
  }

  __device__ static held_key number_of(const element& row) { return row.key; }

  __device__ bool less(const element& a, const element& b) const {
    if constexpr (!has_key) {
      return by_key(a.row, b.row);
    } else if constexpr (has_known_order) {
      return a.key < b.key;
    } else {
      return by_key.compare(a.key, b.key);
    }
  }
};

template <class Key>
using code_t = std::conditional_t<(key_traits<Key>::bits > 64), uint128,
                                  unsigned_t<(key_traits<Key>::bits > 32 ? 8 : 4)>>;

//! A packed key as one code, moved so that the middle of its values is the `middle_code`.
template <class Key>
__device__ code_t<Key> centred(const packed_number_t<Key>& number) {
  using code = code_t<Key>;
  auto all = static_cast<code>(number.pair(0));
  if constexpr (sizeof(code) > 8) {
    all |= code{number.pair(2)} << 64;
  }
  return all + (detail::middle_code<code>() - (code{1} << (key_traits<Key>::bits - 1)));
}

//! Whether the tiles of these rows are spread, and not merged.
template <class Rows>
inline constexpr bool spreads_v =
    Rows::has_short_number && key_traits<typename Rows::key>::bits <= 64 && !Rows::has_wide_index;

template <class Rows>
inline constexpr int rows_per_thread = lesser(
    merge_items<typename Rows::element>,
    merge_items<std::conditional_t<spreads_v<Rows>, coded_row<code_t<typename Rows::key>>, char>>);

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
