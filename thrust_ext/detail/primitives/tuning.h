// The tuning constants of the primitives. Those for the GPU were chosen on Hopper.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A CPU thread takes this many positions at a time: enough to hide the look-up that starts them.
inline constexpr std::int64_t host_tile = 1 << 14;
//! Rows of a matrix that a CPU thread folds at a time: keeps the tiles' open ends small.
inline constexpr std::int64_t host_tile_rows = 512;
//! The accumulators of the columns that it folds at once stay in the first-level cache.
inline constexpr std::size_t host_accumulator_bytes = 8192;

//! Few levels, with nodes small enough for one thread to join.
inline constexpr int carry_fan_shift = 5;

//! A transposed tile's lines are 256 bytes long either way, for elements of 4 and 8 bytes.
template <class T>
inline constexpr int transpose_side = sizeof(T) <= 4 ? 64 : 32;

namespace gpu {

inline constexpr int transform_threads = 256;
//! Limits a thread to 64 registers.
inline constexpr int transform_blocks_per_processor = 4;
//! Enough bytes in flight to cover three loads that wait for each other, within those registers.
template <int Width, std::size_t SpanBytes>
inline constexpr int spans_per_thread = Width == 1 && SpanBytes <= 24 ? 8
                                        : SpanBytes <= 32             ? 4
                                        : SpanBytes <= 64             ? 2
                                                                      : 1;

//! One wave of threads, with a position each.
inline constexpr std::int64_t most_single_positions = 1 << 16;

inline constexpr int transpose_threads = 256;

inline constexpr int fold_warps = 4;
inline constexpr int fold_threads = 32 * fold_warps;
//! 100 and 132 KiB of shared memory.
inline constexpr int gather_shared_percent = 30;
inline constexpr int map_shared_percent = 43;
//! A warp's tile is up to this many rounds, so that it leaves one open end for thousands of items.
inline constexpr int fold_rounds = 8;
//! Up to this many open ends are joined without a tree. Small inputs get shorter tiles, to have as
//! many.
inline constexpr std::int64_t few_open_ends = 2048;
//! Those of interleaved rows are shared by a few columns, and there may be more.
inline constexpr std::int64_t few_interleaved_ends = 1 << 14;
//! The launch that joins few ends also looks at up to this many segments, for the empty ones.
inline constexpr std::int64_t most_filled_with_ends = 1 << 19;

//! The consecutive items of a lane in one round: 64 bytes, as far as 32 start bits and 128 bytes of
//! staged results allow.
template <class Item, class Local>
inline constexpr int fold_lane_items = static_cast<int>(::cuda::std::bit_floor(larger<std::size_t>(
    lesser<std::size_t>(lesser(64 / sizeof(Item), 128 / sizeof(Local)), 32), 1)));

//! Results of a scan that take more than this a lane would not fit on chip, and go straight out.
inline constexpr std::size_t most_staged_lane_bytes = 256;

inline constexpr int row_fold_threads = 128;
//! The rows whose loads a thread has in flight.
template <class Local>
inline constexpr int row_fold_batch = sizeof(Local) <= 32 ? 8 : 1;
//! The rows that a thread folds. Its two open ends take at most a sixteenth of what they do.
template <class Item, class Local>
inline constexpr int row_fold_rows = sizeof(Local) <= 2 * sizeof(Item) ? 64 : 256;
//! The same for a small matrix, where those rows one after another would be most of the time.
inline constexpr int small_row_fold_rows = 16;

//! Interleaved rows are shared among about this many threads: a device full, and few open ends.
inline constexpr std::int64_t interleaved_threads = 1 << 18;
//! Rows shorter than this are interleaved, if the operation allows it.
inline constexpr std::int64_t interleaved_row_bytes = 2048;

inline constexpr int record_threads = 128;
//! A thread holds a record in registers. Columns that would pass this move on their own.
inline constexpr std::size_t largest_record = 256;
inline constexpr std::size_t widest_packed_column = 32;

//! For each thread of a block that spreads. Odd, against bank conflicts.
inline constexpr int coarse_bins = 3;

//! Counting within bins this full takes as long as merging.
inline constexpr std::uint32_t crowded_bin = 40;

}  // namespace gpu

}  // namespace detail
THRUST_EXT_NAMESPACE_END
