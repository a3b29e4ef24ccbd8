// The tuning constants of the sorts. Those for the GPU were chosen on Hopper.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cstddef>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Shorter shares would not repay starting their threads.
inline constexpr std::int64_t shortest_sort_share = 4096;
//! On longer shares Thrust's radix sort takes three bits a pass and not eight. For 64-bit words
//! that costs more than merging.
inline constexpr std::int64_t longest_wide_share = 1 << 20;

namespace gpu {

//! Below this, finding the keys' ranges costs more than the passes that it can save.
template <int KeyBits>
inline constexpr std::int64_t fewest_rows_to_find_ranges = KeyBits > 32 ? 1 << 19 : 1 << 21;
//! From here on a sample is looked at first: if it needs every pass, so do all the keys.
inline constexpr std::int64_t fewest_rows_to_sample = 1 << 23;
inline constexpr std::int64_t range_sample_size = 2048;
inline constexpr int merge_threads = 256;
//! Odd, against bank conflicts, and few enough that a tile takes under 32 KiB.
template <class Element>
inline constexpr int merge_items = sizeof(Element) <= 8 ? 7 : 5;
//! Below this, finding where a block's share of a merge starts is bound by latency, and a whole
//! warp probes at once. Above it, so many probes would cost bandwidth.
inline constexpr std::int64_t fewest_rows_to_probe_less = 1 << 22;
//! What one pass of CUB's radix sort takes.
inline constexpr int radix_pass_bits = 8;
//! One row in this many is tried for ties.
inline constexpr std::int64_t tie_sample_stride = 64;
//! Below this the sample and its wait cost more than the passes that they can save.
inline constexpr std::int64_t fewest_rows_to_refine = 1 << 22;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
