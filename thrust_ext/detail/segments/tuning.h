// The tuning constants of segments and `expand`. Those for the GPU were chosen on Hopper.
#pragma once

#include <thrust_ext/detail/iterator/vector.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! With the offsets and the list of non-empty segments this keeps memory within 64 bytes a segment.
//! The slack lets small inputs of any shape use start words, within 4 KiB.
inline constexpr std::int64_t start_words_per_segment = 6;
inline constexpr std::int64_t spare_cells = 256;

//! Fewer cells crowd more of them; more cells fall out of cache.
inline constexpr std::int64_t directory_cells_per_segment = 4;

//! Counts are summed a tile at a time, by a block whose threads each load two vectors of `int`s.
inline constexpr int count_threads = 256;
inline constexpr int counts_per_thread = 8;
inline constexpr int count_tile = count_threads * counts_per_thread;

//! Where ids are missing, one in this many is searched for among all that are present, and the
//! others between two of those.
inline constexpr int id_group_shift = 6;

//! One search then serves a memory sector of cells, or of offsets.
inline constexpr int cells_per_search = 4;
inline constexpr int offsets_per_search = 4;

//! The output of a CPU thread: long enough to hide the walk through a tile that starts it.
inline constexpr std::int64_t expand_share = 1 << 16;

namespace gpu {

//! Up to here one block scans the tiles' sums in less time than CUB takes to launch twice.
inline constexpr int most_tiles_for_one_block = count_tile;

//! Up to here one block also sums the tiles, and builds a whole index, one tile after another.
inline constexpr int most_tiles_summed_in_block = 2;
//! Up to here a small index from ids is built by searching them, which saves a wait.
inline constexpr std::int64_t most_searched_ids = 1 << 20;

//! So few tiles leave the device idle, and a warp that lists all its rounds takes 15 microseconds.
inline constexpr int most_split_tiles = 256;
//! A block that builds a whole index keeps this many words of starts on chip.
inline constexpr int start_words_on_chip = 2048;

//! Up to this many starts in 32 words, lanes that each list their own write nearly side by side.
inline constexpr int most_sparse_starts = 96;

//! Enough blocks to cover each other's waits for memory; more would spill registers.
inline constexpr int expand_blocks_per_processor = 4;
//! Sets the output of one block: about 2^15 items, whose start bits stay on chip.
inline constexpr int mask_words_per_thread = 4;
//! Enough that the blocks which finish early find more to do, and few enough to cost little when no
//! tile has a second share.
inline constexpr std::int64_t expand_helpers_per_processor = 16;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
