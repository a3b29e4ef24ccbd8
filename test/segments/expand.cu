#include "support.h"

#include <thrust_ext/expand.h>
#include <thrust_ext/segment_iterators.h>

#include <thrust/iterator/discard_iterator.h>

namespace test {
namespace {

struct triple {
  int a, b, c;
};

//! Expands into the middle of a buffer, so that a stray write shows.
template <class T>
void check_expand(const ints& counts, const std::vector<T>& values, const T& guard, int margin) {
  std::vector<T> expected(margin, guard);
  for (const i64 id : ids_of(counts)) {
    expected.push_back(values[id]);
  }
  const auto end = static_cast<i64>(expected.size());
  expected.insert(expected.end(), 40, guard);

  // An odd margin also misaligns the counts.
  const auto device_counts = to_device(join<int>({ints(margin, -1), counts}));
  const auto device_values = to_device(values);
  auto out = to_device(std::vector<T>(expected.size(), guard));
  CHECK(ext::expand(device_counts.begin() + margin, device_counts.end(), device_values.begin(),
                    out.begin() + margin, out.end()) -
            out.begin() ==
        end);
  CHECK(first_difference(out, expected) == nowhere);
}

TEST_CASE("values repeat as often as their counts say") {
  const auto check = [](const ints& values, const ints& counts, const ints& expected) {
    const auto device_values = to_device(values);
    const auto device_counts = to_device(counts);
    device<int> out(expected.size());
    ext::expand(device_counts.begin(), device_counts.end(), device_values.begin(), out.begin(),
                out.end());
    CHECK(to_host(out) == expected);
    const auto runs = ext::segments_from_counts(device_counts.begin(), device_counts.end());
    const auto lazy = ext::expanded(device_values.begin(), runs);
    CHECK(take(lazy.begin(), lazy.size()) == expected);
  };
  check({0, 2, 1, 3, -3}, {1, 4, 2, 5, 3}, {0, 2, 2, 2, 2, 1, 1, 3, 3, 3, 3, 3, -3, -3, -3});
  check({5, 6, 7, 8, 9}, {0, 2, 0, 1, 0}, {6, 6, 8});
}

TEST_CASE("expand equals the loop for every distribution, element size and alignment") {
  int margin = 0;
  for (const ints& counts : count_samples()) {
    const auto n = static_cast<i64>(counts.size());
    margin = (margin + 3) % 37;
    CAPTURE(n, margin);
    check_expand(counts, random_values(n, 0, 1 << 30, 1), -1, margin);
    check_expand<std::uint8_t>(counts, random_values<std::uint8_t>(n, 1, 255, 2), 0, margin);
    check_expand(counts, random_values(n, 0.0, 1.0, 3), -1.0, margin);
    check_expand(counts, table(n, [](i64 i) { return triple{static_cast<int>(i), 1, 2}; }),
                 {-1, -1, -1}, margin);
  }
}

TEST_CASE("expand takes computed input, and output far longer than it needs") {
  const thrust::counting_iterator<int> from_zero(0);
  device<i64> out(6);
  ext::expand(from_zero, from_zero + 4, from_zero + 10, out.begin(), out.end());
  CHECK(to_host(out) == longs{11, 12, 12, 13, 13, 13});
  const auto discard = thrust::make_discard_iterator();
  CHECK(ext::expand(from_zero, from_zero + 3000, from_zero, discard, discard + (i64{1} << 60)) -
            discard ==
        4498500);
}

template <class Exception, class Count>
std::string refusal(const std::vector<Count>& counts, i64 capacity) {
  const auto device_counts = to_device(counts);
  const device<int> values(counts.size(), 7);
  device<int> out(capacity + 8, -1);
  const std::string message = message_of<Exception>([&] {
    ext::expand(device_counts.begin(), device_counts.end(), values.begin(), out.begin() + 4,
                out.end() - 4);
  });
  CHECK(to_host(out) == ints(capacity + 8, -1));
  return message;
}

TEST_CASE("expand refuses bad counts and writes nothing") {
  CHECK(refusal<std::invalid_argument>(ints{-2, 3, 1}, 2) ==
        "thrust_ext: the count at position 0 is negative: -2");
  CHECK(refusal<std::invalid_argument>(join<int>({ints(5000, 1), {-7}, ints(3000, 1), {-1}}), 10) ==
        "thrust_ext: the count at position 5000 is negative: -7");
  CHECK(
      refusal<std::length_error>(ints(5000, 2), 9001) ==
      "thrust_ext: the counts add up to 10000 but the output holds 9001; the first count that does "
      "not fit is 2 at position 4500");
  CHECK(refusal<std::overflow_error>(std::vector<std::uint64_t>{1, UINT64_MAX, 2}, 2) ==
        "thrust_ext: the count at position 1, 18446744073709551615, takes the total past 2^63 - 1");
}

}  // namespace
}  // namespace test
