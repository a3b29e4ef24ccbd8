// The two routes that try every short segment that could be open at a cut.
//
// The state at a cut follows from the number of items in the open segment. For each chunk a kernel
// maps every count up to a window's width, at its start, to the count at its end. Element
// `(chunk << window_shift) + count - 1` of a chain stands for that state, and element 0 for the
// state that the batch starts from.
#pragma once

#include <thrust_ext/detail/cuda/wrap/chain.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Enough chunks to fill the device when a thread replays each, and few enough for small tables.
inline int window_chunk_shift(int n, int least_shift) {
  constexpr int most_chunks_shift = 17;
  return larger(least_shift, bit_count(n - 1) - most_chunks_shift);
}

template <class Items>
__device__ run_sum_t<value_t<Items>> sum_segment(Items items, int count) {
  using sum_type = run_sum_t<value_t<Items>>;
  auto sum = static_cast<sum_type>(detail::read(items, 0));
#pragma unroll 8
  for (int i = 1; i < count; ++i) {
    sum = exact_add<sum_type>(sum, detail::read(items, i));
  }
  return sum;
}

//! Rebuilds the state at each cut from its count, by summing the open segment.
template <class Input>
struct seed_from_window {
  using item = typename Input::item_type;

  Input input;
  chain links;
  chunk_states<item> chunks;
  const wrap_control<item>* control;

  __device__ void operator()(std::int64_t chunk) const {
    if (!links.route.is_open()) {
      return;
    }
    const int count = links.entries[0][chunk] - (static_cast<int>(chunk) << links.cell_shift) + 1;
    if (chunk == 0) {
      chunks.entries[0] = control->so_far.state;
    } else if (count <= 1 << links.cell_shift) {  // a longer one was stored when it was crossed
      chunks.entries[chunk] = {sum_segment(input.items + ((chunk << chunks.shift) - count), count),
                               count};
    }
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
