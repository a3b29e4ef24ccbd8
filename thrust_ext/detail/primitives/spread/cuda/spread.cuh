// Sorts the rows of a tile on chip by spreading them over about as many bins.
//
// Coarse bins over the tile's range are counted first, and each gets fine bins in proportion to its
// rows, which follows a skewed distribution. An atomic gives a row a slot in its fine bin, and a
// scan gives the bins their places. A row then counts the few rows of its bin that go before it, so
// the order in which the atomics ran leaves no trace.
#pragma once

#include <thrust_ext/detail/primitives/spread/scale.h>
#include <thrust_ext/detail/primitives/tuning.h>
#include <thrust_ext/detail/primitives/spread/cuda/block.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A view of the shared memory of a block of whole warps, which holds `Each` rows a thread.
template <class Code, int Each>
class spread_block {
 public:
  using row = coded_row<Code>;

  THRUST_EXT_HOST_DEVICE static std::size_t bytes(int threads) {
    return (threads * Each * sizeof(row)) +
           ((((Each + coarse_bins) * threads) + warp_size) * sizeof(std::uint32_t)) +
           (((threads / warp_size) + 1) * sizeof(code_gaps<Code>));
  }

  __device__ static int capacity() { return Each * block_threads(); }
  __device__ static row* rows() { return gpu::launched_memory<row>(); }

  //! Outside `rank` these are free too: `capacity()` counts, and four codes a warp.
  __device__ static std::uint32_t* counts() {
    return reinterpret_cast<std::uint32_t*>(rows() + capacity());
  }
  template <class T>
  __device__ static T* per_warp() {
    return reinterpret_cast<T*>(coarse() + (coarse_bins * block_threads()) + warp_size);
  }

  //! Ranks `count` rows, which all differ and have ties below `tie_count`. `own` is as
  //! `load_own_places` leaves it. Returns false, to all threads, if a bin is crowded. It writes
  //! `rows()` only after a barrier, and is still reading them when it returns.
  template <int N>
  __device__ static bool rank(const row (&own)[N], int count, std::uint32_t tie_count,
                              std::uint32_t (&ranks)[N]) {
    const int left = count - gpu::first_own_place<N>();
    const bool has_rows = left + lane_index() > 0;  // in this warp
    // Places past the end go to a spare bin for each lane, which saves a branch for each row.
    const auto spare = static_cast<std::uint32_t>((coarse_bins * block_threads()) + lane_index());

    gpu::clear_counts<N>(counts());
    gpu::clear_counts<coarse_bins>(coarse());
    const spread_scale<Code> scale(spread_block::gaps_of(own), tie_count, coarse_bins * blockDim.x);
    if (has_rows) {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        ranks[k] = scale(own[k]);
        ::atomicAdd(coarse() + (k * warp_size < left ? ranks[k] >> bin_fraction_bits : spare), 1U);
      }
    }
    __syncthreads();
    const auto per_row = static_cast<std::uint32_t>((N * block_threads()) << 16) / count;
    gpu::scan_counts<coarse_bins>(coarse(), spread_block::per_warp<std::uint32_t>(),
                                  [&](int bin, std::uint32_t before, std::uint32_t through) {
                                    coarse()[bin] = detail::fine_bins((before * per_row) >> 16,
                                                                      (through * per_row) >> 16);
                                  });
    __syncthreads();

    std::uint32_t fullest = 0;
    if (has_rows) {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        ranks[k] = detail::fine_bin(coarse()[ranks[k] >> bin_fraction_bits], ranks[k]);
      }
#pragma unroll
      for (int k = 0; k < N; ++k) {
        const bool exists = k * warp_size < left;
        const std::uint32_t slot =
            ::atomicAdd(counts() + (exists ? ranks[k] : capacity() + spare), 1U);
        ranks[k] += exists ? slot << 16 : 0;
        fullest = larger(fullest, ranks[k]);
      }
    }
    if (__syncthreads_or(static_cast<int>(fullest >> 16 >= crowded_bin)) != 0) {
      return false;
    }
    gpu::scan_counts<N>(counts(), spread_block::per_warp<std::uint32_t>(),
                        [](int bin, std::uint32_t first, std::uint32_t last) {
                          counts()[bin] = first + (last << 16);
                        });
    __syncthreads();

    if (has_rows) {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        const std::uint32_t bounds = counts()[ranks[k] & 0xffff];
        if (k * warp_size < left) {
          rows()[(bounds & 0xffff) + (ranks[k] >> 16)] = own[k];
        }
        ranks[k] = bounds;
      }
    }
    __syncthreads();
    if (has_rows) {
#pragma unroll
      for (int k = 0; k < N; ++k) {
        ranks[k] = rank_among(own[k], ranks[k] & 0xffff, ranks[k] >> 16);
      }
    }
    return true;
  }

  //! `first`, plus the staged rows in [first, last) that go before `own`. There must be some.
  __device__ static std::uint32_t rank_among(const row& own, std::uint32_t first,
                                             std::uint32_t last) {
    std::uint32_t found = first;
    const char* const staged = gpu::launched_memory<char>();
    first *= sizeof(row);
    last *= sizeof(row);
#pragma unroll 1
    do {
      reinterpret_cast<const row*>(staged + first)->count_if_before(own, found);
      first += sizeof(row);
    } while (first < last);
    return found;
  }

 private:
  __device__ static std::uint32_t* coarse() { return counts() + capacity(); }

  template <int N>
  __device__ static code_gaps<Code> gaps_of(const row (&own)[N]) {
    auto gaps = code_gaps<Code>::of(own[0].code);
#pragma unroll
    for (int k = 1; k < N; ++k) {
      gaps = gaps.with(code_gaps<Code>::of(own[k].code));
    }
    Code least[] = {gaps.from_least, gaps.from_greatest, gaps.above_middle, gaps.below_middle};
    gpu::block_least(least, spread_block::per_warp<Code[4]>());
    return {least[0], least[1], least[2], least[3]};
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
