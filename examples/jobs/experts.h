// Mixture of experts: sends each token's row to its k best experts, and sums what they return.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/scatter.h>

namespace jobs {

struct expert_of {
  int expert_count;
  THRUST_EXT_HOST_DEVICE int operator()(int position) const { return position % expert_count; }
};

struct score_at {
  const float* scores;
  THRUST_EXT_HOST_DEVICE float operator()(int position) const { return scores[position]; }
};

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
    const auto expert =
        make_map_iterator(expert_of{static_cast<int>(expert_count)}, chosen.begin());
    rows_of_expert = group_by_ids(on, expert, expert + slots, expert_count, order.begin());

    const auto row = make_segment_rank_iterator(uniform_segments(1, slots));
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
        make_map_iterator(score_at{scores.data().get()}, chosen.begin()), by_slot);
    reduce_row_segments(on, make_map_iterator(cuda::std::multiplies<>{}, rows, weights), by_slot,
                        uniform_segments(shape.rows(), k), out.begin());
  }
};

}  // namespace jobs
