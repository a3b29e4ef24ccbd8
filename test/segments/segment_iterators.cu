#include "iterator_checks.h"

#include <thrust_ext/repeat_iterator.h>
#include <thrust_ext/segment_iterators.h>

namespace test {
namespace {

struct sample {
  ints counts = random_values(900, 0, 20, 1);
  longs ids = ids_of(counts);
  longs ranks = ranks_of(counts);
  longs values = random_values<i64>(20000, -50, 50, 2);
  i64 n = static_cast<i64>(ids.size());
  device<int> device_counts = to_device(counts);
  device<i64> device_values = to_device(values);
  ext::device_segments runs = ext::segments_from_counts(device_counts.begin(), device_counts.end());
};

TEST_CASE_METHOD(sample, "the expanding iterators work in stock algorithms") {
  const longs expected = table(n, [&](i64 i) { return values[ids[i]]; });
  check_iterator(ext::make_expand_iterator(device_values.begin(), runs), expected);
  const auto offsets = to_device(offsets_of(counts));
  check_iterator(
      ext::make_expand_iterator(device_values.begin(), offsets.begin() + 1, offsets.end()),
      expected);
}

TEST_CASE_METHOD(sample, "ids and ranks work in stock algorithms") {
  check_iterator(ext::make_segment_id_iterator(runs), ids);
  check_iterator(ext::make_segment_rank_iterator(runs), ranks);
}

TEST_CASE_METHOD(sample, "intervals gather and scatter") {
  const ints starts =
      table(900, [](i64 segment) { return static_cast<int>((899 - segment) * 21); });
  const auto device_starts = to_device(starts);
  const auto intervals =
      ext::make_interval_iterator(device_values.begin(), device_starts.begin(), runs);
  check_iterator(intervals, table(n, [&](i64 i) { return values[starts[ids[i]] + ranks[i]]; }));

  thrust::copy_n(thrust::counting_iterator<i64>(1000), n, intervals);
  for (i64 i = 0; i < n; ++i) {
    values[starts[ids[i]] + ranks[i]] = 1000 + i;
  }
  CHECK(first_difference(device_values, values) == nowhere);
}

TEST_CASE_METHOD(sample, "repeat and cycle work in stock algorithms") {
  check_iterator(ext::make_repeat_iterator(device_values.begin(), 7),
                 table(n, [&](i64 i) { return values[i / 7]; }));
  check_iterator(ext::make_cycle_iterator(device_values.begin(), 7),
                 table(n, [&](i64 i) { return values[i % 7]; }));
  CHECK(take(ext::make_repeat_iterator(device_values.begin(), 0), 0).empty());
  CHECK(message_of<std::invalid_argument>([&] { ext::make_repeat_iterator(values.begin(), -1); }) ==
        "thrust_ext: times is negative: -1");
  CHECK_THROWS_AS(ext::make_cycle_iterator(values.begin(), -1), std::invalid_argument);
}

TEST_CASE_METHOD(sample, "iterators nest around stock ones and each other") {
  const auto tripled =
      thrust::make_transform_iterator(thrust::counting_iterator<i64>(0), triple_it{});
  const auto pairs =
      thrust::make_zip_iterator(ext::make_cycle_iterator(tripled, 5), device_values.begin());
  const auto nested = ext::make_repeat_iterator(ext::make_expand_iterator(pairs, runs), 2);
  CHECK(take(thrust::make_transform_iterator(nested, add_pair{}), 2 * n) ==
        table(2 * n, [&](i64 i) { return (3 * (ids[i / 2] % 5)) + values[ids[i / 2]]; }));
}

TEST_CASE("an iterator's system is that of the memory it reads") {
  using on_host = decltype(ext::make_cycle_iterator(ints().begin(), 1));
  using on_device = decltype(ext::make_cycle_iterator(device<int>().begin(), 1));
  STATIC_CHECK(std::is_same_v<thrust::iterator_system<on_host>::type, thrust::host_system_tag>);
  STATIC_CHECK(std::is_same_v<thrust::iterator_system<on_device>::type, thrust::device_system_tag>);
  STATIC_CHECK(std::is_convertible_v<on_host::iterator_category, std::random_access_iterator_tag>);
  STATIC_CHECK(!ext::detail::is_writable_v<on_host>);
}

TEST_CASE("assignment copies the state of a lambda inside") {
  const ints values = {1, 2, 3};
  const auto scaled_by = [&](int factor) {
    const auto scale = [factor, name = std::string(40, 'x')](int x) {
      return x * factor * (name.empty() ? 0 : 1);
    };
    return ext::make_repeat_iterator(thrust::make_transform_iterator(values.begin(), scale), 2);
  };
  auto a = scaled_by(10);
  a = scaled_by(100) + 2;
  decltype(a) b;
  b = a;
  CHECK(*a == 200);
  CHECK(b[2] == 300);
}

}  // namespace
}  // namespace test
