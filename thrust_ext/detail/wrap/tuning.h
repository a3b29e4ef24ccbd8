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

//! The largest block there is, with a thread to an item. Some builds need more registers than that
//! leaves a thread; see config.h.
#ifdef THRUST_EXT_KEEPS_ALL_REGISTERS
inline constexpr int small_tile_shift = 8;
#else
inline constexpr int small_tile_shift = 10;
#endif
inline constexpr int small_tile = 1 << small_tile_shift;
//! Up to here one relay of blocks is faster than the dozen launches of a route.
template <class Item>
inline constexpr int largest_small_scan = std::is_integral_v<Item> ? 24 * small_tile : 8192;

//! The longest segments of the window route. A warp keeps this many chains on chip.
inline constexpr int widest_window = 768;
//! A cell's table is then under half a byte an item.
inline constexpr int longest_cell_shift = 12;
//! From this many hops in a strip, linking all its items is faster than hopping.
inline constexpr int dense_hops = 12;
//! Such links are searched for this far.
inline constexpr int dense_span = 64;
//! From this many, chains often merge within a cell.
inline constexpr int backward_hops = 32;
//! Composing more tables at once saves launches, and lengthens the walk through them.
inline constexpr int map_fan = 16;

inline constexpr int float_window_shift = 10;
//! Chunks are four windows long: trying the window's heads then adds little, and both fit on chip.
inline constexpr int float_chunk_shift = float_window_shift + 2;
//! A block crosses a chunk about three times slower than the host, so it takes at most this share.
inline constexpr int crossed_share_divisor = 32;
//! Up to here the host's loop is faster than the launches and the serial chunks of the route.
inline constexpr int most_floats_for_host = 1 << 16;
//! Floats in segments of a greater mean length are faster by prefix sums.
template <class Item>
inline constexpr int longest_float_window_mean = sizeof(Item) == 4 ? 128 : 96;
//! The host's loop is as fast as this many steps of a warp for each item.
inline constexpr int most_doubtful_steps = 256;
//! So many strips of mostly doubtful items show that short segments are faster by the window.
inline constexpr int most_doubtful_strips = 256;
//! One visit of the replay.
inline constexpr int shortest_chunk_shift = 6;
//! Floats go to the host this many at a time, which stay in its cache.
inline constexpr int floats_per_copy = 1 << 18;

// Block sizes. Warps of these kernels work alone, so blocks are as small as fills a processor
// within its shared memory.
template <class Sum>
inline constexpr int bundle_warps = sizeof(Sum) == 4 ? 4 : 2;
template <class Sum>
inline constexpr int bundle_blocks = sizeof(Sum) == 4 ? 6 : 8;
inline constexpr int compose_threads = 128;
inline constexpr int seed_threads = 128;
inline constexpr int summary_threads = 256;
inline constexpr int rising_warps = 4;
//! Sums of 128 bits need more registers, here and in the replay.
template <class Sum>
inline constexpr int rising_blocks = sizeof(Sum) > 8 ? 5 : 8;
inline constexpr int link_warps = 4;
//! A block builds a tree over 2^this nodes, with a thread for each four.
inline constexpr int subtree_shift = 10;
inline constexpr int subtree_threads = 1 << (subtree_shift - 2);
//! A warp follows a page of this many entries, four to a lane, to keep that many loads in flight.
inline constexpr int page_shift = 7;
inline constexpr int chain_threads = 128;
inline constexpr int float_route_threads = 256;
inline constexpr int crossing_threads = 128;
inline constexpr int replay_warps = 2;
template <class Sum>
inline constexpr int replay_blocks = sizeof(Sum) > 8 ? 4 : 8;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
