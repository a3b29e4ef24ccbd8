// A layer of graph attention: the softmax of the scores of each vertex's incoming edges, the sum of
// its neighbours' rows under those weights, and its k best edges.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <cmath>

namespace jobs {

struct exp_of_difference {
  THRUST_EXT_HOST_DEVICE float operator()(float x, float largest) const {
    return expf(x - largest);
  }
};

struct graph_layer {
  thrust_ext::matrix_shape shape;  // vertices by features
  std::int64_t k;
  thrust::device_vector<float> features;
  // These three are sorted by target.
  thrust::device_vector<int> sources;
  thrust::device_vector<int> targets;
  thrust::device_vector<float> scores;

  thrust::device_vector<float> per_vertex = thrust::device_vector<float>(shape.rows());
  thrust::device_vector<float> weights = scores;
  thrust::device_vector<float> out = features;
  thrust::device_vector<int> best_edges = thrust::device_vector<int>(shape.rows() * k);

  //! Every size is known on the host, so `on` may be a pipeline's policy.
  template <class Policy>
  void run(const Policy& on) {
    using namespace thrust_ext;
    soa_sort_by_key(on, targets.begin(), targets.end(), zip(sources, scores).begin());
    const auto incoming =
        segments_from_sorted_ids(on, targets.begin(), targets.end(), shape.rows());

    const auto of_vertex = make_expand_iterator(per_vertex.begin(), incoming);
    reduce_segments(on, scores.begin(), incoming, per_vertex.begin(), -HUGE_VALF,
                    cuda::maximum<>{});
    thrust::transform(on, scores.begin(), scores.end(), of_vertex, weights.begin(),
                      exp_of_difference{});
    reduce_segments(on, weights.begin(), incoming, per_vertex.begin());
    thrust::transform(on, weights.begin(), weights.end(), of_vertex, weights.begin(),
                      cuda::std::divides<>{});

    const auto by_edge = row_major(incoming.item_count(), shape.columns());
    const auto rows =
        make_row_gather_iterator(features.begin(), shape, sources.begin(), sources.end());
    const auto weighted = make_map_iterator(
        cuda::std::multiplies<>{}, rows, make_column_broadcast_iterator(weights.begin(), by_edge));
    reduce_row_segments(on, weighted, by_edge, incoming, out.begin());

    top_k_segments(on, scores.begin(), incoming, k, best_edges.begin());
  }
};

}  // namespace jobs
