// Building segments, `expand` and `for_each_item`.
#include "iterators.h"

#include <thrust_ext/expand.h>
#include <thrust_ext/for_each_item.h>
#include <thrust_ext/nosync.h>

#include <thrust/binary_search.h>
#include <thrust/gather.h>
#include <thrust/iterator/discard_iterator.h>
#ifdef __CUDACC__
#include <cub/device/device_copy.cuh>
#endif

#include <numeric>

namespace bench {

ragged::ragged(row& found, lengths kind, i64 width)
    : ragged(found,
             generate<int>(draw_length{kind, found.n / width}.segment_count(),
                           draw_length{kind, found.n / width}),
             width) {}

ragged::ragged(row& found, device<int> given, i64 width)
    : counts(std::move(given)),
      segments(static_cast<i64>(counts.size())),
      total(thrust::reduce(counts.begin(), counts.end(), i64{0})),
      offsets(segments + 1),
      ids(total) {
  found.fact("segments", segments);
  found.fact("items", total * width);
  find_ids();
}

void ragged::find_offsets() {
  thrust::inclusive_scan(stock(), counts.begin(), counts.end(), offsets.begin() + 1);
}

void ragged::find_ids() {
  find_offsets();
  const thrust::counting_iterator<int> zero(0);
  thrust::fill(stock(), ids.begin(), ids.end(), 0);
  thrust::scatter_if(stock(), zero, zero + segments, offsets.begin(), counts.begin(), ids.begin());
  thrust::inclusive_scan(stock(), ids.begin(), ids.end(), ids.begin(), ::cuda::maximum<int>{});
}

namespace {

template <class Segments>
void check_offsets(const Segments& runs, const ragged& data) {
  require(runs.segment_count() == data.segments &&
              thrust::equal(data.offsets.begin(), data.offsets.end(), runs.offsets()),
          "the offsets differ from a scan");
}

//! No peer builds an index, so the peers here only find 64-bit offsets.
void time_scan(row& found, ragged& data) {
  device<i64> ends(data.segments);
  const auto wide = thrust::make_transform_iterator(raw(data.counts), ::cuda::std::negate<i64>{});
  found.yardstick("scan", [&] {
    if constexpr (on_gpu) {
      thrust::inclusive_scan(stock(), wide, wide + data.segments, raw(ends));
    } else {
      std::partial_sum(wide, wide + data.segments, raw(ends));
    }
  });
}

void time_from_counts(row& found, lengths kind) {
  ragged data(found, kind);
  const auto build = [&] {
    return ext::segments_from_counts(data.counts.begin(), data.counts.end());
  };
  check_offsets(build(), data);
  found.ours(12.0 * static_cast<double>(data.segments), build);
  time_scan(found, data);
}

void time_from_offsets(row& found, lengths kind) {
  ragged data(found, kind);
  const auto build = [&] {
    return ext::segments_from_offsets(data.offsets.begin(), data.offsets.end());
  };
  check_offsets(build(), data);
  found.ours(12.0 * static_cast<double>(data.segments), build);
  time_scan(found, data);
}

void time_from_ids(row& found, lengths kind) {
  ragged data(found, kind);
  const auto build = [&] {
    return ext::segments_from_sorted_ids(data.ids.begin(), data.ids.end(), data.segments);
  };
  check_offsets(build(), data);
  found.ours(bytes_of<int>(data.total) + bytes_of<i64>(data.segments), build);
  device<i64> offsets(data.segments + 1);
  found.peer(on_gpu ? "Thrust" : "loop", [&, ids = raw(data.ids), out = raw(offsets)] {
    if constexpr (on_gpu) {
      const thrust::counting_iterator<int> zero(0);
      thrust::lower_bound(stock(), ids, ids + data.total, zero, zero + (data.segments + 1), out);
    } else {
      for (i64 i = 0, segment = 0; segment <= data.segments; ++i) {
        for (const i64 id = i < data.total ? ids[i] : data.segments; segment <= id; ++segment) {
          out[segment] = i;
        }
      }
    }
  });
}

template <class T>
struct key_of_id {
  THRUST_EXT_HOST_DEVICE T operator()(int id) const {
    return static_cast<T>(static_cast<float>(id % 251));
  }
};

template <class T>
void time_from_keys(row& found, lengths kind) {
  ragged data(found, kind);
  device<T> keys(data.total);
  thrust::transform(data.ids.begin(), data.ids.end(), keys.begin(), key_of_id<T>{});
  device<i64> counts(data.segments);
  i64 groups = 0;
  found.peer(on_gpu ? "Thrust" : "loop", [&, first = raw(keys), out = raw(counts)] {
    if constexpr (on_gpu) {
      groups = thrust::reduce_by_key(stock(), first, first + data.total,
                                     thrust::counting_iterator<int>(0),
                                     thrust::make_discard_iterator(), out)
                   .second -
               out;
    } else {
      i64 count = 0;
      for (i64 i = 0; i < data.total; ++i) {
        if (i == 0 || !(first[i] == first[i - 1])) {
          out[count++] = i;
        }
      }
      groups = count;
    }
  });
  const auto build = [&] { return ext::segments_from_keys(keys.begin(), keys.end()); };
  require(build().segment_count() == groups, "the number of groups differs from the peer's");
  found.ours(bytes_of<T>(data.total) + bytes_of<i64>(groups), build);
}

#ifdef __CUDACC__
template <class T>
struct same_value {
  T value;
  __host__ __device__ T operator()(unsigned /*rank*/) const { return value; }
};

template <class T>
struct copies_of {
  const T* values;
  __host__ __device__ auto operator()(unsigned segment) const {
    return thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                           same_value<T>{values[segment]});
  }
};

template <class T>
struct place_at {
  T* out;
  __host__ __device__ T* operator()(int offset) const { return out + offset; }
};

void time_nosync_from_counts(row& found, lengths kind) {
  ragged data(found, kind);
  device<ext::status> status(1);
  ext::device_segments_ref runs;
  std::size_t bytes = 0;
  const auto build = [&](void* scratch) {
    check(ext::nosync::segments_from_counts(scratch, bytes, data.counts.begin(), data.counts.end(),
                                            data.total, runs, raw(status), nullptr));
  };
  build(nullptr);
  device<char> scratch(bytes);
  found.ours(12.0 * static_cast<double>(data.segments), [&] { build(raw(scratch)); });
  check_offsets(runs, data);
  time_scan(found, data);
}
#endif

template <class T, bool Nosync = false>
void time_expand(row& found, lengths kind) {
  ragged data(found, kind);
  items<T> values(data.segments);
  items<T> out(data.total, 1);
  items<T> expected(data.total, 2);
#ifdef __CUDACC__
  found.peer("Thrust", [&] {
    data.find_ids();
    thrust::gather(stock(), data.ids.begin(), data.ids.end(), values.plain(), expected.plain());
  });
  if constexpr (std::is_same_v<T, int> || std::is_same_v<T, std::uint8_t>) {
    found.peer("CUB", [&] {
      data.find_offsets();
      with_storage([&](void* storage, std::size_t& bytes) {
        return cub::DeviceCopy::Batched(
            storage, bytes, computed(copies_of<T>{values.plain()}),
            thrust::make_transform_iterator(raw(data.offsets), place_at<T>{expected.plain()}),
            raw(data.counts), data.segments);
      });
    });
  }
#else
  found.peer("loop", [counts = raw(data.counts), from = values.plain(), to = expected.plain(),
                      segments = data.segments] {
    for (i64 segment = 0, i = 0; segment < segments; ++segment) {
      for (const i64 end = i + counts[segment]; i < end; ++i) {
        to[i] = from[segment];
      }
    }
  });
#endif
  found.ours(bytes_of<int>(data.segments) + bytes_of<T>(data.segments + data.total), [&] {
    if constexpr (Nosync) {
#ifdef __CUDACC__
      // The ids have served, and lend the status their memory.
      with_storage([&](void* storage, std::size_t& bytes) {
        return ext::nosync::expand(storage, bytes, data.counts.begin(), data.counts.end(),
                                   values.begin(), out.begin(), out.begin() + data.total,
                                   reinterpret_cast<ext::status*>(raw(data.ids)), nullptr);
      });
#endif
    } else {
      ext::expand(data.counts.begin(), data.counts.end(), values.begin(), out.begin(),
                  out.begin() + data.total);
    }
  });
  require(out == expected, "expand differs from its peer");
}

struct store_sum {
  int* out;
  THRUST_EXT_HOST_DEVICE void operator()(i64 position, i64 segment, i64 rank) const {
    out[position] = static_cast<int>(segment + rank);
  }
};

struct sum_at {
  const int* ids;
  const int* offsets;
  THRUST_EXT_HOST_DEVICE int operator()(unsigned i) const {
    return ids[i] + static_cast<int>(i) - offsets[ids[i]];
  }
};

void time_for_each(row& found, lengths kind) {
  ragged data(found, kind);
  device<int> out(data.total);
  stock_job<through::copy, int> peer(data.total);
  peer.time_peer(
      found, computed(sum_at{raw(data.ids), raw(data.offsets)}), [&] { data.find_ids(); },
      [&, counts = raw(data.counts)](const auto& visit) {
        for (i64 segment = 0, i = 0; segment < data.segments; ++segment) {
          for (int rank = 0, count = counts[segment]; rank < count; ++rank) {
            visit(i++, static_cast<int>(segment) + rank);
          }
        }
      });
  const auto build = [&] {
    return ext::segments_from_counts(data.counts.begin(), data.counts.end());
  };
  const double bytes = bytes_of<int>(data.segments + data.total);
  found.ours(bytes, [&] { ext::for_each_item(build(), store_sum{raw(out)}); });
  const auto runs = build();
  found.ours_built(bytes, [&] { ext::for_each_item(runs, store_sum{raw(out)}); });
  require(thrust::equal(thrust::device, raw(out), raw(out) + data.total, peer.expected()),
          "for_each_item differs from its peer");
}

}  // namespace

void add_segment_rows() {
  using job = void (*)(row&, lengths);
  const auto adder = [](const char* call, const char* interface, const char* type, job run) {
    return [=](lengths kind, size scale) {
      add({"segments", call, interface, type, name_of(kind), scale},
          [=](row& found) { run(found, kind); });
    };
  };

  for_lengths(true, adder("segments_from_counts", "eager", "int32", time_from_counts));
  for (const size scale : {size::small, size::medium}) {
    add({"segments", "segments_from_counts", "eager", "int32", "1..9, that many counts", scale},
        [](row& found) {
          found.n *= 5;
          time_from_counts(found, lengths::tiny);
        });
  }
  for_lengths(true, adder("segments_from_offsets", "eager", "int32", time_from_offsets));
  for_lengths(true, adder("segments_from_sorted_ids", "eager", "int32", time_from_ids));
  for_lengths(true, adder("segments_from_keys", "eager", "int32", time_from_keys<int>));
  for_lengths(false, adder("segments_from_keys", "eager", "uint8", time_from_keys<std::uint8_t>));
  for_lengths(false, adder("segments_from_keys", "eager", "float64", time_from_keys<double>));
  for_lengths(true, adder("for_each_item", "eager", "int32", time_for_each));
  for_lengths(true, adder("expand", "eager", "int32", time_expand<int>));
  for_lengths(true, adder("expand", "eager", "uint8", time_expand<std::uint8_t>));
  for_lengths(true, adder("expand", "eager", type_name<zipped>(), time_expand<zipped>));
  for_lengths(false, adder("expand", "eager", type_name<two_bytes>(), time_expand<two_bytes>));
  for_lengths(false, adder("expand", "eager", "float64", time_expand<double>));
  for_lengths(false, adder("expand", "eager", type_name<two_doubles>(), time_expand<two_doubles>));
#ifdef __CUDACC__
  for_lengths(false, adder("segments_from_counts", "nosync", "int32", time_nosync_from_counts));
  for_lengths(false, adder("expand", "nosync", "int32", time_expand<int, true>));
#endif
}

}  // namespace bench
