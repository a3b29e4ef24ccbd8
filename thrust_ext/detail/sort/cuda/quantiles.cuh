// Maps wide keys, in order, to 32-bit quantiles. Those are about evenly spread whatever the keys'
// distribution, so their leading bits tell as many rows apart as any bits can.
#pragma once

#include <thrust_ext/detail/keys/packing.h>
#include <thrust_ext/detail/keys/ranges.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! `leading(row)` is the first 64 bits of a key, and its first `quantile_bits` choose a piece.
template <class Leading>
struct count_in_piece {
  Leading leading;
  row_sample sample;
  std::uint32_t* counts;

  __device__ void operator()(std::int64_t i) const {
    ::atomicAdd(counts + 1 + (leading(sample(i)) >> (64 - quantile_bits)), 1U);
  }
};

template <class Leading>
struct quantile_words {
  Leading leading;
  const std::uint32_t* before;  // for each piece and the end, the sampled rows before it

  //! A piece has a share of all quantiles for each sampled row, and a little for those missed.
  __device__ std::uint32_t start(std::uint32_t piece) const {
    constexpr std::uint32_t unit = UINT32_MAX / ((8 * quantile_sample) + (1 << quantile_bits));
    return ((8 * before[piece]) + piece) * unit;
  }

  //! The quantile, as the first bits of a leading word.
  __device__ std::uint64_t operator()(std::int64_t row) const {
    const std::uint64_t word = leading(row);
    const auto piece = static_cast<std::uint32_t>(word >> (64 - quantile_bits));
    const auto fraction = static_cast<std::uint32_t>(word >> (32 - quantile_bits));
    return std::uint64_t{start(piece) + __umulhi(fraction, start(piece + 1) - start(piece))} << 32;
  }

  __device__ std::uint64_t word(std::int64_t row, bit_span span) const {
    return (*this)(row) >> (64 - span.count);
  }
};

template <class Leading>
quantile_words<Leading> fit_quantiles(gpu_executor& executor, const Leading& leading,
                                      std::int64_t n) {
  constexpr int entries = (1 << quantile_bits) + 1;
  auto* const counts = executor.take<std::uint32_t>(entries);
  executor.clear(counts, entries);
  executor.for_each(quantile_sample,
                    count_in_piece<Leading>{leading, {n / quantile_sample}, counts});
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, counts, counts, entries,
                                         executor.stream());
  });
  return {leading, counts};
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
