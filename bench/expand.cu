#include "counts.h"

#include <thrust_ext/expand.h>
#include <thrust_ext/segment_iterators.h>

#include <thrust/binary_search.h>
#include <thrust/equal.h>
#include <thrust/gather.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scatter.h>
#include <cub/device/device_copy.cuh>

namespace bench {
namespace {

struct job {
  job(i64 segments, const distribution& draw)
      : n(segments),
        counts(generate<int>(n, draw)),
        values(generate<int>(n, uniform{0, 1 << 30, 4})),
        total(thrust::reduce(counts.begin(), counts.end(), i64{0})),
        out(total) {}

  template <class... Policy>
  void expand(const Policy&... policy) {
    ext::expand(policy..., counts.begin(), counts.end(), values.begin(), out.begin(), out.end());
  }

  i64 n;
  device<int> counts;
  device<int> values;
  i64 total;
  device<int> out;
};

struct same_value {
  int value;
  __host__ __device__ int operator()(int /*rank*/) const { return value; }
};

struct run_of_segment {
  const int* values;
  __host__ __device__ auto operator()(int segment) const {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                           same_value{values[segment]});
  }
};

struct place_at {
  int* out;
  __host__ __device__ int* operator()(int offset) const { return out + offset; }
};

//! Thrust's and CUB's usual recipes, with the 32-bit indices that favour them.
void time_recipes(results& times, job& data) {
  const thrust::counting_iterator<int> zero(0);
  device<int> offsets(data.n);
  device<int> ids(data.total);
  const auto gather = [&] {
    thrust::gather(pooled(), ids.begin(), ids.end(), data.values.begin(), data.out.begin());
  };
  const auto starts = [&] {
    thrust::exclusive_scan(pooled(), data.counts.begin(), data.counts.end(), offsets.begin());
  };
  times.time("search", [&] {
    thrust::inclusive_scan(pooled(), data.counts.begin(), data.counts.end(), offsets.begin());
    thrust::upper_bound(pooled(), offsets.begin(), offsets.end(), zero, zero + data.total,
                        ids.begin());
    gather();
  });
  times.time("scatter", [&] {
    starts();
    check(cudaMemsetAsync(raw(ids), 0, data.total * sizeof(int)));
    thrust::scatter_if(pooled(), zero, zero + data.n, offsets.begin(), data.counts.begin(),
                       ids.begin());
    thrust::inclusive_scan(pooled(), ids.begin(), ids.end(), ids.begin(), ::cuda::maximum<int>{});
    gather();
  });
  times.time("batched", [&] {
    starts();
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceCopy::Batched(
          storage, bytes, thrust::make_transform_iterator(zero, run_of_segment{raw(data.values)}),
          thrust::make_transform_iterator(raw(offsets), place_at{raw(data.out)}), raw(data.counts),
          data.n);
    });
  });
}

void time_eager(results& times, job& data) {
  data.expand();
  {
    device<i64> ends(data.counts);
    thrust::inclusive_scan(ends.begin(), ends.end(), ends.begin());
    require(thrust::equal(data.out.begin(), data.out.end(),
                          ext::make_expand_iterator(data.values.begin(), ends.begin(), ends.end())),
            "expand differs from a search of the scanned counts");
  }
  times.time_ours(data.total, [&] { data.expand(pooled()); });
  times.time("default", [&] { data.expand(); });
  const double fill = times.time(
      "memset", [&] { check(cudaMemsetAsync(raw(data.out), 0, data.total * sizeof(int))); });
  times.note("floor",
             fill * (1 + (2 * static_cast<double>(data.n) / static_cast<double>(data.total))));
  if (!quick && data.total < INT32_MAX) {
    time_recipes(times, data);
  }
}

void time_lazy(results& times, job& data) {
  const auto build = [&] {
    return ext::segments_from_counts(pooled(), data.counts.begin(), data.counts.end());
  };
  const auto runs = build();
  const auto lazy = ext::expanded(data.values.begin(), runs);
  data.expand();
  require(thrust::equal(data.out.begin(), data.out.end(), lazy.begin()),
          "the iterator differs from expand");
  times.time_ours(data.total, [&] { thrust::reduce(pooled(), lazy.begin(), lazy.end()); });
  times.time("stored", [&] { thrust::reduce(pooled(), data.out.begin(), data.out.end()); });
  times.time("copy", [&] { thrust::copy(pooled(), lazy.begin(), lazy.end(), data.out.begin()); });
  times.time("memset", [&] { check(cudaMemsetAsync(raw(data.out), 0, data.total * sizeof(int))); });
  times.time("build", [&] { build(); });
  times.note("bytes", static_cast<double>(runs.memory_bytes()) / static_cast<double>(data.n));
}

}  // namespace

void add_cases() {
  const auto add_job = [](const std::string& name, i64 segments, const distribution& draw,
                          auto run) {
    add(name, [=](results& times) {
      job data(segments, draw);
      run(times, data);
    });
  };
  for (const distribution& draw : distributions) {
    add_job(std::string("expand/") + draw.name, i64{1} << draw.segments_shift, draw, time_eager);
    add_job(std::string("lazy/") + draw.name, i64{1} << draw.segments_shift, draw, time_lazy);
  }
  for (int shift = 10; shift <= 28; shift += 2) {
    add_job("expand_size/2^" + std::to_string(shift), i64{1} << (shift - 2), distributions[0],
            time_eager);
  }
  add_job("expand_size/10 * 2^28", i64{10} << 26, distributions[0], time_eager);
}

}  // namespace bench
