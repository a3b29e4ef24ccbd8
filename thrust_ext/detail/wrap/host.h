// The wrap-around scan on the CPU systems.
//
// One thread writes the first chunk while each of the others surveys a later one. The true state is
// then carried from chunk to chunk: through a chunk's entry table if it has one, and otherwise
// block by block, skipping blocks that end no segment and stopping once it meets the survey's
// guess. Blocks that are run for that are also written, so at worst the scan takes about as long
// as the loop. The threads then write the rest.
#pragma once

#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/worker_count.h>
#include <thrust_ext/detail/wrap/host_survey.h>
#include <thrust_ext/detail/wrap/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Job>
class host_wrap_scan {
 public:
  using item_type = typename Job::item_type;
  using state = typename Job::state;
  using outcome = typename Job::outcome;
  static constexpr bool integers = std::is_integral_v<item_type>;

  struct chunk_facts {
    outcome result;          // the state at entry, until the chunk is written
    std::int64_t end_block;  // where writing stops
    bool has_table;
    std::conditional_t<integers, entry_table<item_type>, char> table;
  };

  host_wrap_scan(const Job& job, int chunk_size, chunk_facts* chunks,
                 block_facts<item_type>* blocks)
      : job_(job), chunk_size_(chunk_size), chunks_(chunks), blocks_(blocks) {}

  //! Reads the chunk, which is not the first, and the window before it.
  void survey(std::int64_t chunk) const {
    const auto input = detail::input_of(job_);
    chunk_facts& facts = *::new (chunks_ + chunk) chunk_facts;
    facts.has_table = integers;
    for (std::int64_t block = first_block(chunk); block < first_block(chunk + 1); ++block) {
      ::new (blocks_ + block) block_facts<item_type>{};
      if constexpr (integers) {
        facts.has_table &= detail::sum_block(input.from(block * host_block), blocks_[block]);
      }
    }
    if constexpr (integers) {
      const std::int64_t window = (chunk * chunk_size_) - host_window;
      block_facts<item_type> unused{};
      for (int i = 0; facts.has_table && i < host_window; i += host_block) {
        facts.has_table = detail::sum_block(input.from(window + i), unused);
      }
      if (facts.has_table) {
        facts.table.build(input.from(window), host_window + chunk_size_);
        return;
      }
    }
    state guess = detail::with_neutral_sum(state{});
    for (std::int64_t block = first_block(chunk); block < first_block(chunk + 1); ++block) {
      guess =
          detail::run_serially(input, block * host_block, (block + 1) * host_block, {guess}).state;
      blocks_[block].after = guess;
      blocks_[block].has_guess = true;
    }
  }

  //! Records `open` as the chunk's entry and returns the state after it.
  outcome cross(std::int64_t chunk, state open) const {
    chunks_[chunk].result = {open};
    chunks_[chunk].end_block = first_block(chunk + 1);
    if constexpr (integers) {
      if (chunks_[chunk].has_table && open.count <= host_window) {
        return {chunks_[chunk].table.exit_for(open.count)};
      }
    }
    const std::int64_t first = first_block(chunk);
    const std::int64_t last = first_block(chunk + 1);
    for (std::int64_t block = first; block < last; ++block) {
      block_facts<item_type>& facts = blocks_[block];
      if (ends_no_segment(facts, open)) {
        open = {open.sum + facts.total, open.count + host_block};
        continue;
      }
      const outcome result = run_block(block, open);
      const bool met_guess = facts.has_guess && facts.after.count == result.state.count;
      open = result.state;
      facts.after = open;
      facts.written = true;
      if (result.failed()) {
        // A scan in place has overwritten part of the block, so it must not run again.
        chunks_[chunk].end_block = block;
        return result;
      }
      if (met_guess) {
        return outcome{blocks_[last - 1].after};
      }
    }
    return {open};
  }

  void write(std::int64_t chunk) const {
    const ieee_scope scope;
    outcome result = chunks_[chunk].result;
    for (std::int64_t block = first_block(chunk);
         block < chunks_[chunk].end_block && !result.failed(); ++block) {
      result =
          blocks_[block].written ? outcome{blocks_[block].after} : run_block(block, result.state);
    }
    chunks_[chunk].result = result;
  }

 private:
  std::int64_t first_block(std::int64_t chunk) const { return chunk * (chunk_size_ / host_block); }

  bool ends_no_segment(const block_facts<item_type>& facts, const state& open) const {
    if constexpr (integers) {
      return facts.can_skip && open.sum + facts.peak <= job_.step.strict_limit() &&
             open.count <= job_.step.max_items - host_block;
    } else {
      return false;
    }
  }

  outcome run_block(std::int64_t block, const state& open) const {
    return detail::run_serially(job_, block * host_block, (block + 1) * host_block, {open});
  }

  Job job_;
  int chunk_size_;
  chunk_facts* chunks_;
  block_facts<item_type>* blocks_;
};

//! Scans `chunk_count` whole chunks.
template <class Executor, class Job>
typename Job::outcome scan_chunks(Executor& executor, const Job& job, std::int64_t chunk_count,
                                  int chunk_size, const typename Job::state& start) {
  using scan_type = host_wrap_scan<Job>;
  const auto chunks = detail::make_scratch<typename scan_type::chunk_facts>(executor, chunk_count);
  const auto blocks = detail::make_scratch<block_facts<typename Job::item_type>>(
      executor, chunk_count * (chunk_size / host_block));
  const scan_type scan(job, chunk_size, chunks.data(), blocks.data());

  // In a scan in place, the second chunk's window must outlast its survey.
  const int early = chunk_size - host_window;
  typename Job::outcome result;
  executor.for_each(chunk_count, [&](std::int64_t chunk) {
    const ieee_scope scope;
    if (chunk == 0) {
      result = detail::run_serially(job, 0, early, {start});
    } else {
      scan.survey(chunk);
    }
  });
  result = detail::run_serially(job, early, chunk_size, result);
  std::int64_t crossed = 1;
  for (; crossed < chunk_count && !result.failed(); ++crossed) {
    result = scan.cross(crossed, result.state);
  }
  // After a failure the blocks before it are still written: one of them may fail first.
  executor.for_each(crossed - 1, [&](std::int64_t k) { scan.write(k + 1); });
  for (std::int64_t chunk = 1; chunk < crossed; ++chunk) {
    if (chunks.data()[chunk].result.unfit_position < result.unfit_position) {
      result = chunks.data()[chunk].result;
    }
  }
  return result;
}

template <class Executor, class Job>
typename Job::outcome wrap_on_host(
    Executor& executor, const Job& job, std::int64_t n, const typename Job::state& start,
    int workers = detail::worker_count<typename Executor::system>()) {
  const ieee_scope scope;
  typename Job::outcome result{start};
  std::int64_t done = 0;
  const std::int64_t share = n / workers / host_block * host_block;
  if (workers >= fewest_wrap_workers && share >= shortest_host_chunk) {
    THRUST_EXT_TRACE("wrap: host chunks");
    const std::int64_t rounds = ::cuda::ceil_div(share, longest_batch - host_window);
    const auto chunk_size = static_cast<int>(share / rounds / host_block * host_block);
    result = detail::scan_chunks(executor, job, rounds * workers, chunk_size, start);
    done = rounds * workers * chunk_size;
  }
  return detail::run_serially(job, done, n, result);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
