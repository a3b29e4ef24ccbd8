#include "support.h"

#include <thrust_ext/for_each_item.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/zip.h>

#include <thrust/tabulate.h>

#include <cmath>

namespace test {
namespace {

template <class Offset>
ext::device_segments from_offsets(const std::vector<Offset>& offsets) {
  const auto on_device = to_device(offsets);
  return ext::segments_from_offsets(on_device.begin(), on_device.end());
}

ext::device_segments from_ids(const longs& ids, i64 count) {
  const auto on_device = to_device(ids);
  return ext::segments_from_sorted_ids(on_device.begin(), on_device.end(), count);
}

template <class Segments>
void check_segments(const Segments& runs, const ints& counts) {
  const longs offsets = offsets_of(counts);
  REQUIRE(runs.segment_count() == static_cast<i64>(counts.size()));
  REQUIRE(runs.item_count() == offsets.back());
  if constexpr (std::is_same_v<Segments, ext::device_segments>) {
    CHECK(runs.memory_bytes() <= (64 * counts.size()) + 4096);
  }
  CHECK(first_difference(take(runs.offsets(), runs.segment_count() + 1), offsets) == nowhere);
  CHECK(first_difference(take(runs.counts(), runs.segment_count()),
                         longs(counts.begin(), counts.end())) == nowhere);
  CHECK(first_difference(take(ext::make_segment_id_iterator(runs), runs.item_count()),
                         ids_of(counts)) == nowhere);
  CHECK(first_difference(take(ext::make_segment_rank_iterator(runs), runs.item_count()),
                         ranks_of(counts)) == nowhere);
}

TEST_CASE("counts, offsets, sorted ids and keys describe the same segments") {
  for (const ints& counts : count_samples()) {
    CAPTURE(counts.size(), offsets_of(counts).back());
    check_segments(from_counts(counts), counts);
    check_segments(from_offsets(offsets_of(counts)), counts);
    check_segments(from_ids(ids_of(counts), static_cast<i64>(counts.size())), counts);

    ints present;
    std::copy_if(counts.begin(), counts.end(), std::back_inserter(present),
                 [](int count) { return count > 0; });
    const longs ids = ids_of(counts);
    const auto keys = to_device(
        table(static_cast<i64>(ids.size()), [&](i64 i) { return static_cast<float>(-ids[i]); }));
    check_segments(ext::segments_from_keys(keys.begin(), keys.end()), present);
  }
}

TEST_CASE("narrow counts are summed in 64 bits") {
  check_segments(from_counts<std::uint8_t>({200, 100, 7}), {200, 100, 7});
}

TEST_CASE("offsets may start anywhere") {
  check_segments(from_offsets<i64>({10, 12, 12, 13}), {2, 0, 1});
  check_segments(from_offsets<i64>({-3, -1, 4}), {2, 5});
  check_segments(from_offsets<std::uint64_t>({UINT64_MAX - 3, UINT64_MAX}), {3});
}

TEST_CASE("a total past 32 bits takes little memory, and the host can read it") {
  const auto runs = from_counts<i64>({3000000000, 5, 1});
  CHECK(runs.item_count() == 3000000006);
  CHECK(runs.memory_bytes() < 4096);
  CHECK(ext::make_segment_id_iterator(runs)[3000000004] == 1);
  CHECK(take(ext::make_segment_id_iterator(runs) + 2999999999, 7) == longs{0, 1, 1, 1, 1, 1, 2});
}

TEST_CASE("every boundary is found up to a total of 2^63 - 1") {
  longs counts = random_values<i64>(200, 0, 40, 5);
  i64 total = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = i % 7 == 0 ? 0 : counts[i] << (i % 53);
    total += counts[i];
  }
  counts.push_back(INT64_MAX - total);
  const auto runs = from_counts(counts);
  const auto ids = ext::make_segment_id_iterator(runs);
  i64 start = 0;
  for (i64 segment = 0; segment < runs.segment_count(); start += counts[segment++]) {
    if (counts[segment] > 0) {
      CHECK(ids[start] == segment);
      CHECK(ids[start + (counts[segment] - 1)] == segment);
    }
  }
}

TEST_CASE("bad descriptions name the first offending position and value") {
  using invalid = std::invalid_argument;
  CHECK(message_of<invalid>([] { from_counts<int>({1, 2, -3, -4, 9}); }) ==
        "thrust_ext: the count at position 2 is negative: -3");
  CHECK(message_of<invalid>([] { from_counts<int>({1, -1}); }) ==
        "thrust_ext: the count at position 1 is negative: -1");
  CHECK(message_of<std::overflow_error>([] {
          from_counts<i64>({INT64_MAX, 0, 1, INT64_MAX, INT64_MAX});
        }) == "thrust_ext: the count at position 2, 1, takes the total past 2^63 - 1");
  CHECK(message_of<invalid>([] { from_offsets<i64>({}); }) ==
        "thrust_ext: there are no offsets; n segments need n + 1");
  CHECK(message_of<invalid>([] { from_offsets<i64>({0, 5, 4, 3}); }) ==
        "thrust_ext: offsets decrease at position 2: 4 follows 5");
  CHECK(message_of<std::overflow_error>([] { from_offsets<i64>({-1, INT64_MAX}); }) ==
        "thrust_ext: the offset at position 1, 9223372036854775807, takes the total past 2^63 - 1");
  CHECK(message_of<invalid>([] { from_ids({0, 2, 1}, 3); }) ==
        "thrust_ext: ids are not sorted at position 2: 1 follows 2");
  CHECK(message_of<invalid>([] { from_ids({0, 3}, 3); }) ==
        "thrust_ext: the id at position 1, 3, is outside [0, 3)");
  CHECK(message_of<invalid>([] { from_ids({-1}, 3); }) ==
        "thrust_ext: the id at position 0, -1, is outside [0, 3)");
  CHECK_THROWS_AS(from_ids({}, -1), invalid);
  CHECK_THROWS_AS(from_ids({}, INT64_MAX), std::bad_alloc);
}

TEST_CASE("iterators survive a move, which leaves empty segments behind") {
  auto runs = from_counts<int>({2, 0, 1});
  const auto ids = ext::make_segment_id_iterator(runs);
  ext::device_segments moved;
  check_segments(moved, {});
  moved = std::move(runs);
  CHECK(take(ids, 3) == longs{0, 0, 2});
  check_segments(runs, {});  // NOLINT(bugprone-use-after-move): the state is documented
}

TEST_CASE("host iterators and host policies give host segments") {
  const ints counts = {2, 0, 1};
  const std::vector<std::string> words = {"a", "b", "c"};
  const ext::host_segments runs = ext::segments_from_counts(counts.begin(), counts.end());
  const ext::host_segments serial =
      ext::segments_from_counts(thrust::seq, counts.data(), counts.data() + 3);
  const auto repeated = ext::expanded(words.begin(), runs);
  CHECK(std::vector<std::string>(repeated.begin(), repeated.end()) ==
        std::vector<std::string>{"a", "a", "c"});
  CHECK(serial.item_count() == 3);
}

TEST_CASE("short segments get start words and long ones a directory, over many tiles") {
  const ints short_ones = random_values(small_tests ? 5000 : (2048 * 2048) + 5, 0, 3, 1);
  CHECK(takes_path("segments: start words",
                   [&] { check_segments(from_counts(short_ones), short_ones); }));
  const ints long_ones = random_values(5000, 0, 999, 2);
  CHECK(takes_path("segments: directory",
                   [&] { check_segments(from_counts(long_ones), long_ones); }));
}

TEST_CASE("a bad id is found wherever it is") {
  for (const i64 position : {1, 15, 16, 31, 32, 4000, 4999}) {
    longs ids(5000, 1);
    ids[position] = 0;
    ids.back() = position == 4999 ? 0 : 7;
    CHECK(message_of<std::invalid_argument>([&] { from_ids(ids, 2); }) ==
          "thrust_ext: ids are not sorted at position " + std::to_string(position) +
              ": 0 follows 1");
  }
}

TEST_CASE("keys are equal as the sort has it, and may be a zip") {
  const float nan = std::nanf("");
  const auto keys = to_device<float>({4, 4, nan, -nan, -0.0F, 0.0F, 7});
  check_segments(ext::segments_from_keys(keys.begin(), keys.end()), {2, 2, 2, 1});

  auto major = to_device(table(1000, [](i64 i) { return static_cast<std::uint8_t>(i / 250); }));
  auto minor = to_device(table(1000, [&](i64 i) { return i % 500 < 100 ? 1.0 : nan; }));
  const auto both = ext::zip(major, minor);
  check_segments(ext::segments_from_keys(both.begin(), both.end()), {100, 150, 250, 100, 150, 250});

  const std::vector<std::string> words = {"a", "a", "b"};
  CHECK(ext::segments_from_keys(words.begin(), words.end()).segment_count() == 2);
}

TEST_CASE("uniform segments need no memory and no owner") {
  for (const int length : {0, 1, 3, 32, 1000}) {
    check_segments(ext::uniform_segments(7, length), ints(7, length));
  }
  CHECK(take(ext::make_segment_id_iterator(ext::uniform_segments(2, 2)), 4) == longs{0, 0, 1, 1});
  CHECK_THROWS_AS(ext::uniform_segments(-1, 1), std::invalid_argument);
  CHECK_THROWS_AS(ext::uniform_segments(1, -1), std::invalid_argument);
  CHECK_THROWS_AS(ext::uniform_segments(INT64_MAX, 2), std::overflow_error);
}

struct describe_position {
  ext::device_segments_ref runs;
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 position) const {
    const i64 segment = runs.segment_of(position);
    return (segment * 1000) + (runs.rank_of(position) * 100) + (runs.offset(segment) * 10) +
           runs.count(segment);
  }
};

TEST_CASE("a view looks positions up on host and device, and remembers the first offset") {
  STATIC_CHECK(std::is_trivially_copyable_v<ext::device_segments_ref>);
  const auto runs = from_offsets<int>({2, 4, 4, 5});
  check_segments(runs.ref(), {2, 0, 1});
  CHECK((runs.first_offset() == 2 && runs.ref().first_offset() == 2 &&
         runs.rebased().first_offset() == 0));
  device<i64> described(3);
  thrust::tabulate(described.begin(), described.end(), describe_position{runs.ref()});
  CHECK(to_host(described) == longs{2, 102, 2021});
  CHECK(describe_position{runs.rebased()}(2) == 2021);
}

struct record_item {
  i64* ids;
  i64* ranks;
  THRUST_EXT_HOST_DEVICE void operator()(i64 position, i64 segment, i64 rank) const {
    ids[position] += segment;
    ranks[position] += rank;
  }
};

TEST_CASE("a builder that is told the total gives the same segments, and refuses another") {
  for (const ints& counts : count_samples()) {
    const auto lengths = to_device(counts);
    const auto offsets = to_device(offsets_of(counts));
    const i64 total = offsets.back();
    check_segments(ext::segments_from_counts(lengths.begin(), lengths.end(), total), counts);
    check_segments(ext::segments_from_offsets(offsets.begin(), offsets.end(), total), counts);
    CHECK_THROWS_AS(ext::segments_from_counts(lengths.begin(), lengths.end(), total + 1),
                    std::invalid_argument);
  }
  const auto offsets = to_device(ints{2, 4, 5});
  const auto refusal = [&](int skipped, int total) {
    return message_of<std::invalid_argument>(
        [&] { ext::segments_from_offsets(offsets.begin() + skipped, offsets.end(), total); });
  };
  CHECK(refusal(0, 3) ==
        "thrust_ext: with an item count the offsets must start at 0, but that at position 0 is 2");
  CHECK(refusal(0, -1) == "thrust_ext: the item count is negative: -1");
  CHECK(message_of<std::invalid_argument>([&] {
          ext::segments_from_counts(offsets.begin(), offsets.end(), 10);
        }) == "thrust_ext: the 3 segments hold 11 items, but the item count given is 10");
}

TEST_CASE("at_most adds empty segments, and refuses too many") {
  for (ints counts : count_samples()) {
    const auto keys = to_device(ids_of(counts));
    const auto limit = static_cast<i64>(counts.size());
    std::stable_partition(counts.begin(), counts.end(), [](int count) { return count > 0; });
    check_segments(ext::segments_from_keys(keys.begin(), keys.end(), ext::at_most{limit}), counts);
  }
  const auto keys = to_device(ints{4, 4, 9});
  check_segments(ext::segments_from_keys(keys.begin(), keys.end(), ext::at_most{4}), {2, 1, 0, 0});
  CHECK(message_of<std::length_error>(
            [&] { ext::segments_from_keys(keys.begin(), keys.end(), ext::at_most{1}); }) ==
        "thrust_ext: there are 2 segments but room for at most 1; the first that does not fit "
        "starts at position 2");
  CHECK_THROWS_AS(ext::segments_from_keys(keys.begin(), keys.end(), ext::at_most{0}),
                  std::length_error);
  CHECK_THROWS_AS(ext::segments_from_keys(keys.begin(), keys.end(), ext::at_most{-1}),
                  std::invalid_argument);
}

TEST_CASE("for_each_item refuses sliced offsets until they are rebased") {
  const auto offsets = to_device(ints{2, 4, 4, 5});
  const auto runs = ext::segments_from_offsets(offsets.begin(), offsets.end());
  device<i64> ids(3);
  device<i64> ranks(3);
  const record_item record{raw(ids), raw(ranks)};
  CHECK_THROWS_AS(ext::for_each_item(runs, record), std::invalid_argument);
  ext::for_each_item(runs.rebased(), record);
  CHECK(to_host(ids) == longs{0, 0, 2});
}

TEST_CASE("for_each_item visits every position once") {
  const auto check = [](const auto& runs, const ints& counts) {
    device<i64> ids(runs.item_count());
    device<i64> ranks(runs.item_count());
    ext::for_each_item(runs, record_item{raw(ids), raw(ranks)});
    CHECK(first_difference(ids, ids_of(counts)) == nowhere);
    CHECK(first_difference(ranks, ranks_of(counts)) == nowhere);
  };
  for (const ints& counts : count_samples()) {
    check(from_counts(counts), counts);
  }
  check(ext::uniform_segments(3001, 7), ints(3001, 7));
}

}  // namespace
}  // namespace test
