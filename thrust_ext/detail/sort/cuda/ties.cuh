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

//! Puts the leading bits of one sampled row into a hash table for each number of passes.
template <class Leading>
struct count_ties {
  Leading leading;
  row_sample sample;
  int table_bits;
  sampled_ties* ties;
  std::uint32_t* tables;

  __device__ void operator()(std::int64_t i) const {
    const auto passes = static_cast<int>(i % most_leading_passes);
    std::uint64_t hash =
        leading(sample(i / most_leading_passes)) >> (64 - ((passes + 1) * radix_pass_bits));
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U;
    const auto mark = static_cast<std::uint32_t>(hash >> 8) | 1;
    std::uint32_t* const table = tables + (std::int64_t{passes} << table_bits);
    if (passes + 1 >= fewest_leading_passes &&
        atomicExch(table + (hash >> (64 - table_bits)), mark) == mark) {
      atomicAdd(ties->after + passes, 1U);
    }
  }
};

//! Waits for the sample. `leading(row)` is the first 64 bits of its key.
template <class Leading>
sampled_ties sample_ties(workspace space, const Leading& leading, const radix_costs& costs) {
  const std::int64_t size = costs.sample_size();
  const int table_bits = ::cuda::std::bit_width(static_cast<std::uint64_t>(size)) + 1;
  const std::int64_t words = most_leading_passes * ((std::int64_t{1} << table_bits) + 1);
  auto* const memory = space.take<std::uint32_t>(words);
  auto* const ties = reinterpret_cast<sampled_ties*>(memory);
  space.clear(memory, words);
  space.for_each(size * most_leading_passes,
                 count_ties<Leading>{
                     leading, {costs.rows / size}, table_bits, ties, memory + most_leading_passes});
  return space.fetch(ties);
}

//! `sort_lead(space, bits, words)` sorts stably by that many leading bits, and sets a bit in
//! `words` where those change. `make_rows()` then gives the rows. Returns false if they have yet to
//! be sorted by all bits, as they always do for measuring.
template <class Leading, class SortLead, class MakeRows>
bool sort_by_lead_and_ties(workspace space, const radix_costs& costs, const Leading& leading,
                           const SortLead& sort_lead, const MakeRows& make_rows) {
  const std::int64_t n = costs.rows;
  if (n < fewest_rows_to_refine || costs.best_lead({}) == 0) {
    return false;
  }
  const int chosen = costs.best_lead(gpu::sample_ties(space, leading, costs));
  if (chosen == 0) {
    return false;
  }
  auto* const words = space.take<std::uint32_t>(::cuda::ceil_div(n, 32));
  sort_lead(space, space.measuring() ? lesser(costs.bits, 64) : chosen, words);
  const auto rows = make_rows();
  const std::int64_t most_merged = n / merged_ties_part;
  surveyed_segments ties =
      gpu::survey_segments(space, {words, n}, rows_per_thread<decltype(rows)>, most_merged);
  if (space.measuring()) {
    ties.plan.merged_rows = most_merged;
    ties.plan.lists[tile_classes - 1].count = 2 * most_merged / ties.plan.tile_size();
  } else if (ties.giant_count > 0 || ties.plan.merged_rows > most_merged) {
    space.trace("sort: too many ties");
    return false;
  }
  space.trace("sort: leading bits");
  gpu::enqueue_short_sort(space, rows, ties.plan.short_segments);
  gpu::enqueue_merge_sort(space, rows, ties.plan);
  return !space.measuring();
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
