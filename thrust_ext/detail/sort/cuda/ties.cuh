// A few leading bits usually leave only short runs of rows that tie in them. If a sample agrees, a
// radix sort takes only those bits, and each run is then sorted on chip, as a segment.
#pragma once

#include <thrust_ext/detail/keys/ranges.h>
#include <thrust_ext/detail/primitives/changes.h>
#include <thrust_ext/detail/sort/costs.h>
#include <thrust_ext/detail/sort/cuda/merge_sort.cuh>
#include <thrust_ext/detail/sort/cuda/short_segments.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Counts the leading bits of one sampled row in a hash table, for one number of passes.
template <class Leading>
struct count_ties {
  Leading leading;
  std::int64_t size;
  row_sample sample;
  std::uint32_t crowd;
  int table_bits;
  sampled_ties* ties;
  uint2* tables;  // a mark, and its count

  __device__ void operator()(std::int64_t i) const {
    const auto table = static_cast<int>(i / size);
    const int passes = fewest_leading_passes + table;
    std::uint64_t hash = leading(sample(i % size)) >> (64 - (passes * radix_pass_bits));
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U;
    const auto mark = static_cast<std::uint32_t>(hash >> 8) | 1;
    for (std::uint64_t place = hash >> (64 - table_bits);; ++place) {
      uint2& entry =
          tables[(std::uint64_t{1} * table << table_bits) + (place & low_bits(table_bits))];
      // Looking first keeps a crowd from queueing on one address.
      std::uint32_t found = *static_cast<volatile std::uint32_t*>(&entry.x);
      found = found == 0 ? ::atomicCAS(&entry.x, 0U, mark) : found;
      if (found == 0 || found == mark) {
        const bool is_full = *static_cast<volatile std::uint32_t*>(&entry.y) >= crowd;
        const std::uint32_t earlier = is_full ? crowd : ::atomicAdd(&entry.y, 1U);
        if (earlier > 0) {
          std::uint32_t* const total =
              (earlier < crowd ? ties->after : ties->crowded) + (passes - 1);
          const unsigned alike =
              __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(total));
          if (lane_index() == ::cuda::std::countr_zero(alike)) {
            ::atomicAdd(total, __popc(alike));
          }
        }
        return;
      }
    }
  }
};

//! Waits for the sample, if the call may wait. `leading(row)` is the first 64 bits of its key.
template <class Leading>
std::optional<sampled_ties> sample_ties(gpu_executor executor, const Leading& leading,
                                        const radix_costs& costs) {
  constexpr std::int64_t head = sizeof(sampled_ties) / sizeof(uint2);
  const std::int64_t size = costs.sample_size();
  const int table_bits = ::cuda::std::bit_width(static_cast<std::uint64_t>(size)) + 1;
  const std::int64_t tables = (costs.longest_lead() / radix_pass_bits) - fewest_leading_passes + 1;
  auto* const memory = executor.take<uint2>(head + (tables << table_bits));
  auto* const ties = reinterpret_cast<sampled_ties*>(memory);
  executor.clear(memory, head + (tables << table_bits));
  executor.for_each(
      size * tables,
      count_ties<Leading>{
          leading, size, {costs.rows / size}, costs.crowd(), table_bits, ties, memory + head});
  return executor.try_fetch(ties);
}

//! Tells whether 32 words have any start, which lets a search skip them.
struct find_start {
  start_bitmap starts;
  bool* has_start;

  __device__ void operator()(std::int64_t group) const {
    int k = 0;
    while (k < 32 && starts.word((group * 32) + k) == 0) {
      ++k;
    }
    has_start[group] = k < 32;
  }
};

//! The runs of ties as the survey takes them: only a word's last start can begin a long one.
struct marked_runs : find_start {
  THRUST_EXT_HOST_DEVICE std::int64_t count() const { return start_bitmap::words_for(starts.size); }

  __device__ segment_extent operator()(std::int64_t number) const {
    if (starts.word(number) == 0) {
      return {};
    }
    const std::int64_t first = (number * 32) + 31 - ::cuda::std::countl_zero(starts.word(number));
    for (++number; number < count() && starts.word(number) == 0;) {
      for (++number; number % 32 == 0 && number < count() && !has_start[number / 32];) {
        number += 32;
      }
    }
    return {
        first,
        lesser((number * 32) + ::cuda::std::countr_zero(starts.word(number)), starts.size) - first};
  }
};

//! The same for keys that are sorted by so few leading bits that each value is searched for.
template <class Leading>
struct searched_runs {
  Leading leading;
  std::int64_t n;

  THRUST_EXT_HOST_DEVICE static std::int64_t count() { return 1 << shortest_lead; }

  __device__ std::int64_t lead_at(std::int64_t i) const {
    return static_cast<std::int64_t>(leading(i) >> (64 - shortest_lead));
  }

  __device__ segment_extent operator()(std::int64_t lead) const {
    const auto leads = [&](std::int64_t i) { return lead_at(i); };
    const std::int64_t first = detail::first_above(leads, 0, n, lead - 1);
    return {first, detail::first_above(leads, 0, n, lead) - first};
  }
};

//! Sorts each of the `runs`, unless too many rows lie in long ones. The `short_starts` may be none.
template <class Runs, class Rows>
bool sort_ties(gpu_executor& executor, const Runs& runs, const start_bitmap& short_starts,
               const Rows& rows, std::int64_t n) {
  tile_rule rule = gpu::tile_rule_for<Rows>(n);
  rule.shortest = short_starts.exists() ? rule.shortest : 1;
  const length_survey ties(executor, runs, n, rule, n / merged_ties_part);
  if (!ties.giants.empty() || ties.plan.merged_rows > n / merged_ties_part) {
    executor.trace("sort: too many ties");
    return false;
  }
  executor.trace("sort: leading bits");
  gpu::enqueue_short_sort(executor, rows, short_starts);
  gpu::enqueue_merge_sort(executor, rows, ties.plan);
  return true;
}

//! `sort_lead(executor, bits, changes)` sorts stably by that many leading bits, and marks where
//! those change if `changes` exists. `make_rows()` then gives the rows. If that sort `IsInPlace`,
//! `leading` then reads sorted keys. Returns false if they have yet to be sorted by all bits.
template <bool IsInPlace = false, class Leading, class SortLead, class MakeRows>
bool sort_by_lead_and_ties(gpu_executor executor, const radix_costs& costs, const Leading& leading,
                           const SortLead& sort_lead, const MakeRows& make_rows) {
  const std::int64_t n = costs.rows;
  if (n < fewest_rows_to_refine || costs.best_lead({}) == 0) {
    return false;
  }
  const std::int64_t groups = ::cuda::ceil_div(n, std::int64_t{32} * 32);
  const find_start marks{{executor.take<std::uint32_t>(start_bitmap::words_for(n)), n},
                         executor.take<bool>(groups)};
  executor.leave_room_for(
      [&](const gpu_executor& dry) { sort_lead(dry, costs.longest_lead(), marks.starts); });
  const std::optional<sampled_ties> sample = gpu::sample_ties(executor, leading, costs);
  const int chosen = sample ? costs.best_lead(*sample) : 0;
  if (chosen == 0) {
    return false;
  }

  // The ties are sorted in the scratch that the radix sort has given back.
  if constexpr (IsInPlace) {
    if (chosen == shortest_lead && n >= fewest_rows_to_search_leads) {
      sort_lead(executor, chosen, {});
      return gpu::sort_ties(executor, searched_runs<Leading>{leading, n}, {}, make_rows(), n);
    }
  }
  sort_lead(executor, chosen, marks.starts);
  executor.for_each(groups, marks);
  return gpu::sort_ties(executor, marked_runs{marks}, marks.starts, make_rows(), n);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
