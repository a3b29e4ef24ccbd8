// The sorting permutation under any comparator, by cub::DeviceMergeSort.
#pragma once

#include <thrust_ext/detail/sort/request.h>
#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <cub/device/device_merge_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Keys up to this size travel with their row numbers, in the two copies that scratch allows.
//! Larger ones stay where they are and are compared there.
inline constexpr std::size_t largest_carried_key = 16;

template <class Keys, class Index>
struct start_merge {
  Keys keys;
  value_t<Keys>* copies;
  Index* order;

  __device__ void operator()(std::int64_t row) const {
    order[row] = static_cast<Index>(row);
    ::new (static_cast<void*>(copies + row)) value_t<Keys>(detail::read(keys, row));
  }
};

template <class Index>
struct number_rows {
  Index* order;
  __device__ void operator()(std::int64_t row) const { order[row] = static_cast<Index>(row); }
};

//! The order stays in `space`.
template <class Index, class Keys, class Compare>
const Index* merge_order(workspace& space, Keys keys, std::int64_t n, const Compare& compare) {
  using key = value_t<Keys>;
  auto* const order = space.take<Index>(n);
  workspace inner = space;
  if constexpr (sizeof(key) <= largest_carried_key && std::is_trivially_destructible_v<key> &&
                std::is_default_constructible_v<key>) {
    auto* const copies = inner.take<key>(n);
    inner.for_each(n, start_merge<Keys, Index>{keys, copies, order});
    inner.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceMergeSort::StableSortPairs(storage, bytes, copies, order, n, compare,
                                                   inner.stream());
    });
  } else {
    inner.for_each(n, number_rows<Index>{order});
    inner.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceMergeSort::StableSortKeys(
          storage, bytes, order, n, compare_rows<Keys, Compare>{keys, compare}, inner.stream());
    });
  }
  return order;
}

//! A packed key, most significant word first.
template <int Words>
struct alignas(Words % 2 == 0 ? 8 : 4) packed_number {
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

//! Three words and their row fill one wide access, and merge faster as one object than as a pair.
struct alignas(16) numbered_key {
  packed_number<3> key;
  std::uint32_t row;

  __host__ __device__ bool operator<(const numbered_key& other) const { return key < other.key; }
};

template <class Numbers>
struct number_key {
  Numbers numbers;
  numbered_key* keys;
  __device__ void operator()(std::int64_t row) const {
    keys[row] = {detail::read(numbers, row), static_cast<std::uint32_t>(row)};
  }
};

struct take_row {
  const numbered_key* keys;
  std::uint32_t* order;
  __device__ void operator()(std::int64_t place) const { order[place] = keys[place].row; }
};

template <class Numbers>
const std::uint32_t* merge_numbered_keys(workspace& space, Numbers numbers, std::int64_t n) {
  auto* const order = space.take<std::uint32_t>(n);
  workspace inner = space;
  auto* const keys = inner.take<numbered_key>(n);
  inner.for_each(n, number_key<Numbers>{numbers, keys});
  inner.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(storage, bytes, keys, n, ::cuda::std::less<>{},
                                                inner.stream());
  });
  inner.for_each(n, take_row{keys, order});
  return order;
}

//! Keys with codes travel packed if they fit, which leaves no unwritten padding to copy. `n` is
//! below 2^32.
template <class Keys, class Order>
const std::uint32_t* merge_packed(workspace& space, const packed_keys<Keys, Order>& packed,
                                  std::int64_t n) {
  constexpr int words = (key_traits<value_t<Keys>>::bits + 31) / 32;
  if constexpr (sizeof(packed_number<words>) <= largest_carried_key) {
    const auto numbers = make_computed_iterator<thrust::any_system_tag, packed_number<words>>(
        pack_number<packed_keys<Keys, Order>, words>{packed});
    if constexpr (words == 3) {
      return merge_numbered_keys(space, numbers, n);
    } else {
      return merge_order<std::uint32_t>(space, numbers, n, ::cuda::std::less<>{});
    }
  } else {
    return merge_order<std::uint32_t>(space, packed.keys, n, Order{});
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
