// The window route, for non-negative integers in segments of up to `widest_window` items: one read
// of the input, and a table for each cell of it.
//
// A warp follows a bundle of chains through a chunk of cells. The route gives up, for the whole
// batch, at a negative item or at a cut where some chain is too old, whether or not it is the true
// one.
//
// Short segments of varied items soon merge into one chain, so their cells are mapped from the end
// backwards. Once all ages lead to the same one, earlier items cannot change it unless one is
// negative.
#pragma once

#include <thrust_ext/detail/wrap/cuda/bundle.cuh>
#include <thrust_ext/detail/wrap/cuda/seeds.cuh>
#include <thrust_ext/detail/wrap/cuda/window_maps.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Enough cells to fill the device when a thread replays each, and few enough for small tables.
inline int window_cell_shift(int n) {
  return larger(int{strip_shift}, ::cuda::std::bit_width(static_cast<unsigned>(n - 1)) +
                                      longest_cell_shift - longest_batch_shift);
}

//! Maps the cell [cut, end) if no open segment has more items than a warp has lanes. Returns the
//! table's width, or 0.
template <class Bundle>
__device__ __forceinline__ int map_backwards(Bundle& chains, int cut, int end,
                                             std::uint16_t* table) {
  int exit = 0;  // of the chain whose age is this lane's number plus 1
  for (int first = end - strip_size; first >= cut; first -= strip_size) {
    chains.fetch(first);
    if (!chains.open(first, warp_size)) {
      return 0;
    }
    chains.cross(larger(first - strip_size, cut));
    const int age = chains.own_age();
    exit = first + strip_size == end ? age : gpu::lane_value(exit, (age - 1) % warp_size);
    if (__any_sync(all_lanes, age > warp_size)) {
      return 0;
    }
    if (__all_sync(all_lanes, exit == gpu::lane_value(exit, 0))) {
      if (chains.has_negative(cut)) {
        return 0;
      }
      break;
    }
  }
  table[lane_index()] = static_cast<std::uint16_t>(exit);
  return warp_size;
}

//! Maps the cells [cell, last_cell), or returns false.
template <class Bundle, class State>
__device__ __forceinline__ bool map_chunk(Bundle& chains, const map_level& maps, int cell,
                                          int last_cell, int shift, const State& carried,
                                          const volatile int& route) {
  // Chains go on into the next cell, unless they are short and have merged.
  for (bool is_open = false; cell < last_cell; ++cell) {
    const int cut = cell << shift;
    const int end = cut + (1 << shift);
    const bool gave_up = route != by_window;
    int width = is_open || cut == 0 ? 0 : gpu::map_backwards(chains, cut, end, maps.table(cell));
    if (width == 0) {
      chains.fetch(cut);
      if (cut == 0) {
        chains.open(carried);
      } else if (!is_open && !chains.open(cut, widest_window)) {
        return false;
      }
      width = is_open ? widest_window : chains.count();
      for (int first = cut; first < end; first += strip_size) {
        chains.cross(first + strip_size);
      }
      if (!chains.merge(maps.table(cell), lesser(end, int{widest_window}))) {
        return false;
      }
      is_open = chains.count() > 1 || !chains.has_short_segments();
    }
    if (__any_sync(all_lanes, gave_up) || !chains.were_items_suitable()) {
      return false;
    }
    if (lane_index() == 0) {
      maps.widths[cell] = static_cast<std::uint16_t>(width);
    }
  }
  return true;
}

template <class Local, class Input>
__global__ void THRUST_EXT_LAUNCH_BOUNDS(
    bundle_warps<Local>* warp_size,
    (gpu::blocks_that_fit(bundle_blocks<Local>,
                          bundle_warps<Local> *
                              sizeof(typename chain_bundle<Local, Input>::storage))))
    map_windows(Input input, int n, map_level maps, int shift, int cells_per_chunk,
                wrap_control<typename Input::item_type>* control) {
  using bundle = chain_bundle<Local, Input>;
  __shared__ typename bundle::storage memory[bundle_warps<Local>];
  bundle chains(input, n, memory[warp_in_block()]);
  volatile int& route = control->flags.route;
  const auto& carried = control->so_far.state;
  // The last cell needs no table, so every strip here is whole.
  const int first = warp_index() * cells_per_chunk;
  const int last = lesser(first + cells_per_chunk, (n - 1) >> shift);
  if (carried.sum < 0 || carried.count > widest_window ||
      !gpu::map_chunk(chains, maps, first, last, shift, carried, route)) {
    route = by_narrow_sums;
  }
}

//! Leaves the entry states, unless it chooses another route.
template <class Input>
auto enqueue_window_route(gpu_executor& executor, const Input& input, int n,
                          wrap_control<typename Input::item_type>* control) {
  using item = typename Input::item_type;
  const gate route = gpu::gate_for(control, by_window, by_window);
  const auto cells = gpu::take_chunk_states<item>(executor, n, window_cell_shift(n), route);
  gpu_executor inner = executor;
  const int mapped = cells.count - 1;
  const map_level maps{inner.take<std::uint16_t>(std::int64_t{mapped} * widest_window),
                       inner.take<std::uint16_t>(mapped)};

  auto kernel = map_windows<std::int32_t, Input>;
  int warps = bundle_warps<std::int32_t>;
  if constexpr (sizeof(item) >= 4) {
    if (input.step.strict_limit() >= largest_stand_in<std::int32_t>) {
      kernel = map_windows<std::int64_t, Input>;
      warps = bundle_warps<std::int64_t>;
    }
  }
  // The longer a chunk, the more of its chains merge.
  const auto cells_per_chunk = static_cast<int>(
      ::cuda::ceil_div(cells.count, gpu::resident_blocks(kernel, warps * warp_size) * warps));
  inner.launch(kernel, ::cuda::ceil_div(mapped, cells_per_chunk * warps), warps * warp_size, input,
               n, maps, cells.shift, cells_per_chunk, control);
  const map_tree tree = gpu::enqueue_map_tree(inner, maps, mapped, cells_per_chunk, route);
  gpu::enqueue_seeds(inner, input, tree, cells, route, control);
  return cells;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
