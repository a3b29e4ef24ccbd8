// The short route's tables. A window is the 64 places before a cut, and a chunk maps the head of
// the segment open at its start to the head of the one open at its end. Composing maps is
// associative, so a scan of them gives the true head at every cut.
#pragma once

#include <thrust_ext/detail/wrap/tuning.h>
#include <thrust_ext/detail/wrap/cuda/control.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int short_window = 2 * warp_size;

//! Held by a whole warp: lane l has the images of places 2 l and 2 l + 1, a byte each.
struct window_map {
  std::uint16_t pair;

  //! `image(place)` is called by all lanes at once.
  template <class Image>
  __device__ static window_map of(Image image) {
    const int even = image(2 * lane_index());
    return {static_cast<std::uint16_t>(even | (image((2 * lane_index()) + 1) << 8))};
  }

  __device__ static window_map identity() {
    return of([](int place) { return place; });
  }

  __device__ int own_image(int place) const { return (pair >> (place % 2 * 8)) & 0xff; }

  __device__ int operator()(int place) const {
    const auto held = static_cast<std::uint16_t>(__shfl_sync(all_lanes, pair, place / 2));
    return window_map{held}.own_image(place);
  }

  __device__ window_map then(window_map later) const {
    return of([&](int place) { return later(own_image(place)); });
  }

  __device__ bool is_constant() const { return __all_sync(all_lanes, pair == (*this)(0) * 0x101); }
};

inline constexpr int map_fan_shift = 6;
inline constexpr int map_fan = 1 << map_fan_shift;
inline constexpr int map_levels = 3;

//! Level 0 has a map for each chunk, and each further level one for each 64 of the level before.
struct map_tree {
  using stored_map = window_map[warp_size];

  stored_map* maps[map_levels] = {};  // null for a level that is not needed

  //! The length of the segment open at a chunk's cut, once the levels are scanned. The state before
  //! the batch stands in the last place.
  __device__ int operator()(int chunk) const {
    int place = short_window - 1;
#pragma unroll
    for (int level = map_levels - 1; level >= 0; --level) {
      if (maps[level] != nullptr) {
        place = maps[level][chunk >> (map_fan_shift * level)][place / 2].own_image(place);
      }
    }
    return short_window - place;
  }
};

//! A warp replaces 64 maps by their exclusive scan, and stores their total in `totals` unless null.
template <class StoredMap>
__global__ void __launch_bounds__(map_scan_threads)
    scan_maps(StoredMap* maps, int count, StoredMap* totals, gate route) {
  const int length = count - (warp_index() * map_fan);
  if (length <= 0 || !route.is_open()) {
    return;
  }
  maps += warp_index() * map_fan;
  window_map loaded[map_fan];
#pragma unroll
  for (int k = 0; k < map_fan; ++k) {
    loaded[k] = maps[lesser(k, length - 1)][lane_index()];
  }
  window_map so_far = window_map::identity();
#pragma unroll
  for (int k = 0; k < map_fan; ++k) {
    if (k < length) {
      maps[k][lane_index()] = so_far;
      so_far = so_far.then(loaded[k]);
    }
  }
  if (totals != nullptr) {
    totals[warp_index()][lane_index()] = so_far;
  }
}

//! Scans the maps of `count` chunks, at most 64^3. The upper levels stay in `space`.
inline map_tree enqueue_map_scan(workspace& space, map_tree::stored_map* maps, int count,
                                 gate route) {
  map_tree tree;
  for (int level = 0; count > 1; ++level) {
    const auto nodes = static_cast<int>(::cuda::ceil_div(count, map_fan));
    auto* const totals = nodes > 1 ? space.take<map_tree::stored_map>(nodes) : nullptr;
    space.launch(scan_maps<map_tree::stored_map>,
                 ::cuda::ceil_div(nodes, map_scan_threads / warp_size), map_scan_threads, maps,
                 count, totals, route);
    tree.maps[level] = maps;
    maps = totals;
    count = nodes;
  }
  return tree;
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
