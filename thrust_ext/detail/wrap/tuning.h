// The tuning constants of the wrap-around scan. Those for the GPU were chosen on Hopper.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cstddef>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Short enough that the one thread which follows long segments reads little of them.
inline constexpr int host_block = 256;
//! Chunks are surveyed for open segments of up to this many items. A power of two.
inline constexpr int host_window = 4096;
//! Surveying and writing cost up to about four times the loop, so fewer threads might not gain.
inline constexpr int fewest_wrap_workers = 8;
//! Keeps a chunk's table within a few bytes an item.
inline constexpr int shortest_host_chunk = 16 * host_window;
//! Long enough to hide the choice of a form, and short enough to follow changes in the data.
inline constexpr int host_stretch = 1024;

namespace gpu {

//! The largest block there is, with a thread to an item. Device-debug code needs more registers
//! than that leaves a thread.
#ifdef __CUDACC_DEBUG__
inline constexpr int small_tile = 256;
#else
inline constexpr int small_tile = 1024;
#endif
//! Up to here one block is faster than the dozen launches of a route.
inline constexpr int largest_small_scan = 8192;

// Block sizes. Warps of these kernels work alone, so blocks are as small as fills a processor
// within its shared memory.
inline constexpr int short_route_warps = 4;
inline constexpr int map_scan_threads = 64;
inline constexpr int seed_threads = 128;
inline constexpr int summary_threads = 256;
inline constexpr int rising_warps = 4;
inline constexpr int search_warps = 2;
//! A warp follows a piece of this many entries, four to a lane, to keep that many loads in flight.
inline constexpr int piece_shift = 7;
inline constexpr int chain_threads = 128;
inline constexpr int float_route_threads = 256;
inline constexpr int replay_warps = 2;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
