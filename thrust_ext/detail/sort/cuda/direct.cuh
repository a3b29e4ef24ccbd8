// Sorting one contiguous column of numbers where it lies, with no packed copy. Values of up to 8
// bytes a row travel with their keys; wider rows follow the row numbers that travel instead.
#pragma once

#include <thrust_ext/detail/system/overlap.h>
#include <thrust_ext/detail/primitives/rows/cuda/move.cuh>
#include <thrust_ext/detail/sort/cuda/nans.cuh>
#include <thrust_ext/detail/sort/cuda/ties.cuh>

#include <cub/device/device_radix_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The number that a key is stored as.
template <class Key, bool = std::is_enum_v<Key>>
struct direct_key {
  using type = std::conditional_t<std::is_same_v<Key, bool>, std::uint8_t,
                                  std::conditional_t<is_half_v<Key>, half_of_t<Key>, Key>>;
};

template <class Key>
struct direct_key<Key, true> : direct_key<std::underlying_type_t<Key>> {};

//! What the size of a column and the range of its codes say of its sort.
struct direct_plan {
  bool may_wait;
  //! The low bits in which keys differ, once `shift` is taken from their codes.
  int bits = 0;
  std::uint64_t shift = 0;
  bool may_hold_nan = false;
  bool merges = false;
};

template <class Key>
direct_plan plan_direct_sort(const code_ranges<Key>& ranges, std::int64_t n, bool may_wait) {
  const std::uint64_t least = ranges.least[0];
  const std::uint64_t greatest = ranges.greatest[0];
  direct_plan plan{may_wait};
  if constexpr (is_real_v<Key>) {
    // CUB's codes of negative numbers differ from ours by one.
    const int differing = ::cuda::std::bit_width((least - 1) ^ (greatest + 1));
    plan.may_hold_nan = greatest == low_bits(code_bits<Key>);
    plan.bits = plan.may_hold_nan ? code_bits<Key> : lesser(differing, code_bits<Key>);
  } else {
    const int differing = larger<int>(::cuda::std::bit_width(greatest ^ least), 1);
    const int shifted = larger<int>(::cuda::std::bit_width(greatest - least), 1);
    const bool shifts = gpu::radix_passes(shifted) < gpu::radix_passes(differing);
    plan.bits = shifts ? shifted : differing;
    plan.shift = shifts ? least : 0;
  }
  // A small sort costs its launches, and merging needs one for each doubling of the smallest tile.
  const std::int64_t tile = gpu::tile_rows(merge_items<uint4>);
  plan.merges = n <= larger(tile << gpu::radix_passes(plan.bits), most_rows_to_merge) ||
                (plan.may_hold_nan && n < fewest_rows_to_find_ranges<Key>);
  return plan;
}

template <class Word>
struct add_in_place {
  Word* words;
  Word addend;
  __device__ void operator()(std::int64_t i) const { words[i] += addend; }
};

template <bool Descending, class Key>
struct leading_code {
  const Key* keys;
  int unused_bits;

  __device__ std::uint64_t operator()(std::int64_t row) const {
    return std::uint64_t{detail::key_code<Descending>(keys[row])} << unused_bits;
  }
};

//! CUB counts -0.0 as +0.0, so all that is as small as zero in its leading bits forms one run.
template <class Key>
struct leads_differ {
  int trailing_bits;

  __host__ __device__ bool operator()(std::int64_t /*position*/, unsigned_t<sizeof(Key)> a,
                                      unsigned_t<sizeof(Key)> b) const {
    const bool are_zero = is_real_v<Key> && ((a | b) << 1) >> (trailing_bits + 1) == 0;
    return (a ^ b) >> trailing_bits != 0 && !are_zero;
  }
};

//! Sorts by bits [first_bit, last_bit). `payload` is of `cub::NullType` if there is none. The dry
//! run had `measured` rows, which picks CUB's offset type and so its scratch.
template <bool Descending, class Key, class Payload>
void radix_sort_in_place(gpu_executor executor, Key* keys, Payload* payload, std::int64_t n,
                         std::int64_t measured, int first_bit, int last_bit) {
  constexpr bool has_payload = !std::is_same_v<Payload, cub::NullType>;
  cub::DoubleBuffer<Key> sorted(keys, executor.take<Key>(n));
  cub::DoubleBuffer<Payload> moved(payload, executor.take<Payload>(has_payload ? n : 0));
  detail::with_index_type(measured, [&](auto index) {
    const auto count = static_cast<decltype(index)>(n);
    executor.run_cub([&](void* storage, std::size_t& bytes) {
      using sort = cub::DeviceRadixSort;
      if constexpr (Descending) {
        return sort::SortPairsDescending(storage, bytes, sorted, moved, count, first_bit, last_bit,
                                         executor.stream());
      } else {
        return sort::SortPairs(storage, bytes, sorted, moved, count, first_bit, last_bit,
                               executor.stream());
      }
    });
  });
  executor.copy(keys, sorted.Current(), n);
  if constexpr (has_payload) {
    executor.copy(payload, moved.Current(), n);
  }
}

//! Sorts by the low `bits` as ties.cuh does, or returns false.
template <bool Descending, class Key, class... Payload>
bool sort_by_lead(const gpu_executor& executor, int bits, std::int64_t n, std::int64_t measured,
                  Key* keys, Payload*... payload) {
  const auto sort_lead = [&](const gpu_executor& inner, int lead, const start_bitmap& changes) {
    auto* const values = detail::first_of(payload..., static_cast<cub::NullType*>(nullptr));
    gpu::radix_sort_in_place<Descending>(inner, keys, values, n, measured, bits - lead, bits);
    if (changes.exists()) {
      detail::mark_changes(inner, reinterpret_cast<unsigned_t<sizeof(Key)>*>(keys),
                           leads_differ<Key>{bits - lead}, changes);
    }
  };
  // CUB's leading bits of a negative float are not quite ours, so those cannot be searched.
  return gpu::sort_by_lead_and_ties<!is_real_v<Key>>(
      executor, {n, bits, 0}, leading_code<Descending, Key>{keys, 64 - bits}, sort_lead, [&] {
        return carried_rows<::cuda::std::tuple<Key*, Payload*...>, direction<Descending>>{
            {keys, payload...}, {}};
      });
}

//! Sorts `keys` in place, and with them at most one column of words.
template <bool Descending, class Key, class... Payload>
void sort_in_place(const gpu_executor& executor, const direct_plan& plan, std::int64_t n, Key* keys,
                   Payload*... payload) {
  const carried_rows<::cuda::std::tuple<Key*, Payload*...>, direction<Descending>> rows{
      {keys, payload...}, {}};
  if (plan.merges) {
    gpu::enqueue_merge_sort(executor, rows, n);
    return;
  }
  const std::int64_t all = n;
  using word = unsigned_t<sizeof(Key)>;
  auto* const words = reinterpret_cast<word*>(keys);
  const auto shift = static_cast<word>(Descending ? plan.shift : -plan.shift);
  if constexpr (is_real_v<Key>) {
    n = plan.may_hold_nan ? gpu::set_nans_aside(executor, keys, n, payload..., keys) : n;
  } else if (shift != 0) {
    executor.trace("sort: shifted keys");
    executor.for_each(n, add_in_place<word>{words, shift});
  }
  bool is_sorted = n == 0;
  if constexpr (sizeof(Key) >= (is_real_v<Key> ? 8 : 4)) {
    is_sorted = is_sorted || (plan.may_wait && gpu::sort_by_lead<Descending>(
                                                   executor, plan.bits, n, all, keys, payload...));
  }
  if (!is_sorted) {
    executor.trace("sort: all bits");
    auto* const values = detail::first_of(payload..., static_cast<cub::NullType*>(nullptr));
    gpu::radix_sort_in_place<Descending>(executor, keys, values, n, all, 0, plan.bits);
  }
  if constexpr (!is_real_v<Key>) {
    executor.for_each(shift != 0 ? n : 0, add_in_place<word>{words, static_cast<word>(-shift)});
  }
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

template <bool Descending, class Key, class Columns>
void enqueue_direct_sort(gpu_executor executor, const direct_plan& plan, std::int64_t n,
                         Key* stored, const Columns& values) {
  executor.trace("sort: direct");
  auto* const keys = reinterpret_cast<typename direct_key<Key>::type*>(stored);
  using layout = record_layout<Columns>;
  if constexpr (layout::column_count == 0) {
    gpu::sort_in_place<Descending>(executor, plan, n, keys);
  } else if constexpr (layout::plan.packs_all && layout::bytes <= 8) {
    using word = typename layout::word;
    word* const column = gpu::payload_in_place<word>(values, keys);
    word* const payload = column != nullptr ? column : executor.take<word>(n);
    const std::int64_t packed = column != nullptr ? 0 : n;
    executor.for_each(packed, pack_row<Columns>{values, payload});
    gpu::sort_in_place<Descending>(executor, plan, n, keys, payload);
    executor.for_each(packed, unpack_row<Columns>{payload, values});
  } else {
    // Values that the keys are no part of can be saved afterwards, in the sort's own scratch.
    const bool are_apart = ::cuda::std::apply(
        [&](const auto&... column) { return (detail::are_apart(column, n, stored, n) && ...); },
        values);
    detail::with_index_type(n, [&](auto index) {
      auto* const permutation = executor.take<decltype(index)>(n);
      const auto sort = [&](const gpu_executor& inner) {
        inner.for_each(n, number_rows<decltype(index)>{permutation});
        gpu::sort_in_place<Descending>(inner, plan, n, keys, permutation);
      };
      if (are_apart) {
        sort(executor);
      }
      gpu::enqueue_move_rows(executor, values, n, [&](const gpu_executor& inner) {
        if (!are_apart) {
          sort(inner);
        }
        return static_cast<const decltype(index)*>(permutation);
      });
    });
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
