// Mixture of experts: sends each token's row to its k best experts, and sums what they return.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/scatter.h>

namespace jobs {

struct experts {
  thrust_ext::matrix_shape shape;  // tokens by features
  std::int64_t expert_count;
  std::int64_t k;
  thrust::device_vector<float> tokens;
  thrust::device_vector<float> scores;  // tokens by experts

  // A slot is one choice of one token.
  std::int64_t slots = shape.rows() * k;
  thrust_ext::matrix_shape by_slot = thrust_ext::row_major(slots, shape.columns());
  thrust::device_vector<int> chosen = thrust::device_vector<int>(slots);  // positions in `scores`
  thrust::device_vector<int> order = chosen;
  thrust::device_vector<int> place = chosen;  // each slot's row in `grouped`
  thrust::device_vector<float> grouped = thrust::device_vector<float>(by_slot.size());
  thrust_ext::device_segments rows_of_expert{};
  thrust::device_vector<float> out = thrust::device_vector<float>(shape.size());

  //! Every size is known on the host, so `on` may be a pipeline's policy.
  template <class Policy>
  void dispatch(const Policy& on) {
    using namespace thrust_ext;
    top_k_segments(on, scores.begin(), uniform_segments(shape.rows(), expert_count), k,
                   chosen.begin());
    const auto expert = thrust::make_permutation_iterator(
        make_column_index_iterator(row_major(shape.rows(), expert_count)), chosen.begin());
    rows_of_expert = group_by_ids(on, expert, expert + slots, expert_count, order.begin());

    const thrust::counting_iterator<int> row(0);
    thrust::scatter(on, row, row + slots, order.begin(), place.begin());
    const auto token = make_segment_id_iterator(uniform_segments(shape.rows(), k));
    thrust::copy_n(on, make_row_gather_iterator(tokens.begin(), shape, token, token + slots),
                   by_slot.size(),
                   make_row_gather_iterator(grouped.begin(), by_slot, place.begin(), place.end()));
  }

  //! After each expert has rewritten its rows of `grouped`.
  template <class Policy>
  void combine(const Policy& on) {
    using namespace thrust_ext;
    const auto rows =
        make_row_gather_iterator(grouped.begin(), by_slot, place.begin(), place.end());
    const auto weights = make_column_broadcast_iterator(
        thrust::make_permutation_iterator(scores.begin(), chosen.begin()), by_slot);
    reduce_row_segments(on, make_map_iterator(cuda::std::multiplies<>{}, rows, weights), by_slot,
                        uniform_segments(shape.rows(), k), out.begin());
  }
};

}  // namespace jobs
