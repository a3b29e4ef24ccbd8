#include "wrap_checks.h"

namespace test {
namespace {

template <class Rule>
void check_known(const ints& items, const Rule& rule, const ints& sums, const longs& ids) {
  const auto input = to_device(items);
  device<int> out(items.size());
  ext::wrap_scan(input.begin(), input.end(), out.begin(), rule);
  CHECK(to_host(out) == sums);
  const auto runs = ext::wrap_segments(input.begin(), input.end(), rule);
  CHECK(take(ext::make_segment_id_iterator(runs), runs.item_count()) == ids);
}

TEST_CASE("small scans have their known answers") {
  check_known({2, 4, 1, 5, 4, 2, 3, 5, 1, 2, 1, 4, 3, 4, 2, 4}, 20,
              {2, 6, 7, 12, 16, 18, 3, 8, 9, 11, 12, 16, 19, 4, 6, 10}, ids_of({6, 7, 3}));
  check_known({7, 6, 2, 2, 5, 5, 8, 4, 0, 1, 1, 1, 8, 10, 1, 1}, 20,
              {7, 13, 15, 17, 5, 10, 18, 4, 4, 5, 6, 7, 15, 10, 11, 12}, ids_of({4, 3, 6, 3}));
  check_known({15, 0, 3, 4, 12, 1}, 10, {15, 0, 3, 7, 12, 1}, {0, 1, 1, 1, 2, 3});
  check_known({4, 6, 3, 5, 4, 2}, ext::wrap_after(10), {4, 10, 3, 8, 12, 2}, {0, 0, 1, 1, 1, 2});
  check_known({1, 1, 1, 1, 9, 2}, ext::wrap_before(10).max_items(3), {1, 2, 3, 1, 10, 2},
              {0, 0, 0, 1, 1, 2});
  check_known({4, 6, 3}, ext::wrap_before(10).max_items(SIZE_MAX), {4, 10, 3}, {0, 0, 1});
  check_known({3, -4, 5, 2, -1, 6}, 5, {3, -1, 4, 2, 1, 6}, {0, 0, 0, 1, 1, 2});
  check_known({2000000000, 2000000000, 7}, INT32_MAX, {2000000000, 2000000000, 2000000007},
              {0, 1, 1});
  check_known({}, 1, {}, {});
  check_known(ints(1000000, 3), 20,
              table(1000000, [](i64 i) { return static_cast<int>(3 + (3 * (i % 6))); }),
              table(1000000, [](i64 i) { return i / 6; }));
}

TEST_CASE("thresholds of any type compare as numbers") {
  check_known({-5, 2, 2, 2}, 0U, {-5, -3, -1, 2}, {0, 0, 0, 1});
  check_known({1, 1, 1}, 2.5, {1, 2, 1}, {0, 0, 1});
  check_known({1, 1, 1, 1}, ext::wrap_after(2.5F), {1, 2, 3, 1}, {0, 0, 0, 1});
  check_known({-1, -1, 1}, -1.5, {-1, -2, 1}, {0, 0, 1});
  check_known({16777216, 1}, 16777216.0F, {16777216, 1}, {0, 1});
  check_known({9, 9}, UINT64_MAX, {9, 18}, {0, 0});
  check_known({9, 9}, HUGE_VAL, {9, 18}, {0, 0});
  check_known({-9, -9}, -1e300, {-9, -9}, {0, 1});
}

void check_both_rules(const ints& items, i64 threshold, i64 most = INT64_MAX,
                      const ints& keys = {}) {
  check_sums<int>(items, ext::wrap_before(threshold).max_items(most), keys);
  check_sums<int>(items, ext::wrap_after(threshold).max_items(most), keys);
  check_segments(items, ext::wrap_before(threshold).max_items(most), keys);
}

TEST_CASE("input lengths around every tile size give the loop's result") {
  for (const i64 edge : {32, 1024, 8192, 8704, 16384, 32768, small_tests ? 64 : 524288}) {
    for (const i64 n : {edge - 1, edge, edge + 1}) {
      check_both_rules(random_values(n, 0, 9, n), 20);
      check_both_rules(random_values(n, 0, 9, n), 900);
      check_both_rules(random_values(n, -6, 9, n), 50, 40, random_keys(n, 100, n));
    }
  }
}

TEST_CASE("segment lengths around every tile size give the loop's result") {
  for (const i64 edge : {2, 32, 64, 128, 512, 768, 4096, 16384, 131072, 600000}) {
    for (const i64 length : {edge - 1, edge, edge + 1}) {
      check_both_rules(ints(many, 2), 2 * length);
    }
    check_both_rules(random_values(many, 0, 9, edge), edge * 9 / 2);
  }
}

TEST_CASE("zeros, large items and abrupt changes give the loop's result") {
  std::uint64_t seed = 0;
  for (const i64 threshold : {-3, 0, 1, 40, 3000, 2000000}) {
    check_both_rules(patchwork(many, 0, ++seed), threshold);
    check_both_rules(patchwork(many, -5000, ++seed), threshold);
    check_both_rules(ints(20000, 0), threshold);
  }
  check_both_rules(join<int>({ints(many, 3), ints(70, 0), ints(2000, 3)}), 20);
}

TEST_CASE("negative items give the loop's result under any drift") {
  for (const i64 threshold : {-20, 0, 20, 5000}) {
    check_both_rules(random_values(many, -3, 9, 1), threshold);
    check_both_rules(random_values(many, -9, 9, 2), threshold);
    check_both_rules(random_values(many, -9, 8, 3), threshold);
    // An item above the threshold ends each strip, and a negative one takes the sum back below.
    check_both_rules(
        table(30000, [](i64 i) { return i % 512 == 511  ? 6000
                                        : i % 1024 == 0 ? -7000
                                                        : 1; }),
        threshold);
  }
}

TEST_CASE("item limits and keys end segments too") {
  const ints items = random_values(many, 0, 9, 4);
  for (const i64 most : {1, 7, 63, 64, 512, 5000}) {
    check_both_rules(items, 100, most);
    check_both_rules(items, INT32_MAX, most);
  }
  for (const int mean : {1, 3, 300, 50000}) {
    const ints keys = random_keys(many, mean, 5);
    check_both_rules(items, 30, INT64_MAX, keys);
    check_both_rules(items, INT32_MAX, INT64_MAX, keys);
    check_both_rules(patchwork(many, -100, mean), 3000, 2000, keys);
  }
}

TEST_CASE("large items and thresholds give the loop's result") {
  const ints items = random_values(many, 0, INT32_MAX, 6);
  for (const i64 threshold : {(1 << 21) - 1, 1 << 21, 1 << 22, INT32_MAX}) {
    check_sums<int>(items, ext::wrap_before(threshold));
    check_both_rules(random_values(many, 0, 1 << 20, 7), threshold / 2);
    check_sums<int>(random_values(many, 0, 1 << 19, 8), ext::wrap_before(threshold));
    check_both_rules(random_values(many, 0, 1 << 20, 9), threshold / 2, 900,
                     random_keys(many, 3000, 9));
  }
}

TEST_CASE("items and sums may start at any address") {
  const ints items = random_values(40000, 0, 9, 11);
  for (const int threshold : {20, 900, 9000}) {
    for (const int shift : {0, 1, 2}) {
      const auto input = to_device(join<int>({ints(shift), items}));
      device<int> out(items.size() + 2);
      ext::wrap_scan(input.begin() + shift, input.end(), out.begin() + (2 - shift), threshold);
      CHECK(first_difference(take(out.begin() + (2 - shift), 40000),
                             wrap_loop<int>(items, ext::wrap_before(threshold)).sums) == nowhere);
    }
  }
}

TEST_CASE("a stream scanned in chunks equals one scan") {
  STATIC_CHECK(std::is_trivially_copyable_v<ext::wrap_state<int>>);
  const i64 n = small_tests ? 30000 : 300000;
  for (const int threshold : {-1, 20, 700, 3000, 900000}) {
    check_chunked(random_values(n, 0, 9, 9), ext::wrap_before(threshold));
    check_chunked(random_values(n, 0, 9, 9), ext::wrap_after(threshold).max_items(11));
    check_chunked(patchwork(n, -50, 10), ext::wrap_after(threshold).max_items(20000));
  }
}

TEST_CASE("the first sum that the output cannot hold is an error, which leaves the state alone") {
  for (const i64 n : {i64{3000}, i64{30000}, many}) {
    // Segments of 2 items take the window route, and those of 1000 the search.
    for (const int background : {500000000, 1000000}) {
      ints items(n, background);
      const i64 bad = (n / 2000 * 1000) + 1;
      items[bad] = INT32_MAX;
      items[bad + 1000] = INT32_MAX;
      const auto rule = ext::wrap_after(1000000000);
      const auto sums = wrap_loop<i64>(items, rule).sums;
      auto data = to_device(items);
      ext::wrap_state<int> state;
      CHECK(message_of<std::overflow_error>([&] {
              ext::wrap_scan(data.begin(), data.end(), data.begin(), rule, state);
            }) == "thrust_ext: the output type cannot hold the sum at position " +
                      std::to_string(bad) + ": " + std::to_string(sums[bad]));
      CHECK(state.count == 0);
      CHECK(scan_on_many_cores(items, rule, {}, items).unfit_position == bad);
    }
  }
}

TEST_CASE("many cores find an unfit sum in any part of their first chunks, in place") {
  const i64 chunk = ext::detail::shortest_host_chunk;
  for (const i64 bad : {i64{5}, chunk - 5, chunk + 5}) {
    ints items(ext::detail::fewest_wrap_workers * chunk, 1);
    items[bad] = items[3 * chunk] = INT32_MAX;
    CHECK(scan_on_many_cores(items, ext::wrap_after(1000), {}, items).unfit_position == bad);
    CHECK(items[bad - 1] == ((bad - 1) % 1000) + 1);
  }
}

TEST_CASE("bad rules are refused") {
  CHECK(message_of<std::invalid_argument>([] { return ext::wrap_before(1).max_items(0); }) ==
        "thrust_ext: max_items must be at least 1, but is 0");
  device<int> none;
  CHECK(message_of<std::invalid_argument>([&] {
          ext::wrap_scan(none.begin(), none.end(), none.begin(), std::nan(""));
        }) == "thrust_ext: the threshold is NaN");
  STATIC_CHECK(!std::is_invocable_v<decltype(ext::wrap_before(1)), int, int>);
}

#ifdef __CUDACC__
TEST_CASE("each route of the GPU runs on the input that it is for") {
  const auto route_of = [](const auto& items, int threshold) {
    auto data = to_device(items);
    paths taken =
        paths_of([&] { ext::wrap_scan(data.begin(), data.end(), data.begin(), threshold); });
    using item = typename std::decay_t<decltype(items)>::value_type;
    CHECK(first_difference(data, wrap_loop<item>(items, ext::wrap_before(threshold)).sums) ==
          nowhere);
    return taken;
  };
  CHECK(route_of(random_values(8192, 0, 9, 1), 20) == paths{"wrap: small"});
  for (const int threshold : {20, 2000}) {
    CHECK(route_of(random_values(30000, 0, 9, 1), threshold) == paths{"wrap: window"});
  }
  CHECK(route_of(random_values(30000, 0, 1 << 24, 1), 1 << 30) == paths{"wrap: window"});
  CHECK(route_of(random_values(30000, 0, 9, 1), 9000) == paths{"wrap: narrow sums"});
  CHECK(route_of(random_values(30000, 0, 1 << 21, 1), 1 << 30) == paths{"wrap: wide sums"});
  CHECK(route_of(random_values(30000, -3, 9, 1), 20) == paths{"wrap: tree"});
  CHECK(route_of(random_values(30000, 0.0F, 1.0F, 1), 20) == paths{"wrap: host"});
  CHECK(route_of(random_values(70000, 0.0F, 1.0F, 1), 20) == paths{"wrap: window"});
  CHECK(route_of(random_values(70000, 0.0F, 1.0F, 1), 900) == paths{"wrap: prefix"});
  CHECK(route_of(random_values(70000, -0.1F, 1.0F, 1), 9000) == paths{"wrap: host"});
  CHECK(route_of(std::vector<float>(1 << 20, 1), 300) == paths{"wrap: window"});
  const std::vector<float> varied = random_values(300000, 0.0F, 1.0F, 1);
  CHECK(route_of(join<float>({varied, std::vector<float>(5000), varied}), 20) ==
        paths{"wrap: prefix"});
}
#endif

}  // namespace
}  // namespace test
