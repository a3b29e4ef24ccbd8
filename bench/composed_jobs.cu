// Four jobs composed from iterators, each beside a kernel that was written for it alone.
#include "inputs.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/iterator/tabulate_output_iterator.h>
#ifdef __CUDACC__
#include <cusparse.h>
#endif

namespace bench {

#ifdef __CUDACC__
namespace {

struct is_close {
  __device__ bool operator()(float a, float b) const {
    return fabsf(a - b) <= 1e-3F * (1 + fabsf(b));
  }
};

void check_close(const device<float>& ours, const device<float>& peers) {
  require(thrust::equal(ours.begin(), ours.end(), peers.begin(), is_close{}),
          "our result differs from the peer's");
}

int blocks_for(i64 threads) {
  return static_cast<int>((threads + 255) / 256);
}

__device__ i64 thread_number() {
  return (i64{blockIdx.x} * blockDim.x) + threadIdx.x;
}

// A sparse matrix times a vector. Both sides get the rows already described.

//! A row's columns follow its number one after another or, in a `band`, at random.
struct column_near_row {
  uniform band;
  int columns;
  __device__ int operator()(i64 position, i64 row, i64 rank) const {
    return static_cast<int>((row + (band.span > 1 ? band(position) : rank)) % columns);
  }
};

void time_sparse_product(row& found, int longest, int band) {
  ragged data(found, generate<int>(2 * found.n / (longest + 1), uniform(1, longest)));
  const auto rows = ext::segments_from_counts(data.counts.begin(), data.counts.end());
  const auto width = static_cast<int>(data.segments + std::max(longest, band));
  device<int> columns(data.total);
  thrust::copy_n(ext::make_item_iterator(rows, column_near_row{uniform(0, band - 1), width}),
                 data.total, columns.begin());
  items<float> values(data.total, 0, 3);
  items<float> x(width, 1, 3);
  device<float> y(data.segments);
  device<float> expected = y;

  const auto ok = [](cusparseStatus_t status) {
    require(status == CUSPARSE_STATUS_SUCCESS, "cuSPARSE failed");
  };
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t in = nullptr;
  cusparseDnVecDescr_t out = nullptr;
  ok(cusparseCreate(&handle));
  ok(cusparseCreateCsr(&matrix, data.segments, width, data.total, raw(data.offsets), raw(columns),
                       values.plain(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                       CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  ok(cusparseCreateDnVec(&in, width, x.plain(), CUDA_R_32F));
  ok(cusparseCreateDnVec(&out, data.segments, raw(expected), CUDA_R_32F));
  const float one = 1;
  const float zero = 0;
  const auto call = [&](auto function, auto last) {
    ok(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
                CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  device<char> buffer(bytes + 1);
  found.peer("cuSPARSE", [&] { call(cusparseSpMV, raw(buffer)); });
  ok(cusparseDestroyDnVec(out));
  ok(cusparseDestroyDnVec(in));
  ok(cusparseDestroySpMat(matrix));
  ok(cusparseDestroy(handle));

  found.ours(bytes_of<float>(2 * (data.total + data.segments)), [&] {
    ext::reduce_segments(
        ext::make_map_iterator(::cuda::std::multiplies<>{}, values.begin(),
                               thrust::make_permutation_iterator(x.begin(), columns.begin())),
        rows, y.begin());
  });
  check_close(y, expected);
}

// Rays: a sample's weight is its opacity times what the samples before it let through, and a ray's
// colour is the weighted sum of theirs.

struct small_depth {
  uniform numbers{0, 99};
  __device__ float operator()(i64 i) const { return static_cast<float>(numbers(i)) / 1000; }
};

struct store_weight {
  const float* depths;
  float* weights;
  __device__ void operator()(i64 i, float before) const {
    weights[i] = __expf(-before) * (1 - __expf(-depths[i]));
  }
};

__global__ void trace_by_warps(const int* offsets, i64 rays, store_weight store,
                               const float* colours, float* out) {
  const i64 ray = thread_number() / 32;
  const int lane = static_cast<int>(threadIdx.x % 32);
  if (ray >= rays) {
    return;
  }
  float passed = 0;
  float sums[3] = {};
  for (i64 first = offsets[ray], last = offsets[ray + 1]; first < last; first += 32) {
    const i64 i = first + lane;
    const float depth = i < last ? store.depths[i] : 0;
    float so_far = depth;
    for (int distance = 1; distance < 32; distance *= 2) {
      const float earlier = __shfl_up_sync(~0U, so_far, distance);
      so_far += lane >= distance ? earlier : 0;
    }
    if (i < last) {
      store(i, passed + so_far - depth);
      for (int k = 0; k < 3; ++k) {
        sums[k] += store.weights[i] * colours[(3 * i) + k];
      }
    }
    passed += __shfl_sync(~0U, so_far, 31);
  }
  for (int k = 0; k < 3; ++k) {
    for (int distance = 16; distance > 0; distance /= 2) {
      sums[k] += __shfl_down_sync(~0U, sums[k], distance);
    }
    if (lane == 0) {
      out[(3 * ray) + k] = sums[k];
    }
  }
}

void time_rays(row& found, bool only_sums) {
  ragged data(found, lengths::brief, 2);
  const auto rays = ext::segments_from_counts(data.counts.begin(), data.counts.end());
  const auto shape = ext::row_major(data.total, 3);
  auto depths = generate<float>(data.total, small_depth{});
  items<float> colours(shape.size(), 2, 1);
  device<float> weights(data.total);
  device<float> out(3 * data.segments);
  device<float> expected = out;
  const store_weight store{raw(depths), raw(weights)};
  const auto fused = [&] {
    trace_by_warps<<<blocks_for(32 * data.segments), 256>>>(raw(data.offsets), data.segments, store,
                                                            colours.plain(), raw(expected));
  };
  only_sums ? fused() : found.peer("one fused kernel", fused);
  found.ours(bytes_of<float>(((only_sums ? 4 : 5) * data.total) + (3 * data.segments)), [&] {
    if (!only_sums) {
      ext::exclusive_scan_segments(depths.begin(), rays,
                                   thrust::make_tabulate_output_iterator(store), 0.0F);
    }
    ext::reduce_row_segments(
        ext::make_map_iterator(::cuda::std::multiplies<>{}, colours.begin(),
                               ext::make_column_broadcast_iterator(weights.begin(), shape)),
        shape, rays, out.begin());
  });
  check_close(out, expected);
}

// Events: keeps the particles whose first column passes a cut, and finds the best score of any pair
// of those in each event.

struct particles {
  float* columns[4];

  __device__ float score(i64 a, i64 b) const {
    return (columns[0][a] * columns[0][b]) + (columns[1][a] * columns[1][b]) -
           (columns[2][a] * columns[3][b]);
  }
};

struct passes_cut {
  __device__ bool operator()(float first_column) const { return first_column > 50; }
};

struct best_with_earlier {
  particles kept;
  __device__ float operator()(i64 position, i64 /*event*/, i64 rank) const {
    float best = 0;
    for (i64 earlier = position - rank; earlier < position; ++earlier) {
      best = fmaxf(best, kept.score(earlier, position));
    }
    return best;
  }
};

__global__ void best_by_threads(const int* offsets, i64 events, particles all, float* out) {
  const i64 event = thread_number();
  if (event >= events) {
    return;
  }
  float best = 0;
  for (int b = offsets[event]; b < offsets[event + 1]; ++b) {
    for (int a = offsets[event]; a < b && passes_cut{}(all.columns[0][b]); ++a) {
      best = passes_cut{}(all.columns[0][a]) ? fmaxf(best, all.score(a, b)) : best;
    }
  }
  out[event] = best;
}

void time_events(row& found) {
  ragged data(found, lengths::tiny, 2);
  const i64 n = data.total;
  const auto events = ext::segments_from_counts(data.counts.begin(), data.counts.end());
  items<float> given(4 * n);
  device<float> room(4 * n);
  const auto columns_at = [n](float* first) {
    return particles{{first, first + n, first + (2 * n), first + (3 * n)}};
  };
  const auto rows_at = [n](auto first) {
    return ext::zip(ext::range(first, n), ext::range(first + n, n), ext::range(first + (2 * n), n),
                    ext::range(first + (3 * n), n))
        .begin();
  };
  device<float> out(data.segments);
  device<float> expected = out;
  found.peer("a thread an event", [&] {
    best_by_threads<<<blocks_for(data.segments), 256>>>(raw(data.offsets), data.segments,
                                                        columns_at(given.plain()), raw(expected));
  });
  found.ours(bytes_of<float>((4 * n) + (2 * data.segments)), [&] {
    const auto kept = ext::filter_items(rows_at(given.begin()), events,
                                        ext::make_map_iterator(passes_cut{}, given.begin()),
                                        rows_at(room.begin()));
    ext::reduce_segments(ext::make_item_iterator(kept, best_with_earlier{columns_at(raw(room))}),
                         kept, out.begin(), 0.0F, ::cuda::maximum<>{});
  });
  check_close(out, expected);
}

// The update of k-means: the mean of the points of each label.

constexpr int labels = 256;
constexpr int features = 16;

__global__ void sum_by_atomics(const float* points, const int* ids, i64 n, float* sums,
                               int* counts) {
  __shared__ float own_sums[labels * features];
  __shared__ int own_counts[labels];
  for (unsigned k = threadIdx.x; k < labels * features; k += blockDim.x) {
    own_sums[k] = 0;
  }
  own_counts[threadIdx.x] = 0;
  __syncthreads();
  for (i64 i = thread_number(); i < n * features; i += i64{gridDim.x} * blockDim.x) {
    const int id = ids[i / features];
    atomicAdd(&own_sums[(i64{id} * features) + (i % features)], points[i]);
    if (i % features == 0) {
      atomicAdd(&own_counts[id], 1);
    }
  }
  __syncthreads();
  for (unsigned k = threadIdx.x; k < labels * features; k += blockDim.x) {
    atomicAdd(&sums[k], own_sums[k]);
  }
  atomicAdd(&counts[threadIdx.x], own_counts[threadIdx.x]);
}

struct mean_of {
  __device__ float operator()(float sum, i64 count) const {
    return count > 0 ? sum / static_cast<float>(count) : 0;
  }
};

void time_k_means(row& found) {
  const auto shape = ext::row_major(found.n / 2 / features, features);
  const auto by_label = ext::row_major(labels, features);
  items<float> points(shape.size(), 0, 3);
  auto ids = generate<int>(shape.rows(), uniform(0, labels - 1, 4));
  device<int> order = ids;
  device<int> counts(labels);
  device<float> means(by_label.size());
  device<float> expected = means;
  found.peer("atomics", [&] {
    check(cudaMemsetAsync(raw(expected), 0, expected.size() * sizeof(float)));
    check(cudaMemsetAsync(raw(counts), 0, labels * sizeof(int)));
    sum_by_atomics<<<std::min(blocks_for(shape.rows()), 1056), labels>>>(
        points.plain(), raw(ids), shape.rows(), raw(expected), raw(counts));
    ext::transform_with_column(stock(), expected.begin(), by_label, counts.begin(),
                               expected.begin(), mean_of{});
  });
  found.ours(bytes_of<float>(shape.size() + shape.rows()), [&] {
    const auto groups = ext::group_by_ids(ids.begin(), ids.end(), labels, order.begin());
    ext::reduce_row_segments(
        ext::make_row_gather_iterator(points.begin(), shape, order.begin(), order.end()), shape,
        groups, means.begin());
    ext::transform_with_column(means.begin(), by_label, groups.counts(), means.begin(), mean_of{});
  });
  check_close(means, expected);
}

}  // namespace
#endif

void add_composed_job_rows() {
#ifdef __CUDACC__
  for (const size scale : {size::medium, size::large}) {
    const auto add_job = [&](const char* call, const std::string& shape,
                             const std::function<void(row&)>& run) {
      add({"composed", call, "job", "float32", shape, scale}, run);
    };
    for (const int longest : {9, 99, 9999}) {
      add_job("sparse_product", "1.." + std::to_string(longest) + " near the diagonal",
              [=](row& found) { time_sparse_product(found, longest, 1); });
    }
    add_job("sparse_product", "1..31 in a band of 8192",
            [](row& found) { time_sparse_product(found, 31, 8192); });
    add_job("rays", "1..99", [](row& found) { time_rays(found, false); });
    add_job("weighted_rows", "1..99, width 3", [](row& found) { time_rays(found, true); });
    add_job("events", "1..9", time_events);
    add_job("k_means", "256 labels, width 16", time_k_means);
  }
#endif
}

}  // namespace bench
