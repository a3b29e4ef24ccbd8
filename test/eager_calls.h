// One call of each eager algorithm, on each of its paths, for the tests that must cover them all.
// The lint fails if a call in the reference is missing here.
#pragma once

#include "support.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/transform.h>

#include <functional>
#include <map>

namespace test {

struct eager_call {
  //! Returns how many results it wrote to the workload's `out()`.
  std::function<i64()> run;
  //! Whether it waits under `par_nosync` too.
  bool reads_back;
  //! Whether it has to learn a size, which under a pipeline it cannot.
  bool learns_size = false;
};

struct by_remainder {
  THRUST_EXT_HOST_DEVICE int operator()(int key) const { return key & 1023; }
  THRUST_EXT_HOST_DEVICE bool operator()(int a, int b) const { return (a & 1023) < (b & 1023); }
};

struct is_short {
  THRUST_EXT_HOST_DEVICE bool operator()(i64 first, i64 last) const { return last - first < 9; }
};

struct add_rank {
  int* items;
  THRUST_EXT_HOST_DEVICE void operator()(i64 position, i64 /*segment*/, i64 rank) const {
    items[position] += static_cast<int>(rank);
  }
};

//! How a workload's calls are given their inputs, the columns that they change, and their outputs.
struct as_they_are {
  template <class Iterator>
  static Iterator input(Iterator first) {
    return first;
  }
  template <class Iterator>
  static Iterator column(Iterator first) {
    return first;
  }
  template <class Iterator>
  static Iterator output(Iterator first) {
    return first;
  }
};

class workload {
 public:
  //! If `overlapping`, the output starts one place before the items.
  workload(i64 size, bool overlapping) : n_(size), overlapping_(overlapping) {
    refill(0);
    runs_ = ext::segments_from_sorted_ids(sorted_.begin(), sorted_.end(), n_);
  }

  //! Every array that a call reads, or changes in place.
  ints inputs() const {
    return join<int>({take(arena_.begin() + 1, n_), to_host(sorted_), to_host(keys_),
                      to_host(extra_), take(reals_.begin(), n_), to_host(ids_)});
  }

  //! Other data of the same sizes, in the same memory. The three variants have segments of three
  //! items, one giant among ones, and lengths in the hundreds with gaps between.
  void refill(int variant) {
    const auto set = [](auto& vector, const auto& values) {
      thrust::copy(values.begin(), values.end(), vector.begin());
    };
    const ints sorted = test::table(n_, [&](i64 i) {
      return static_cast<int>(variant == 0   ? i / 3
                              : variant == 1 ? std::max<i64>(i - (n_ * 3 / 4), 0)
                                             : i / 700 * 5);
    });
    ints counts(n_);
    for (const int id : sorted) {
      ++counts[id];
    }
    set(arena_, scrambled((4 * n_) + 1, variant == 1 ? 1 : 3, 1 + (7 * variant)));
    set(sorted_, sorted);
    set(counts_, counts);
    set(offsets_, offsets_of(counts));
    set(keys_, scrambled(n_, ~0U, 2 + variant));
    set(extra_, scrambled(n_, 63, 3 + variant));
    set(reals_, std::vector<float>(n_, 1.0F / static_cast<float>(1 + (4000 * (variant % 2)))));
  }

  ints results(i64 count) { return take(out(), count); }

  //! An `allocator` is for the `segments` that calls return.
  template <class Through = as_they_are, class Policy, class... Allocator>
  std::map<std::string, eager_call> calls(const Policy& policy, const Allocator&... allocator) {
    const i64 n = n_;
    const auto first = Through::input(arena_.begin() + 1);
    const auto last = first + n;
    const auto to = Through::output(out());
    const auto sorted = Through::input(sorted_.begin());
    const auto keys = Through::column(keys_.begin());
    const auto reals = Through::column(reals_.begin());
    int* const items = raw(arena_) + 1;
    const auto rows = ext::zip(keys_, extra_).begin();
    const auto table = thrust::make_zip_iterator(arena_.begin() + 1, keys_.begin(), extra_.begin());
    const auto runs = runs_.ref();
    const auto shape = ext::row_major(n / 4, 4);
    const ::cuda::maximum<> larger;
    const ::cuda::std::plus<> plus;

    std::map<std::string, eager_call> all;
    const auto add = [&](const char* name, bool reads_back, auto call) {
      all[name] = {[=] {
                     if constexpr (std::is_same_v<decltype(call()), std::decay_t<decltype(to)>>) {
                       return i64{call() - to};
                     } else {
                       call();
                       return i64{0};
                     }
                   },
                   reads_back};
    };
    add("segments_from_counts", true,
        [=] { ext::segments_from_counts(policy, first, last, allocator...); });
    add("segments_from_offsets", true,
        [=] { ext::segments_from_offsets(policy, sorted, sorted + n, allocator...); });
    add("segments_from_keys", true,
        [=] { ext::segments_from_keys(policy, sorted, sorted + n, allocator...); });
    add("expand", true, [=] { return ext::expand(policy, first, last, first, to, to + (3 * n)); });
    add("for_each_item", false, [=] { ext::for_each_item(policy, runs, add_rank{items}); });
    add("reduce_segments", false,
        [=] { return ext::reduce_segments(policy, first, runs, to, 0, larger); });
    add("reduce_segments, checked", true,
        [=] { return ext::reduce_segments(policy, first, runs, to); });
    add("argmin_segments", false, [=] { return ext::argmin_segments(policy, first, runs, to); });
    add("argmax_segments", false, [=] { return ext::argmax_segments(policy, first, runs, to); });
    add("inclusive_scan_segments", false,
        [=] { return ext::inclusive_scan_segments(policy, first, runs, to, larger); });
    add("exclusive_scan_segments, checked", true,
        [=] { return ext::exclusive_scan_segments(policy, first, runs, to, 0); });
    add("reduce_rows", false,
        [=] { return ext::reduce_rows(policy, first, shape, to, 0, larger); });
    add("reduce_columns, checked", true,
        [=] { return ext::reduce_columns(policy, first, shape, to); });
    add("reduce_row_segments", false, [=] {
      return ext::reduce_row_segments(policy, first, shape, ext::uniform_segments(n / 8, 2), to, 0,
                                      larger);
    });
    add("wrap_scan, short", true, [=] { return ext::wrap_scan(policy, first, last, to, 5); });
    add("wrap_scan, long", true, [=] { return ext::wrap_scan(policy, first, last, to, 5000); });
    add("wrap_scan, small", true,
        [=] { return ext::wrap_scan(policy, first, first + (n / 128), to, 5); });
    add("wrap_scan, float", false, [=] { ext::wrap_scan(policy, reals, reals + n, reals, 5); });
    add("wrap_scan_by_key", true,
        [=] { return ext::wrap_scan_by_key(policy, sorted, sorted + n, first, to, 5); });
    add("wrap_segments", true,
        [=] { ext::wrap_segments(policy, first, last, 5000, allocator...); });
    add("wrap_segments, padded", true,
        [=] { ext::wrap_segments(policy, first, last, ext::wrap_padded(50), allocator...); });
    add("greedy_segments", true,
        [=] { ext::greedy_segments(policy, n, is_short{}, allocator...); });
    add("wrap_segments_by_key", true,
        [=] { ext::wrap_segments_by_key(policy, sorted, sorted + n, first, 5, allocator...); });
    add("transform_with_row", false,
        [=] { return ext::transform_with_row(policy, first, shape, first, to, plus); });
    add("transform_with_column", false,
        [=] { return ext::transform_with_column(policy, first, shape, first, to, plus); });
    add("thrust::copy", false,
        [=] { return thrust::copy_n(policy, ext::make_transpose_iterator(first, shape), n, to); });
    add("thrust::transform", false, [=] {
      return thrust::transform(policy, first, last, ext::make_expand_iterator(first, runs), to,
                               plus);
    });
    add("soa_sort_by_key", false, [=] { ext::soa_sort_by_key(policy, keys, keys + n, table); });
    add("soa_sort, several keys", false, [=] { ext::soa_sort(policy, rows, rows + n); });
    add("soa_sort, several keys, small", false,
        [=] { ext::soa_sort(policy, rows, rows + (n / 2)); });
    add("soa_sort, comparator", false,
        [=] { ext::soa_sort(policy, keys, keys + n, by_remainder{}); });
    add("soa_sort_by", false, [=] { ext::soa_sort_by(policy, keys, keys + n, by_remainder{}); });
    add("argsort", false, [=] { return ext::argsort(policy, first, last, to); });
    const ext::uniform_segments halves(2, n / 2);
    add("sort_segments", true, [=] { ext::sort_segments(policy, keys, runs); });
    add("sort_segments_by_key", false,
        [=] { ext::sort_segments_by_key(policy, keys, halves, table); });
    add("argsort_segments", true, [=] { return ext::argsort_segments(policy, first, runs, to); });
    add("top_k_segments", false,
        [=] { return ext::top_k_segments(policy, first, halves, 4, to, ext::ascending); });
    add("nth_segments", true, [=] { return ext::nth_segments(policy, first, runs, sorted, to); });
    add("soa_permute", true, [=] { ext::soa_permute(policy, table, table + n, sorted); });
    add("segments_from_flags", true,
        [=] { ext::segments_from_flags(policy, first, last, allocator...); });
    add("filter_items", true, [=] {
      return to + ext::filter_items(policy, first, runs, first, to, allocator...).item_count();
    });
    add("take_segments", true,
        [=] { ext::take_segments(policy, runs, sorted, sorted + n, allocator...); });
    for (const char* name :
         {"segments_from_flags", "filter_items", "take_segments", "segments_from_counts",
          "segments_from_offsets", "segments_from_keys", "expand", "wrap_segments",
          "wrap_segments, padded", "greedy_segments", "wrap_segments_by_key"}) {
      all.at(name).learns_size = true;
    }

    const auto counts = Through::input(counts_.begin());
    const auto offsets = Through::input(offsets_.begin());
    const ext::at_most most(n);
    const auto keep = [=, ids = ids_.begin()](const auto& built) {
      thrust::copy_n(policy, ext::make_segment_id_iterator(built), n, ids);
    };
    add("segments_from_counts, sized", true,
        [=] { keep(ext::segments_from_counts(policy, counts, counts + n, n, allocator...)); });
    add("segments_from_offsets, sized", true, [=] {
      keep(ext::segments_from_offsets(policy, offsets, offsets + n + 1, n, allocator...));
    });
    add("segments_from_sorted_ids", true,
        [=] { keep(ext::segments_from_sorted_ids(policy, sorted, sorted + n, n, allocator...)); });
    add("segments_from_keys, sized", true,
        [=] { keep(ext::segments_from_keys(policy, sorted, sorted + n, most, allocator...)); });
    add("segments_from_flags, sized", true,
        [=] { keep(ext::segments_from_flags(policy, first, last, most, allocator...)); });
    add("group_by_ids", true, [=] {
      keep(ext::group_by_ids(policy, first, last, 64, to, allocator...));
      return to + n;
    });
    add("group_by_ids, many", true, [=] {
      keep(ext::group_by_ids(policy, first, last, 300, to, allocator...));
      return to + n;
    });
    add("wrap_segments, sized", true,
        [=] { keep(ext::wrap_segments(policy, first, last, 5000, most, allocator...)); });
    add("wrap_segments, padded and sized", true, [=] {
      keep(ext::wrap_segments(policy, first, last, ext::wrap_padded(50), most, allocator...));
    });
    add("wrap_segments_by_key, sized", true, [=] {
      keep(ext::wrap_segments_by_key(policy, sorted, sorted + n, first, 5, most, allocator...));
    });
    add("greedy_segments, sized", true,
        [=] { keep(ext::greedy_segments(policy, n, is_short{}, most, allocator...)); });
    return all;
  }

 private:
  template <class Iterator>
  static ints take(Iterator first, i64 count) {
    const auto values = test::take(first, count);
    return {values.begin(), values.end()};
  }

  device<int>::iterator out() { return arena_.begin() + (overlapping_ ? 0 : n_ + 1); }

  static ints scrambled(i64 count, unsigned mask, unsigned seed) {
    return test::table(count, [=](i64 i) {
      return static_cast<int>(
          (((static_cast<std::uint64_t>(i) + seed) * 0x9e3779b97f4a7c15U) >> 32) & mask);
    });
  }

  i64 n_;
  bool overlapping_;
  device<int> arena_ = device<int>((4 * n_) + 1);
  device<int> sorted_ = device<int>(n_);
  device<int> counts_ = sorted_;
  device<i64> offsets_ = device<i64>(n_ + 1);
  device<int> ids_ = sorted_;  // of the segments that were built last
  device<int> keys_ = sorted_;
  device<int> extra_ = sorted_;
  device<float> reals_ = device<float>(n_);
  ext::device_segments runs_;
};

//! Calls `visit(name, overlapping)` for each call, with its output apart and over its input.
template <class Policy, class Allocator, class Visit>
void for_each_call(const Policy& policy, const Allocator& allocator, const Visit& visit) {
  for (const auto& named : workload(8, false).calls(policy, allocator)) {
    for (const bool overlapping : {false, true}) {
      CAPTURE(named.first, overlapping);
      visit(named.first, overlapping);
    }
  }
}

}  // namespace test
