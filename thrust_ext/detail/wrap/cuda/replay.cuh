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
  using result_type =
      typename std::conditional_t<takes_sums_v<typename Job::sink_type>, typename Job::sink_type,
                                  sum_sink<char*, char>>::value_type;
  static constexpr bool writes_sums = takes_sums_v<typename Job::sink_type>;

  //! Narrow integers take a whole register, which saves packing them at every step.
  template <class T>
  using held_t = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

  union slot {
    held_t<item_type> item;
    held_t<result_type> result;
  };

  //! Each visit to a chunk moves 256 bytes: scattered 128-byte lines waste much of the bandwidth.
  static constexpr int visit_items = sizeof(slot) <= 4 ? 64 : 32;
  static constexpr int width = lesser<int>(widest_access / sizeof(slot), 4);
  using slot_vector = vector<slot, width>;
  using tile = slot_vector[warp_size][(visit_items / width) + 1];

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
          job_.breaks.exists() || __any_sync(all_lanes, job_.step.is_capped(entry));
      auto open = job_.step.enter(entry);
      const int corner = first_chunk << chunks_.shift;
      const int end = lesser(size, n_ - corner);
      fetch(corner);
      for (int done = 0; done < end; done += visit_items) {
        stage();
        if (done + visit_items < end) {
          fetch(corner + done + visit_items);
        }
        for (int place = 0; place < visit_items && done + place < length; place += warp_size) {
          run_group_at(open, outcome, has_forced_cuts, start, done + place, length,
                       &tile_[lane_index()][place / width]);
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
  //! Calls `visit(turn, lane, place)` for this lane's share of the tile, `Width` places at a time.
  template <int Width, class Visit>
  __device__ static void for_tile(Visit visit) {
    constexpr int across = lesser(visit_items / Width, int{warp_size});
#pragma unroll
    for (int turn = 0; turn < visit_items / Width; ++turn) {
      const int first = turn * warp_size * Width;
      visit(turn, (first / visit_items) + (lane_index() / across),
            (first % visit_items) + (lane_index() % across * Width));
    }
  }

  __device__ void fetch(int corner) {
    chunk_replay::for_tile<width>([&](int turn, int lane, int place) {
      fetched_[turn] =
          detail::load_span<width>(job_.items, corner + (lane << chunks_.shift) + place, n_);
    });
  }

  __device__ void stage() {
    chunk_replay::for_tile<width>([&](int turn, int lane, int place) {
      tile_[lane][place / width] =
          detail::tabulate<width>([&](int k) { return slot{fetched_[turn][k]}; });
    });
    __syncwarp();
  }

  //! Whole vectors go straight to aligned memory. Any other output is written by neighbouring
  //! lanes.
  __device__ void store(int corner) {
    __syncwarp();
    if constexpr (writes_sums) {
      if (job_.sink.writes && !store_vectors(job_.sink.out, corner)) {
        chunk_replay::for_tile<1>([&](int /*turn*/, int lane, int place) {
          if (const int position = corner + (lane << chunks_.shift) + place; position < n_) {
            detail::write(
                job_.sink.out, position,
                static_cast<result_type>(tile_[lane][place / width].at[place % width].result));
          }
        });
      }
      __syncwarp();
    }
  }

  template <class Output>
  __device__ bool store_vectors([[maybe_unused]] const Output& out, [[maybe_unused]] int corner) {
    if constexpr (std::is_same_v<Output, result_type*>) {
      if (corner + ((warp_size - 1) << chunks_.shift) + visit_items <= n_ &&
          detail::is_aligned(out, alignof(vector<result_type, width>))) {
        chunk_replay::for_tile<width>([&](int /*turn*/, int lane, int place) {
          const slot_vector slots = tile_[lane][place / width];
          detail::store_aligned(out + corner + (lane << chunks_.shift) + place,
                                detail::tabulate<width>([&](int k) {
                                  return static_cast<result_type>(slots.at[k].result);
                                }));
        });
        return true;
      }
    }
    return false;
  }

  //! Up to 32 items from `place` in the chunk at `start`.
  template <class Sum>
  __device__ void run_group_at(cursor<Sum>& open, typename Job::outcome& outcome,
                               bool has_forced_cuts, int start, int place, int length,
                               slot_vector* slots) const {
    const auto step = job_.step.local();
    const std::uint32_t breaks = job_.breaks.around(start + place);
    const cursor<Sum> before = open;
    std::uint32_t heads = 0;
    bool fits = true;
    const auto record = [&]([[maybe_unused]] slot& to, [[maybe_unused]] int k,
                            [[maybe_unused]] bool starts) {
      if constexpr (writes_sums) {
        result_type result{};
        fits &= detail::convert_exactly(open.sum, result);
        to.result = result;
      } else {
        heads |= std::uint32_t{starts} << k;
      }
    };
    slot_vector held{};
    const auto read = [&](int k) {
      held = k % width == 0 ? slots[k / width] : held;
      return held.at[k % width].item;
    };
    const auto visit = [&](int k, bool starts) {
      record(held.at[k % width], k, starts);
      if (writes_sums && k % width == width - 1) {
        slots[k / width] = held;
      }
    };
    if (place + warp_size > length) {
      for (int k = 0; place + k < length; ++k) {
        const bool forced = step.is_full(open, place + k) || ((breaks >> k) & 1) != 0;
        slot& own = slots[k / width].at[k % width];
        record(own, k, step.advance(open, static_cast<Sum>(own.item), place + k, forced));
      }
    } else if (has_forced_cuts) {
      gpu::run_group<true>(step, open, place, breaks, read, visit);
    } else {
      gpu::run_group<false>(step, open, place, 0, read, visit);
    }
    if constexpr (!writes_sums) {
      job_.sink.words[(start + place) / warp_size] = heads;
    } else if (!fits && !outcome.failed()) {
      // The group's items are still in memory, since its results are not yet stored.
      outcome = detail::only_checking(job_.from(start))
                    .template resume<true, false>({}, before, place, length);
    }
  }

  const Job& job_;
  int n_;
  const chunk_states<item_type>& chunks_;
  wrap_control<item_type>* control_;
  tile& tile_;
  span<item_type, width> fetched_[visit_items / width]{};
};

//! Adds a replayed batch, which starts at `first`, to the outcome of the scan. A replay that only
//! checks records an overflow, and does not advance the state.
template <class Item>
__device__ void finish_batch(const chunk_states<Item>& chunks, std::int64_t first, bool is_final,
                             wrap_control<Item>* control) {
  const int unfit = control->flags.first_unfit;
  const bool fits = unfit == INT32_MAX;
  if (is_final || !fits) {
    const wrap_state<Item>& last = fits ? control->next : chunks.entries[unfit >> chunks.shift];
    control->so_far = {{last.sum, last.count}, fits ? wrap_outcome<Item>::none : first + unfit};
    control->so_far.report(control->faults, control->checks_first);
  }
}

template <class Job>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(
    replay_warps* warp_size,
    (gpu::blocks_that_fit(replay_blocks<batch_sum_t<typename Job::item_type>>,
                          replay_warps * sizeof(typename chunk_replay<Job>::tile))))
    replay_chunks(Job job, std::int64_t first, int n, bool is_final,
                  chunk_states<typename Job::item_type> chunks,
                  wrap_control<typename Job::item_type>* control) {
  __shared__ cub::Uninitialized<typename chunk_replay<Job>::tile> memory[replay_warps];
  if (!chunks.route.is_open() || control->so_far.failed()) {
    return;
  }
  if (const int first_chunk = warp_index() * warp_size; first_chunk < chunks.count) {
    chunk_replay<Job>(job, n, chunks, control, memory[warp_in_block()].Alias()).run(first_chunk);
  }
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 &&
      ::atomicInc(&control->flags.blocks_done, gridDim.x - 1) == gridDim.x - 1) {
    __threadfence();
    gpu::finish_batch(chunks, first, is_final, control);
  }
}

//! If `checks_first`, writes only once every sum of the batch is known to fit.
template <class Job>
void enqueue_replay(const gpu_executor& executor, const Job& job, std::int64_t first, int n,
                    bool checks_first, const chunk_states<typename Job::item_type>& chunks,
                    wrap_control<typename Job::item_type>* control) {
  constexpr int threads = replay_warps * warp_size;
  const auto replay = [&](const Job& own, bool is_final) {
    executor.launch(replay_chunks<Job>, ::cuda::ceil_div(chunks.count, threads), threads, own,
                    first, n, is_final, chunks, control);
  };
  if (checks_first) {
    replay(detail::only_checking(job), false);
  }
  replay(job, true);
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
