// Top-k, medians and sorts of floats within built segments, by the keys' distribution.
#include "iterators.h"

#include <thrust_ext/map_iterator.h>
#include <thrust_ext/reshape.h>
#include <thrust_ext/sort_segments.h>

#include <thrust/sort.h>
#ifdef __CUDACC__
#include <thrust_ext/pipeline.h>

#include <cub/device/device_radix_sort.cuh>
#endif

namespace bench {
namespace {

enum class spread : std::uint8_t { bell, lognormal, sorted, sawtooth, sixteen, masked, cluster };
constexpr const char* spread_names[] = {"bell",      "lognormal",   "sorted", "sawtooth",
                                        "16 values", "mostly -inf", "cluster"};

struct make_key {
  spread kind;
  uniform numbers{1, 1 << 24};

  THRUST_EXT_HOST_DEVICE float operator()(i64 i) const {
    const auto unit = [&](i64 at) { return static_cast<float>(numbers(at)) * 0x1p-24F; };
    const float bell = sqrtf(-2 * logf(unit(3 * i))) * cosf(6.2831853F * unit((3 * i) + 1));
    const bool is_rare = numbers((3 * i) + 2) % 1000 == 0;
    switch (kind) {
      case spread::bell:
        return bell;
      case spread::lognormal:
        return expf(bell);
      case spread::sorted:
        return static_cast<float>(i);
      case spread::sawtooth:
        return static_cast<float>(i % 1000);
      case spread::sixteen:
        return unit(numbers(i) % 16);
      case spread::masked:
        return is_rare ? bell : -HUGE_VALF;
      default:
        return is_rare ? bell * 1e20F : 1000 + (bell / 100);
    }
  }
};

struct half_of {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 count) const { return count / 2; }
};

//! An entry of the table of k ranks a segment, or with no k its median, from the sorted order.
struct from_order {
  const int* offsets;
  const int* order;
  int k;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned entry) const {
    const int* const ends = offsets + (k > 0 ? entry / k : entry);
    const int position = k > 0 ? ends[0] + static_cast<int>(entry % k) : (ends[0] + ends[1]) / 2;
    return position < ends[1] ? order[position] : -1;
  }
};

//! Whether the key at a sorted position should have come before the one before.
struct is_out_of_order {
  const float* keys;
  const int* ids;
  const int* order;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned i) const {
    return i > 0 && ids[i] == ids[i - 1] && keys[order[i - 1]] < keys[order[i]] ? 1 : 0;
  }
};

constexpr int median = 0;
constexpr int whole_sort = -1;

template <class Segments>
void time_selection(row& found, ragged& data, const Segments& runs, spread kind, int k) {
  const i64 n = data.total;
  auto keys = generate<float>(n, make_key{kind});
  device<int> order(n);
  const auto argsort = [&] {
    ext::argsort_segments(keys.begin(), runs, order.begin(), ext::descending);
  };
  if (found.n <= 2000000) {
    found.yardstick("scan", [&] {
      thrust::inclusive_scan(stock(), data.ids.begin(), data.ids.end(), order.begin());
    });
  }

  if (k == whole_sort) {
#ifdef __CUDACC__
    device<float> sorted(n);
    found.yardstick("flat sort", [&] {
      with_storage([&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, raw(keys), raw(sorted),
                                               raw(data.ids), raw(order), static_cast<int>(n));
      });
    });
#endif
    found.ours(2 * bytes_of<float>(n), argsort);
  } else {
    found.fact("k", k);
    found.yardstick("argsort_segments", argsort);
    device<int> positions(data.segments * std::max(k, 1));
    found.ours(bytes_of<float>(n), [&] {
      if (k == median) {
        ext::nth_segments(keys.begin(), runs, ext::make_map_iterator(half_of{}, runs.counts()),
                          positions.begin(), ext::descending);
      } else {
        ext::top_k_segments(keys.begin(), runs, k, positions.begin());
      }
    });
    require(thrust::equal(stock(), positions.begin(), positions.end(),
                          computed(from_order{raw(data.offsets), raw(order), k})),
            "the selection differs from the sort");
  }
  const auto faults = computed(is_out_of_order{raw(keys), raw(data.ids), raw(order)});
  require(thrust::reduce(stock(), faults, faults + n) == 0, "the positions are out of order");
}

//! A negative `length` stands for all lengths from 1 to its magnitude.
void add_selection(int length, int k, spread kind = spread::bell, size scale = size::large) {
  const std::string shape = (length < 0 ? "1.." : "rows of ") + std::to_string(std::abs(length)) +
                            (k > 0 ? ", top " + std::to_string(k) : "") + ", " +
                            spread_names[static_cast<int>(kind)];
  const char* const call = k == whole_sort ? "argsort_segments"
                           : k == median   ? "nth_segments"
                                           : "top_k_segments";
  add({"select", call, "eager", "float32", shape, scale}, [=](row& found) {
    found.n /= found.n > 20000000 ? 4 : 1;
    if (length < 0) {
      ragged data(found, generate<int>(found.n * 2 / (1 - length), uniform(1, -length)));
      time_selection(found, data, ext::segments_from_counts(data.counts.begin(), data.counts.end()),
                     kind, k);
    } else {
      found.fact("columns", length);
      ragged data(found, device<int>(std::max<i64>((found.n + (length / 2)) / length, 1), length));
      time_selection(found, data, ext::uniform_segments(data.segments, length), kind, k);
    }
  });
}

#ifdef __CUDACC__
struct expert_of {
  __host__ __device__ int operator()(int position) const { return position % 64; }
};

void time_routing(row& found) {
  const ext::uniform_segments tokens(4096, 64);
  auto scores = generate<float>(tokens.item_count(), make_key{spread::bell});
  device<int> chosen(tokens.segment_count() * 8);
  device<int> order = chosen;
  device<int> scanned(scores.size());
  found.yardstick("scan", [&] {
    thrust::inclusive_scan(stock(), scanned.begin(), scanned.end(), scanned.begin());
  });

  const own_stream stream;
  ext::pipeline pipe(stream.get());
  const auto experts = ext::make_map_iterator(expert_of{}, chosen.begin());
  const replayed graph(stream, [&] {
    ext::top_k_segments(pipe.policy(), scores.begin(), tokens, 8, chosen.begin());
    ext::group_by_ids(pipe.policy(), experts, experts + static_cast<i64>(chosen.size()), 64,
                      order.begin());
  });
  found.ours(bytes_of<float>(tokens.item_count()), [&] { graph.launch(); });
  pipe.check();
  const auto grouped = thrust::make_permutation_iterator(experts, order.begin());
  require(thrust::is_sorted(grouped, grouped + static_cast<i64>(order.size())) &&
              grouped[0] < grouped[32767],
          "the slots are not grouped");
}
#endif

}  // namespace

void add_select_rows() {
  for (const auto& [length, k] : {std::pair{64, 8},
                                  {128, 8},
                                  {256, 8},
                                  {1000, 8},
                                  {1000, 50},
                                  {1000, 256},
                                  {16384, 50},
                                  {16384, 256},
                                  {16384, 2048},
                                  {128256, 50},
                                  {128256, 256},
                                  {128256, 2048},
                                  {20000000, 50},
                                  {-9999, 40}}) {
    add_selection(length, k);
  }
  for (const spread kind : {spread::bell, spread::lognormal}) {
    for (const int length : {-9999, 128256, 20000000}) {
      add_selection(length, median, kind);
    }
  }
  for (const int length : {-999, -9999, 128256}) {
    add_selection(length, whole_sort);
  }
  for (const spread kind :
       {spread::sorted, spread::sawtooth, spread::sixteen, spread::masked, spread::cluster}) {
    add_selection(128256, 50, kind);
    add_selection(128256, whole_sort, kind);
  }
  add_selection(125000, 50, spread::bell, size::medium);
  for (const size scale : {size::small, size::medium}) {
    add_selection(-9, whole_sort, spread::bell, scale);
    add_selection(-999, whole_sort, spread::bell, scale);
    add_selection(-999, median, spread::bell, scale);
  }
#ifdef __CUDACC__
  add({"select", "routing", "graph", "float32", "4096 tokens, 8 of 64", size::medium},
      time_routing);
#endif
}

}  // namespace bench
