#include "fold_checks.h"

#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/segment_iterators.h>

#include <cmath>
#include <numeric>

namespace test {
namespace {

template <class T, class Item, class Segments, class Operation>
void check_reduce(const Segments& runs, const ints& counts, const std::vector<Item>& items,
                  const T& init, Operation operation) {
  auto expected = reduce_loop(items, ext::row_major(runs.item_count(), 1), counts, init, operation);
  expected.emplace_back();
  const auto device_items = to_device(items);
  auto out = to_device(std::vector<T>(expected.size()));
  CHECK((ext::reduce_segments(device_items.begin(), runs, out.begin(), init, operation) ==
         out.end() - 1));
  CHECK(first_difference(out, expected) == nowhere);
}

template <int Padding, class Segments>
void check_composition(const Segments& runs, const ints& counts) {
  check_reduce(runs, counts, random_maps<Padding>(runs.item_count()), affine<Padding>{5, {9}},
               compose{});
}

TEST_CASE("an empty segment gets the initial value, and narrow items sum as numbers") {
  const auto runs = from_counts({2, 0, 1});
  device<int> out(3, -1);
  ext::reduce_segments(to_device(ints{1, 2, 3}).begin(), runs, out.begin());
  CHECK(to_host(out) == ints{3, 0, 3});
  ext::reduce_segments(to_device<std::uint8_t>({200, 200, 9}).begin(), runs, out.begin());
  CHECK(to_host(out) == ints{400, 0, 9});
}

TEST_CASE("each segment is reduced in order, with the initial value once") {
  for (const ints& counts : count_samples()) {
    CAPTURE(counts.size(), offsets_of(counts).back());
    const auto runs = from_counts(counts);
    check_reduce(runs, counts, random_values(runs.item_count(), -99, 99, 1), 1000,
                 ::cuda::std::plus<>{});
    check_reduce(runs, counts, random_values<std::uint8_t>(runs.item_count(), 0, 255, 1), 0,
                 ::cuda::std::plus<>{});
    check_composition<0>(runs, counts);
    check_composition<4>(runs, counts);
  }
}

TEST_CASE("uniform segments are reduced on both sides of every tile edge") {
  for (const int length : {0, 1, 7, 8, 9, 255, 256, 2047, 2048, 2049, 16384, 16385}) {
    CAPTURE(length);
    const int count = 40000 / (length + 1);
    check_composition<0>(ext::uniform_segments(count, length), ints(count, length));
  }
}

TEST_CASE("a giant segment is joined in order through the tree of its tiles") {
  const ints counts = giant_counts();
  CHECK(takes_path(giant_path, [&] { check_composition<0>(from_counts(counts), counts); }));
}

TEST_CASE("any range of tiles is joined in order, through three levels of the tree") {
  namespace detail = ext::detail;
  constexpr i64 tiles = 70000;
  const auto maps = random_maps(tiles);
  auto executor = detail::make_executor(thrust::host);
  auto fold = detail::make_fold<affine<0>, affine<0>*>(maps[0], compose{});
  const detail::open_ends_storage<decltype(fold), affine<0>, decltype(executor)> storage(
      executor, {fold, tiles + 1, 1, 1, tiles});
  REQUIRE(storage.ends().levels == 3);
  std::copy(maps.begin(), maps.end(), storage.ends().tails);
  storage.build_tree(detail::uniform_index(1, INT64_MAX));
  const longs firsts = random_values<i64>(300, 0, 3000, 1);
  const longs lengths = random_values<i64>(300, 1, tiles - 3000, 2);
  for (int k = 0; k < 300; ++k) {
    const auto first = maps.begin() + (k == 0 ? 0 : firsts[k]);
    const auto last = k == 0 ? maps.end() : first + (1 + ((lengths[k] - 1) >> (k % 12)));
    CHECK(storage.ends().join_tails(first - maps.begin(), last - maps.begin(), 0).shift[0] ==
          std::accumulate(first + 1, last, *first, compose{}).shift[0]);
  }
}

TEST_CASE("values too large for on-chip memory are reduced too") {
  const ints counts = join<int>({random_values(900, 0, 5, 2), {20000, 0, 1}});
  check_composition<60>(from_counts(counts), counts);
}

TEST_CASE("items may come from our own iterators") {
  const ints counts = random_values(3000, 0, 40, 3);
  const auto runs = from_counts(counts);
  const auto values = to_device(ints(counts.size(), 2));
  device<int> out(counts.size());
  ext::reduce_segments(ext::make_expand_iterator(values.begin(), runs), runs, out.begin());
  CHECK(to_host(out) == table(3000, [&](i64 i) { return 2 * counts[i]; }));
}

TEST_CASE("sliced offsets are refused until they are rebased") {
  const auto items = to_device(ints{10, 20, 30, 40, 50});
  const auto offsets = to_device(ints{2, 4, 4, 5});
  const auto runs = ext::segments_from_offsets(offsets.begin(), offsets.end());
  device<int> out(3);
  const std::string message = message_of<std::invalid_argument>(
      [&] { ext::reduce_segments(items.begin(), runs, out.begin()); });
  CHECK((message.find("start at 2") != std::string::npos &&
         message.find("s.rebased()") != std::string::npos));
  CHECK_THROWS_AS(ext::argmax_segments(items.begin(), runs.ref(), out.begin()),
                  std::invalid_argument);
  CHECK_THROWS_AS(ext::make_padded_iterator(items.begin(), runs, 2, 0), std::invalid_argument);
  ext::reduce_segments(items.begin() + runs.first_offset(), runs.rebased(), out.begin());
  CHECK(to_host(out) == ints{70, 0, 50});
}

TEST_CASE("argmin and argmax give the first extreme, the first NaN, or -1") {
  const auto items = to_device<float>({-HUGE_VALF, -HUGE_VALF, 1, 3, 3});
  device<int> ranks(3);
  ext::argmax_segments(items.begin(), from_counts({2, 0, 3}), ranks.begin());
  CHECK(to_host(ranks) == ints{0, -1, 1});

  for (const ints& counts : count_samples()) {
    const longs offsets = offsets_of(counts);
    const ints drawn = random_values(offsets.back(), 0, 49999, 4);
    const auto values = table(offsets.back(), [&](i64 i) {
      return drawn[i] == 0 ? std::nanf("") : static_cast<float>(drawn[i] % 3000);
    });
    const auto rank_by = [&](auto find) {
      return table(static_cast<i64>(counts.size()), [&](i64 s) {
        const auto first = values.begin() + offsets[s];
        const auto last = first + counts[s];
        const auto nan = std::find_if(first, last, [](float x) { return std::isnan(x); });
        return first == last ? -1
                             : static_cast<int>((nan != last ? nan : find(first, last)) - first);
      });
    };
    const auto on_device = to_device(values);
    const auto runs = from_counts(counts);
    ranks.resize(counts.size());
    ext::argmax_segments(on_device.begin(), runs, ranks.begin());
    CHECK(first_difference(ranks, rank_by([](auto first, auto last) {
                             return std::max_element(first, last);
                           })) == nowhere);
    ext::argmin_segments(on_device.begin(), runs, ranks.begin());
    CHECK(first_difference(ranks, rank_by([](auto first, auto last) {
                             return std::min_element(first, last);
                           })) == nowhere);
  }
}

TEST_CASE("a rank that its type cannot hold is refused") {
  const auto items = to_device(table(400, [](i64 i) { return static_cast<int>(i); }));
  device<std::int8_t> ranks(4);
  ext::argmax_segments(items.begin(), from_counts({100, 100, 100, 100}), ranks.begin());
  CHECK(ranks[3] == 99);
  CHECK(message_of<std::overflow_error>([&] {
          ext::argmax_segments(items.begin(), from_counts({100, 300}), ranks.begin());
        }) == "thrust_ext: the output type cannot hold the rank at position 1: 299");
}

TEST_CASE("host values may own memory") {
  const ints counts = {2, 0, 20000};
  const std::vector<std::string> items(20002, "ab");
  const auto runs = ext::segments_from_counts(counts.begin(), counts.end());
  std::vector<std::string> out(3);
  ext::reduce_segments(items.begin(), runs, out.begin(), std::string(">"), std::plus<>{});
  CHECK(out[0] == ">abab");
  CHECK(out[1] == ">");
  CHECK(out[2].size() == 40001);
}

}  // namespace
}  // namespace test
