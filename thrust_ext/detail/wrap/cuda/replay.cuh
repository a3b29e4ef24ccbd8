// Writes the result: each thread runs the defining loop over one chunk, from its true entry state.
// A warp's 32 chunks pass through a tile on chip, so that device memory sees only whole lines.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Job>
class chunk_replay {
 public:
  using item_type = typename Job::item_type;
  using result_type = typename Job::sink_type::value_type;
  static constexpr bool writes_sums = Job::sink_type::takes_sums;

  union slot {
    item_type item;
    result_type result;
  };

  //! Each visit to a chunk moves 256 bytes: scattered 128-byte lines waste much of the bandwidth.
  static constexpr int visit_items = sizeof(slot) <= 4 ? 64 : 32;
  using tile = slot[warp_size][visit_items + 1];

  __device__ chunk_replay(const Job& job, int n, const chunk_states<item_type>& chunks,
                          wrap_control<item_type>* control, tile& memory)
      : job_(job), n_(n), chunks_(chunks), control_(control), tile_(memory) {}

  __device__ void run(int first_chunk) {
    const int chunk = first_chunk + lane_index();
    const int size = 1 << chunks_.shift;
    const int start = chunk << chunks_.shift;
    const int length = larger(lesser(size, n_ - start), 0);
    const auto entry = length > 0 ? chunks_.entries[chunk] : wrap_state<item_type>{};
    typename Job::outcome outcome;

    if (__all_sync(all_lanes, Job::step_type::is_ordinary(entry))) {
      const bool has_forced_cuts =
          job_.breaks.exist() || __any_sync(all_lanes, job_.step.is_capped(entry));
      auto open = job_.step.enter(entry);
      const int corner = first_chunk << chunks_.shift;
      for (int done = 0; done < size && corner + done < n_; done += visit_items) {
        load(corner + done);
        for (int place = 0; place < visit_items && done + place < length; place += warp_size) {
          run_group_at(open, outcome, has_forced_cuts, start, done + place, length,
                       &tile_[lane_index()][place]);
        }
        store(corner + done);
      }
      outcome.state = outcome.failed() ? outcome.state : Job::step_type::leave(entry, open, length);
    } else if (length > 0) {
      outcome = job_.from(start).template run_in<state_sum_t<item_type>, true>(entry, length);
    }

    if (outcome.failed()) {
      chunks_.entries[chunk] = outcome.state;
      atomicMin(&control_->flags.first_unfit, start + static_cast<int>(outcome.unfit_position));
    } else if (chunk == chunks_.count - 1) {
      control_->next = outcome.state;
    }
  }

 private:
  //! Calls `visit(lane, place, position)` for this lane's share of the tile whose corner is given.
  template <class Visit>
  __device__ void for_tile(int corner, Visit visit) const {
#pragma unroll
    for (int lane = 0; lane < warp_size; ++lane) {
#pragma unroll
      for (int group = 0; group < visit_items / warp_size; ++group) {
        const int place = (group * warp_size) + lane_index();
        visit(lane, group, place, corner + (lane << chunks_.shift) + place);
      }
    }
  }

  __device__ void load(int corner) {
    item_type loaded[warp_size][visit_items / warp_size];
    for_tile(corner, [&](int lane, int group, int, int position) {
      loaded[lane][group] = position < n_ ? detail::read(job_.items, position) : item_type{};
    });
    for_tile(corner, [&](int lane, int group, int place, int) {
      tile_[lane][place].item = loaded[lane][group];
    });
    __syncwarp();
  }

  __device__ void store(int corner) {
    __syncwarp();
    if constexpr (writes_sums) {
      if (job_.sink.writes) {
        for_tile(corner, [&](int lane, int, int place, int position) {
          if (position < n_) {
            detail::write(job_.sink.out, position, tile_[lane][place].result);
          }
        });
      }
      __syncwarp();
    }
  }

  //! Up to 32 items from `place` in the chunk at `start`.
  template <class Sum>
  __device__ void run_group_at(cursor<Sum>& open, typename Job::outcome& outcome,
                               bool has_forced_cuts, int start, int place, int length,
                               slot* slots) const {
    const auto step = job_.step.local();
    const std::uint32_t breaks = job_.breaks.word(start + place);
    std::uint32_t heads = 0;
    const auto read = [&](int k) { return slots[k].item; };
    const auto record = [&](int k, bool starts) {
      if constexpr (writes_sums) {
        result_type result{};
        if (!detail::convert_exactly(open.sum, result)) {
          result = result_type{};
          outcome = outcome.failed() ? outcome : typename Job::outcome{{open.sum, 0}, place + k};
        }
        slots[k].result = result;
      } else {
        heads |= std::uint32_t{starts} << k;
      }
    };
    if (place + warp_size > length) {
      for (int k = 0; place + k < length; ++k) {
        const bool forced = step.is_full(open, place + k) || ((breaks >> k) & 1) != 0;
        record(k, step.advance(open, static_cast<Sum>(read(k)), place + k, forced));
      }
    } else if (has_forced_cuts) {
      gpu::run_group<true>(step, open, place, breaks, read, record);
    } else {
      gpu::run_group<false>(step, open, place, 0, read, record);
    }
    if constexpr (!writes_sums) {
      job_.sink.words[(start + place) / warp_size] = heads;
    }
  }

  const Job& job_;
  int n_;
  const chunk_states<item_type>& chunks_;
  wrap_control<item_type>* control_;
  tile& tile_;
};

template <class Job>
__global__ void __launch_bounds__(replay_warps* warp_size)
    replay_chunks(Job job, int n, chunk_states<typename Job::item_type> chunks,
                  wrap_control<typename Job::item_type>* control) {
  __shared__ cub::Uninitialized<typename chunk_replay<Job>::tile> memory[replay_warps];
  const int first_chunk = warp_index() * warp_size;
  if (chunks.route.is_open() && !control->so_far.failed() && first_chunk < chunks.count) {
    chunk_replay<Job>(job, n, chunks, control, memory[warp_in_block()].Alias()).run(first_chunk);
  }
}

//! Adds a replayed batch, which starts at `first`, to the outcome of the scan. Of one that will be
//! replayed again it adds only a failure.
template <class Item>
struct finish_batch {
  chunk_states<Item> chunks;
  std::int64_t first;
  bool is_final;
  wrap_control<Item>* control;

  __device__ void operator()(std::int64_t /*only*/) const {
    const int unfit = control->flags.first_unfit;
    if (!chunks.route.is_open() || control->so_far.failed() || (!is_final && unfit == INT32_MAX)) {
      return;
    }
    const bool fits = unfit == INT32_MAX;
    const wrap_state<Item>& last = fits ? control->next : chunks.entries[unfit >> chunks.shift];
    control->so_far = {{last.sum, last.count}, fits ? wrap_outcome<Item>::none : first + unfit};
  }
};

//! If `checks_first`, writes only once every sum of the batch is known to fit.
template <class Job>
void enqueue_replay(const workspace& space, const Job& job, std::int64_t first, int n,
                    bool checks_first, const chunk_states<typename Job::item_type>& chunks,
                    wrap_control<typename Job::item_type>* control) {
  constexpr int threads = replay_warps * warp_size;
  const auto replay = [&](const Job& own, bool is_final) {
    space.launch(replay_chunks<Job>, ::cuda::ceil_div(chunks.count, threads), threads, own, n,
                 chunks, control);
    space.for_each(1, finish_batch<typename Job::item_type>{chunks, first, is_final, control});
  };
  if (checks_first) {
    replay(detail::only_checking(job), false);
  }
  replay(job, true);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
