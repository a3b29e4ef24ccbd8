// The defining loop of the wrap-around scan, and checks of the library against it.
#pragma once

#include "support.h"

#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>

namespace test {

template <class T>
using exact_t = std::conditional_t<std::is_floating_point_v<T>, T, __int128_t>;

template <class Out>
struct wrapped {
  std::vector<Out> sums;
  longs offsets;
};

//! `keys` may be empty.
template <class Out, class T, class Threshold, ext::wrap_mode Mode>
wrapped<Out> wrap_loop(const std::vector<T>& items, const ext::wrap_rule<Threshold, Mode>& rule,
                       const ints& keys = {}) {
  wrapped<Out> result;
  exact_t<T> sum = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto position = static_cast<i64>(i);
    const bool wraps = Mode == ext::wrap_mode::before ? sum + items[i] > rule.threshold()
                                                      : sum >= rule.threshold();
    if (i == 0 || wraps || position - result.offsets.back() == rule.item_limit() ||
        (!keys.empty() && keys[i] != keys[i - 1])) {
      result.offsets.push_back(position);
      sum = items[i];
    } else {
      sum = sum + items[i];
    }
    result.sums.push_back(static_cast<Out>(sum));
  }
  result.offsets.push_back(static_cast<i64>(items.size()));
  return result;
}

//! All NaNs count as one.
template <class T>
std::vector<T> canonical(std::vector<T> values) {
  if constexpr (std::is_floating_point_v<T>) {
    for (T& value : values) {
      value = ext::detail::is_nan(value) ? static_cast<T>(-12345) : value;
    }
  }
  return values;
}

//! Runs the CPU systems' parallel path as if there were enough cores for it.
template <class Out, class T, class Rule>
auto scan_on_many_cores(const std::vector<T>& items, const Rule& rule, const ints& keys,
                        std::vector<Out>& out) {
  namespace detail = ext::detail;
  const auto n = static_cast<i64>(items.size());
#ifdef __CUDACC__
  const thrust::host_system_tag system;
#else
  const thrust::device_system_tag system;
#endif
  auto executor = detail::make_executor(system);
  std::vector<std::uint32_t> breaks((keys.size() + 31) / 32);
  detail::mark_key_changes<detail::equality::of_operator>(
      executor, keys.data(), {breaks.data(), static_cast<i64>(keys.size())});
  auto step = detail::make_step<T>(rule);
  const detail::wrap_job<decltype(step), const T*, detail::sum_sink<Out*, T>> job{
      step, items.data(), {keys.empty() ? nullptr : breaks.data(), n}, {out.data()}};
  return detail::wrap_on_host(executor, job, n, detail::with_neutral_sum(ext::wrap_state<T>{}),
                              detail::fewest_wrap_workers);
}

//! Enough items for that path.
inline const i64 many =
    small_tests ? 25001
                : (ext::detail::fewest_wrap_workers * ext::detail::shortest_host_chunk) + 4321;

//! With THRUST_EXT_SMALL_TESTS=k only every k-th of the checks below runs, for racecheck's sake.
inline bool is_left_out() {
  static const i64 stride = [] {
    const char* const text = std::getenv("THRUST_EXT_SMALL_TESTS");
    return text == nullptr ? 1 : std::stoi(text);
  }();
  static i64 turn = 0;
  return turn++ % std::max<i64>(stride, 1) != 0;
}

template <class Out, class T, class Rule>
void check_sums(const std::vector<T>& items, const Rule& rule, const ints& keys = {}) {
  if (is_left_out()) {
    return;
  }
  CAPTURE(items.size(), rule.threshold(), rule.item_limit(), keys.size());
  const auto expected = canonical(wrap_loop<Out>(items, rule, keys).sums);
  const auto input = to_device(items);
  const auto device_keys = to_device(keys);
  device<Out> out(items.size() + 1, 77);
  const auto end = keys.empty() ? ext::wrap_scan(input.begin(), input.end(), out.begin(), rule)
                                : ext::wrap_scan_by_key(device_keys.begin(), device_keys.end(),
                                                        input.begin(), out.begin(), rule);
  CHECK((end == out.end() - 1));
  auto sums = canonical(to_host(out));
  CHECK(sums.back() == 77);
  sums.pop_back();
  CHECK(first_difference(sums, expected) == nowhere);

  if (static_cast<i64>(items.size()) >= many) {
    std::vector<Out> on_host(items.begin(), items.end());
    const std::vector<T>* source = &items;
    if constexpr (std::is_same_v<T, Out>) {
      source = &on_host;
    }
    CHECK(takes_path("wrap: host chunks", [&] {
            CHECK(!scan_on_many_cores(*source, rule, keys, on_host).failed());
          }) == !small_tests);
    CHECK(first_difference(canonical(on_host), expected) == nowhere);
  }
}

inline longs offsets_in(const ext::device_segments& runs) {
  return take(runs.offsets(), runs.segment_count() + 1);
}

//! The offsets that the library finds. `keys` may be empty.
template <class T, class Rule>
longs wrap_offsets(const std::vector<T>& items, const Rule& rule, const ints& keys) {
  const auto input = to_device(items);
  const auto device_keys = to_device(keys);
  return offsets_in(keys.empty() ? ext::wrap_segments(input.begin(), input.end(), rule)
                                 : ext::wrap_segments_by_key(device_keys.begin(), device_keys.end(),
                                                             input.begin(), rule));
}

template <class T, class Rule>
void check_segments(const std::vector<T>& items, const Rule& rule, const ints& keys = {}) {
  if (is_left_out()) {
    return;
  }
  CAPTURE(items.size(), rule.threshold(), rule.item_limit(), keys.size());
  CHECK(first_difference(wrap_offsets(items, rule, keys),
                         wrap_loop<T>(items, rule, keys).offsets) == nowhere);
}

//! Scans in place, in chunks of lengths on both sides of each change of path.
template <class T, class Rule>
void check_chunked(const std::vector<T>& items, const Rule& rule) {
  if (is_left_out()) {
    return;
  }
  CAPTURE(items.size(), rule.threshold(), rule.item_limit());
  auto data = to_device(items);
  ext::wrap_state<T> state;
  auto first = data.begin();
  for (std::size_t turn = 0; first != data.end(); ++turn) {
    constexpr i64 lengths[] = {0, 1, 9001, 1023, 24576, 70001, 24577, 5};
    const auto last = first + std::min<i64>(lengths[turn % std::size(lengths)], data.end() - first);
    first = ext::wrap_scan(first, last, first, rule, state);
  }
  const auto expected = wrap_loop<T>(items, rule);
  CHECK(first_difference(canonical(to_host(data)), canonical(expected.sums)) == nowhere);
  CHECK(state.count == expected.offsets.back() - expected.offsets[expected.offsets.size() - 2]);
}

//! Stretches of very different items, so that segment lengths change abruptly.
inline ints patchwork(i64 count, int least, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  ints items;
  while (static_cast<i64>(items.size()) < count) {
    constexpr int sizes[] = {0, 0, 1, 3, 100, 5000};
    const int size = sizes[engine() % std::size(sizes)];
    const i64 length = 1 + static_cast<i64>(engine() % (i64{1} << (engine() % 17)));
    const ints part =
        random_values(length, engine() % 2 == 0 ? size : std::max(least, -size), size, engine());
    items.insert(items.end(), part.begin(), part.end());
  }
  items.resize(count);
  return items;
}

//! Keys that change about every `mean` items.
inline ints random_keys(i64 count, int mean, std::uint64_t seed) {
  const ints draws = random_values(count, 1, mean, seed);
  int key = 0;
  return table(count, [&](i64 i) { return key ^= draws[i] == 1 ? 1 : 0; });
}

}  // namespace test
