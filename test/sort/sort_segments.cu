#include "sort_checks.h"

#include <thrust_ext/sort_segments.h>

#include <thrust/iterator/transform_iterator.h>

namespace test {
namespace {

using floats = std::vector<float>;

template <class Less>
ints order_within(const ints& counts, Less less) {
  const longs offsets = offsets_of(counts);
  ints order(offsets.back());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t k = 0; k < counts.size(); ++k) {
    std::stable_sort(order.begin() + offsets[k], order.begin() + offsets[k + 1], less);
  }
  return order;
}

template <class T>
ints order_within(const ints& counts, const std::vector<T>& keys, bool descends) {
  return order_within(counts,
                      [&](int a, int b) { return comes_before(keys[a], keys[b], descends); });
}

ints top_of(const ints& counts, const ints& order, int k) {
  const longs offsets = offsets_of(counts);
  return table(static_cast<i64>(counts.size()) * k, [&](i64 cell) {
    return cell % k < counts[cell / k] ? order[offsets[cell / k] + (cell % k)] : -1;
  });
}

//! Both sides of each length at which the method changes, for rows of any size.
ints edge_lengths() {
  ints counts = {0, 1, 0, 0, 2};
  for (const int edge : {16, 32, 64, 128, 256, 896}) {
    counts.insert(counts.end(), {edge - 1, edge, edge + 1});
  }
  for (const int each : {7, 11, 16}) {
    for (int threads = 32; threads <= 1024; threads *= 2) {
      counts.insert(counts.end(), {each * threads, (each * threads) + 1});
    }
  }
  return join<int>({counts, {1 << 15, 3, (1 << 15) + 1, 0}});
}

std::vector<ints> length_samples() {
  if (small_tests) {
    return {join<int>({random_values(60, 0, 140, 1), {353, 705, 1409, 6000}}), {1, 300, 17000}};
  }
  return {{},
          {0, 0},
          {1},
          edge_lengths(),
          random_values(5000, 0, 9, 1),
          random_values(700, 0, 140, 2),
          ints(64, 128),
          join<int>({ints(895, 1), {128, 128}, ints(641, 1), {129}}),
          {5, 140001, 0, 40}};
}

template <class Keys, class Segments, class Order>
ints argsorted_within(Keys keys, const Segments& runs, Order order) {
  device<int> positions(runs.item_count());
  CHECK((ext::argsort_segments(keys, runs, positions.begin(), order) == positions.end()));
  return to_host(positions);
}

template <class Keys, class Segments, class... Order>
ints top_within(Keys keys, const Segments& runs, int k, Order... order) {
  device<int> positions(runs.segment_count() * k, -7);
  CHECK((ext::top_k_segments(keys, runs, k, positions.begin(), order...) == positions.end()));
  return to_host(positions);
}

//! Asks each segment for another rank, from -1 to its length.
template <class Keys, class Segments, class Order>
void check_ranks(const ints& counts, const Segments& runs, Keys keys, Order order,
                 const ints& sorted) {
  const longs offsets = offsets_of(counts);
  const auto size = static_cast<i64>(counts.size());
  const ints ranks = table(size, [&](i64 s) {
    const int choices[] = {counts[s] / 2,     counts[s] - 1, counts[s] / 7, 0, counts[s], -1,
                           counts[s] * 9 / 10};
    return choices[s % 7];
  });
  auto found = to_device(ranks);
  CHECK((ext::nth_segments(keys, runs, found.begin(), found.begin(), order) == found.end()));
  CHECK(first_difference(found, table(size, [&](i64 s) {
                           return ranks[s] < 0 || ranks[s] >= counts[s]
                                      ? -1
                                      : sorted[offsets[s] + ranks[s]];
                         })) == nowhere);
}

template <class T, class Segments, class Order>
void check_by_key(const ints& counts, const Segments& runs, const std::vector<T>& keys,
                  Order order) {
  CAPTURE(counts.size(), keys.size(), sizeof(T));
  const ints expected = order_within(counts, keys, Order::descends(0));
  auto sorted = to_device(keys);
  auto values = to_device(order_of(ints(keys.size())));
  ext::sort_segments_by_key(sorted.begin(), runs, values.begin(), order);
  CHECK(first_difference(values, expected) == nowhere);
  CHECK(first_difference(sorted, permuted(keys, expected)) == nowhere);
}

template <class Segments>
void check_all_calls(const ints& counts, const Segments& runs, const ints& keys) {
  CAPTURE(counts.size(), keys.size());
  const ints expected = order_within(counts, keys, true);
  const auto on_device = to_device(keys);
  CHECK(first_difference(argsorted_within(on_device.begin(), runs, ext::descending), expected) ==
        nowhere);
  check_ranks(counts, runs, on_device.begin(), ext::descending, expected);
  for (const int k : {0, 1, 5, 32, 33, 129, 300, 2048, 5000}) {
    if (k > 33 && counts.size() > 100) {
      break;
    }
    CAPTURE(k);
    CHECK(first_difference(top_within(on_device.begin(), runs, k), top_of(counts, expected, k)) ==
          nowhere);
  }
  check_by_key(counts, runs, keys, ext::descending);
}

TEST_CASE("small sorts within segments have their known answers") {
  const auto runs = from_counts(ints{3, 0, 2});
  auto keys = to_device(floats{3, std::nanf(""), 1, 8, 2});
  CHECK(top_within(keys.begin(), runs, 3) == ints{0, 2, 1, -1, -1, -1, 3, 4, -1});
  ext::sort_segments(keys.begin(), runs);
  CHECK(first_difference(keys, floats{1, 3, std::nanf(""), 2, 8}) == nowhere);
}

TEST_CASE("segments of every length sort as std::stable_sort does") {
  const paths taken = paths_of([] {
    for (const ints& counts : length_samples()) {
      const auto runs = from_counts(counts);
      const i64 n = runs.item_count();
      check_all_calls(counts, runs, random_values(n, -40, 40, 3));
      check_all_calls(counts, runs, table(n, [](i64 i) { return static_cast<int>(i / 2); }));
      check_by_key(counts, runs, random_values<i64>(n, -300, 300, 4), ext::ascending);
      const floats specials = {-0.0F, 0, std::nanf(""), -std::nanf(""), -HUGE_VALF, 1e-45F, 2, -2};
      check_by_key(counts, runs, permuted(specials, random_values(n, 0, 7, 5)), ext::ascending);
    }
  });
  CHECK(taken.count("select") == 1);
  for (const char* path : {"sort: short segments", "sort: tiles", "sort: merge", "select: warps",
                           "select: joins", "select: steps"}) {
    CAPTURE(path);
    CHECK((small_tests || (taken.count(path) == 1) == on_gpu));
  }
}

TEST_CASE("equal segments sort as any others do") {
  for (const int length :
       {0, 1, 7, 16, 64, 65, 128, 129, 256, 257, 352, 353, 1000, 4097, 11264, 11265, 20000}) {
    check_all_calls(ints(9, length), ext::uniform_segments(9, length),
                    random_values(9 * length, 0, 999, 6));
  }
}

//! Keys that crowd bins, or hide from a sample.
std::vector<ints> hard_keys(i64 n) {
  const ints wide = random_values(n, INT32_MIN, INT32_MAX, 14);
  return {wide,
          table(n, [](i64 i) { return static_cast<int>(i); }),
          table(n, [](i64 i) { return static_cast<int>(-(i % 1000)); }),
          ints(n, INT32_MIN),
          permuted(wide, random_values(n, 0, 15, 15)),
          table(n, [&](i64 i) { return wide[i] % 999 == 0 ? wide[i] : INT32_MIN; }),
          table(n, [&](i64 i) { return wide[i] % 99 == 0 ? wide[i] : wide[i] % 5000; })};
}

TEST_CASE("hard keys sort and select as any others do") {
  const ints counts = small_tests ? ints{17000, 700} : ints{70001, 3000, 700, 0, 11000};
  const auto runs = from_counts(counts);
  for (const ints& keys : hard_keys(runs.item_count())) {
    check_all_calls(counts, runs, keys);
  }
}

#ifdef __CUDACC__
TEST_CASE("many sorted shares merge in one pass") {
  if (small_tests) {
    SKIP("too long for racecheck");
  }
  const ints counts = {128256, 11265, 5632 * 32, (5632 * 32) + 1, 7, 3700000, 0, 16896};
  const auto runs = from_counts(counts);
  for (const ints& keys : hard_keys(runs.item_count())) {
    CHECK(takes_path("sort: many ways", [&] { check_all_calls(counts, runs, keys); }));
  }
  check_by_key(counts, runs, random_values<i64>(runs.item_count(), -900000, 900000, 16),
               ext::ascending);
}

TEST_CASE("a crowded tile is merged, and a missed bar is found by counting") {
  constexpr int n = 4000;
  const ext::uniform_segments one(1, n);
  const auto paths_for = [&](const ints& keys, bool sorts) {
    const auto on_device = to_device(keys);
    const ints order = order_within({n}, keys, true);
    return gpu_paths_of([&] {
      CHECK((sorts ? argsorted_within(on_device.begin(), one, ext::descending) == order
                   : top_within(on_device.begin(), one, 300) == top_of({n}, order, 300)));
    });
  };
  const std::vector<ints> keys = hard_keys(n);
  CHECK(paths_for(keys[0], true) == 0);
  CHECK(paths_for(keys[3], true) == 0);
  CHECK(paths_for(keys[4], true) == crowded_tile);
  CHECK(paths_for(keys[0], false) == 0);

  // The sample sees only the best keys, or only the worst.
  const auto plan = ext::detail::gpu::sample_plan::choose(300, 256);
  for (const int seen : {INT32_MAX, INT32_MIN}) {
    ints hidden = keys[0];
    for (int i = 0; i < plan.size(n); ++i) {
      hidden[plan.place(i)] = seen;
    }
    CHECK((paths_for(hidden, false) & missed_bar) != 0);
  }
}
#endif

template <class T, class Order>
void check_selections(const ints& counts, T keys, Order order, const ints& sorted) {
  const auto runs = from_counts(counts);
  CHECK(first_difference(top_within(keys, runs, 40, order), top_of(counts, sorted, 40)) == nowhere);
  check_ranks(counts, runs, keys, order, sorted);
}

TEST_CASE("selections keep the order of NaNs, zeros and wide keys") {
  const ints counts = {small_tests ? 700 : 40000, 30, 900, 0, 130};
  const i64 n = offsets_of(counts).back();
  auto reals = random_values<double>(n, -1, 1, 17);
  const double specials[] = {0.0, -0.0, std::nan(""), -std::nan(""), -HUGE_VAL, 5e-324};
  for (i64 i = 0; i < n; i += 3) {
    reals[i] = specials[i / 3 % 6];
  }
  const ints minor = random_values(n, -2, 2, 18);
  const auto on_device = to_device(reals);
  const auto minors = to_device(minor);
  check_selections(counts, on_device.begin(), ext::ascending, order_within(counts, reals, false));
  const auto less = [&](int a, int b) {
    return minor[a] != minor[b] ? minor[a] < minor[b] : comes_before(reals[a], reals[b], false);
  };
  check_selections(counts, ext::zip(minors, on_device).begin(), ext::ascending,
                   order_within(counts, less));
}

TEST_CASE("giants get the flat sort") {
  const int giant = on_gpu ? 1 << 22 : (1 << 15) + 1;
  if (small_tests) {
    SKIP("too long for racecheck");
  }
  for (const ints& counts : {ints{3, giant - 1, 200}, ints{3, giant, 0, giant + 5, 200}}) {
    const auto runs = from_counts(counts);
    CHECK(takes_path("sort: giant", [&] {
            check_all_calls(counts, runs, random_values(runs.item_count(), -9000, 9000, 7));
          }) == (counts[1] == giant));
  }
  CHECK(takes_path("sort: giant", [&] {
    check_all_calls(ints(2, giant), ext::uniform_segments(2, giant),
                    random_values(2 * giant, INT32_MIN, INT32_MAX, 8));
  }));
}

TEST_CASE("zipped keys and wide values sort within segments") {
  for (const ints& counts : length_samples()) {
    const auto runs = from_counts(counts);
    const i64 n = runs.item_count();
    const auto major = random_values<std::int16_t>(n, -2, 2, 9);
    const auto minor = random_values<i64>(n, -9, 9, 10);
    const auto extra = random_values<double>(n, 0, 1, 11);
    const ints expected = order_within(counts, [&](int a, int b) {
      return major[a] != major[b] ? major[a] < major[b] : minor[b] < minor[a];
    });
    auto columns = std::make_tuple(to_device(major), to_device(minor), to_device(extra));
    auto& [a, b, c] = columns;
    ext::sort_segments_by_key(ext::zip(a, b).begin(), runs.ref(), ext::zip(c, b).begin(),
                              ext::order_by(ext::ascending, ext::descending));
    CHECK(first_difference(a, permuted(major, expected)) == nowhere);
    CHECK(first_difference(b, permuted(minor, expected)) == nowhere);
    CHECK(first_difference(c, permuted(extra, expected)) == nowhere);
  }
}

//! No order at all if `lies`.
struct by_last_digit {
  bool lies = false;
  THRUST_EXT_HOST_DEVICE bool operator()(int a, int b) const {
    return lies ? (a * 7 + b * 3) % 5 < 2 : a % 10 < b % 10;
  }
};

TEST_CASE("a comparator sorts within segments, and loses no row if it is no order") {
  for (const ints& counts : length_samples()) {
    const auto runs = from_counts(counts);
    const ints keys = random_values(runs.item_count(), 0, 999, 12);
    const ints expected =
        order_within(counts, [&](int a, int b) { return keys[a] % 10 < keys[b] % 10; });
    auto sorted = to_device(keys);
    CHECK(first_difference(top_within(sorted.begin(), runs, 3, by_last_digit{}),
                           top_of(counts, expected, 3)) == nowhere);
    check_ranks(counts, runs, sorted.begin(), by_last_digit{}, expected);
    ext::sort_segments(sorted.begin(), runs, by_last_digit{});
    CHECK(first_difference(sorted, permuted(keys, expected)) == nowhere);
    if (small_tests) {
      continue;  // threads that claim one place would look like a race
    }

    message_of<std::invalid_argument>(
        [&] { ext::sort_segments(sorted.begin(), runs, by_last_digit{true}); });
    const ints left = to_host(sorted);
    CHECK(first_difference(permuted(left, order_within(counts, left, false)),
                           permuted(keys, order_within(counts, keys, false))) == nowhere);
  }
}

TEST_CASE("positions may overwrite their keys, and keys may be computed") {
  const ints counts = {40, 0, 3000, 7};
  const auto runs = from_counts(counts);
  const ints keys = random_values(runs.item_count(), 0, 99, 13);
  const ints expected = order_within(counts, keys, true);
  auto shared = to_device(keys);
  const auto negated = thrust::make_transform_iterator(shared.begin(), ::cuda::std::negate<>{});
  CHECK(argsorted_within(negated, runs, std::less<>{}) == expected);
  ext::top_k_segments(shared.begin(), runs, 9, shared.begin());
  CHECK(take(shared.begin(), 36) == top_of(counts, expected, 9));
  shared = to_device(keys);
  ext::argsort_segments(shared.begin(), runs, shared.begin(), ext::descending);
  CHECK(to_host(shared) == expected);
}

TEST_CASE("bad arguments to the sorts within segments are refused") {
  ints keys(200);
  std::vector<std::int8_t> narrow(200);
  const ext::uniform_segments runs(100, 2);
  const auto top = [&](i64 k) { ext::top_k_segments(keys.begin(), runs, k, narrow.begin()); };
  CHECK(message_of<std::invalid_argument>([&] { top(-1); }) == "thrust_ext: k is negative: -1");
  CHECK(message_of<std::overflow_error>([&] { top(INT64_MAX); }) != "no exception");
  CHECK(message_of<std::overflow_error>([&] { top(1); }) ==
        "thrust_ext: the index type cannot hold 199, the last of 200 rows");
  const ints offsets = {4, 6, 9};
  const auto sliced = ext::segments_from_offsets(offsets.begin(), offsets.end());
  CHECK(message_of<std::invalid_argument>([&] { ext::sort_segments(keys.begin(), sliced); }) !=
        "no exception");
}

}  // namespace
}  // namespace test
