// The sorts within segments, and top-k. A large one has a quarter of the large size, in rows.
#include "iterators.h"

#include <thrust_ext/sort_segments.h>

#include <thrust/sequence.h>
#include <thrust/sort.h>
#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#endif

namespace bench {
namespace {

using word = std::uint32_t;

enum class job : std::uint8_t { keys, pairs, positions, top };

//! Whether a sorted position lies outside its segment, or fails to follow the one before.
template <class Key>
struct is_misplaced {
  const Key* keys;
  const int* ids;
  const int* order;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned i) const {
    const bool follows = i == 0 || ids[i] != ids[i - 1] || keys[order[i - 1]] < keys[order[i]] ||
                         (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]);
    return ids[order[i]] == ids[i] && follows ? 0 : 1;
  }
};

struct top_cell {
  const int* offsets;
  const int* order;
  int k;

  THRUST_EXT_HOST_DEVICE int operator()(unsigned cell) const {
    const int position = offsets[cell / k] + static_cast<int>(cell % k);
    return position < offsets[(cell / k) + 1] ? order[position] : -1;
  }
};

//! The keys of one row of the scoreboard, and its peers. They leave the sorted keys in `sorted`.
template <class Key>
struct sort_input {
  sort_input(row& found, ragged& segments, job kind) : data(segments) {
    const bool has_values = kind != job::keys;
#ifdef __CUDACC__
    device<int> moved(n);
    const auto segment_count = static_cast<int>(data.segments);
    found.yardstick("flat sort", [&] {
      with_storage([&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, raw(keys), raw(sorted), raw(order),
                                               raw(moved), n);
      });
    });
    found.peer(kind == job::top ? "CUB, a whole sort" : "CUB", [&] {
      data.find_offsets();
      if (kind == job::positions || kind == job::top) {
        thrust::sequence(stock(), order.begin(), order.end());
      }
      const int* const offsets = raw(data.offsets);
      with_storage([&](void* storage, std::size_t& bytes) {
        using sort = cub::DeviceSegmentedSort;
        if constexpr (std::is_same_v<Key, word>) {
          if (!has_values) {
            return sort::StableSortKeys(storage, bytes, raw(keys), raw(sorted), n, segment_count,
                                        offsets, offsets + 1);
          }
        }
        return sort::StableSortPairs(storage, bytes, raw(keys), raw(sorted), raw(order), raw(moved),
                                     n, segment_count, offsets, offsets + 1);
      });
    });
#else
    std::vector<std::pair<Key, int>> pairs(n);
    const auto sort_each = [&](auto* rows, const auto& less) {
      for (i64 k = 0; k < data.segments; ++k) {
        std::stable_sort(rows + raw(data.offsets)[k], rows + raw(data.offsets)[k + 1], less);
      }
    };
    const auto reset = [&] {
      for (int i = 0; i < n; ++i) {
        pairs[i] = {raw(sorted)[i] = raw(keys)[i], i};
      }
    };
    found.peer(
        "loop",
        [&] {
          if (has_values) {
            sort_each(pairs.data(), [](const auto& a, const auto& b) { return a.first < b.first; });
          } else {
            sort_each(raw(sorted), std::less<>{});
          }
        },
        reset);
    for (int i = 0; i < n && has_values; ++i) {
      raw(sorted)[i] = pairs[i].first;
    }
#endif
  }

  void check_order() {
    const auto faults = computed(is_misplaced<Key>{raw(keys), raw(data.ids), raw(order)});
    require(thrust::reduce(stock(), faults, faults + n) == 0, "the positions are out of order");
  }

  ragged& data;
  int n = static_cast<int>(data.total);
  device<Key> keys = generate<Key>(n, uniform(0, (i64{1} << 62) - 1));
  device<Key> sorted = device<Key>(n);
  device<int> order = device<int>(n);
};

//! `segments()` describes the segments, as part of the job.
template <class Key, job Kind, class Describe>
void time_sort(row& found, ragged& data, int k, const Describe& segments) {
  sort_input<Key> input(found, data, Kind);
  const i64 n = data.total;
  const double counts = bytes_of<int>(data.segments);
  const auto runs = segments();
  const auto time = [&](double bytes, const auto& call, const action& prepare) {
    found.ours(bytes + counts, [&] { call(segments()); }, prepare);
    found.ours_built(bytes + counts, [&] { call(runs); }, prepare);
  };
  const auto argsort = [&](const auto& within) {
    ext::argsort_segments(input.keys.begin(), within, input.order.begin());
  };
  if constexpr (Kind == job::positions) {
    time(bytes_of<Key>(n) + bytes_of<int>(n), argsort, {});
  } else if constexpr (Kind == job::top) {
    found.fact("k", k);
    found.yardstick("argsort_segments", [&] { argsort(runs); });
    device<int> top(data.segments * k);
    time(bytes_of<Key>(n) + bytes_of<int>(data.segments * k),
         [&](const auto& within) {
           ext::top_k_segments(input.keys.begin(), within, k, top.begin(), ext::ascending);
         },
         {});
    require(thrust::equal(stock(), top.begin(), top.end(),
                          computed(top_cell{raw(data.offsets), raw(input.order), k})),
            "top-k differs from the sort");
  } else {
    device<Key> keys(n);
    time(
        2 * (bytes_of<Key>(n) + bytes_of<int>(Kind == job::pairs ? n : 0)),
        [&](const auto& within) {
          if constexpr (Kind == job::pairs) {
            ext::sort_segments_by_key(keys.begin(), within, input.order.begin());
          } else {
            ext::sort_segments(keys.begin(), within);
          }
        },
        [&] {
          keys = input.keys;
          thrust::sequence(input.order.begin(), input.order.end());
        });
    require(keys == input.sorted, "the keys differ from the peer's");
  }
  if constexpr (Kind != job::keys) {
    input.check_order();
  }
}

void shorten(row& found) {
  found.n /= found.n > 20000000 ? 4 : 1;
}

template <class Key, job Kind>
void add_ragged_rows(const char* call, const char* type, bool takes_all) {
  for_lengths(takes_all, [=](lengths kind, size scale) {
    // A table wider than the segments would be mostly -1.
    const int k = kind == lengths::long_ || kind == lengths::giant ? 32 : 4;
    add({"segment_sort", call, "eager", type, name_of(kind), scale}, [=](row& found) {
      shorten(found);
      ragged data(found, kind);
      time_sort<Key, Kind>(found, data, k, [&] {
        return ext::segments_from_counts(data.counts.begin(), data.counts.end());
      });
    });
  });
}

template <job Kind>
void add_uniform_rows(const char* call) {
  for (const int length : {64, 1000, 50000}) {
    add({"segment_sort", call, "eager", "int32, equal", std::to_string(length), size::large},
        [=](row& found) {
          shorten(found);
          found.fact("columns", length);
          ragged data(found, device<int>(found.n / length, length));
          time_sort<word, Kind>(found, data, 8,
                                [&] { return ext::uniform_segments(data.segments, length); });
        });
  }
}

}  // namespace

void add_segment_sort_rows() {
  add_ragged_rows<word, job::pairs>("sort_segments_by_key", "int32", true);
  add_ragged_rows<word, job::top>("top_k_segments", "int32", true);
  add_ragged_rows<word, job::positions>("argsort_segments", "int32", true);
  add_ragged_rows<word, job::keys>("sort_segments", "int32", false);
  add_ragged_rows<double, job::pairs>("sort_segments_by_key", "float64", false);
  add_uniform_rows<job::pairs>("sort_segments_by_key");
  add_uniform_rows<job::top>("top_k_segments");
}

}  // namespace bench
