// What the kernels of one wrap-around scan share in device memory. They choose their own route
// through it, so a captured graph is right for any data.
#pragma once

#include <thrust_ext/detail/iterator/span.h>
#include <thrust_ext/detail/wrap/float_scale.h>
#include <thrust_ext/detail/wrap/loop.h>
#include <thrust_ext/detail/system/cuda/executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! How the states of a batch are found. A batch starts with the first.
enum route_kind : std::uint8_t {
  by_window,
  by_narrow_sums,  // the search route, for non-negative items of up to 32 bits whose strips sum to
                   // as many
  by_wide_sums,    // to 64 bits
  by_tree,         // for any integers
  by_host,         // for floats
  by_prefix        // for non-negative floats
};

//! Lets a kernel run only on some routes.
struct gate {
  const int* route = nullptr;
  int first = 0;
  int last = 0;

  __device__ bool is_open() const {
    return route == nullptr || (*route >= first && *route <= last);
  }
};

struct float_survey {
  double total;  // of all items and key breaks, as the scale measures them
  float_scale scale;
  unsigned long long doubtful_steps;  // of whole warps
  int doubtful_strips;
  int is_unsuitable;  // by a NaN or a negative item
  int has_long_segments;
};

//! The input is scanned in batches of at most `longest_batch` items. This is reset for each.
struct batch_flags {
  int route;
  int first_unfit;       // the first position whose sum the output cannot hold
  unsigned blocks_done;  // of the replay
  float_survey floats;
};

template <class Item>
struct wrap_control {
  batch_flags flags;
  wrap_outcome<Item> so_far;  // after the batches already finished
  wrap_state<Item> next;      // after this batch
  fault_status faults;
  bool checks_first;

  //! Copies to the host include the padding, which nothing else writes.
  __device__ void reset() { ::memset(this, 0, sizeof *this); }
};

template <class Item>
gate gate_for(const wrap_control<Item>* control, route_kind first, route_kind last) {
  return {&control->flags.route, first, last};
}

//! The batch cut into chunks, each of which one thread can replay from its entry state.
template <class Item>
struct chunk_states {
  wrap_state<Item>* entries;
  int shift;
  int count;
  gate route;
};

template <class Item>
chunk_states<Item> take_chunk_states(gpu_executor& executor, int n, int shift, gate route) {
  const auto count = static_cast<int>(::cuda::ceil_div(n, std::int64_t{1} << shift));
  return {executor.take<wrap_state<Item>>(count), shift, count, route};
}

//! Runs the loop over 32 items on chip, the first at `position`, with `breaks` as their key bits.
//! `visit(k, starts)` follows each step.
template <bool HasForcedCuts, class Step, class Sum, class Read, class Visit>
__device__ void run_group(const Step& step, cursor<Sum>& open, int position, std::uint32_t breaks,
                          Read read, Visit visit) {
  open.head -= position;  // so that positions in the loop are constants
#pragma unroll
  for (int k = 0; k < 32; ++k) {
    const bool forced = HasForcedCuts && (step.is_full(open, k) | (((breaks >> k) & 1) != 0));
    visit(k, step.advance(open, static_cast<Sum>(read(k)), k, forced));
  }
  open.head += position;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
