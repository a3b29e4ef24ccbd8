// Reductions and scans by segment, row and column.
#include "iterators.h"

#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/row_gather_iterator.h>
#include <thrust_ext/scan_segments.h>

#include <thrust/iterator/discard_iterator.h>
#ifdef __CUDACC__
#include <cub/device/device_segmented_reduce.cuh>
#if __has_include(<cub/device/device_segmented_scan.cuh>) && THRUST_VERSION >= 300500
#include <cub/device/device_segmented_scan.cuh>
#define BENCH_HAS_SEGMENTED_SCAN
#endif
#endif

namespace bench {
namespace {

//! The plain loop over the rows of each segment, in storage order.
template <class T, class Sum>
void sum_rows(const T* matrix, const int* counts, const int* picks, i64 segments, i64 width,
              Sum* out) {
  for (i64 segment = 0, i = 0; segment < segments; ++segment, out += width) {
    const i64 end = i + counts[segment];
    if (width == 1) {
      Sum sum{};
      for (; i < end; ++i) {
        sum = static_cast<Sum>(sum + matrix[i]);
      }
      *out = sum;
      continue;
    }
    for (std::fill_n(out, width, Sum{}); i < end; ++i) {
      const T* const from = matrix + ((picks != nullptr ? picks[i] : i) * width);
      for (i64 j = 0; j < width; ++j) {
        out[j] = static_cast<Sum>(out[j] + from[j]);
      }
    }
  }
}

template <class Call>
void time_with_segments(row& found, ragged& data, double bytes, const Call& call) {
  const auto build = [&] {
    return ext::segments_from_counts(data.counts.begin(), data.counts.end());
  };
  bytes += bytes_of<int>(data.segments);
  found.ours(bytes, [&] { call(build()); });
  const auto runs = build();
  found.ours_built(bytes, [&] { call(runs); });
}

struct as_double {
  template <class T>
  THRUST_EXT_HOST_DEVICE double operator()(const T& value) const {
    if constexpr (std::is_same_v<T, two_doubles>) {
      return value.x + value.y;
    } else {
      return static_cast<double>(value);
    }
  }
};

//! Item i, times a weight that depends on which result it belongs to.
template <class Items>
struct weighed {
  Items items;
  const int* ids;    // of each row, or null if a row is its own segment
  const int* picks;  // or null
  unsigned width;
  unsigned rows_each;

  THRUST_EXT_HOST_DEVICE double operator()(unsigned i) const {
    const unsigned line = i / width;
    const unsigned segment = ids != nullptr ? ids[line] : line / rows_each;
    return as_double{}(items[picks != nullptr ? (picks[line] * width) + (i % width) : i]) *
           (1 + (((segment * width) + (i % width)) % 7));
  }
};

//! Weighs the results and the items alike, which one stock reduction checks whatever the lengths.
template <class Sum, class T>
void check_sums(const Sum* sums, i64 count, const weighed<const T*>& source, i64 n) {
  const auto ours = computed(weighed<const Sum*>{sums, nullptr, nullptr, 1, 1});
  const double expected = thrust::reduce(stock(), computed(source), computed(source) + n);
  require(std::abs(thrust::reduce(stock(), ours, ours + count) - expected) <= 1e-5 * expected,
          "the sums differ from the items");
}

template <class T, class Sum>
void time_reduce(row& found, lengths kind) {
  ragged data(found, kind);
  items<T> values(data.total, 0, 1);
  device<Sum> out(data.segments);
#ifdef __CUDACC__
  found.peer("CUB", [&] {
    data.find_offsets();
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceSegmentedReduce::Reduce(
          storage, bytes, values.plain(), raw(out), static_cast<int>(data.segments),
          raw(data.offsets), raw(data.offsets) + 1, ::cuda::std::plus<Sum>{}, Sum{});
    });
  });
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, int>) {
    found.peer("Thrust", [&] {
      data.find_ids();
      thrust::reduce_by_key(stock(), data.ids.begin(), data.ids.end(), values.plain(),
                            thrust::make_discard_iterator(), raw(out));
    });
  }
#else
  found.peer("loop", [&] {
    sum_rows(values.plain(), raw(data.counts), nullptr, data.segments, 1, raw(out));
  });
#endif
  thrust::fill(out.begin(), out.end(), Sum(9.0F));
  time_with_segments(
      found, data, bytes_of<T>(data.total) + bytes_of<Sum>(data.segments),
      [&](const auto& runs) { ext::reduce_segments(values.begin(), runs, out.begin()); });
  check_sums<Sum, T>(raw(out), data.segments, {values.plain(), raw(data.ids), nullptr, 1, 1},
                     data.total);
}

//! Whether an item beats the one that its segment's rank names, or ties with it earlier.
template <bool IsMaximum>
struct beats_choice {
  const float* values;
  const int* ids;
  const int* offsets;
  const int* ranks;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned i) const {
    const unsigned chosen = offsets[ids[i]] + ranks[ids[i]];
    return values[i] == values[chosen] ? i < chosen : (values[i] > values[chosen]) == IsMaximum;
  }
};

template <bool IsMaximum>
void time_extreme(row& found, lengths kind) {
  ragged data(found, kind);
  items<float> values(data.total, 0, 1 << 20);
  device<int> ranks(data.segments);
#ifdef __CUDACC__
  device<cub::KeyValuePair<int, float>> pairs(data.segments);
  found.peer("CUB", [&] {
    data.find_offsets();
    with_storage([&](void* storage, std::size_t& bytes) {
      const auto count = static_cast<int>(data.segments);
      int* const offsets = raw(data.offsets);
      return IsMaximum
                 ? cub::DeviceSegmentedReduce::ArgMax(storage, bytes, values.plain(), raw(pairs),
                                                      count, offsets, offsets + 1)
                 : cub::DeviceSegmentedReduce::ArgMin(storage, bytes, values.plain(), raw(pairs),
                                                      count, offsets, offsets + 1);
    });
  });
#else
  found.peer("loop", [first = values.plain(), counts = raw(data.counts), out = raw(ranks),
                      segments = data.segments] {
    const float* from = first;
    for (i64 segment = 0; segment < segments; from += counts[segment++]) {
      const float* const best = IsMaximum ? std::max_element(from, from + counts[segment])
                                          : std::min_element(from, from + counts[segment]);
      out[segment] = counts[segment] == 0 ? -1 : static_cast<int>(best - from);
    }
  });
#endif
  thrust::fill(ranks.begin(), ranks.end(), 0);
  time_with_segments(found, data, bytes_of<float>(data.total + data.segments),
                     [&](const auto& runs) {
                       if constexpr (IsMaximum) {
                         ext::argmax_segments(values.begin(), runs, ranks.begin());
                       } else {
                         ext::argmin_segments(values.begin(), runs, ranks.begin());
                       }
                     });
  const auto wrong = computed(
      beats_choice<IsMaximum>{values.plain(), raw(data.ids), raw(data.offsets), raw(ranks)});
  require(thrust::reduce(stock(), wrong, wrong + data.total) == 0,
          "a rank is not the first extreme");
}

//! If no step is wrong then, by induction, no sum is.
template <class T, bool IsExclusive>
struct is_wrong_step {
  const T* values;
  const int* ids;
  const T* sums;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned i) const {
    const as_double wide;
    const bool starts = i == 0 || ids[i] != ids[i - 1];
    const double expected = (starts ? 0 : wide(sums[i - 1])) + (!IsExclusive ? wide(values[i])
                                                                : starts     ? 0
                                                                             : wide(values[i - 1]));
    return fabs(wide(sums[i]) - expected) > (std::is_same_v<T, float> ? 1e-6 * expected : 0);
  }
};

template <class T, bool IsExclusive>
void time_scan(row& found, lengths kind) {
  ragged data(found, kind);
  items<T> values(data.total, 0, 1);
  device<T> out(data.total);
  const T* const first = values.plain();
#ifdef __CUDACC__
  found.yardstick("scan",
                  [&] { thrust::inclusive_scan(stock(), first, first + data.total, raw(out)); });
  found.peer("Thrust", [&] {
    data.find_ids();
    thrust::inclusive_scan_by_key(stock(), data.ids.begin(), data.ids.end(), first, raw(out));
  });
#ifdef BENCH_HAS_SEGMENTED_SCAN
  found.peer("CUB", [&] {
    data.find_offsets();
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceSegmentedScan::InclusiveSegmentedSum(
          storage, bytes, first, raw(out), raw(data.offsets), raw(data.offsets) + 1, data.segments);
    });
  });
#endif
#else
  found.peer("loop", [first, counts = raw(data.counts), to = raw(out), segments = data.segments] {
    for (i64 segment = 0, i = 0; segment < segments; ++segment) {
      T sum{};
      for (const i64 end = i + counts[segment]; i < end; ++i) {
        to[i] = sum = sum + first[i];
      }
    }
  });
#endif
  thrust::fill(out.begin(), out.end(), T(9.0F));
  time_with_segments(found, data, 2 * bytes_of<T>(data.total), [&](const auto& runs) {
    if constexpr (IsExclusive) {
      ext::exclusive_scan_segments(values.begin(), runs, out.begin(), T{});
    } else {
      ext::inclusive_scan_segments(values.begin(), runs, out.begin());
    }
  });
  const auto wrong = computed(is_wrong_step<T, IsExclusive>{first, raw(data.ids), raw(out)});
  require(thrust::reduce(stock(), wrong, wrong + data.total) == 0, "a running sum is wrong");
}

#ifdef __CUDACC__
struct multiple_of {
  int step;
  __host__ __device__ int operator()(unsigned i) const { return static_cast<int>(i) * step; }
};

template <class T>
struct down_columns {
  const T* matrix;
  unsigned rows;
  unsigned width;
  __host__ __device__ T operator()(unsigned i) const {
    return matrix[(i % rows * width) + (i / rows)];
  }
};
#endif

template <class T, class Sum, bool OfRows>
void time_axis(row& found, i64 width) {
  const auto shape = ext::row_major(std::max<i64>(found.n / width, 1), width);
  found.fact("rows", shape.rows());
  found.fact("columns", width);
  found.fact("items", shape.size());
  items<T> matrix(shape.size(), 0, 1);
  const i64 results = OfRows ? shape.rows() : width;
  const auto length = static_cast<int>(OfRows ? width : shape.rows());
  device<Sum> out(results);
#ifdef __CUDACC__
  const auto segmented = [&](auto first) {
    with_storage([&](void* storage, std::size_t& bytes) {
#if THRUST_VERSION >= 300100
      return cub::DeviceSegmentedReduce::Reduce(storage, bytes, first, raw(out), results, length,
                                                ::cuda::std::plus<Sum>{}, Sum{});
#else
      const auto offsets = computed(multiple_of{length});
      return cub::DeviceSegmentedReduce::Reduce(storage, bytes, first, raw(out),
                                                static_cast<int>(results), offsets, offsets + 1,
                                                ::cuda::std::plus<Sum>{}, Sum{});
#endif
    });
  };
  found.peer("CUB", [&] {
    if constexpr (OfRows) {
      segmented(matrix.plain());
    } else {
      segmented(computed(down_columns<T>{matrix.plain(), static_cast<unsigned>(shape.rows()),
                                         static_cast<unsigned>(width)}));
    }
  });
#else
  const std::vector<int> counts(OfRows ? results : 1, length);
  found.peer("loop", [&] {
    sum_rows(matrix.plain(), counts.data(), nullptr, static_cast<i64>(counts.size()),
             OfRows ? 1 : width, raw(out));
  });
#endif
  thrust::fill(out.begin(), out.end(), Sum(9.0F));
  found.ours(bytes_of<T>(shape.size()) + bytes_of<Sum>(results), [&] {
    if constexpr (OfRows) {
      ext::reduce_rows(matrix.begin(), shape, out.begin());
    } else {
      ext::reduce_columns(matrix.begin(), shape, out.begin());
    }
  });
  check_sums<Sum, T>(raw(out), results,
                     {matrix.plain(), nullptr, nullptr, static_cast<unsigned>(OfRows ? 1 : width),
                      static_cast<unsigned>(length)},
                     shape.size());
}

template <bool Gathers>
void time_row_segments(row& found, lengths kind, i64 width) {
  ragged data(found, kind, width);
  found.fact("columns", width);
  const auto shape = ext::row_major(data.total, width);
  items<float> matrix(shape.size(), 0, 1);
  auto rows = generate<int>(Gathers ? data.total : 0, uniform(0, data.total - 1, 9));
  const int* const picks = Gathers ? raw(rows) : nullptr;
  device<float> out(data.segments * width);
  if constexpr (!on_gpu) {
    found.peer("loop", [&] {
      sum_rows(matrix.plain(), raw(data.counts), picks, data.segments, width, raw(out));
    });
  }
  thrust::fill(out.begin(), out.end(), 9.0F);
  time_with_segments(
      found, data,
      bytes_of<float>((data.total + data.segments) * width) +
          bytes_of<int>(static_cast<i64>(rows.size())),
      [&](const auto& runs) {
        if constexpr (Gathers) {
          ext::reduce_row_segments(
              ext::make_row_gather_iterator(matrix.begin(), shape, rows.begin(), rows.end()), shape,
              runs, out.begin());
        } else {
          ext::reduce_row_segments(matrix.begin(), shape, runs, out.begin());
        }
      });
  check_sums<float, float>(raw(out), data.segments * width,
                           {matrix.plain(), raw(data.ids), picks, static_cast<unsigned>(width), 1},
                           shape.size());
}

void add_ragged(const char* call, const std::string& type, void (*run)(row&, lengths),
                bool has_all_lengths) {
  const auto add_row = [&](lengths kind, size scale) {
    add({"fold", call, "eager", type, name_of(kind), scale}, [=](row& found) { run(found, kind); });
  };
  for_lengths(has_all_lengths, add_row);
}

template <class T, class Sum>
void add_axes(const std::vector<i64>& widths) {
  for (const bool of_rows : {true, false}) {
    const auto add_row = [&](i64 width, size scale) {
      add({"fold", of_rows ? "reduce_rows" : "reduce_columns", "eager", type_name<T>(),
           "width " + std::to_string(width), scale},
          [=](row& found) {
            (of_rows ? time_axis<T, Sum, true> : time_axis<T, Sum, false>)(found, width);
          });
    };
    for (const i64 width : widths) {
      add_row(width, size::large);
    }
    add_row(pick<i64>({3, 24, 1000}), pick<size>({size::small, size::medium}));
  }
}

}  // namespace

void add_fold_rows() {
  add_ragged("reduce_segments", "float32", time_reduce<float, float>, true);
  add_ragged("reduce_segments", "int32", time_reduce<int, i64>, true);
  add_ragged("reduce_segments", "int32, checked", time_reduce<int, int>, false);
  add_ragged("reduce_segments", "uint8", time_reduce<std::uint8_t, int>, false);
  add_ragged("reduce_segments", type_name<two_bytes>(), time_reduce<two_bytes, float>, false);
  add_ragged("reduce_segments", "int64", time_reduce<i64, i64>, false);
  add_ragged("reduce_segments", type_name<two_doubles>(), time_reduce<two_doubles, two_doubles>,
             false);
  add_ragged("argmax_segments", "float32", time_extreme<true>, true);
  add_ragged("argmin_segments", "float32", time_extreme<false>, false);
  add_ragged("inclusive_scan_segments", "float32", time_scan<float, false>, true);
  add_ragged("inclusive_scan_segments", "float64", time_scan<double, false>, false);
  add_ragged("exclusive_scan_segments", "int32", time_scan<int, true>, false);

  const std::vector<i64> widths = {3, 24, 1000, 50000, 10000000};
  add_axes<float, float>(widths);
  add_axes<two_bytes, float>(widths);
  add_axes<int, i64>({pick(widths)});

  for (const bool gathers : {false, true}) {
    const auto add_row = [&](lengths kind, i64 width, size scale) {
      add({"fold", "reduce_row_segments", "eager", gathers ? "float32, gathered" : "float32",
           name_of(kind) + (", width " + std::to_string(width)), scale},
          [=](row& found) {
            (gathers ? time_row_segments<true> : time_row_segments<false>)(found, kind, width);
          });
    };
    for (const i64 width : {16, 128, 4096}) {
      add_row(lengths::tiny, width, size::large);
      add_row(lengths::pareto, width, size::large);
    }
    add_row(lengths::tiny, 16, pick<size>({size::small, size::medium}));
  }
}

}  // namespace bench
