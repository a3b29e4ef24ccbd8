// One block writes one chunk of the output of one tile of counts.
//
// It scans the counts and marks where segments start in a bit mask on chip. A population count then
// turns a place in the chunk into its segment's rank, under which the value is staged. Places count
// from the cache line that the chunk starts in, so that stores are whole lines.
#pragma once

#include <thrust_ext/detail/system/cuda/launch.cuh>
#include <thrust_ext/detail/system/cuda/vector.cuh>

#include <cub/block/block_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int expand_threads = 256;
//! Enough blocks to cover each other's waits for memory; more would spill registers.
inline constexpr int expand_blocks_per_processor = 4;
inline constexpr int counts_per_thread = 8;
inline constexpr int count_tile = expand_threads * counts_per_thread;
inline constexpr int mask_words_per_thread = 4;
inline constexpr int mask_words = expand_threads * mask_words_per_thread;
inline constexpr int expand_chunk = (mask_words * 32) - cache_line_bytes;

template <class Counts, class Values, class Output>
class chunk_writer {
 public:
  //! Starts the loads of the tile that begins at count `first`.
  __device__ chunk_writer(Counts counts, Values values, std::int64_t first, std::int64_t n)
      : values_(values + first),
        counts_(load_vector<counts_per_thread>(counts, first + own_first(), n)) {
    if constexpr (loads_values_early) {
      early_ = load_vector<counts_per_thread>(values, first + own_first(), n);
    }
  }

  //! Writes `length` items of the tile's output, after the first `skipped`.
  __device__ void write(Output out, int length, std::int64_t skipped) const {
    __shared__ storage chip;
    int lead = 0;
    if constexpr (is_wide) {
      lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(out) % cache_line_bytes / sizeof(*out));
    }
    const unsigned present = mark_starts(chip, lead - skipped, lead, lead + length);
    stage(chip, present, rank_starts(chip, __popc(present)));
    __syncthreads();
    if constexpr (is_wide) {
      write_wide(chip, out, lead, lead + length);
    } else {
      for (int place = thread_in_block(); place < length; place += expand_threads) {
        detail::write(out, place, detail::read(values_, chip.staged.Alias()[rank_of(chip, place)]));
      }
    }
    __syncthreads();
  }

 private:
  static constexpr bool is_wide = is_vectorizable_pointer_v<Output>;
  //! Stored values are loaded with the counts; computed ones only where a segment has items.
  static constexpr bool loads_values_early =
      is_wide && is_vectorizable_pointer_v<Values> && sizeof(value_t<Values>) <= 4;
  //! Values if they can be stored wide, and otherwise their numbers in the tile.
  using staged_type = std::conditional_t<is_wide, value_t<Output>, std::uint16_t>;
  using count_scan = cub::BlockScan<std::int64_t, expand_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using word_scan = cub::BlockScan<int, expand_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using word_group = vector<std::uint32_t, mask_words_per_thread>;

  struct storage {
    alignas(word_group) std::uint32_t starts[mask_words];
    alignas(word_group) std::uint32_t before[mask_words];  // the starts in earlier words
    alignas(widest_access) cub::Uninitialized<staged_type[count_tile]> staged;
    typename count_scan::TempStorage count_storage;
    typename word_scan::TempStorage word_storage;
  };

  __device__ static int own_first() { return thread_in_block() * counts_per_thread; }

  __device__ static int rank_of(const storage& chip, unsigned place) {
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

  //! Fills `before`, and returns the rank of the first of this thread's `segments`.
  __device__ static int rank_starts(storage& chip, int segments) {
    __syncthreads();
    const word_group starts = reinterpret_cast<word_group*>(chip.starts)[threadIdx.x];
    // One scan ranks both the segments, in the low half, and the words' starts, in the high half.
    int ranks = segments;
    for (const std::uint32_t word : starts.at) {
      ranks += __popc(word) << 16;
    }
    word_scan(chip.word_storage).ExclusiveSum(ranks, ranks);
    word_group before{{static_cast<std::uint32_t>(ranks >> 16)}};
#pragma unroll
    for (int k = 1; k < mask_words_per_thread; ++k) {
      before.at[k] = before.at[k - 1] + __popc(starts.at[k - 1]);
    }
    reinterpret_cast<word_group*>(chip.before)[threadIdx.x] = before;
    return ranks & 0xffff;
  }

  __device__ void stage(storage& chip, unsigned present, int rank) const {
    staged_type own[counts_per_thread];
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      if constexpr (loads_values_early) {
        own[k] = early_.at[k];
      } else if constexpr (!is_wide) {
        own[k] = static_cast<staged_type>(own_first() + k);
      } else if (((present >> k) & 1) != 0) {
        own[k] = detail::read(values_, own_first() + k);
      }
    }
    // With nothing left out of the tile so far, a thread's values go in by wide stores, which meet
    // fewer bank conflicts.
    if (present == (1U << counts_per_thread) - 1 && rank == own_first()) {
      vector<staged_type, counts_per_thread> whole;
#pragma unroll
      for (int k = 0; k < counts_per_thread; ++k) {
        whole.at[k] = own[k];
      }
      reinterpret_cast<decltype(whole)*>(chip.staged.Alias())[threadIdx.x] = whole;
      return;
    }
#pragma unroll
    for (int k = 0; k < counts_per_thread; ++k) {
      if (((present >> k) & 1) != 0) {
        chip.staged.Alias()[rank++] = own[k];
      }
    }
  }

  __device__ static void write_wide(storage& chip, Output out, int lead, int end) {
    constexpr int width = widest_access / sizeof(staged_type);
    constexpr unsigned stride = expand_threads * width;
    const staged_type* const staged = chip.staged.Alias();
    const int first_whole = lesser((lead + width - 1) / width * width, end);
    const int end_whole = larger(end / width * width, first_whole);

    unsigned place = threadIdx.x * width;
    const unsigned bit = place % 32;  // the same in every round
    place += static_cast<int>(place) < first_whole ? stride : 0;
#pragma unroll 2
    for (; static_cast<int>(place) < end_whole; place += stride) {
      const std::uint32_t starts = chip.starts[place / 32];
      const staged_type* const before = staged + chip.before[place / 32] - 1;
      vector<staged_type, width> result;
      const staged_type* value = before + __popc(starts << (31 - bit));
#pragma unroll
      for (int k = 0; k < width; ++k) {
        value += k == 0 ? 0 : ((starts >> bit) >> k) & 1;
        result.at[k] = *value;
      }
      store_vector(out + (static_cast<int>(place) - lead), result);
    }

    const int edge = thread_in_block() < width ? lead + thread_in_block()
                                               : end_whole + thread_in_block() - width;
    if (edge < (thread_in_block() < width ? first_whole : end)) {
      out[edge - lead] = staged[rank_of(chip, edge)];
    }
  }

  Values values_;
  vector<value_t<Counts>, counts_per_thread> counts_;
  vector<std::conditional_t<loads_values_early, value_t<Values>, char>, counts_per_thread> early_{};
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
