// The steps by which a block selects rows from a *source*: an object with a `count`, and for each i
// below that a `code(i)` and a `position(i)`. A row's tie is its i, from the source's `first_tie`.
#pragma once

#include <thrust_ext/detail/sort/selection.h>
#include <thrust_ext/detail/sort/cuda/spread_tiles.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

template <class Keys, class Order>
struct key_source {
  using key = value_t<Keys>;

  Keys keys;
  std::int64_t first;
  int count;
  std::uint32_t first_tie = 0;

  __device__ code_t<key> code(std::int64_t i) const {
    const key own = detail::read(keys, first + i);
    return gpu::centred<key>(gpu::pack_number<Order>(own));
  }
  __device__ std::int64_t position(int i) const { return first + i; }
};

template <class Code>
class select_block : public spread_block<Code, merge_items<coded_row<Code>>> {
 public:
  static constexpr int each = merge_items<coded_row<Code>>;
  using base = spread_block<Code, each>;
  using row = coded_row<Code>;

  //! What the threads of a block tell one another, after the memory of the `spread_block`.
  struct notes {
    bracket<Code> narrowed;
    std::uint32_t gathered;
  };

  //! A thread has this many bins of a histogram.
  static constexpr int own_bins = each >= 8 ? 8 : 4;

  static launch_shape shape(int threads) { return {threads, base::bytes(threads) + sizeof(notes)}; }

  //! Narrowing stops at this many rows.
  THRUST_EXT_HOST_DEVICE static std::uint32_t few_rows(int threads) { return 2 * threads; }

  THRUST_EXT_HOST_DEVICE static int histogram_bits(int threads) {
    return detail::significant_bits(static_cast<std::uint32_t>(own_bins * threads) - 1);
  }

  __device__ static notes& noted() {
    return *reinterpret_cast<notes*>(gpu::launched_memory<char>() + base::bytes(block_threads()));
  }

  //! Sorts the first `count` of `rows()`, between two barriers of its own.
  __device__ static void sort(int count, std::uint32_t tie_count) {
    __syncthreads();
    if (count <= warp_size) {
      sort_in_warp(count);
    } else if (!(count <= few_spread_rows * block_threads()
                     ? select_block::spread<few_spread_rows>(count, tie_count)
                     : select_block::spread<each>(count, tie_count))) {
      gpu::merge_staged<Code, each>(count);
    }
    __syncthreads();
  }

  //! Calls `visit(first, codes, left)` for this thread's rows, which it loads many at a time. Code
  //! k is that of row `first + k * warp_size`, and exists if `k * warp_size < left`.
  template <class Source, class Visit>
  __device__ static void for_each_batch(const Source& source, const Visit& visit) {
    constexpr int batch = 64 / sizeof(Code);
    const int whole = source.count / (batch * warp_size) * (batch * warp_size);
    for (int first = gpu::first_own_place<batch>(); first < whole;
         first += batch * block_threads()) {
      Code codes[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        codes[k] = source.code(std::int64_t{first} + (k * warp_size));
      }
      visit(first, codes, INT32_MAX);
    }
    for (int first = whole + gpu::first_own_place<4>(); first < source.count;
         first += 4 * block_threads()) {
      Code codes[4];
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        codes[k] = source.code(lesser(first + (k * warp_size), source.count - 1));
      }
      visit(first, codes, source.count - first);
    }
  }

  //! Stages the rows that are `wanted`, as far as they fit, and returns their number.
  template <class Source, class Wanted>
  __device__ static int gather(const Source& source, const Wanted& wanted) {
    __syncthreads();
    if (threadIdx.x == 0) {
      noted().gathered = 0;
    }
    __syncthreads();
    select_block::for_each_batch(source, [&](int first, const auto& codes, int left) {
      std::uint32_t found = 0;
#pragma unroll
      for (int k = 0; k < static_cast<int>(sizeof codes / sizeof(Code)); ++k) {
        const bool is_wanted = wanted(row{source.first_tie + first + (k * warp_size), codes[k]});
        found |= is_wanted && k * warp_size < left ? 1U << k : 0;
      }
      // Few are found, and reading those again costs less than a branch for each row.
      if (found != 0) {
        std::uint32_t slot = gpu::add_on_chip(&noted().gathered, __popc(found));
        for (; found != 0 && slot < static_cast<std::uint32_t>(base::capacity());
             found &= found - 1) {
          const int i = first + (::cuda::std::countr_zero(found) * warp_size);
          base::rows()[slot++] = {source.first_tie + i, source.code(i)};
        }
      }
    });
    __syncthreads();
    return static_cast<int>(noted().gathered);
  }

  template <class Source>
  __device__ static row sampled_bar(const Source& source, int k, sample_plan plan) {
    if (source.count <= most_sampled_rows * block_threads() && k <= block_threads() * 3 / 4) {
      plan = {1, k};
    }
    const int size = plan.size(source.count);
    const int sampled = lesser(size, block_threads());
    if (plan.rank == 0 || plan.rank > sampled) {
      return row::last();
    }
    row best = row::last();
#pragma unroll 8
    for (int i = thread_in_block(); i < size; i += block_threads()) {
      const int place = plan.stride == 1 ? i : plan.place(i);
      best = lesser(best, row{static_cast<std::uint32_t>(place), source.code(place)});
    }
    base::rows()[threadIdx.x] = best;
    sort(sampled, source.count);
    return base::rows()[plan.rank - 1];
  }

  //! Fills `counts()` with the histogram of a bracket's rows, and `ends` with how close their codes
  //! come to its ends.
  template <class Source>
  __device__ static void count_rows(const Source& source, const bracket<Code>& within,
                                    Code (&ends)[2]) {
    __syncthreads();
    gpu::clear_counts<own_bins>(base::counts());
    __syncthreads();
    const int shift = within.shift(histogram_bits(block_threads()));
    ends[0] = ends[1] = ~Code{0};
    select_block::for_each_batch(source, [&](int first, const auto& codes, int left) {
#pragma unroll
      for (int k = 0; k < static_cast<int>(sizeof codes / sizeof(Code)); ++k) {
        const Code distance =
            within.distance({source.first_tie + first + (k * warp_size), codes[k]});
        const bool counts = (distance <= within.width()) & (k * warp_size < left);
        ::atomicAdd(base::counts() + (counts ? static_cast<std::uint32_t>(distance >> shift)
                                             : own_bins * blockDim.x),
                    1U);
        ends[0] = lesser<Code>(ends[0], codes[k] - within.first.code);
        ends[1] = lesser<Code>(ends[1], within.last.code - codes[k]);
      }
    });
    gpu::block_least(ends, base::template per_warp<Code[2]>());
  }

  //! The bin of that histogram which holds a rank.
  __device__ static bracket<Code> choose_bin(const bracket<Code>& within, const Code (&ends)[2],
                                             std::uint32_t rank) {
    __syncthreads();
    gpu::scan_counts<own_bins>(base::counts(), base::template per_warp<std::uint32_t>(),
                               [&](int bin, std::uint32_t before, std::uint32_t through) {
                                 if (rank - within.before - before < through - before) {
                                   noted().narrowed = within.narrowed(
                                       bin, within.shift(histogram_bits(block_threads())), before,
                                       through - before, within.first.code + ends[0],
                                       within.last.code - ends[1]);
                                 }
                               });
    __syncthreads();
    return noted().narrowed;
  }

  //! A bracket of few rows around a rank. Each step reads the source, and takes 7 bits or more.
  template <class Source>
  __device__ static bracket<Code> narrow(const Source& source, std::uint32_t rank) {
    auto within = bracket<Code>::of_all(source.count);
    while (within.count > few_rows(block_threads())) {
      Code ends[2];
      select_block::count_rows(source, within, ends);
      within = choose_bin(within, ends, rank);
    }
    return within;
  }

  //! Leaves the best k rows, or all if there are fewer, in order at the start of `rows()`.
  template <class Source>
  __device__ static void select_top(const Source& source, int k, const sample_plan& plan) {
    if (source.count <= lesser(larger(4 * k, warp_size), base::capacity())) {
      gpu::for_own_places<each>(source.count, [&](int /*k*/, auto i) {
        base::rows()[i] = {static_cast<std::uint32_t>(i), source.code(i)};
      });
      sort(source.count, source.count);
      return;
    }

    row bar = select_block::sampled_bar(source, k, plan);

    for (;;) {
      const int count =
          select_block::gather(source, [&](const row& found) { return !(bar < found); });
      if (count >= k && count <= base::capacity()) {
        sort(count, source.count);
        return;
      }
      THRUST_EXT_TRACE_ON_GPU(missed_bar);
      bar = select_block::narrow(source, k - 1).last;
    }
  }

 private:
  __device__ static void sort_in_warp(int count) {
    if (thread_in_block() < warp_size) {
      const row own = thread_in_block() < count ? base::rows()[threadIdx.x] : row::last();
      base::rows()[threadIdx.x] = own;
      __syncwarp();
      std::uint32_t rank = 0;
#pragma unroll
      for (int other = 0; other < warp_size; ++other) {
        if (other % 8 == 4 && other >= count) {
          break;
        }
        base::rows()[other].count_if_before(own, rank);
      }
      __syncwarp();
      if (thread_in_block() < count) {
        base::rows()[rank] = own;
      }
    }
  }

  //! Not inlined, since a kernel sorts in several places.
  template <int N>
  __device__ __attribute__((noinline)) static bool spread(int count, std::uint32_t tie_count) {
    row own[N];
    std::uint32_t ranks[N];
    gpu::load_own_places(count, own, [](auto i) { return base::rows()[i]; });
    if (!base::rank(own, count, tie_count, ranks)) {
      return false;
    }
    __syncthreads();
    gpu::for_own_places<N>(count, [&](int k, auto /*i*/) { base::rows()[ranks[k]] = own[k]; });
    return true;
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
