#include "harness.h"

#include <thrust_ext/repeat_iterator.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>

#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scatter.h>

#include <cstdlib>
#include <fstream>

namespace bench {
namespace {

#ifdef __CUDACC__
constexpr i64 full_size = i64{1} << 28;
#else
constexpr i64 full_size = i64{1} << 26;
#endif

template <class T>
using wide_t = std::conditional_t<std::is_integral_v<T>, i64, T>;

//! If no step is wrong then, by induction, the sums and the ranks are the loop's.
template <class T, class Ranks>
struct is_wrong_step {
  const T* items;
  const T* sums;
  const int* keys;
  Ranks ranks;
  T threshold;
  i64 most;
  bool after;

  THRUST_EXT_HOST_DEVICE bool operator()(i64 i) const {
    const wide_t<T> total = i == 0 ? 0 : wide_t<T>{sums[i - 1]} + items[i];
    const bool starts = i == 0 || (after ? sums[i - 1] >= threshold : total > threshold) ||
                        ranks[i - 1] + 1 == most || (keys != nullptr && keys[i] != keys[i - 1]);
    return sums[i] != (starts ? items[i] : total) || starts != (ranks[i] == 0);
  }
};

struct plus_threshold {
  i64 threshold;
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 prefix) const { return prefix + threshold; }
};

struct at_least_one_on {
  THRUST_EXT_HOST_DEVICE int operator()(int next, i64 i) const {
    return next > i ? next : static_cast<int>(i + 1);
  }
};

//! The recipe in stock Thrust for non-negative integers: link each item to the head after it, and
//! double the links until the marks from item 0 reach the end.
[[maybe_unused]] void time_doubling(results& times, const device<int>& items, device<int>& out,
                                    int threshold) {
  const auto n = static_cast<i64>(items.size());
  const device<int> expected = out;
  device<i64> prefix(n + 1);
  device<int> next(n + 1);
  device<int> doubled(n + 1);
  device<int> marks(n + 1);
  const thrust::counting_iterator<int> from_one(1);
  const auto ones = ext::make_cycle_iterator(from_one, 1);
  times.time("doubling", [&] {
    thrust::copy(pooled(), items.begin(), items.end(), prefix.begin() + 1);
    thrust::inclusive_scan(pooled(), prefix.begin(), prefix.end(), prefix.begin());
    const auto bounds = thrust::make_transform_iterator(prefix.begin(), plus_threshold{threshold});
    thrust::upper_bound(pooled(), prefix.begin() + 1, prefix.end(), bounds, bounds + (n + 1),
                        next.begin());
    thrust::transform(pooled(), next.begin(), next.end() - 1, positions(), next.begin(),
                      at_least_one_on{});
    thrust::fill(pooled(), marks.begin(), marks.end(), 0);
    marks[0] = 1;
    while (next[0] != n) {
      thrust::scatter_if(pooled(), ones, ones + n, next.begin(), marks.begin(), marks.begin());
      thrust::gather(pooled(), next.begin(), next.end(), next.begin(), doubled.begin());
      next.swap(doubled);
    }
    thrust::inclusive_scan(pooled(), marks.begin(), marks.end(), marks.begin());
    thrust::inclusive_scan_by_key(pooled(), marks.begin(), marks.end() - 1, items.begin(),
                                  out.begin());
  });
  require(out == expected, "pointer doubling differs from wrap_scan");
}

template <class T>
void time_loop(results& times, const device<T>& items, T threshold) {
  const thrust::host_vector<T> input = items;
  thrust::host_vector<T> output(input.size());
  times.time("loop", [in = input.data(), out = output.data(), n = input.size(), threshold] {
    T sum = out[0] = in[0];
    for (std::size_t i = 1; i < n; ++i) {
      out[i] = sum = sum + in[i] > threshold ? in[i] : sum + in[i];
    }
    benchmark::DoNotOptimize(sum);
  });
}

template <class T, ext::wrap_mode Mode>
void time_wrap(results& times, device<T> items, ext::wrap_rule<T, Mode> rule,
               device<int> keys = {}) {
  const auto n = static_cast<i64>(items.size());
  device<T> out(n);
  const auto scan = [&](const auto&... policy) {
    if (keys.empty()) {
      ext::wrap_scan(policy..., items.begin(), items.end(), out.begin(), rule);
    } else {
      ext::wrap_scan_by_key(policy..., keys.begin(), keys.end(), items.begin(), out.begin(), rule);
    }
  };
  times.time("scan",
             [&] { thrust::inclusive_scan(pooled(), items.begin(), items.end(), out.begin()); });
  scan();
  {
    const auto runs =
        keys.empty() ? ext::wrap_segments(items.begin(), items.end(), rule)
                     : ext::wrap_segments_by_key(keys.begin(), keys.end(), items.begin(), rule);
    auto ranks = ext::make_segment_rank_iterator(runs);
    const is_wrong_step<T, decltype(ranks)> is_wrong{
        raw(items),       raw(out),          keys.empty() ? nullptr : raw(keys), ranks,
        rule.threshold(), rule.item_limit(), Mode == ext::wrap_mode::after};
    require(thrust::count_if(thrust::device, positions(), positions(n), is_wrong) == 0,
            "wrap_scan differs from the loop");
    times.note("length", static_cast<double>(n) / static_cast<double>(runs.segment_count()));
  }
  times.time_ours(n, [&] { scan(pooled()); });
#ifdef __CUDACC__
  if constexpr (std::is_integral_v<T>) {
    times.time("default", [&] { scan(); });
  }
#endif
  if (quick || n > full_size || Mode == ext::wrap_mode::after || !keys.empty() ||
      rule.item_limit() < n) {
    return;
  }
  time_loop(times, items, rule.threshold());
#ifdef __CUDACC__
  if constexpr (std::is_same_v<T, int>) {
    if (thrust::reduce(items.begin(), items.end(), 0, ::cuda::minimum<int>{}) == 0) {
      time_doubling(times, items, out, rule.threshold());
    }
  }
#endif
}

//! Digits, with every other stretch of about `stretch` items zero.
struct digits_and_zeros {
  i64 stretch;
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return random_bits(i / stretch, 2) % 2 == 0 ? 0 : uniform{0, 9}(i);
  }
};

struct fraction {
  float least;
  THRUST_EXT_HOST_DEVICE float operator()(i64 i) const {
    return least + (static_cast<float>(random_bits(i, 3) >> 40) * 0x1p-24F);
  }
};

struct key_every {
  i64 length;
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const { return i / length; }
};

template <class Draw, class T, ext::wrap_mode Mode>
void add_wrap(const std::string& name, Draw draw, ext::wrap_rule<T, Mode> rule, i64 n = full_size,
              i64 key_length = 0) {
  add(name, [=](results& times) {
    time_wrap(times, generate<T>(n, draw), rule,
              key_length == 0 ? device<int>() : generate<int>(n, key_every{key_length}));
  });
}

void add_requests() {
  const char* const folder = std::getenv("THRUST_EXT_DATA_DIR");
  std::ifstream file(std::string(folder == nullptr ? "." : folder) + "/requests.txt");
  std::vector<int> tokens;
  for (int context = 0, generated = 0; file >> context >> generated;) {
    tokens.push_back(context);
  }
  if (tokens.empty()) {
    std::puts("Skipping wrap_requests: $THRUST_EXT_DATA_DIR/requests.txt is missing");
    return;
  }
  for (const int budget : {8192, 65536}) {
    add("wrap_requests/" + std::to_string(budget), [=](results& times) {
      const device<int> once(tokens.begin(), tokens.end());
      const auto cycled = ext::make_cycle_iterator(once.begin(), static_cast<i64>(once.size()));
      time_wrap(times, device<int>(cycled, cycled + full_size), ext::wrap_before(budget));
    });
  }
}

//! The worst case for floats: every cut lies in a long segment, and most items in short ones.
struct digits_then_zeros {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return i % 4096 >= 3000 ? 0 : uniform{0, 9}(i);
  }
};

//! The inputs that one block must cross. Their time is linear in the input, so they are smaller.
template <class T>
void add_long_floats(const std::string& type) {
  const auto add_input = [&](const char* name, auto draw, T threshold) {
    add_wrap("wrap_serial/" + type + ", " + name, draw, ext::wrap_before(threshold), 1 << 24);
  };
  add_input("length 2048", fraction{0}, 1024);
  add_input("length 100000", fraction{0}, 50000);
  add_input("one segment", fraction{0}, 1 << 30);
  add_input("signed", fraction{-0.5F}, 3);
  add_input("half zeros, 20", digits_and_zeros{5000}, 20);
  add_input("zeros at every cut, 20", digits_then_zeros{}, 20);
}

}  // namespace

void add_cases() {
  const uniform digits{0, 9};
  for (const int threshold :
       {0, 20, 100, 500, 2500, 10000, 50000, 2000000, 100000000, INT32_MAX - 9}) {
    const std::string name = std::to_string(threshold);
    add_wrap("wrap_random/" + name, digits, ext::wrap_before(threshold));
    if (threshold != 2500 && threshold != 100000000) {
      add_wrap("wrap_constant/" + name, uniform{3, 3},
               ext::wrap_before(threshold - (threshold == 100 ? 4 : 0)));
    }
  }
  for (const int threshold : {20, 500, 50000}) {
    const std::string name = std::to_string(threshold);
    add_wrap("wrap_zeros/" + name, digits_and_zeros{5000}, ext::wrap_before(threshold));
    add_wrap("wrap_after/" + name, digits, ext::wrap_after(threshold));
    add_wrap("wrap_max_items/" + name, digits,
             ext::wrap_before(threshold).max_items(threshold * 2 / 9));
    add_wrap("wrap_keys/" + name, digits, ext::wrap_before(threshold), full_size,
             i64{threshold} * 10);
  }
  add_requests();
  for (const int least : {-3, -8, -9}) {
    add_wrap("wrap_negative/" + std::to_string(least) + "..9", uniform{least, 9},
             ext::wrap_before(100));
  }
  for (const int length : {8, 32, 128, 512}) {
    add_wrap("wrap_float/" + std::to_string(length), fraction{0},
             ext::wrap_before(static_cast<float>(length) / 2));
  }
  add_long_floats<float>("`float`");
  add_long_floats<double>("`double`");
  for (const i64 threshold : {20, 50000}) {
    add_wrap("wrap_wide/" + std::to_string(threshold), digits, ext::wrap_before(threshold));
  }
#ifdef __CUDACC__
  for (const int threshold : {20, 500}) {
    const std::string group = "wrap_size_" + std::to_string(threshold) + "/";
    for (const int shift : {10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 31}) {
      add_wrap(group + "2^" + std::to_string(shift), digits, ext::wrap_before(threshold),
               i64{1} << shift);
    }
    add_wrap(group + "10 * 2^28", digits, ext::wrap_before(threshold), 10 * full_size);
  }
#endif
}

}  // namespace bench
