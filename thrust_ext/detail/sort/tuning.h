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
//! One CPU thread sorts a segment up to this long, starting with insertion into short shares.
inline constexpr std::int64_t longest_serial_segment = 1 << 15;
inline constexpr std::int64_t longest_insertion = 16;
//! A larger k is taken from a whole sort. On a GPU each lane of a warp holds one of the best.
inline constexpr int largest_selected_k = 32;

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

//! Up to about here CUB sorts narrow keys in one block, and into the other buffer.
inline constexpr std::int64_t longest_one_block_radix = 4096;

//! Short segments are ranked many to a block, by counting within shares and then merging those.
inline constexpr int longest_short_segment = 128;
inline constexpr int counted_share = 16;
inline constexpr int window_threads = 256;

//! Longer ones get blocks of one warp, two, four or, as many as it takes, eight.
inline constexpr int tile_classes = 4;
inline constexpr int merge_threads = 32 << (tile_classes - 1);
//! Odd, against bank conflicts, and few enough that a tile takes under 32 KiB.
template <class Element>
inline constexpr int merge_items = sizeof(Element) <= 8    ? 11
                                   : sizeof(Element) <= 16 ? 7
                                                           : 5;
//! Below this each block finds where its part of a merge starts, which saves a launch a pass.
inline constexpr std::int64_t fewest_rows_to_split_first = 1 << 22;
//! From here on a radix sort of one segment fills the device, and beats merging.
inline constexpr std::int64_t shortest_giant = 1 << 22;
//! A warp selects from a tile of so many times `merge_threads` rows, and joins `top_fan` tiles.
inline constexpr int fewest_selected = 4;
inline constexpr int most_selected = 64;
inline constexpr std::int64_t selecting_warps = 4096;
inline constexpr int top_fan = 32;

//! Below this, keys of over 32 bits are merged.
inline constexpr std::int64_t fewest_rows_for_wide_words = 1 << 19;
//! Below these, keys of over 64 bits are: always, or if their leading bits tie too much.
inline constexpr std::int64_t fewest_rows_to_refine = 3 << 18;
inline constexpr std::int64_t fewest_rows_for_many_words = 1 << 22;
//! Ties that span several tiles may take up this part of the rows.
inline constexpr std::int64_t merged_ties_part = 8;

//! Costs, in radix passes over 8-byte keys with 4-byte values.
inline constexpr double narrow_pass_cost = 0.8;
inline constexpr double copy_back_cost = 0.65;
inline constexpr double gather_cost = 2.5;
inline constexpr double tie_search_cost = 0.5;
inline constexpr double tie_doubling_cost = 0.5;
//! The launches and waits that ties need take as long as one pass over this many rows.
inline constexpr double tie_latency_rows = 5e6;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
