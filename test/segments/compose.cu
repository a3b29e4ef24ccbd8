// The iterators that compose others, and the primitives over iterators that are not pointers.
#include "iterator_checks.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/iterator/tabulate_output_iterator.h>

#include <atomic>

namespace test {
namespace {

struct composed_sample {
  explicit composed_sample(ints lengths = random_values(900, 0, 20, 1))
      : counts(std::move(lengths)) {}

  ints counts;
  longs ids = ids_of(counts);
  longs ranks = ranks_of(counts);
  longs offsets = offsets_of(counts);
  i64 n = offsets.back();
  ints values = random_values(n, -50, 50, 2);
  device<int> items = to_device(values);
  ext::device_segments runs = from_counts(counts);

  i64 mirror(i64 i) const { return offsets[ids[i] + 1] - 1 - ranks[i]; }
};

struct weigh {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 a, i64 b, i64 c) const {
    return a + (100 * b) + (7 * c);
  }
};

TEST_CASE_METHOD(composed_sample, "a map combines iterators of any kind") {
  check_iterator(ext::make_map_iterator(weigh{}, items.begin(), ext::make_segment_id_iterator(runs),
                                        thrust::counting_iterator<int>(3)),
                 table(n, [&](i64 i) { return weigh{}(values[i], ids[i], i + 3); }));
  const auto on_host =
      ext::make_map_iterator([twice = 2](int x) { return twice * x; }, values.begin());
  CHECK(on_host[5] == 2 * values[5]);
}

template <class Iterator>
void check_values(Iterator first, const longs& expected) {
  check_traversal(first, expected);
  device<i64> out(expected.size() - 3);
  thrust::copy_n(first + 3, out.size(), out.begin());
  CHECK(first_difference(out, longs(expected.begin() + 3, expected.end())) == nowhere);
}

TEST_CASE_METHOD(composed_sample, "the item iterator gives positions, segments and ranks") {
  check_values(ext::make_item_iterator(runs, weigh{}),
               table(n, [&](i64 i) { return weigh{}(i, ids[i], ranks[i]); }));
  check_values(ext::make_item_iterator(ext::uniform_segments(300, 7), weigh{}),
               table(2100, [&](i64 i) { return weigh{}(i, i / 7, i % 7); }));
}

TEST_CASE_METHOD(composed_sample, "a segment is reversed, also in place") {
  const auto reversed = ext::make_reversed_iterator(items.begin(), runs);
  const longs expected = table(n, [&](i64 i) { return i64{values[mirror(i)]}; });
  check_values(reversed, expected);
  thrust::copy_n(reversed, n, items.begin());
  CHECK(first_difference(items, ints(expected.begin(), expected.end())) == nowhere);
  thrust::copy(items.begin(), items.end(), reversed);
  CHECK(first_difference(items, values) == nowhere);
}

TEST_CASE_METHOD(composed_sample, "padding on the left keeps a segment's last items") {
  check_values(
      ext::make_padded_iterator(items.begin(), runs, 9, -99, ext::padding::left),
      table(i64{900} * 9, [&](i64 i) {
        const i64 from_end = 9 - (i % 9);
        return i64{from_end <= counts[i / 9] ? values[offsets[(i / 9) + 1] - from_end] : -99};
      }));
}

TEST_CASE_METHOD(composed_sample, "bounds are found within a query's own segment") {
  const ints queries = random_values(3000, -55, 55, 3);
  const ints where = random_values(3000, 0, 899, 4);
  const auto wanted = to_device(queries);
  const auto segments = to_device(where);
  const auto check = [&](auto order) {
    for (i64 s = 0; s < 900; ++s) {
      std::sort(values.begin() + offsets[s], values.begin() + offsets[s + 1], order);
    }
    items = to_device(values);
    const auto bounds = [&](i64 i) {
      return std::equal_range(values.begin() + offsets[where[i]],
                              values.begin() + offsets[where[i] + 1], queries[i], order);
    };
    check_values(ext::make_lower_bound_iterator(items.begin(), runs, wanted.begin(),
                                                segments.begin(), order),
                 table(3000, [&](i64 i) { return i64{bounds(i).first - values.begin()}; }));
    check_values(ext::make_upper_bound_iterator(items.begin(), runs, wanted.begin(),
                                                segments.begin(), order),
                 table(3000, [&](i64 i) { return i64{bounds(i).second - values.begin()}; }));
  };
  check(ext::ascending);
  check(::cuda::std::greater<>{});
}

TEST_CASE("a search puts NaNs last, and may write over what it searches") {
  auto sorted = to_device<float>({1, 2, NAN, -0.0F, 3});
  const auto queries = to_device<float>({NAN, 2.5F, 0.0F, 9, 1});
  const auto where = to_device(ints{0, 0, 1, 1, 0});
  const auto runs = from_counts(ints{3, 2});
  thrust::copy_n(
      ext::make_lower_bound_iterator(sorted.begin(), runs, queries.begin(), where.begin()), 5,
      sorted.begin());
  CHECK(to_host(sorted) == std::vector<float>{2, 2, 3, 5, 0});
}

TEST_CASE("iterators that take items by position refuse offsets that start above 0") {
  const auto numbers = to_device(ints{2, 4});
  const auto runs = ext::segments_from_offsets(numbers.begin(), numbers.end());
  const auto first = numbers.begin();
  CHECK_THROWS_AS(ext::make_item_iterator(runs, weigh{}), std::invalid_argument);
  CHECK_THROWS_AS(ext::make_reversed_iterator(first, runs), std::invalid_argument);
  CHECK_THROWS_AS(ext::make_take_iterator(first, runs, first, runs), std::invalid_argument);
  CHECK_THROWS_AS(ext::make_lower_bound_iterator(first, runs, first, first), std::invalid_argument);
}

struct segment_only {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 /*position*/, i64 segment, i64 /*rank*/) const {
    return segment;
  }
};

struct add_segment {
  i64* sums;
  THRUST_EXT_HOST_DEVICE void operator()(i64 segment, i64 sum) const {
    sums[segment] += sum + segment;
  }
};

TEST_CASE("folds read and write iterators that are not dense") {
  for (const ints& counts : count_samples()) {
    composed_sample data(counts);
    const i64 n = data.n;
    CAPTURE(counts.size(), n);
    if (small_tests && n > 20000) {
      continue;
    }
    const auto reversed = ext::make_reversed_iterator(data.items.begin(), data.runs);
    const auto products =
        ext::make_map_iterator(::cuda::std::multiplies<>{}, data.items.begin(), reversed);
    // Each result passes through the output once.
    device<i64> sums(counts.size());
    ext::reduce_segments(products, data.runs,
                         thrust::make_tabulate_output_iterator(add_segment{raw(sums)}));
    longs expected = table(static_cast<i64>(counts.size()), [](i64 segment) { return segment; });
    ints suffixes = data.values;
    for (i64 i = n - 1; i >= 0; --i) {
      expected[data.ids[i]] += i64{data.values[i]} * data.values[data.mirror(i)];
      suffixes[i] += i + 1 < data.offsets[data.ids[i] + 1] ? suffixes[i + 1] : 0;
    }
    CHECK(first_difference(sums, expected) == nowhere);

    const auto ids = ext::make_item_iterator(data.runs, segment_only{});
    const auto rebuilt = ext::segments_from_sorted_ids(ids, ids + n, data.runs.segment_count());
    CHECK(first_difference(take(rebuilt.offsets(), rebuilt.segment_count() + 1), data.offsets) ==
          nowhere);

    // An unchecked scan takes a route of its own.

    device<double> reals(data.items);
    const auto backwards = ext::make_reversed_iterator(reals.begin(), data.runs);
    ext::inclusive_scan_segments(backwards, data.runs, backwards);
    CHECK(first_difference(reals, std::vector<double>(suffixes.begin(), suffixes.end())) ==
          nowhere);

    ext::inclusive_scan_segments(reversed, data.runs, reversed);
    CHECK(first_difference(data.items, suffixes) == nowhere);
  }
}

#ifndef __CUDACC__
TEST_CASE_METHOD(composed_sample, "a sort within segments computes each key once on the CPU") {
  std::atomic<i64> calls = 0;
  const auto keys = ext::make_map_iterator(
      [&](int x) {
        ++calls;
        return -x;
      },
      items.begin());
  device<int> found(n);
  ext::argsort_segments(keys, runs, found.begin());
  CHECK(calls == n);
  device<int> expected(n);
  ext::argsort_segments(items.begin(), runs, expected.begin(), ext::descending);
  CHECK(first_difference(found, to_host(expected)) == nowhere);
}
#endif

}  // namespace
}  // namespace test
