// Reducing segments in tiles of equal work, whatever their lengths.
//
// The items and the segments' ends form one merged sequence, which is cut evenly (a merge path). A
// tile writes the result of each segment that ends in it, except the first, which may have begun
// earlier. It keeps that one's part and the part after its last end; a scan over the tiles joins
// the parts. Operands are always combined in order, so the operation need only be associative.
#pragma once

#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/scratch_objects.h>
#include <thrust_ext/detail/core/search.h>

#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A reduction of no items or some: an operation need not have an identity.
template <class T>
struct partial {
  // Spelled out, so that nvcc accepts a `T` whose own members are for the host only.
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE partial(const T& sum, bool has_items, bool follows_end)
      : value(sum), has_value(has_items), restarts(follows_end) {}
  THRUST_EXT_EITHER_SIDE
  partial() = default;
  THRUST_EXT_EITHER_SIDE
  partial(const partial&) = default;
  THRUST_EXT_EITHER_SIDE
  partial& operator=(const partial&) = default;
  THRUST_EXT_EITHER_SIDE
  ~partial() = default;

  T value;
  bool has_value;
  bool restarts;  // a segment ended just before these items
};

template <class T, class Operation>
struct join_partials {
  mutable Operation operation;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE partial<T> operator()(const partial<T>& a, const partial<T>& b) const {
    if (b.restarts || !a.has_value) {
      return {b.value, b.has_value, a.restarts || b.restarts};
    }
    return {b.has_value ? static_cast<T>(operation(a.value, b.value)) : a.value, true, a.restarts};
  }
};

template <class Items, class Offsets, class Output, class T, class Operation>
struct reduce_job {
  using value_type = T;

  Items items;
  Output out;
  T init;
  join_partials<T, Operation> join;
  Offsets offsets;
  std::int64_t segment_count;
  std::int64_t path_length;  // items plus segments
  std::int64_t tile_size = 0;
  std::int64_t* first_segments =
      nullptr;                  // for each tile and one more, the segments that end before it
  partial<T>* heads = nullptr;  // the part of a tile before its first end
  partial<T>* tails = nullptr;  // the part after its last end, or all of it

  //! The place of a segment's end in the merged sequence.
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t segment) const {
    return offsets[segment + 1] + segment;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t first_item(std::int64_t tile) const {
    return lesser(tile * tile_size, path_length) - first_segments[tile];
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void finish(std::int64_t segment, const partial<T>& whole) const {
    detail::write(out, segment,
                  whole.has_value ? static_cast<T>(join.operation(init, whole.value)) : init);
  }
};

template <class Job>
struct cut_path {
  Job job;
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t tile) const {
    job.first_segments[tile] = first_above(job, 0, job.segment_count, (tile * job.tile_size) - 1);
  }
};

//! One tile by one thread.
template <class Job>
struct reduce_tile {
  using value_type = typename Job::value_type;
  Job job;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE partial<value_type> fold(std::int64_t first, std::int64_t last) const {
    if (first == last) {
      return {job.init, false, false};
    }
    auto value = static_cast<value_type>(detail::read(job.items, first));
    while (++first < last) {
      value = job.join.operation(value, static_cast<value_type>(detail::read(job.items, first)));
    }
    return {value, true, false};
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t tile) const {
    const std::int64_t first = job.first_segments[tile];
    const std::int64_t last = job.first_segments[tile + 1];
    std::int64_t item = job.first_item(tile);
    for (std::int64_t segment = first; segment < last; item = job.offsets[++segment]) {
      const partial<value_type> part = fold(item, job.offsets[segment + 1]);
      if (segment == first) {
        job.heads[tile] = part;
      } else {
        job.finish(segment, part);
      }
    }
    job.tails[tile] = fold(item, job.first_item(tile + 1));
    job.tails[tile].restarts = first < last;
  }
};

//! After the tails are scanned, completes the first segment that ends in a tile.
template <class Job>
struct finish_first_segment {
  Job job;
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t tile) const {
    const std::int64_t segment = job.first_segments[tile];
    if (segment < job.first_segments[tile + 1]) {
      job.finish(segment,
                 tile == 0 ? job.heads[0] : job.join(job.tails[tile - 1], job.heads[tile]));
    }
  }
};

//! Long enough to hide the search that starts a tile.
inline constexpr std::int64_t host_reduce_tile = 1 << 14;

template <class Policy, class Job>
void reduce_by_tiles(host_executor<Policy>& executor, Job job) {
  using part = partial<typename Job::value_type>;
  job.tile_size = host_reduce_tile;
  const std::int64_t tiles = ::cuda::ceil_div(job.path_length, job.tile_size);
  const auto first_segments = make_scratch<std::int64_t>(executor, tiles + 1);
  scratch_objects<part, host_executor<Policy>> parts(executor, 2 * tiles);
  parts.construct([&](std::int64_t) { return part{job.init, false, false}; });
  job.first_segments = first_segments.data();
  job.heads = parts.data();
  job.tails = parts.data() + tiles;
  executor.for_each(tiles + 1, cut_path<Job>{job});
  executor.for_each(tiles, reduce_tile<Job>{job});
  std::partial_sum(job.tails, job.tails + tiles, job.tails, job.join);
  executor.for_each(tiles, finish_first_segment<Job>{job});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
