// Variable-length batching: cuts requests into batches whose padded size is within a budget,
// numbers each request's tokens, pads them, and takes the padding off again.
#pragma once

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/fill.h>

namespace jobs {

struct batching {
  static constexpr int pad = -1;

  std::int64_t budget;
  thrust::device_vector<int> lengths;
  thrust::device_vector<int> tokens;  // of all requests, one after another

  thrust_ext::device_segments batches{};   // of requests
  thrust_ext::device_segments requests{};  // of tokens; its offsets are what attention kernels take
  thrust::device_vector<int> widths{};
  thrust::device_vector<int> positions = thrust::device_vector<int>(tokens.size());
  thrust::device_vector<int> padded{};  // the batches' matrices, one after another
  thrust::device_vector<int> unpadded = positions;

  void run() {
    using namespace thrust_ext;
    batches = wrap_segments(lengths.begin(), lengths.end(), wrap_padded(budget));
    widths.resize(batches.segment_count());
    reduce_segments(lengths.begin(), batches, widths.begin(), 0, cuda::maximum<>{});

    requests = segments_from_counts(lengths.begin(), lengths.end());
    thrust::copy_n(make_segment_rank_iterator(requests), tokens.size(), positions.begin());

    const auto row_widths = expanded(widths.begin(), batches);
    const auto rows = segments_from_counts(row_widths.begin(), row_widths.end());
    padded.resize(rows.item_count());
    thrust::fill(padded.begin(), padded.end(), pad);
    const auto in_rows = make_interval_iterator(padded.begin(), rows.offsets(), requests);
    thrust::copy(tokens.begin(), tokens.end(), in_rows);
    thrust::copy_n(in_rows, tokens.size(), unpadded.begin());
  }
};

}  // namespace jobs
