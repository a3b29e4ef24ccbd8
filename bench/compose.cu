// The iterators that compose others, in the stock algorithms and in the fold.
#include "views.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/binary_search.h>

namespace bench {
namespace {

//! An `int` for each item.
struct stored_view {
  using value_type = int;

  explicit stored_view(ragged& data)
      : values(data.total), offsets(raw(data.offsets)), bytes(bytes_of<int>(data.total)) {}

  items<int> values;
  const int* offsets;
  double bytes;
};

struct mapped : stored_view {
  using stored_view::stored_view;
  static constexpr const char* call = "make_map_iterator";

  struct reader {
    const int* values;
    const int* offsets;
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      return values[offsets[segment] + rank] + segment;
    }
  };

  reader plain() { return {values.plain(), offsets}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_map_iterator(
        ::cuda::std::plus<int>{}, values.begin(),
        ext::make_expand_iterator(thrust::counting_iterator<int>(0), runs));
  }
};

template <class T>
struct plus_rank {
  const T* values;
  THRUST_EXT_HOST_DEVICE T operator()(i64 position, i64 /*segment*/, i64 rank) const {
    return values[position] + static_cast<T>(static_cast<int>(rank) & 1);
  }
};

struct by_item : stored_view {
  using stored_view::stored_view;
  static constexpr const char* call = "make_item_iterator";

  struct reader {
    plus_rank<int> function;
    const int* offsets;
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      return function(offsets[segment] + rank, segment, rank);
    }
  };

  reader plain() { return {{values.plain()}, offsets}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_item_iterator(runs, plus_rank<int>{values.plain()});
  }
};

struct reversal : stored_view {
  using stored_view::stored_view;
  static constexpr const char* call = "make_reversed_iterator";

  struct reader {
    const int* values;
    const int* offsets;
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      return values[offsets[segment + 1] - 1 - rank];
    }
  };

  reader plain() { return {values.plain(), offsets}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_reversed_iterator(values.begin(), runs);
  }
};

//! Takes every segment, in order.
struct taking : stored_view {
  explicit taking(ragged& data)
      : stored_view(data), ids(generate<int>(data.segments, ::cuda::std::identity{})) {}
  static constexpr const char* call = "make_take_iterator";

  struct reader {
    const int* values;
    const int* offsets;
    const int* ids;
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      return values[offsets[ids[segment]] + rank];
    }
  };

  reader plain() { return {values.plain(), offsets, raw(ids)}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_take_iterator(values.begin(), runs, ids.begin(), runs);
  }

  device<int> ids;
};

//! Searches for each item in its own segment.
template <bool IsUpper>
struct searching {
  using value_type = int;
  static constexpr const char* call =
      IsUpper ? "make_upper_bound_iterator" : "make_lower_bound_iterator";

  explicit searching(ragged& data)
      : sorted(generate<int>(data.total, ::cuda::std::identity{})),
        offsets(raw(data.offsets)),
        bytes(bytes_of<int>(data.total)) {}

  struct reader {
    const int* sorted;
    const int* offsets;
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      const int* const first = sorted + offsets[segment];
      const int* const last = sorted + offsets[segment + 1];
      return static_cast<int>((IsUpper
                                   ? thrust::upper_bound(thrust::seq, first, last, first[rank])
                                   : thrust::lower_bound(thrust::seq, first, last, first[rank])) -
                              sorted);
    }
  };

  reader plain() { return {raw(sorted), offsets}; }
  auto ours(const ext::device_segments& runs) {
    if constexpr (IsUpper) {
      return ext::make_upper_bound_iterator(sorted.begin(), runs, sorted.begin(),
                                            ext::make_segment_id_iterator(runs));
    } else {
      return ext::make_lower_bound_iterator(sorted.begin(), runs, sorted.begin(),
                                            ext::make_segment_id_iterator(runs));
    }
  }

  device<int> sorted;
  const int* offsets;
  double bytes;
};

struct twice {
  THRUST_EXT_HOST_DEVICE float operator()(float x) const { return 2 * x; }
};

struct twice_at {
  const float* values;
  THRUST_EXT_HOST_DEVICE float operator()(unsigned i) const { return 2 * values[i]; }
};

struct near_position {
  uniform steps{0, 15, 3};
  THRUST_EXT_HOST_DEVICE int operator()(i64 i) const {
    return static_cast<int>((i / 8) + steps(i));
  }
};

enum class lazy : std::uint8_t { transform, position, gather, two_columns, item, reversed };

//! Items of 0 to 2, so that sums of moderate length are exact. The segments are built beforehand.
struct lazy_input : ragged {
  lazy_input(row& found, lengths kind) : ragged(found, kind) {}

  template <lazy Kind>
  auto items_of() {
    if constexpr (Kind == lazy::transform) {
      return thrust::make_transform_iterator(values.begin(), twice{});
    } else if constexpr (Kind == lazy::position) {
      return computed(twice_at{values.plain()});
    } else if constexpr (Kind == lazy::gather) {
      return ext::make_map_iterator(
          ::cuda::std::multiplies<>{}, values.begin(),
          thrust::make_permutation_iterator(others.begin(), columns.begin()));
    } else if constexpr (Kind == lazy::two_columns) {
      return ext::make_map_iterator(::cuda::std::multiplies<>{}, values.begin(), others.begin());
    } else if constexpr (Kind == lazy::item) {
      return ext::make_item_iterator(runs, plus_rank<float>{values.plain()});
    } else {
      return ext::make_reversed_iterator(values.begin(), runs);
    }
  }

  double bytes(lazy kind) const {
    return bytes_of<float>(total) * (kind == lazy::gather        ? 2.125
                                     : kind == lazy::two_columns ? 2
                                                                 : 1);
  }

  //! The same items, stored.
  template <class Items>
  device<float> stored(Items first) const {
    device<float> copy(total);
    thrust::copy_n(thrust::device, first, total, copy.begin());
    return copy;
  }

  items<float> values{total, 0, 1};
  items<float> others{total + 16, 1, 1};
  device<int> columns = generate<int>(total, near_position{});
  ext::device_segments runs = ext::segments_from_counts(counts.begin(), counts.end());
};

template <lazy Kind>
void time_lazy_sums(row& found, lengths kind) {
  lazy_input data(found, kind);
  const auto first = data.items_of<Kind>();
  device<float> sums(data.segments);
  device<float> expected = sums;
  found.yardstick("reduce", [&] { thrust::reduce(stock(), first, first + data.total); });
  found.fact("result bytes", static_cast<i64>(bytes_of<float>(data.segments)));
  found.ours(data.bytes(Kind) + bytes_of<float>(data.segments),
             [&] { ext::reduce_segments(first, data.runs, sums.begin()); });
  ext::reduce_segments(data.stored(first).data(), data.runs, expected.begin());
  require(sums == expected, "the sums differ from those of the stored items");
}

template <lazy Kind>
void time_lazy_scan(row& found, lengths kind) {
  lazy_input data(found, kind);
  const auto first = data.items_of<Kind>();
  device<float> out(data.total);
  const auto to = [&] {
    if constexpr (Kind == lazy::reversed) {
      found.yardstick("forward", [&] {
        ext::inclusive_scan_segments(data.values.begin(), data.runs, out.begin());
      });
      return ext::make_reversed_iterator(out.begin(), data.runs);
    } else {
      found.yardstick(
          "scan", [&] { thrust::inclusive_scan(stock(), first, first + data.total, out.begin()); });
      return out.begin();
    }
  }();
  found.ours(data.bytes(Kind) + bytes_of<float>(data.total),
             [&] { ext::inclusive_scan_segments(first, data.runs, to); });
  device<float> expected = data.stored(first);
  ext::inclusive_scan_segments(expected.begin(), data.runs, expected.begin());
  require(data.stored(to) == expected, "the sums differ from those of the stored items");
}

void add_lazy(const char* call, const char* type, view_job run) {
  for_lengths(true, [&](lengths kind, size scale) {
    add({"composed", call, "eager", type, name_of(kind), scale},
        [=](row& found) { run(found, kind); });
  });
}

}  // namespace

void add_compose_rows() {
  for_each_algorithm([](auto algorithm) {
    constexpr through own = decltype(algorithm)::value;
    add_view<own, mapped>();
    add_view<own, by_item>();
    add_view<own, reversal>();
    add_view<own, taking>();
    add_view<own, searching<false>>();
    add_view<own, searching<true>>();
  });
  add_lazy("reduce_segments", "a stock transform", time_lazy_sums<lazy::transform>);
  add_lazy("reduce_segments", "a function of the position", time_lazy_sums<lazy::position>);
  add_lazy("reduce_segments", "values times a gather", time_lazy_sums<lazy::gather>);
  add_lazy("reduce_segments", "a map of two columns", time_lazy_sums<lazy::two_columns>);
  add_lazy("reduce_segments", "the item iterator", time_lazy_sums<lazy::item>);
  add_lazy("inclusive_scan_segments", "a stock transform", time_lazy_scan<lazy::transform>);
  add_lazy("inclusive_scan_segments", "a function of the position", time_lazy_scan<lazy::position>);
  add_lazy("inclusive_scan_segments", "values times a gather", time_lazy_scan<lazy::gather>);
  add_lazy("inclusive_scan_segments", "reversed", time_lazy_scan<lazy::reversed>);
}

}  // namespace bench
