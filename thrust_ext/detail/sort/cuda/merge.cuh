// The sorting permutation under any comparator, by a merge sort.
#pragma once

#include <thrust_ext/detail/core/atomic.h>
#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/sort/cuda/merge_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Key, class Index>
struct alignas(sizeof(Key) + sizeof(Index) == 16 ? 16 : larger(alignof(Key), alignof(Index)))
    keyed_row {
  Key key;
  Index row;
};

template <class Index>
struct bare_row {
  Index row;
};

//! Keys travel with their row numbers if scratch allows two copies of both. Others stay where they
//! are and are compared there.
template <class Key, class Index>
inline constexpr bool is_carried_v =
    std::is_trivially_destructible_v<Key> && std::is_default_constructible_v<Key> &&
    std::is_copy_assignable_v<Key> &&
    (2 * sizeof(keyed_row<Key, Index>)) + sizeof(Index) <= sizeof(Key) + 32 && sizeof(Key) <= 16;

template <class Keys, class Index, class Compare>
struct merged_rows {
  static constexpr bool is_carried = is_carried_v<value_t<Keys>, Index>;
  using element = std::conditional_t<is_carried, keyed_row<value_t<Keys>, Index>, bare_row<Index>>;

  compare_rows<Keys, Compare> less;

  __device__ element operator()(std::int64_t row) const {
    if constexpr (is_carried) {
      return {detail::read(less.keys, row), static_cast<Index>(row)};
    } else {
      return {static_cast<Index>(row)};
    }
  }

  __device__ bool operator()(const element& a, const element& b) const {
    if constexpr (is_carried) {
      return less.compare(a.key, b.key);
    } else {
      return less(a.row, b.row);
    }
  }
};

//! The permutation stays in `space`.
template <class Index, class Keys, class Compare>
Index* merge_permutation(workspace& space, Keys keys, std::int64_t n, const Compare& compare) {
  auto* const permutation = space.take<Index>(n);
  const merged_rows<Keys, Index, Compare> rows{{keys, compare}};
  gpu::enqueue_merge_sort<typename decltype(rows)::element>(space, rows, n, rows, permutation);
  return permutation;
}

template <class Index>
struct number_rows {
  Index* permutation;
  const std::uint32_t* only_if = nullptr;

  __device__ void operator()(std::int64_t row) const {
    if (only_if == nullptr || *only_if != 0) {
      permutation[row] = static_cast<Index>(row);
    }
  }
};

template <class Index>
struct find_repeats {
  const Index* permutation;
  std::uint32_t* found;  // followed by a bit for each row

  __device__ void operator()(std::int64_t i) const {
    const std::uint32_t bit = std::uint32_t{1} << (permutation[i] % 32);
    if ((detail::atomic_or(found + 1 + (permutation[i] / 32), bit) & bit) != 0) {
      *found = 1;
    }
  }
};

//! A comparator that is no order, as `<` is not among NaNs, must lose no rows. If it would, the
//! permutation moves nothing, and a call that `reports` throws.
template <class Index>
void require_permutation(workspace space, Index* permutation, std::int64_t n, bool reports) {
  auto* const found = space.take<std::uint32_t>((n / 32) + 2);
  space.clear(found, (n / 32) + 2);
  space.for_each(n, find_repeats<Index>{permutation, found});
  if (!reports) {
    space.for_each(n, number_rows<Index>{permutation, found});
  } else if (space.fetch(found) != 0) {
    detail::fail<std::invalid_argument>(
        "the comparator is not a strict weak order on these keys, as `<` is not among NaNs");
  }
}

//! A packed key, most significant word first.
template <int Words>
struct packed_number {
  std::uint32_t words[Words];

  __host__ __device__ bool operator<(const packed_number& other) const {
    bool less = false;
    for (int k = Words - 1; k >= 0; --k) {
      less = words[k] == other.words[k] ? less : words[k] < other.words[k];
    }
    return less;
  }
};

template <class Packed, int Words>
struct pack_number {
  Packed packed;

  __device__ packed_number<Words> operator()(std::int64_t row) const {
    const auto key = detail::read(packed.keys, row);
    packed_number<Words> number;
    for (int k = 0; k < Words; ++k) {
      number.words[k] =
          static_cast<std::uint32_t>(packed.packing.word(key, {32 * (Words - 1 - k), 32}));
    }
    return number;
  }
};

//! Keys with codes travel packed if they fit, which leaves no unwritten padding to copy. `n` is
//! below 2^32.
template <class Keys, class Order>
const std::uint32_t* merge_packed(workspace& space, const packed_keys<Keys, Order>& packed,
                                  std::int64_t n) {
  constexpr int words = (key_traits<value_t<Keys>>::bits + 31) / 32;
  if constexpr (is_carried_v<packed_number<words>, std::uint32_t>) {
    const auto numbers =
        detail::make_computed_iterator<thrust::any_system_tag, packed_number<words>>(
            pack_number<packed_keys<Keys, Order>, words>{packed});
    return gpu::merge_permutation<std::uint32_t>(space, numbers, n, ::cuda::std::less<>{});
  } else {
    return gpu::merge_permutation<std::uint32_t>(space, packed.keys, n, Order{});
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
