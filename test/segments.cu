#include "support.h"

#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/segments.h>

namespace test {
namespace {

template <class Count>
ext::device_segments from_counts(const std::vector<Count>& counts) {
  const auto on_device = to_device(counts);
  return ext::segments_from_counts(on_device.begin(), on_device.end());
}

template <class Offset>
ext::device_segments from_offsets(const std::vector<Offset>& offsets) {
  const auto on_device = to_device(offsets);
  return ext::segments_from_offsets(on_device.begin(), on_device.end());
}

ext::device_segments from_ids(const longs& ids, i64 count) {
  const auto on_device = to_device(ids);
  return ext::segments_from_sorted_ids(on_device.begin(), on_device.end(), count);
}

void check_segments(const ext::device_segments& runs, const ints& counts) {
  const longs offsets = offsets_of(counts);
  REQUIRE(runs.segment_count() == static_cast<i64>(counts.size()));
  REQUIRE(runs.item_count() == offsets.back());
  CHECK(runs.memory_bytes() <= (64 * counts.size()) + 4096);
  CHECK(first_difference(take(runs.offsets(), runs.segment_count() + 1), offsets) == nowhere);
  CHECK(first_difference(take(runs.counts(), runs.segment_count()),
                         longs(counts.begin(), counts.end())) == nowhere);
  CHECK(first_difference(take(ext::make_segment_id_iterator(runs), runs.item_count()),
                         ids_of(counts)) == nowhere);
  CHECK(first_difference(take(ext::make_segment_rank_iterator(runs), runs.item_count()),
                         ranks_of(counts)) == nowhere);
}

TEST_CASE("counts, offsets and sorted ids describe the same segments") {
  for (const ints& counts : count_samples()) {
    CAPTURE(counts.size(), offsets_of(counts).back());
    check_segments(from_counts(counts), counts);
    check_segments(from_offsets(offsets_of(counts)), counts);
    check_segments(from_ids(ids_of(counts), static_cast<i64>(counts.size())), counts);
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

}  // namespace
}  // namespace test
