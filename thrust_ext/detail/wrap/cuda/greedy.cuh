// The heads of any greedy rule on the GPU. Every item is linked to the head that would follow it,
// the chain of those links gives each strip its first true head, and a thread goes on from there.
#pragma once

#include <thrust_ext/detail/wrap/cuda/relay.cuh>
#include <thrust_ext/detail/wrap/cuda/strip_jumps.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! The positions [first, first + size).
template <class NextHead>
struct greedy_batch {
  NextHead next_head;
  std::int64_t first;
  int size;
  std::uint16_t* lengths;  // of each item's segment, up to a strip

  __device__ int operator()(int item, int guess) const {
    const auto next =
        static_cast<int>(lesser<std::int64_t>(next_head(first + item, guess) - first, size));
    lengths[item] = static_cast<std::uint16_t>(lesser(next - item, int{strip_size}));
    return next;
  }
};

//! Called for each page of the chain.
struct begin_chain {
  chain links;
  std::int64_t first;
  const std::int64_t* resume;

  __device__ void operator()(std::int64_t page) const {
    // A rule that breaks its promise may leave `resume` behind.
    const std::int64_t head = larger(*resume - first, std::int64_t{0});
    const auto element = static_cast<int>(lesser<std::int64_t>(head, links.size));
    links.sources[page] = page == element >> page_shift ? -1 : nowhere;
    if (page == 0) {
      *links.facts = {nowhere, element};
    }
  }
};

template <class NextHead>
struct mark_strip {
  greedy_batch<NextHead> batch;
  const int* first_heads;
  std::uint32_t* words;
  std::int64_t* resume;  // null in the last batch

  __device__ void operator()(std::int64_t strip) const {
    int head = first_heads[strip];
    int last_head = -1;
    const int last = lesser(static_cast<int>(strip + 1) << strip_shift, batch.size);
    for (int first = static_cast<int>(strip) << strip_shift; first < last; first += 32) {
      std::uint32_t bits = 0;
      for (; head < lesser(first + 32, last); head += batch.lengths[head]) {
        bits |= 1U << (head % 32);
        last_head = head;
      }
      words[(batch.first + first) / 32] = bits;
    }
    if (resume != nullptr && last_head >= 0) {
      if (const std::int64_t next = batch.next_head(batch.first + last_head, 1);
          next - batch.first >= batch.size) {
        *resume = next;
      }
    }
  }
};

//! `enqueue_greedy_heads` for a few positions. A block relays the first head past its tile.
template <class NextHead>
__global__ void __launch_bounds__(small_tile)
    mark_few_heads(NextHead next_head, start_bitmap heads, relay<int>* relays) {
  __shared__ int first_head;
  const int first = static_cast<int>(blockIdx.x) * small_tile;
  const int length = lesser(static_cast<int>(heads.size) - first, int{small_tile});
  const int own = thread_in_block();
  const int next = own < length ? static_cast<int>(next_head(first + own, 1)) - first : length;
  const tile_links links(next, length);
  if (own == 0) {
    first_head = first == 0 ? 0 : relays[blockIdx.x - 1].take() - first;
  }
  __syncthreads();
  if (own == (first_head < length ? tile_links::last_from(first_head) : 0)) {
    relays[blockIdx.x].put(first + (first_head < length ? next : first_head));
  }
  gpu::store_heads(heads.from(first).words, length, tile_links::own_head(first_head));
}

//! Marks the positions on the chain 0, `next_head(0)`, and so on.
//! `next_head(first, guess)` is past `first` and at most the size of `heads`.
template <class NextHead>
void enqueue_greedy_heads(gpu_executor executor, const NextHead& next_head,
                          const start_bitmap& heads) {
  const std::int64_t n = heads.size;
  if (n <= largest_small_scan<int>) {
    const std::int64_t tiles = ::cuda::ceil_div(n, std::int64_t{small_tile});
    auto* const relays = executor.take<relay<int>>(tiles);
    executor.clear(relays, tiles);
    executor.launch(mark_few_heads<NextHead>, tiles, small_tile, next_head, heads, relays);
    return;
  }
  // The first head past the batches already finished.
  auto* const resume = executor.take<std::int64_t>(1);
  executor.clear(resume, 1);
  for (std::int64_t first = 0; first < n; first += longest_batch) {
    gpu_executor inner = executor;
    const auto size = static_cast<int>(lesser<std::int64_t>(n - first, longest_batch));
    const greedy_batch<NextHead> batch{next_head, first, size, inner.take<std::uint16_t>(size)};
    chain links = gpu::take_chain(inner, batch.size, strip_shift, true, {});
    inner.for_each(links.page_count(), begin_chain{links, first, resume});
    gpu::enqueue_links(inner, batch, links, {});
    gpu::enqueue_chain_tables(inner, links);
    gpu::enqueue_chain_descent(inner, links);
    inner.for_each(links.node_count(0), mark_strip<NextHead>{batch, links.entries[0], heads.words,
                                                             first + size < n ? resume : nullptr});
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
