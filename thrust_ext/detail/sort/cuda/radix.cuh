// The sorting permutation of packed keys, by cub::DeviceRadixSort. Sorting every word from the
// least significant up always works, and needs no look at the data.
#pragma once

#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/sort/cuda/direct.cuh>
#include <thrust_ext/detail/sort/cuda/quantiles.cuh>
#include <thrust_ext/detail/sort/cuda/ties.cuh>

#include <cub/device/device_radix_sort.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Prepares one radix sort: the word of each row in `permutation`, which it first fills if it
//! `starts`.
template <class Packed, class Word, class Index>
struct pack_word {
  Packed packed;
  bit_span span;
  Word* words;
  Index* permutation;
  bool starts;

  __device__ void operator()(std::int64_t i) const {
    const std::int64_t row = starts ? i : static_cast<std::int64_t>(permutation[i]);
    words[i] = static_cast<Word>(packed.word(row, span));
    if (starts) {
      permutation[i] = static_cast<Index>(row);
    }
  }
};

struct words_differ {
  template <class Word>
  __host__ __device__ bool operator()(std::int64_t /*position*/, Word a, Word b) const {
    return a != b;
  }
};

//! Sorts the current buffer of `permutation` stably by one span of bits, and marks where those
//! change in `changes` if that exists.
template <bool MayBeWide, class Packed, class Index>
void sort_span(gpu_executor executor, const Packed& packed, bit_span span,
               cub::DoubleBuffer<Index>& permutation, std::int64_t n, bool starts,
               [[maybe_unused]] bool may_wait, const start_bitmap& changes = {}) {
  const auto sort = [&](auto narrowest) {
    using word = decltype(narrowest);
    word* sorted = executor.take<word>(n);
    executor.for_each(
        n, pack_word<Packed, word, Index>{packed, span, sorted, permutation.Current(), starts});
    bool is_sorted = false;
    if constexpr (sizeof(word) == 4 && sizeof(Index) == 4) {
      is_sorted = may_wait && gpu::sort_by_lead<false>(executor, span.count, n, n, sorted,
                                                       permutation.Current());
    }
    if (!is_sorted) {
      cub::DoubleBuffer<word> words(sorted, executor.take<word>(n));
      executor.run_cub([&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, words, permutation,
                                               static_cast<Index>(n), 0, span.count,
                                               executor.stream());
      });
      sorted = words.Current();
    }
    if (changes.exists()) {
      detail::mark_changes(executor, sorted, words_differ{}, changes);
    }
  };
  if (span.count > 32) {
    sort(std::conditional_t<MayBeWide, std::uint64_t, std::uint32_t>{});
  } else {
    sort(std::uint32_t{});
  }
}

template <class Packed>
struct leading_word {
  Packed packed;
  bit_span span;

  __device__ std::uint64_t operator()(std::int64_t row) const {
    return packed.word(row, span) << (64 - span.count);
  }
};

//! Fills the `n` places of `permutation`. `may_wait` allows the ways that wait for the stream.
template <class Keys, class Order, class Index>
void enqueue_packed_sort(const gpu_executor& outer, const packed_keys<Keys, Order>& packed,
                         std::int64_t n, [[maybe_unused]] bool may_wait, Index* permutation) {
  using key = value_t<Keys>;
  const int bits = larger(packed.packing.bits(), 1);
  gpu_executor executor = outer;
  cub::DoubleBuffer<Index> buffers(permutation, executor.take<Index>(n));
  using rows = numbered_rows<Keys, Index, Order>;
  constexpr bool may_be_wide = key_traits<key>::bits > 32;
  if constexpr (may_be_wide && sizeof(Index) == 4) {
    const auto make_rows = [&] { return rows{{packed.keys, {}}, buffers.Current(), true}; };
    const leading_word<packed_keys<Keys, Order>> leading{packed,
                                                         {larger(bits - 64, 0), lesser(bits, 64)}};
    const auto by_quantiles = [&] {
      const auto quantiles = gpu::fit_quantiles(executor, leading, n);
      const auto sort_lead = [&](const gpu_executor& inner, int lead, const start_bitmap& changes) {
        inner.trace("sort: quantiles");
        gpu::sort_span<false>(inner, quantiles, {0, lead}, buffers, n, true, true, changes);
      };
      return gpu::sort_by_lead_and_ties(
          executor, {n, lesser(bits, bits_worth_quantiles), key_traits<key>::fields, 32}, quantiles,
          sort_lead, make_rows);
    };
    const auto sort_lead = [&](const gpu_executor& inner, int lead, const start_bitmap& changes) {
      gpu::sort_span<true>(inner, packed, {bits - lead, lead}, buffers, n, true, true, changes);
    };
    if (may_wait && ((bits > 32 && n >= fewest_rows_for_quantiles && by_quantiles()) ||
                     gpu::sort_by_lead_and_ties(executor, {n, bits, key_traits<key>::fields},
                                                leading, sort_lead, make_rows))) {
      executor.copy(permutation, buffers.Current(), n);
      return;
    }
  }
  if constexpr (sizeof(Index) == 4) {
    // Each radix pass is a launch, which is most of the cost of a small sort.
    if (n <= most_rows_to_merge || (bits > 32 && n < fewest_rows_for_wide_words) ||
        (bits > 64 && n < fewest_rows_for_many_words)) {
      gpu::enqueue_merge_sort(outer, rows{{packed.keys, {}}, permutation}, n);
      return;
    }
  }
  executor.trace("sort: all bits");
  // Starting in the other buffer lets an odd number of passes end in the right one.
  buffers.selector = gpu::radix_passes(bits) % 2;
  // The odd bits go first, where a narrow word may hold them.
  for (bit_span span{0, ((bits - 1) % 64) + 1}; span.first < bits;
       span = {span.first + span.count, 64}) {
    gpu::sort_span<may_be_wide>(executor, packed, span, buffers, n, span.first == 0,
                                may_wait && !is_real_v<key>);
  }
  executor.copy(permutation, buffers.Current(), n);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
