// Draws one token for each row of logits: from the best k, cut to the fewest that hold a share p of
// their weight.
#include <thrust_ext/thrust_ext.h>

#include <thrust/binary_search.h>

#include "support.h"

#include <cmath>

namespace {

//! The weight of a row's r-th best token, beside that of its best.
struct weight_of {
  const float* logits;
  const int* best;

  THRUST_EXT_HOST_DEVICE float operator()(std::int64_t i, std::int64_t /*row*/,
                                          std::int64_t rank) const {
    return expf(logits[best[i]] - logits[best[i - rank]]);
  }
};

//! Searches a row's running sums twice: for the token that reaches p, and for the draw.
struct draw_token {
  const float* sums;
  const int* best;
  std::int64_t k;
  std::int64_t vocabulary;
  float p;

  THRUST_EXT_HOST_DEVICE int operator()(std::int64_t row, float uniform) const {
    const float* const first = sums + (row * k);
    const float* const last = thrust::lower_bound(thrust::seq, first, first + k, p * first[k - 1]);
    const float* const drawn = thrust::upper_bound(thrust::seq, first, last, uniform * *last);
    return static_cast<int>(best[drawn - sums] % vocabulary);
  }
};

void sample_tokens(const char* /*path*/) {
  using namespace thrust_ext;
  constexpr int rows = 4;
  constexpr int vocabulary = 32000;
  constexpr int k = 50;

  // In every row tokens 700, 800, 900 and 1000 weigh 8, 4, 2 and 1, and the others next to nothing.
  thrust::device_vector<float> one_row(vocabulary, -20);
  for (int i = 0; i < 4; ++i) {
    one_row[700 + (100 * i)] = std::log(static_cast<float>(8 >> i));
  }
  const auto cycled = make_cycle_iterator(one_row.begin(), vocabulary);
  const thrust::device_vector<float> logits(cycled, cycled + (std::int64_t{rows} * vocabulary));
  const thrust::device_vector<float> uniforms = {0.1F, 0.6F, 0.9F, 0.999F};

  thrust::device_vector<int> best(std::size_t{rows} * k);
  thrust::device_vector<float> sums(best.size());
  const uniform_segments kept(rows, k);
  top_k_segments(logits.begin(), uniform_segments(rows, vocabulary), k, best.begin());
  inclusive_scan_segments(
      make_item_iterator(kept, weight_of{logits.data().get(), best.data().get()}), kept,
      sums.begin());
  const auto tokens =
      make_map_iterator(draw_token{sums.data().get(), best.data().get(), k, vocabulary, 0.9F},
                        make_segment_id_iterator(uniform_segments(rows, 1)), uniforms.begin());
  example::print("tokens", tokens, rows);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, sample_tokens);
}
