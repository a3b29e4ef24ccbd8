// One block writes one share of the output of one tile of counts.
//
// It scans the counts and marks where segments start in a bit mask on chip. A population count then
// turns a place in the share into its segment's ordinal, under which the value is staged. Places
// count from the cache line that the share starts in, so that stores are whole cache lines.
#pragma once

#include <thrust_ext/detail/segments/counts.h>
#include <thrust_ext/detail/system/cuda/launch.cuh>

#include <cub/block/block_scan.cuh>
#include <cuda/std/tuple>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int mask_words = count_threads * mask_words_per_thread;
inline constexpr int block_share = (mask_words * 32) - cache_line_bytes;

template <class Output>
inline constexpr bool is_wide_v = is_vectorizable_pointer_v<Output>;

//! Values if they can be stored wide, and otherwise their numbers in the tile.
template <class Output>
using staged_t = std::conditional_t<is_wide_v<Output>, value_t<Output>, std::uint16_t>;

//! Stored values are loaded before it is known which segments have items; computed ones are not.
template <class Values, class Output>
inline constexpr bool loads_early_v =
    is_wide_v<Output> && is_vectorizable_pointer_v<Values> && sizeof(value_t<Values>) <= 4;

template <class Counts, class ValueColumns, class OutputColumns>
class share_writer;

template <class Counts, class... Values, class... Outputs>
class share_writer<Counts, ::cuda::std::tuple<Values...>, ::cuda::std::tuple<Outputs...>> {
  using value_columns = ::cuda::std::tuple<Values...>;
  using output_columns = ::cuda::std::tuple<Outputs...>;

  template <std::size_t Column>
  using early_t = std::conditional_t<
      loads_early_v<::cuda::std::tuple_element_t<Column, value_columns>,
                    ::cuda::std::tuple_element_t<Column, output_columns>>,
      vector<value_t<::cuda::std::tuple_element_t<Column, value_columns>>, counts_per_thread>,
      char>;

 public:
  //! Starts the loads of the tile that begins at count `first`.
  __device__ share_writer(const given_counts<Counts>& source, const value_columns& values,
                          std::int64_t first)
      : values_(values),
        first_(first),
        n_(source.size),
        counts_(source.load(first + own_first())),
        early_(load_early<0>()) {}

  //! Writes `length` items of the tile's output, after the first `skipped`, to position `first`.
  __device__ void write(const output_columns& out, std::int64_t first, int length,
                        std::int64_t skipped) const {
    __shared__ storage chip;
    int lead = 0;
    if constexpr ((is_wide_v<Outputs> && ...)) {
      const auto* const address = ::cuda::std::get<0>(out) + first;
      lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % cache_line_bytes /
                              sizeof(*address));
    }
    const unsigned present = mark_starts(chip, lead - skipped, lead, lead + length);
    write_from<0>(chip, out,
                  {first, lead, lead + length, present, number_starts(chip, __popc(present))},
                  early_);
  }

 private:
  using count_scan = cub::BlockScan<std::int64_t, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using word_scan = cub::BlockScan<int, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using word_group = vector<std::uint32_t, mask_words_per_thread>;

  struct storage {
    alignas(word_group) std::uint32_t starts[mask_words];
    alignas(word_group) std::uint32_t before[mask_words];  // the starts in earlier words
    alignas(
        widest_access) char staged[count_tile * ::cuda::std::max({sizeof(staged_t<Outputs>)...})];
    typename count_scan::TempStorage count_storage;
    typename word_scan::TempStorage word_storage;
  };

  //! What is common to all columns of a share.
  struct marked_share {
    std::int64_t first;
    int lead;
    int end;
    unsigned present;  // which of this thread's segments have items here
    int ordinal;       // of the first of those
  };

  __device__ static int own_first() { return thread_in_block() * counts_per_thread; }

  __device__ static int ordinal_of(const storage& chip, unsigned place) {
    return static_cast<int>(chip.before[place / 32]) +
           __popc(chip.starts[place / 32] << (~place % 32)) - 1;
  }

  //! Returns a bit for each of this thread's segments that has items in places [lead, end).
  //! `origin` is the place of the tile's first item.
  __device__ unsigned mark_starts(storage& chip, std::int64_t origin, int lead, int end) const {
    reinterpret_cast<word_group*>(chip.starts)[threadIdx.x] = {};
    std::int64_t own_total = 0;
    for (const auto count : counts_.at) {
      own_total += static_cast<std::int64_t>(count);
    }
    std::int64_t place = 0;
    count_scan(chip.count_storage).ExclusiveSum(own_total, place);  // also orders the clearing

    const auto mark = [&](auto next) {
      using number = decltype(next);
      const auto limited = [&] {
        return static_cast<unsigned>(larger<number>(lesser<number>(next, end), lead));
      };
      unsigned present = 0;
      unsigned start = limited();
#pragma unroll
      for (int k = 0; k < counts_per_thread; ++k) {
        next += static_cast<number>(counts_.at[k]);
        if (start < limited()) {
          atomicOr(&chip.starts[start / 32], 1U << (start % 32));
          present |= 1U << k;
        }
        start = limited();
      }
      return present;
    };
    constexpr int small = 1 << 29;
    return own_total < small ? mark(clamp_to(place + origin, small)) : mark(place + origin);
  }

  //! Fills `before`, and returns the ordinal of the first of this thread's `segments`.
  __device__ static int number_starts(storage& chip, int segments) {
    __syncthreads();
    const word_group starts = reinterpret_cast<word_group*>(chip.starts)[threadIdx.x];
    // One scan numbers both the segments, in the low half, and the words' starts, in the high half.
    int ordinals = segments;
    for (const std::uint32_t word : starts.at) {
      ordinals += __popc(word) << 16;
    }
    word_scan(chip.word_storage).ExclusiveSum(ordinals, ordinals);
    word_group before{{static_cast<std::uint32_t>(ordinals >> 16)}};
#pragma unroll
    for (int k = 1; k < mask_words_per_thread; ++k) {
      before.at[k] = before.at[k - 1] + __popc(starts.at[k - 1]);
    }
    reinterpret_cast<word_group*>(chip.before)[threadIdx.x] = before;
    return ordinals & 0xffff;
  }

  template <std::size_t Column>
  __device__ early_t<Column> load_early() const {
    if constexpr (std::is_same_v<early_t<Column>, char>) {
      return 0;
    } else {
      return detail::load_span<counts_per_thread>(::cuda::std::get<Column>(values_),
                                                  first_ + own_first(), n_)
          .unpacked();
    }
  }

  template <std::size_t Column>
  __device__ void write_from(storage& chip, const output_columns& outs, const marked_share& share,
                             const early_t<Column>& early) const {
    using output = ::cuda::std::tuple_element_t<Column, output_columns>;
    const auto values = ::cuda::std::get<Column>(values_) + first_;
    const output out = ::cuda::std::get<Column>(outs) + share.first;
    auto* const staged = reinterpret_cast<staged_t<output>*>(chip.staged);
    share_writer::stage<output>(staged, share, values, early);
    // The next column's loads pass while this one is written.
    constexpr std::size_t next = lesser(Column + 1, sizeof...(Outputs) - 1);
    [[maybe_unused]] const auto next_early = next > Column ? load_early<next>() : early_t<next>{};
    __syncthreads();
    if constexpr (is_wide_v<output>) {
      share_writer::write_wide(chip, staged, out, share.lead, share.end);
    } else {
      for (int place = thread_in_block(); place < share.end; place += count_threads) {
        detail::write(out, place, detail::read(values, staged[ordinal_of(chip, place)]));
      }
    }
    __syncthreads();
    if constexpr (next > Column) {
      write_from<next>(chip, outs, share, next_early);
    }
  }

  template <class Output, class Column, class Early>
  __device__ static void stage(staged_t<Output>* staged, const marked_share& share,
                               const Column& values, const Early& early) {
    vector<staged_t<Output>, counts_per_thread> own;
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      if constexpr (!std::is_same_v<Early, char>) {
        own.at[k] = early.at[k];
      } else if constexpr (!is_wide_v<Output>) {
        own.at[k] = static_cast<std::uint16_t>(own_first() + k);
      } else if (((share.present >> k) & 1) != 0) {
        own.at[k] = detail::read(values, own_first() + k);
      }
    }
    // With nothing left out of the tile so far, a thread's values go in by wide stores, which meet
    // fewer bank conflicts.
    if (share.present == (1U << counts_per_thread) - 1 && share.ordinal == own_first()) {
      reinterpret_cast<decltype(own)*>(staged)[threadIdx.x] = own;
      return;
    }
    int ordinal = share.ordinal;
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      if (((share.present >> k) & 1) != 0) {
        staged[ordinal++] = own.at[k];
      }
    }
  }

  template <class T>
  __device__ static void write_wide(const storage& chip, const T* staged, T* out, int lead,
                                    int end) {
    constexpr int width = widest_access / sizeof(T);
    constexpr unsigned stride = count_threads * width;
    // A column that is aligned otherwise than the first is all edge.
    const bool is_in_step =
        (reinterpret_cast<std::uintptr_t>(out) - (lead * sizeof(T))) % widest_access == 0;
    const int first_whole = is_in_step ? lesser((lead + width - 1) / width * width, end) : end;
    const int end_whole = larger(end / width * width, first_whole);

    // Narrow items take many loads, which a vector within one segment can do without. That pays
    // where whole warps have no start.
    const bool is_sparse = width > 4 && ordinal_of(chip, end - 1) * (warp_size * width) < end;

    unsigned place = threadIdx.x * width;
    const unsigned bit = place % 32;  // the same in every round
    place += static_cast<int>(place) < first_whole ? stride : 0;
#pragma unroll 2
    for (; is_in_step && static_cast<int>(place) < end_whole; place += stride) {
      const std::uint32_t starts = chip.starts[place / 32];
      const T* value = staged + chip.before[place / 32] - 1 + __popc(starts << (31 - bit));
      const auto later = static_cast<std::uint32_t>((starts >> bit) & low_bits(width) & ~1U);
      vector<T, width> result;
      if (is_sparse && later == 0) {
        result = detail::tabulate<width>([same = *value](int) { return same; });
      } else {
#pragma unroll
        for (int k = 0; k < width; ++k) {
          value += (later >> k) & 1;
          result.at[k] = *value;
        }
      }
      detail::store_aligned(out + (static_cast<int>(place) - lead), result);
    }

#pragma unroll 1
    for (int k = thread_in_block(); k < (first_whole - lead) + (end - end_whole);
         k += count_threads) {
      const int edge = lead + k < first_whole ? lead + k : end_whole + k - (first_whole - lead);
      out[edge - lead] = staged[ordinal_of(chip, edge)];
    }
  }

  const value_columns& values_;
  std::int64_t first_;
  std::int64_t n_;
  vector<value_t<Counts>, counts_per_thread> counts_;
  early_t<0> early_;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
