// A few more bits than log2(n) usually tell nearly all rows apart. If a sample agrees, a radix sort
// takes only those leading bits, and each run of rows that tie in them is then sorted as a segment.
#pragma once

#include <thrust_ext/detail/keys/ranges.h>
#include <thrust_ext/detail/primitives/changes.h>
#include <thrust_ext/detail/sort/costs.h>
#include <thrust_ext/detail/sort/cuda/merge_sort.cuh>
#include <thrust_ext/detail/sort/cuda/short_segments.cuh>
#include <thrust_ext/detail/sort/cuda/survey.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int counted_passes = most_leading_passes - fewest_leading_passes + 1;

//! Puts the leading bits of one sampled row into a hash table for each number of passes.
template <class Leading>
struct count_ties {
  Leading leading;
  row_sample sample;
  int table_bits;
  sampled_ties* ties;
  std::uint32_t* tables;

  __device__ void operator()(std::int64_t i) const {
    const auto table = static_cast<int>(i % counted_passes);
    const int passes = fewest_leading_passes + table;
    std::uint64_t hash = leading(sample(i / counted_passes)) >> (64 - (passes * radix_pass_bits));
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U;
    const auto mark = static_cast<std::uint32_t>(hash >> 8) | 1;
    if (atomicExch(tables + (std::int64_t{table} << table_bits) + (hash >> (64 - table_bits)),
                   mark) == mark) {
      atomicAdd(ties->after + (passes - 1), 1U);
    }
  }
};

//! Waits for the sample, if the call may wait. `leading(row)` is the first 64 bits of its key.
template <class Leading>
std::optional<sampled_ties> sample_ties(gpu_executor executor, const Leading& leading,
                                        const radix_costs& costs) {
  const std::int64_t size = costs.sample_size();
  const int table_bits = ::cuda::std::bit_width(static_cast<std::uint64_t>(size)) + 1;
  const std::int64_t words = most_leading_passes + (std::int64_t{counted_passes} << table_bits);
  auto* const memory = executor.take<std::uint32_t>(words);
  auto* const ties = reinterpret_cast<sampled_ties*>(memory);
  executor.clear(memory, words);
  executor.for_each(
      size * counted_passes,
      count_ties<Leading>{
          leading, {costs.rows / size}, table_bits, ties, memory + most_leading_passes});
  return executor.try_fetch(ties);
}

//! `sort_lead(executor, bits, changes)` sorts stably by that many leading bits, and marks where
//! those change. `make_rows()` then gives the rows. Returns false if they have yet to be sorted by
//! all bits.
template <class Leading, class SortLead, class MakeRows>
bool sort_by_lead_and_ties(gpu_executor executor, const radix_costs& costs, const Leading& leading,
                           const SortLead& sort_lead, const MakeRows& make_rows) {
  const std::int64_t n = costs.rows;
  if (n < fewest_rows_to_refine || costs.best_lead({}) == 0) {
    return false;
  }
  const start_bitmap changes{executor.take<std::uint32_t>(start_bitmap::words_for(n)), n};
  executor.leave_room_for(
      [&](const gpu_executor& dry) { sort_lead(dry, lesser(costs.bits, 64), changes); });
  const std::optional<sampled_ties> sample = gpu::sample_ties(executor, leading, costs);
  const int chosen = sample ? costs.best_lead(*sample) : 0;
  if (chosen == 0) {
    return false;
  }
  sort_lead(executor, chosen, changes);

  // The ties are sorted in the scratch that the radix sort has given back.
  const auto rows = make_rows();
  const length_survey<> ties(executor, changes, rows_per_thread<decltype(rows)>,
                             n / merged_ties_part);
  if (!ties.giants.empty() || ties.plan.merged_rows > n / merged_ties_part) {
    executor.trace("sort: too many ties");
    return false;
  }
  executor.trace("sort: leading bits");
  gpu::enqueue_short_sort(executor, rows, changes);
  gpu::enqueue_merge_sort(executor, rows, ties.plan);
  return true;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
