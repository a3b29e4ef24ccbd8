// The sorting permutation of packed keys, by cub::DeviceRadixSort.
//
// Sorting every word from the least significant up always works, and needs no look at the data. But
// a few more bits than log2(n) usually tell nearly all rows apart. If a sample agrees, only those
// leading bits are sorted. The rows that tie in them are then sorted by all bits and put back in
// the places that they came from, which is right because both sorts are stable.
#pragma once

#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

constexpr int radix_passes(int bits) {
  return (bits + radix_pass_bits - 1) / radix_pass_bits;
}

//! Two buffers of row numbers; the current one holds the permutation so far.
template <class Index>
using permutation_buffers = cub::DoubleBuffer<Index>;

template <class Index>
permutation_buffers<Index> take_permutation_buffers(workspace& space, std::int64_t n) {
  Index* const first = space.take<Index>(n);
  return {first, space.take<Index>(n)};
}

//! Prepares one radix sort: the word of each row in `permutation`. With `starts`, `permutation` is
//! first set to the rows of `sample`.
template <class Packed, class Word, class Index>
struct pack_word {
  Packed packed;
  bit_span span;
  Word* words;
  Index* permutation;
  bool starts;
  row_sample sample;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const std::int64_t row = starts ? sample(i) : static_cast<std::int64_t>(permutation[i]);
    words[i] = static_cast<Word>(packed.packing.word(detail::read(packed.keys, row), span));
    if (starts) {
      permutation[i] = static_cast<Index>(row);
    }
  }
};

//! Sorts `permutation` stably by one span of bits. Returns the sorted words, which stay in `space`.
template <class Word, class Packed, class Index>
const Word* sort_span(workspace& space, const Packed& packed, bit_span span,
                      permutation_buffers<Index>& permutation, std::int64_t n, bool starts,
                      row_sample sample = {}) {
  Word* const first = space.take<Word>(n);
  cub::DoubleBuffer<Word> words(first, space.take<Word>(n));
  space.for_each(n, pack_word<Packed, Word, Index>{packed, span, first, permutation.Current(),
                                                   starts, sample});
  space.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, words, permutation,
                                           static_cast<Index>(n), 0, span.count, space.stream());
  });
  return words.Current();
}

//! Calls `function` with a value of the narrowest word that holds `bits`.
template <class Packed, class Function>
void with_word_type(int bits, const Function& function) {
  if constexpr (key_traits<value_t<decltype(Packed::keys)>>::bits > 32) {
    if (bits > 32) {
      function(std::uint64_t{});
      return;
    }
  }
  function(std::uint32_t{});
}

template <class Packed, class Index>
void sort_all_bits(const workspace& space, const Packed& packed,
                   permutation_buffers<Index>& permutation, std::int64_t n, bool starts) {
  const int bits = larger(packed.packing.bits(), 1);
  // The odd bits go first, where a narrow word may hold them.
  for (bit_span span{0, ((bits - 1) % 64) + 1}; span.first < bits;
       span = {span.first + span.count, 64}) {
    gpu::with_word_type<Packed>(span.count, [&](auto word) {
      workspace inner = space;
      gpu::sort_span<decltype(word)>(inner, packed, span, permutation, n,
                                     starts && span.first == 0);
    });
  }
}

template <class Word>
struct is_tied {
  const Word* words;
  std::int64_t n;
  __device__ bool operator()(std::int64_t i) const {
    return (i > 0 && words[i - 1] == words[i]) || (i + 1 < n && words[i + 1] == words[i]);
  }
};

template <class Index>
struct exchange_tied_rows {
  const Index* places;
  Index* permutation;
  Index* tied;
  bool puts_back;

  __device__ void operator()(std::int64_t k) const {
    if (puts_back) {
      permutation[places[k]] = tied[k];
    } else {
      tied[k] = permutation[places[k]];
    }
  }
};

//! Sorts by the `lead` leading bits, lists the places of tied rows in the spare buffer, and waits
//! for their number.
template <class Packed, class Index>
std::int64_t sort_leading_bits(workspace space, const Packed& packed, int lead,
                               permutation_buffers<Index>& permutation, std::int64_t n,
                               row_sample sample) {
  auto* const count = space.take<std::int64_t>(1);
  gpu::with_word_type<Packed>(lead, [&](auto word) {
    using word_type = decltype(word);
    const word_type* const words = gpu::sort_span<word_type>(
        space, packed, {packed.packing.bits() - lead, lead}, permutation, n, true, sample);
    const thrust::counting_iterator<Index, thrust::use_default, thrust::use_default, std::int64_t>
        places(0);
    space.run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceSelect::If(storage, bytes, places, permutation.Alternate(), count, n,
                                   is_tied<word_type>{words, n}, space.stream());
    });
  });
  return space.fetch(count);
}

//! Returns false if too many rows tie for this way to pay.
template <class Packed, class Index>
bool sort_and_refine(workspace space, const Packed& packed, permutation_buffers<Index>& permutation,
                     std::int64_t n) {
  // Five spare bits leave about one row in 32 tied, if the keys are spread evenly.
  const int lead = larger(
      radix_passes(::cuda::std::bit_width(static_cast<std::uint64_t>(n - 1)) + 5) * radix_pass_bits,
      32);
  if (n < fewest_rows_to_refine ||
      gpu::radix_passes(packed.packing.bits()) < radix_passes(lead) + (lead > 32 ? 3 : 1)) {
    return false;
  }
  // A tie shows in the sample only if both rows are in it, so this share there is about a third in
  // all.
  const std::int64_t sampled = n / tie_sample_stride;
  if (gpu::sort_leading_bits(space, packed, lead, permutation, sampled, {tie_sample_stride}) >
      sampled / (3 * tie_sample_stride)) {
    return false;
  }
  const std::int64_t most_tied = n / 2;
  const std::int64_t found = gpu::sort_leading_bits(space, packed, lead, permutation, n, {});
  const std::int64_t tied = space.measuring() ? most_tied : found;
  space.trace(tied > most_tied ? "sort: too many ties" : "sort: leading bits");
  if (tied > 0 && tied <= most_tied) {
    space.trace("sort: refined ties");
    auto rows = gpu::take_permutation_buffers<Index>(space, tied);
    space.for_each(tied, exchange_tied_rows<Index>{permutation.Alternate(), permutation.Current(),
                                                   rows.Current(), false});
    gpu::sort_all_bits(space, packed, rows, tied, false);
    space.for_each(tied, exchange_tied_rows<Index>{permutation.Alternate(), permutation.Current(),
                                                   rows.Current(), true});
  }
  // Measuring goes on to the other way too, since the data may yet call for it.
  return tied <= most_tied && !space.measuring();
}

//! `may_wait` allows the way that waits for the stream. The permutation stays in `space`.
template <class Index, class Packed>
const Index* radix_permutation(workspace& space, const Packed& packed, std::int64_t n,
                               [[maybe_unused]] bool may_wait) {
  auto permutation = gpu::take_permutation_buffers<Index>(space, n);
  if constexpr (key_traits<value_t<decltype(Packed::keys)>>::bits > 32) {
    if (may_wait && gpu::sort_and_refine(space, packed, permutation, n)) {
      return permutation.Current();
    }
  }
  space.trace("sort: all bits");
  gpu::sort_all_bits(space, packed, permutation, n, true);
  return permutation.Current();
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
