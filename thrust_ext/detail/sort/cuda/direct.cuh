// Sorting one contiguous column of plain numbers where it lies, with no packed copy. Values of up
// to 8 bytes a row travel with their keys; wider rows follow the row numbers that travel instead.
#pragma once

#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/sort/cuda/merge.cuh>
#include <thrust_ext/detail/sort/cuda/radix.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Key>
inline constexpr bool is_direct_key_v = (is_integer_v<Key> && !std::is_same_v<Key, bool>) ||
                                        std::is_same_v<Key, float> || std::is_same_v<Key, double>;

//! The low bits that CUB must sort to put keys in `ranges` in our order, or 0 if packing them does
//! better. CUB sorts NaNs by their sign and payload, so a column that may hold one is packed.
template <class Key>
int direct_bits(const code_ranges<Key>& ranges) {
  if constexpr (std::is_floating_point_v<Key>) {
    const bool may_hold_nan = ranges.greatest[0] == low_bits(code_bits<Key>);
    const int packed = ::cuda::std::bit_width(ranges.greatest[0] - ranges.least[0]);
    return may_hold_nan || radix_passes(packed) < gpu::radix_passes(code_bits<Key>)
               ? 0
               : code_bits<Key>;
  } else {
    const int differing = larger(::cuda::std::bit_width(ranges.greatest[0] ^ ranges.least[0]), 1);
    const int packed = larger(::cuda::std::bit_width(ranges.greatest[0] - ranges.least[0]), 1);
    return radix_passes(differing) <= radix_passes(packed) ? differing : 0;
  }
}

//! Sorts `keys` in place, and with them `payload` unless it is of `cub::NullType`.
template <bool Descending, class Key, class Payload>
void sort_in_place(workspace space, Key* keys, cub::DoubleBuffer<Payload>& payload, std::int64_t n,
                   int bits) {
  cub::DoubleBuffer<Key> buffers(keys, space.take<Key>(n));
  const auto count = static_cast<std::uint32_t>(n);
  space.run_cub([&](void* storage, std::size_t& bytes) {
    using sort = cub::DeviceRadixSort;
    if constexpr (std::is_same_v<Payload, cub::NullType> && Descending) {
      return sort::SortKeysDescending(storage, bytes, buffers, count, 0, bits, space.stream());
    } else if constexpr (std::is_same_v<Payload, cub::NullType>) {
      return sort::SortKeys(storage, bytes, buffers, count, 0, bits, space.stream());
    } else if constexpr (Descending) {
      return sort::SortPairsDescending(storage, bytes, buffers, payload, count, 0, bits,
                                       space.stream());
    } else {
      return sort::SortPairs(storage, bytes, buffers, payload, count, 0, bits, space.stream());
    }
  });
  space.copy(keys, buffers.Current(), n);
}

//! The one value column itself, if CUB can move it as words; otherwise null.
template <class Word, class Columns, class Key>
Word* payload_in_place(const Columns& columns, const Key* keys) {
  using first = ::cuda::std::tuple_element_t<0, Columns>;
  if constexpr (::cuda::std::tuple_size<Columns>::value == 1 && std::is_pointer_v<first> &&
                sizeof(value_t<first>) == sizeof(Word) && alignof(value_t<first>) == sizeof(Word)) {
    void* const column = ::cuda::std::get<0>(columns);
    return column == keys ? nullptr : static_cast<Word*>(column);
  } else {
    return nullptr;
  }
}

//! `n` is below 2^32.
template <bool Descending, class Key, class Columns>
void enqueue_direct_sort(workspace space, Key* keys, const Columns& values, std::int64_t n,
                         int bits) {
  space.trace("sort: direct");
  using layout = record_layout<Columns>;
  if constexpr (layout::column_count == 0) {
    cub::DoubleBuffer<cub::NullType> nothing;
    gpu::sort_in_place<Descending>(space, keys, nothing, n, bits);
  } else if constexpr (layout::plan.packs_all && layout::bytes <= 8) {
    using word = typename layout::word;
    word* const column = gpu::payload_in_place<word>(values, keys);
    word* const first = column != nullptr ? column : space.take<word>(n);
    cub::DoubleBuffer<word> payload(first, space.take<word>(n));
    if (column == nullptr) {
      space.for_each(n, pack_row<Columns>{values, first});
    }
    gpu::sort_in_place<Descending>(space, keys, payload, n, bits);
    if (column == nullptr) {
      space.for_each(n, unpack_row<Columns>{payload.Current(), values});
    } else {
      space.copy(column, payload.Current(), n);
    }
  } else {
    auto permutation = take_permutation_buffers<std::uint32_t>(space, n);
    gpu::enqueue_move_rows(space, values, n, [&](const workspace& inner) -> const std::uint32_t* {
      inner.for_each(n, number_rows<std::uint32_t>{permutation.Current()});
      gpu::sort_in_place<Descending>(inner, keys, permutation, n, bits);
      return permutation.Current();
    });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
