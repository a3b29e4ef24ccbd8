// The wrap-around scan and its segments.
#include "iterators.h"

#include <thrust_ext/nosync.h>
#include <thrust_ext/repeat_iterator.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>

#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>

namespace bench {
namespace {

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

struct always_one {
  THRUST_EXT_HOST_DEVICE int operator()(unsigned /*i*/) const { return 1; }
};

struct at_least_one_on {
  THRUST_EXT_HOST_DEVICE int operator()(int next, i64 i) const {
    return next > i ? next : static_cast<int>(i + 1);
  }
};

//! The recipe in stock Thrust for non-negative integers: link each item to the head after it, and
//! double the links until the marks from item 0 reach the end.
[[maybe_unused]] void time_doubling(row& found, const device<int>& items, device<int>& out,
                                    int threshold) {
  const auto n = static_cast<i64>(items.size());
  const device<int> expected = out;
  device<i64> prefix(n + 1);
  device<int> next(n + 1);
  device<int> doubled(n + 1);
  device<int> marks(n + 1);
  const auto ones = computed(always_one{});
  found.peer("pointer doubling", [&] {
    thrust::copy(stock(), items.begin(), items.end(), prefix.begin() + 1);
    thrust::inclusive_scan(stock(), prefix.begin(), prefix.end(), prefix.begin());
    const auto bounds = thrust::make_transform_iterator(prefix.begin(), plus_threshold{threshold});
    thrust::upper_bound(stock(), prefix.begin() + 1, prefix.end(), bounds, bounds + (n + 1),
                        next.begin());
    thrust::transform(stock(), next.begin(), next.end() - 1, thrust::counting_iterator<i64>(0),
                      next.begin(), at_least_one_on{});
    thrust::fill(stock(), marks.begin(), marks.end(), 0);
    marks[0] = 1;
    while (next[0] != n) {
      thrust::scatter_if(stock(), ones, ones + n, next.begin(), marks.begin(), marks.begin());
      thrust::gather(stock(), next.begin(), next.end(), next.begin(), doubled.begin());
      next.swap(doubled);
    }
    thrust::inclusive_scan(stock(), marks.begin(), marks.end(), marks.begin());
    thrust::inclusive_scan_by_key(stock(), marks.begin(), marks.end() - 1, items.begin(),
                                  out.begin());
  });
  require(out == expected, "pointer doubling differs from wrap_scan");
}

//! The defining loop on one host core, without the copies there and back.
template <class T, ext::wrap_mode Mode>
void time_loop(row& found, const device<T>& items, const device<int>& keys,
               const ext::wrap_rule<T, Mode>& rule) {
  thrust::host_vector<T> input = items;
  const thrust::host_vector<int> host_keys = keys;
  thrust::host_vector<T> output(input.size());
  const auto loop = [in = input.data(), out = output.data(), key = host_keys.data(),
                     n = input.size(), limit = rule.threshold(), most = rule.item_limit(),
                     is_plain = keys.empty() && rule.item_limit() == INT64_MAX,
                     has_keys = !keys.empty()] {
    const auto wraps = [=](T sum, T item) {
      return Mode == ext::wrap_mode::after ? sum >= limit : sum + item > limit;
    };
    T sum = out[0] = in[0];
    for (std::size_t i = 1; i < n && is_plain; ++i) {
      out[i] = sum = wraps(sum, in[i]) ? in[i] : sum + in[i];
    }
    i64 count = 1;
    for (std::size_t i = 1; i < n && !is_plain; ++i) {
      const bool starts = wraps(sum, in[i]) || count == most || (has_keys && key[i] != key[i - 1]);
      out[i] = sum = starts ? in[i] : sum + in[i];
      count = starts ? 1 : count + 1;
    }
  };
  found.peer("loop", loop);
  if (on_gpu && std::is_floating_point_v<T> && input.size() < 20000000) {
    device<T> out(input.size());
    found.yardstick("loop and copies", [&] {
      thrust::copy(items.begin(), items.end(), input.begin());
      loop();
      thrust::copy(output.begin(), output.end(), out.begin());
    });
  }
}

enum class form : std::uint8_t { sums, in_place, segments, nosync };

template <class T, ext::wrap_mode Mode>
void time_wrap(row& found, form kind, device<T> items, ext::wrap_rule<T, Mode> rule,
               i64 key_length) {
  const auto n = static_cast<i64>(items.size());
  found.fact("items", n);
  auto keys = generate<int>(key_length == 0 ? 0 : n, thrust::placeholders::_1 / key_length);
  device<T> out(n);
  const auto scan = [&](auto first) {
    if (keys.empty()) {
      ext::wrap_scan(first, first + n, out.begin(), rule);
    } else {
      ext::wrap_scan_by_key(keys.begin(), keys.end(), first, out.begin(), rule);
    }
  };
  const auto cut = [&] {
    return keys.empty() ? ext::wrap_segments(items.begin(), items.end(), rule)
                        : ext::wrap_segments_by_key(keys.begin(), keys.end(), items.begin(), rule);
  };
  const auto runs = cut();
  found.fact("segments", runs.segment_count());
  // A plain scan of large items passes INT_MAX, which only unsigned sums may.
  const ::cuda::std::plus<std::conditional_t<std::is_same_v<T, int>, unsigned, T>> plus;
  found.yardstick("scan", [&] {
    thrust::inclusive_scan(stock(), items.begin(), items.end(), out.begin(), plus);
  });

  const double bytes = bytes_of<int>(static_cast<i64>(keys.size())) + bytes_of<T>(n);
  if (kind == form::segments) {
    found.ours(bytes + bytes_of<i64>(runs.segment_count()), cut);
    scan(items.begin());
  } else if (kind == form::in_place) {
    found.ours(
        bytes + bytes_of<T>(n), [&] { scan(out.begin()); },
        [&] { thrust::copy(items.begin(), items.end(), out.begin()); });
  } else if (kind == form::sums) {
    found.ours(bytes + bytes_of<T>(n), [&] { scan(items.begin()); });
  } else {
#ifdef __CUDACC__
    device<ext::status> status(1);
    found.ours(bytes + bytes_of<T>(n), [&] {
      with_storage([&](void* storage, std::size_t& size) {
        return ext::nosync::wrap_scan(storage, size, items.begin(), items.end(), out.begin(), rule,
                                      raw(status), nullptr);
      });
    });
#endif
  }
  auto ranks = ext::make_segment_rank_iterator(runs);
  const is_wrong_step<T, decltype(ranks)> is_wrong{
      raw(items),       raw(out),          keys.empty() ? nullptr : raw(keys), ranks,
      rule.threshold(), rule.item_limit(), Mode == ext::wrap_mode::after};
  const thrust::counting_iterator<i64> zero(0);
  require(thrust::count_if(thrust::device, zero, zero + n, is_wrong) == 0,
          "wrap_scan differs from the loop");

  if constexpr (on_gpu && std::is_same_v<T, int> && Mode == ext::wrap_mode::before) {
    if (keys.empty() && rule.item_limit() > n &&
        thrust::reduce(items.begin(), items.end(), 0, ::cuda::minimum<int>{}) == 0) {
      time_doubling(found, items, out, rule.threshold());
    }
  }
  time_loop(found, items, keys, rule);
}

//! Digits, with every other stretch of about 5000 items zero.
struct digits_and_zeros {
  uniform digits{0, 9};
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return digits(i / 5000) % 2 == 0 ? 0 : digits(i);
  }
};

//! The differences of a sine of amplitude 10^6, plus 1.
struct sine_steps {
  THRUST_EXT_HOST_DEVICE static i64 height(i64 i) {
    return static_cast<i64>(1e6 * sin(static_cast<double>(i) * 1e-5));
  }
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const { return height(i + 1) - height(i) + 1; }
};

struct fraction {
  float least;
  uniform numbers{0, (1 << 24) - 1};
  THRUST_EXT_HOST_DEVICE float operator()(i64 i) const {
    return least + (static_cast<float>(numbers(i)) * 0x1p-24F);
  }
};

//! Exponential with mean 1. If it `has_gaps`, every other stretch of 20000 items is zero.
struct exponential {
  bool has_gaps = false;
  uniform numbers{1, i64{1} << 53};
  THRUST_EXT_HOST_DEVICE double operator()(i64 i) const {
    return has_gaps && i / 20000 % 2 == 0 ? 0 : -log(static_cast<double>(numbers(i)) * 0x1p-53);
  }
};

struct variant {
  form kind = form::sums;
  i64 key_length = 0;
  i64 most_items = INT32_MAX;  // for inputs whose time is far above the rest
};

template <class Draw, class T, ext::wrap_mode Mode>
void add_rows(const std::string& shape, Draw draw_item, ext::wrap_rule<T, Mode> rule,
              variant how = {}) {
  const std::string call = std::string(how.kind == form::segments ? "wrap_segments" : "wrap_scan") +
                           (how.key_length == 0 ? "" : "_by_key");
  for (const size scale : {size::large, pick<size>({size::small, size::medium})}) {
    add({"wrap", call, how.kind == form::nosync ? "nosync" : "eager", type_name<T>(), shape, scale},
        [=](row& found) {
          time_wrap(found, how.kind,
                    generate<T>(std::min(found.n, how.most_items + (found.n % 1000)), draw_item),
                    rule, how.key_length);
        });
  }
}

void add_requests() {
  const auto tokens = real_column<int>("requests.txt", 0, 2);
  if (tokens.empty()) {
    return;
  }
  add({"wrap", "wrap_scan", "eager", "int32", "requests under 65536", size::large},
      [=](row& found) {
        const device<int> once(tokens.begin(), tokens.end());
        const auto cycled = ext::make_cycle_iterator(once.begin(), static_cast<i64>(once.size()));
        time_wrap(found, form::sums, device<int>(cycled, cycled + found.n), ext::wrap_before(65536),
                  0);
      });
}

}  // namespace

void add_wrap_rows() {
  const uniform digits(0, 9);
  for (const int threshold : {20, 225, 2250, 50000}) {
    add_rows("0..9 under " + std::to_string(threshold), digits, ext::wrap_before(threshold));
    add_rows("0..9 under " + std::to_string(threshold), digits, ext::wrap_before(threshold),
             {form::segments});
  }
  add_rows("0..9 under 20, in place", digits, ext::wrap_before(20), {form::in_place});
  add_rows("all 3 under 500", uniform(3, 3), ext::wrap_before(500));
  add_rows("all 3 under 5000", uniform(3, 3), ext::wrap_before(5000));
  add_rows("half zeros under 20", digits_and_zeros{}, ext::wrap_before(20));
  add_rows("up to 2^24 under 2^30", uniform(0, 1 << 24), ext::wrap_before(1 << 30));
  add_rows("up to 2^24 under 2^29", uniform(0, 1 << 24), ext::wrap_before(1 << 29));
  add_rows("up to 2^21 under 2^30", uniform(0, 1 << 21), ext::wrap_before(1 << 30));
  add_rows("up to 2^32 under 2^38", uniform(0, i64{1} << 32), ext::wrap_before(i64{1} << 38));
  add_rows("-3..9 under 100", uniform(-3, 9), ext::wrap_before(100));
  add_rows("slow sine under 3000000", sine_steps{}, ext::wrap_before(3000000),
           {form::sums, 0, 1 << 24});
  add_rows("0..9 to 500, at most 110", digits, ext::wrap_after(500).max_items(110));
  add_rows("0..9 under 500", digits, ext::wrap_before(500), {form::sums, 5000});
  add_rows("0..9 under 20", digits, ext::wrap_before(20), {form::segments, 200});
  add_rows("0..9 under 200", digits, ext::wrap_before<std::uint8_t>(200));

  add_rows("mean length 32", fraction{0}, ext::wrap_before(16.0F));
  add_rows("mean length 512", fraction{0}, ext::wrap_before(256.0F));
  const variant fewer{form::sums, 0, 60000000};
  for (const int length : {100, 1000, 20000, 100000}) {
    add_rows("exponential, mean length " + std::to_string(length), exponential{},
             ext::wrap_before<double>(length), fewer);
  }
  for (const int length : {450, 1800}) {
    add_rows("exponential, mean length " + std::to_string(length), exponential{},
             ext::wrap_before(static_cast<float>(length)), fewer);
  }
  add_rows("long gaps under 20", exponential{true}, ext::wrap_before(20.0), fewer);
  add_rows("long gaps under 20", exponential{true}, ext::wrap_before(20.0F), fewer);
  add_rows("all 1 under 300", uniform(1, 1), ext::wrap_before(300.0F), fewer);
  add_rows("some negative under 100", fraction{-0.1F}, ext::wrap_before(100.0F), fewer);
  add_requests();
  if constexpr (on_gpu) {
    add_rows("0..9 under 20", digits, ext::wrap_before(20), {form::nosync});
  }
}

}  // namespace bench
