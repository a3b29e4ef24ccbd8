// One tile of detail/primitives/fold/host.h by one block: stage the items on chip, flag those that start a
// segment, scan them by segment in place, and read each result off its segment's last item.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/primitives/fold/host.h>
#include <thrust_ext/detail/system/cuda/workspace.cuh>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int reduce_threads = 256;

//! Odd, so that threads reading consecutive items meet no bank conflicts. 0 if a tile of such
//! values does not fit on chip.
template <class T>
inline constexpr int reduce_items_per_thread = sizeof(T) <= 4     ? 15
                                               : sizeof(T) <= 8   ? 11
                                               : sizeof(T) <= 32  ? 3
                                               : sizeof(T) <= 128 ? 1
                                                                  : 0;

template <class Job>
__global__ void __launch_bounds__(reduce_threads) reduce_tiles(Job job) {
  using value = typename Job::value_type;
  constexpr int each = reduce_items_per_thread<value>;
  using block_scan = cub::BlockScan<partial<value>, reduce_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename block_scan::TempStorage scan_storage;
  __shared__ cub::Uninitialized<value[reduce_threads * each]> storage;
  __shared__ unsigned starts[(reduce_threads * each / 32) + 2];
  value* const staged = storage.Alias();

  const int thread = thread_in_block();
  const std::int64_t tile = blockIdx.x;
  const std::int64_t first_segment = job.first_segments[tile];
  const std::int64_t first_item = job.first_item(tile);
  const auto ends = static_cast<int>(job.first_segments[tile + 1] - first_segment);
  const auto count = static_cast<int>(job.first_item(tile + 1) - first_item);
  const auto end_of = [&](int k) {
    return static_cast<int>(job.offsets[first_segment + k + 1] - first_item);
  };

  if (thread < (reduce_threads * each / 32) + 2) {
    starts[thread] = 0;
  }
  __syncthreads();
  const auto items = job.items + first_item;
  value loaded[each];
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const int i = thread + (k * reduce_threads);
    loaded[k] = i < count ? static_cast<value>(detail::read(items, i)) : job.init;
  }
#pragma unroll 4
  for (int k = thread; k < ends; k += reduce_threads) {
    const int end = end_of(k);
    atomicOr(&starts[end / 32], 1U << (end % 32));
  }
#pragma unroll
  for (int k = 0; k < each; ++k) {
    staged[thread + (k * reduce_threads)] = loaded[k];
  }
  __syncthreads();

  const int first = thread * each;
  const int own = lesser(count - first, each);
  const unsigned flags = __funnelshift_r(starts[first / 32], starts[(first / 32) + 1], first % 32) &
                         ((1U << each) - 1);
  const auto scan_own = [&](value sum, auto keep) {
    keep(0, sum);
#pragma unroll
    for (int k = 1; k < each; ++k) {
      if (k < own) {
        sum = ((flags >> k) & 1) != 0 ? loaded[k]
                                      : static_cast<value>(job.join.operation(sum, loaded[k]));
        keep(k, sum);
      }
    }
    return sum;
  };
#pragma unroll
  for (int k = 0; k < each; ++k) {
    loaded[k] = staged[first + k];
  }
  const bool restarts = own > 0 && (flags & ((1U << own) - 1)) != 0;
  partial<value> before{scan_own(loaded[0], [](int, const value&) {}), own > 0, restarts};
  partial<value> whole = before;
  block_scan(scan_storage).ExclusiveScan(before, before, job.join, whole);
  if (ends > 0) {
    if (own > 0) {
      const bool continues = thread > 0 && (flags & 1) == 0;
      scan_own(
          continues ? static_cast<value>(job.join.operation(before.value, loaded[0])) : loaded[0],
          [&](int k, const value& sum) { staged[first + k] = sum; });
    }
    __syncthreads();
#pragma unroll 4
    for (int k = thread; k < ends; k += reduce_threads) {
      const int end = end_of(k);
      const partial<value> part{staged[larger(end - 1, 0)], end > (k == 0 ? 0 : end_of(k - 1)),
                                false};
      if (k == 0) {
        job.heads[tile] = part;
      } else {
        job.finish(first_segment + k, part);
      }
    }
  }
  if (thread == 0) {
    job.tails[tile] = {whole.value, count > (ends == 0 ? 0 : end_of(ends - 1)), ends > 0};
  }
}

template <class Job>
struct scan_tails_serially {
  Job job;
  std::int64_t tiles;
  __device__ void operator()(std::int64_t /*only*/) const {
    for (std::int64_t tile = 1; tile < tiles; ++tile) {
      job.tails[tile] = job.join(job.tails[tile - 1], job.tails[tile]);
    }
  }
};

template <class Policy, class Job>
void reduce_by_tiles(executor<Policy>& executor, Job job) {
  using value = typename Job::value_type;
  constexpr int each = reduce_items_per_thread<value>;
  // Values too large for a block get a thread per tile, and so few tiles that one thread joins
  // them.
  constexpr std::int64_t serial_tiles = 1 << 14;
  job.tile_size = each > 0 ? std::int64_t{reduce_threads} * each
                           : larger<std::int64_t>(::cuda::ceil_div(job.path_length, serial_tiles), 256);
  const std::int64_t tiles = ::cuda::ceil_div(job.path_length, job.tile_size);
  run_with_scratch(executor, [&](workspace space) {
    job.first_segments = space.take<std::int64_t>(tiles + 1);
    job.heads = space.take<partial<value>>(tiles);
    job.tails = space.take<partial<value>>(tiles);
    space.for_each(tiles + 1, cut_path<Job>{job});
    if constexpr (each > 0) {
      space.launch(reduce_tiles<Job>, tiles, reduce_threads, job);
      space.run_cub([&](void* storage, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveScan(storage, bytes, job.tails, job.tails, job.join, tiles,
                                              space.stream());
      });
    } else {
      require_device_code<true, decltype(job.join.operation), const value, const value>();
      space.for_each(tiles, reduce_tile<Job>{job});
      space.for_each(1, scan_tails_serially<Job>{job, tiles});
    }
    space.for_each(tiles, finish_first_segment<Job>{job});
  });
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
