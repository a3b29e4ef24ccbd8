// A scan by segment in three steps, with no waiting between blocks: warps fold their tiles' tails,
// those are joined into a carry for each tile, and warps then scan their tiles. Short segments
// leave little to read twice. With few tiles each warp joins its own carry, which saves the second
// step.
#pragma once

#include <thrust_ext/detail/primitives/fold/cuda/rounds.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Items, class Index, class Ends>
__global__ void __launch_bounds__(fold_threads) fold_tails(Items items, Index index, Ends ends) {
  using rounds_type = warp_rounds<typename Ends::fold_type, Items, Index>;
  const std::int64_t tile = thread_index() / warp_size;
  if (tile >= ends.tile_count - 1) {
    return;
  }
  const std::int64_t last = (tile + 1) * ends.tile_size.value();
  const std::int64_t start =
      larger(last - ends.tile_size.value(), index.offset(index.segment_of(last - 1)));
  rounds_type round(ends.fold, items, index);
  for (std::int64_t first = start & -std::int64_t{rounds_type::round_size}; first < last;
       first += rounds_type::round_size) {
    round.load(first);
    round.scan();
  }
  if (lane_index() == 0) {
    ends.tails[tile] = round.open;
  }
}

template <class Ends, class Index>
struct store_carry {
  Ends ends;
  Index index;
  tile_carry_t<Ends>* carries;  // into each tile but the first

  __device__ void operator()(std::int64_t before) const {
    carries[before] = detail::carry_into(ends, index, before + 1);
  }
};

//! Writes a round's results. Where a lane has several spans, they cross the chip so that each store
//! of the warp is contiguous.
template <int Each, class Output, class Result>
__device__ void write_round(const Output& out, std::int64_t round_first, std::int64_t n,
                            const vector<Result, Each>& results) {
  constexpr int width = lesser(lesser(write_width<Output>, read_width<Result*>), Each);
  constexpr int spans = Each / width;
  const auto write = [&](std::int64_t first, const vector<Result, width>& own) {
    if (first + width <= n) {
      detail::write_span(out, first, own);
    } else {
#pragma unroll
      for (int k = 0; k < width; ++k) {
        if (first + k < n) {
          detail::write(out, first + k, own.at[k]);
        }
      }
    }
  };
  if constexpr (spans == 1) {
    write(round_first + (lane_index() * Each), results);
  } else if constexpr (sizeof(results) > most_staged_lane_bytes) {
#pragma unroll
    for (int v = 0; v < spans; ++v) {
      write(round_first + (lane_index() * Each) + (v * width),
            detail::tabulate<width>([&](int k) { return results.at[(v * width) + k]; }));
    }
  } else {
    // An odd number of spans a lane keeps clear of bank conflicts.
    __shared__ cub::Uninitialized<vector<Result, width>[warp_size][spans + 1]> storage[fold_warps];
    auto& staged = storage[warp_in_block()].Alias();
#pragma unroll
    for (int v = 0; v < spans; ++v) {
      staged[lane_index()][v] =
          detail::tabulate<width>([&](int k) { return results.at[(v * width) + k]; });
    }
    __syncwarp();
    const auto staged_span = [&](int v) -> vector<Result, width> {
      const int number = (v * warp_size) + lane_index();
      return staged[number / spans][number % spans];
    };
    const std::int64_t first = round_first + (lane_index() * width);
    constexpr int stride = warp_size * width;
    if constexpr (scatters_v<Output>) {
      const auto to =
          detail::addresses_at(out, span_starts<spans>{detail::tabulate<spans>([&](int v) {
                                                         return lesser(first + (v * stride), n - 1);
                                                       }),
                                                       stride});
#pragma unroll
      for (int v = 0; v < spans; ++v) {
        if (first + (v * stride) < n) {
          *to.at[v][0] = staged_span(v).at[0];
        }
      }
    } else {
#pragma unroll
      for (int v = 0; v < spans; ++v) {
        write(first + (v * stride), staged_span(v));
      }
    }
    __syncwarp();
  }
}

template <bool IsExclusive, class Items, class Index, class Sink, class Ends>
__global__ void __launch_bounds__(fold_threads)
    scan_tiles(Items items, Index index, Ends ends, const tile_carry_t<Ends>* carries, Sink sink) {
  using rounds_type = warp_rounds<typename Sink::fold_type, Items, Index>;
  using local = typename rounds_type::local;
  const auto& fold = sink.fold;
  const std::int64_t n = index.item_count();
  const std::int64_t tile = thread_index() / warp_size;
  const std::int64_t tile_first = tile * ends.tile_size.value();
  if (tile_first >= n) {
    return;
  }
  // The first tile opens with a start, so it never uses this.
  using carry = tile_carry_t<Ends>;
  const carry carried = tile == 0            ? carry{}
                        : carries != nullptr ? carries[tile - 1]
                                             : detail::carry_into<warp_joiner>(ends, index, tile);
  bool is_carrying = true;  // the tile has had no start
  rounds_type round(fold, items, index);

  for (std::int64_t first = tile_first; first < lesser(tile_first + ends.tile_size.value(), n);
       first += rounds_type::round_size) {
    round.load(first);
    round.scan();
    bool continues = is_carrying && (round.starting_lanes & ((1U << lane_index()) - 1)) == 0;
    is_carrying = is_carrying && round.starting_lanes == 0;

    local sum = round.before;
    const auto whole = [&] { return continues ? carried.with(fold, sum) : fold.widen(sum); };
    const auto results = detail::tabulate<rounds_type::each>([&](int k) {
      const auto advance = [&] {
        continues = continues && !round.starts_at(k);
        sum = round.running(sum, k);
      };
      // Past the end there is nothing to check.
      const auto convert = [&](const typename Sink::total& total) {
        return Sink::is_checked && round.first + k >= n ? typename Sink::result{}
                                                        : sink.convert(round.first + k, total);
      };
      if constexpr (IsExclusive) {
        const auto total = round.starts_at(k)
                               ? fold.empty()
                               : fold.finish(k > 0 || round.has_before ? whole() : carried.before);
        advance();
        return convert(total);
      } else {
        advance();
        return convert(fold.finish(whole()));
      }
    });
    if (sink.may_write()) {
      gpu::write_round(sink.out, first, n, results);
    }
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
