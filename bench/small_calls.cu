// Calls on 10^4 and 10^6 items in segments of 1 to 9, beside `thrust::inclusive_scan` of as many.
// At these sizes a call costs its launches and waits.
#include "inputs.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/count.h>
#include <thrust/gather.h>
#ifdef __CUDACC__
#include <cub/device/device_segmented_reduce.cuh>
#endif

namespace bench {

#ifdef __CUDACC__
namespace {

//! Every item is 1, so each result follows from the counts.
struct small_input : ragged {
  explicit small_input(row& found) : ragged(found, lengths::tiny) {
    found.yardstick(
        "scan", [&] { thrust::inclusive_scan(stock(), ones.begin(), ones.end(), out.begin()); });
  }

  template <class T>
  void check_counts(const device<T>& sums) const {
    require(thrust::equal(counts.begin(), counts.end(), sums.begin()),
            "the sums differ from the counts");
  }

  device<int> ones = device<int>(total, 1);
  device<float> reals = ones;
  device<int> out = ones;
  device<float> real_out = ones;
  ext::device_segments runs = ext::segments_from_counts(counts.begin(), counts.end());
};

template <class Build>
void time_builder(row& found, const Build& build) {
  small_input data(found);
  found.ours(bytes_of<i64>(data.segments), [&] { build(data); });
  const auto runs = build(data);
  require(thrust::equal(data.offsets.begin(), data.offsets.end(), runs.offsets()),
          "the offsets differ from a scan");
}

void time_pipeline(row& found, bool as_graph) {
  small_input data(found);
  const own_stream stream;
  ext::pipeline pipe(as_graph ? stream.get() : nullptr);
  found.peer("CUB", [&] {
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Sum(storage, bytes, raw(data.reals), raw(data.real_out),
                                             static_cast<int>(data.segments), raw(data.offsets),
                                             raw(data.offsets) + 1);
    });
  });
  thrust::fill(data.real_out.begin(), data.real_out.end(), 0.0F);
  const auto job = [&] {
    const auto runs = ext::segments_from_offsets(pipe.policy(), data.offsets.begin(),
                                                 data.offsets.end(), data.total);
    ext::reduce_segments(pipe.policy(), data.reals.begin(), runs, data.real_out.begin());
  };
  const double bytes = bytes_of<float>(data.total + (2 * data.segments));
  if (as_graph) {
    const replayed graph(stream, job);
    found.ours(bytes, [&] {
      graph.launch();
      pipe.check();
    });
  } else {
    found.ours(bytes, job);
  }
  pipe.check();
  data.check_counts(data.real_out);
}

template <bool OfRows>
void time_axis(row& found) {
  small_input data(found);
  const auto shape = ext::row_major(data.total / 24, 24);
  found.ours(bytes_of<int>(shape.size()), [&] {
    if constexpr (OfRows) {
      ext::reduce_rows(data.ones.begin(), shape, data.out.begin());
    } else {
      ext::reduce_columns(data.ones.begin(), shape, data.out.begin());
    }
  });
  require(data.out[23] == (OfRows ? shape.columns() : shape.rows()), "a sum is wrong");
}

struct at_most_five {
  __host__ __device__ bool operator()(i64 first, i64 last) const { return last - first <= 5; }
};

void add_rows_of_size(size scale) {
  const auto add_row = [&](const char* call, const char* type, const std::function<void(row&)>& run,
                           const char* interface = "eager") {
    add({"small calls", call, interface, type, "1..9 beside a scan", scale}, run);
  };
  const auto add_builder = [&](const char* call, auto build) {
    add_row(call, "int32", [=](row& found) { time_builder(found, build); });
  };
  add_builder("segments_from_counts", [](ragged& data) {
    return ext::segments_from_counts(data.counts.begin(), data.counts.end());
  });
  add_builder("segments_from_offsets", [](ragged& data) {
    return ext::segments_from_offsets(data.offsets.begin(), data.offsets.end());
  });
  add_builder("segments_from_sorted_ids", [](ragged& data) {
    return ext::segments_from_sorted_ids(data.ids.begin(), data.ids.end(), data.segments);
  });
  add_builder("segments_from_keys", [](ragged& data) {
    return ext::segments_from_keys(data.ids.begin(), data.ids.end());
  });
  add_row("expand", "int32", [](row& found) {
    small_input data(found);
    const auto values = generate<int>(data.segments, ::cuda::std::identity{});
    found.ours(bytes_of<int>(data.total + (2 * data.segments)), [&] {
      ext::expand(data.counts.begin(), data.counts.end(), values.begin(), data.out.begin(),
                  data.out.end());
    });
    require(data.out == data.ids, "the expansion differs from the ids");
  });
  add_row("reduce_segments", "float32", [](row& found) {
    small_input data(found);
    found.ours(bytes_of<float>(data.total),
               [&] { ext::reduce_segments(data.reals.begin(), data.runs, data.real_out.begin()); });
    data.check_counts(data.real_out);
  });
  add_row("reduce_segments", "int32, checked", [](row& found) {
    small_input data(found);
    found.ours(bytes_of<int>(data.total),
               [&] { ext::reduce_segments(data.ones.begin(), data.runs, data.out.begin()); });
    data.check_counts(data.out);
  });
  add_row("argmax_segments", "float32", [](row& found) {
    small_input data(found);
    found.ours(bytes_of<float>(data.total),
               [&] { ext::argmax_segments(data.reals.begin(), data.runs, data.out.begin()); });
    require(thrust::count(data.out.begin(), data.out.begin() + data.segments, 0) == data.segments,
            "a rank is wrong");
  });
  add_row("reduce_rows", "int32, checked", time_axis<true>);
  add_row("reduce_columns", "int32, checked", time_axis<false>);
  add_row("inclusive_scan_segments", "float32", [](row& found) {
    small_input data(found);
    found.ours(bytes_of<float>(2 * data.total), [&] {
      ext::inclusive_scan_segments(data.reals.begin(), data.runs, data.real_out.begin());
    });
    thrust::gather(data.offsets.begin() + 1, data.offsets.end(),
                   thrust::make_permutation_iterator(data.real_out.begin(),
                                                     thrust::counting_iterator<int>(-1)),
                   data.out.begin());
    data.check_counts(data.out);
  });
  add_row("wrap_scan", "int32", [](row& found) {
    small_input data(found);
    found.ours(2 * bytes_of<int>(data.total),
               [&] { ext::wrap_scan(data.ones.begin(), data.ones.end(), data.out.begin(), 5); });
    require(data.out.back() == ((data.total - 1) % 5) + 1, "the last sum is wrong");
  });
  const auto add_cutter = [&](const char* call, auto cut) {
    add_row(call, "int32", [=](row& found) {
      small_input data(found);
      found.ours(bytes_of<int>(data.total), [&] { cut(data); });
      require(cut(data).segment_count() == (data.total + 4) / 5, "the cuts are wrong");
    });
  };
  add_cutter("wrap_segments", [](small_input& data) {
    return ext::wrap_segments(data.ones.begin(), data.ones.end(), 5);
  });
  add_cutter("wrap_padded", [](small_input& data) {
    return ext::wrap_segments(data.ones.begin(), data.ones.end(), ext::wrap_padded(5));
  });
  add_cutter("greedy_segments",
             [](small_input& data) { return ext::greedy_segments(data.total, at_most_five{}); });
  add_row(
      "reduce_segments", "float32", [](row& found) { time_pipeline(found, false); }, "pipeline");
  add_row("reduce_segments", "float32", [](row& found) { time_pipeline(found, true); }, "graph");
}

}  // namespace
#endif

void add_small_call_rows() {
#ifdef __CUDACC__
  add_rows_of_size(size::small);
  add_rows_of_size(size::medium);
#endif
}

}  // namespace bench
