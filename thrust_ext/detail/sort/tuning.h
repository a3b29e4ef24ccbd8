// The tuning constants of the sorts. Those for the GPU were chosen on Hopper.
#pragma once

#include <thrust_ext/detail/keys/fields.h>

#include <cstddef>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Shorter shares would not repay starting their threads.
inline constexpr std::int64_t shortest_sort_share = 4096;
inline constexpr int host_digit_bits = 8;
//! One CPU thread sorts a segment up to this long.
inline constexpr std::int64_t longest_serial_segment = 1 << 15;
//! Up to this many rows are sorted, or kept as the best, by insertion.
inline constexpr std::int64_t longest_insertion = 32;
//! A CPU thread keeps up to this many candidates on its stack.
inline constexpr int most_rows_on_stack = 256;

namespace gpu {

//! A thread holds the keys and ranks of its rows in 64 registers.
inline constexpr int partition_rows = 16;
inline constexpr int partition_blocks = 4;

//! Below this, finding the keys' ranges costs more than the passes that it can save.
//! Floats learn from them whether they have NaNs.
template <class Key>
inline constexpr std::int64_t fewest_rows_to_find_ranges =
    key_traits<Key>::bits > 32 && key_traits<Key>::is_tuple ? 1 << 19
    : key_traits<Key>::bits > 32 || is_real_v<Key>          ? 1 << 20
    : key_traits<Key>::bits > 16                            ? 1 << 21
    : key_traits<Key>::bits > 8                             ? 1 << 25
                                                            : INT64_MAX;
//! From here on a sample is looked at first: if it needs every pass, so do all the keys.
inline constexpr std::int64_t fewest_rows_to_sample = 1 << 23;
inline constexpr std::int64_t range_sample_size = 2048;
//! What one pass of CUB's radix sort takes.
inline constexpr int radix_pass_bits = 8;

//! Up to here tiles and their merges take fewer launches than a radix sort of any keys.
inline constexpr std::int64_t most_rows_to_merge = 11 << 10;

//! Short segments are ranked many to a block, by counting within shares and then merging those.
inline constexpr int longest_short_segment = 128;
inline constexpr int counted_share = 16;
inline constexpr int window_threads = 256;

//! Longer ones get a block of 1, 2, 4 or more warps. Some builds allow only 8; see config.h.
#ifdef THRUST_EXT_KEEPS_ALL_REGISTERS
inline constexpr int tile_classes = 4;
#else
inline constexpr int tile_classes = 6;
#endif
inline constexpr int most_tile_threads = 32 << (tile_classes - 1);
inline constexpr int merge_threads = 256;
//! Below this a launch costs more than idle threads do, so only every third class is used.
inline constexpr std::int64_t fewest_rows_for_all_classes = 1 << 21;
//! A grid has up to this many threads for each processor, and strides over any further tiles.
inline constexpr int grid_threads = 16384;
inline constexpr int unknown_grid_threads = 2048;
//! From here on long segments are merged many shares at a time, from tiles of this block size.
inline constexpr std::int64_t fewest_rows_for_many_ways = 1 << 22;
inline constexpr int many_way_threads = 512;
//! Odd, against bank conflicts, and few enough that a tile takes under 32 KiB.
template <class Element>
inline constexpr int merge_items = sizeof(Element) <= 8    ? 11
                                   : sizeof(Element) <= 16 ? 7
                                                           : 5;
//! Below this each block finds where its part of a merge starts, which saves a launch a pass.
inline constexpr std::int64_t fewest_rows_to_split_first = 1 << 22;
//! From here on a radix sort of one segment fills the device, and beats merging.
inline constexpr std::int64_t shortest_giant = 1 << 22;
//! A selection splits long segments into about this many tiles in all, within these sizes.
inline constexpr std::int64_t selecting_blocks = 256;
inline constexpr std::int64_t shortest_selected_tile = 1 << 12;
inline constexpr std::int64_t longest_selected_tile = 1 << 18;
//! Its blocks have about this many threads in all, within these numbers of rows for each.
inline constexpr std::int64_t selecting_threads = 1 << 17;
inline constexpr int fewest_selected_rows = 16;
inline constexpr int most_selected_rows = 384;
//! From this mean length on, a warp for each short segment beats sorting them.
inline constexpr int shortest_warp_row = 16;
//! Most selections leave only this many rows a thread to sort.
inline constexpr int few_spread_rows = 5;
//! Up to this many rows a thread, a sample of all rows costs less than sorting what it saves.
inline constexpr int most_sampled_rows = 24;
//! One block joins the best rows of this many tiles.
inline constexpr int top_fan = 64;
//! A sample takes this many neighbours at a time, which share a memory sector.
inline constexpr int sampled_piece = 8;

//! Below this, keys of over 32 bits are merged.
inline constexpr std::int64_t fewest_rows_for_wide_words = 1 << 19;
//! Below these, keys of over 64 bits are: always, or if their leading bits tie too much.
inline constexpr std::int64_t fewest_rows_to_refine = 3 << 18;
inline constexpr std::int64_t fewest_rows_for_many_words = 1 << 22;
//! From here on the runs of the shortest lead are long, and searching for them beats marking them.
inline constexpr std::int64_t fewest_rows_to_search_leads = 1 << 23;
//! Longer runs of ties are unlikely to fit a tile.
inline constexpr int longest_spread_ties = 8000;
//! A map to quantiles has 2^this straight pieces, and is fitted to a sample of this size.
inline constexpr int quantile_bits = 12;
inline constexpr int quantile_sample = 1 << 16;
//! Sorting by quantiles is tried first, unless it would cost more than sorting this many bits.
inline constexpr int bits_worth_quantiles = 48;
inline constexpr std::int64_t fewest_rows_for_quantiles = 1 << 22;
//! Ties that span several tiles may take up this part of the rows.
inline constexpr std::int64_t merged_ties_part = 8;

//! Costs, in radix passes over 8-byte keys with 4-byte values.
inline constexpr double narrow_pass_cost = 0.8;
inline constexpr double copy_back_cost = 0.65;
inline constexpr double gather_cost = 2.5;
inline constexpr double tie_search_cost = 0.3;
inline constexpr double searched_spread_cost = 1.4;
inline constexpr double marked_spread_cost = 2.8;
inline constexpr double tie_doubling_cost = 0.5;
//! The launches and waits that ties need take as long as one pass over this many rows.
inline constexpr double tie_latency_rows = 5.3e6;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
