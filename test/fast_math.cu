// Built with --use_fast_math or -ffast-math. The expected results come from integer arithmetic and
// bit patterns, which those flags leave alone.
#include "wrap_checks.h"

#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/sort.h>

#include <thrust/iterator/transform_iterator.h>

namespace test {
namespace {

using words = std::vector<std::uint32_t>;

struct as_float {
  THRUST_EXT_HOST_DEVICE float operator()(std::uint32_t bits) const {
    return ::cuda::std::bit_cast<float>(bits);
  }
};

struct square {
  THRUST_EXT_HOST_DEVICE float operator()(float x) const { return x * x; }
};

template <class Items>
words scan_bits(Items first, i64 n, float threshold) {
  device<float> out(n);
  ext::wrap_scan(first, first + n, out.begin(), threshold);
  const auto sums = to_host(out);
  return table(n, [&](i64 i) { return ::cuda::std::bit_cast<std::uint32_t>(sums[i]); });
}

words scan_bits(const words& items, std::uint32_t threshold) {
  const auto input =
      to_device(table(static_cast<i64>(items.size()), [&](i64 i) { return as_float{}(items[i]); }));
  return scan_bits(input.begin(), static_cast<i64>(items.size()), as_float{}(threshold));
}

TEST_CASE("fast math does not flush denormal sums") {
  // Denormals add exactly as their bit patterns do.
  for (const i64 n : {500, 40000}) {
    for (const std::uint32_t threshold : {40U, 20000U}) {
      const words items = random_values<std::uint32_t>(n, 0, 9, 1);
      CHECK(first_difference(scan_bits(items, threshold),
                             wrap_loop<std::uint32_t>(items, ext::wrap_before(threshold)).sums) ==
            nowhere);
    }
  }
}

TEST_CASE("fast math keeps a first -0, and does not make a NaN wrap") {
  constexpr std::uint32_t one = 0x3f800000;
  constexpr std::uint32_t minus_zero = 0x80000000;
  const words sums = scan_bits({minus_zero, 0x7fc00000, one, one}, one);
  CHECK(sums[0] == minus_zero);
  CHECK((sums[3] & ~minus_zero) > 0x7f800000U);
}

TEST_CASE("a multiply in the input iterator is not fused into the sum") {
  for (const i64 n : {500, 40000}) {
    const auto roots = to_device(random_values(n, 0.0F, 1.0F, 2));
    const auto squares = thrust::make_transform_iterator(roots.begin(), square{});
    const auto stored = to_device(take(squares, n));
    CHECK(first_difference(scan_bits(squares, n, 9.0F), scan_bits(stored.begin(), n, 9.0F)) ==
          nowhere);
  }
}

TEST_CASE("fast math does not change the sort order") {
  const as_float number;
  CHECK(ext::ascending(number(1), number(2)));
  CHECK(ext::descending(number(0xff800000), number(0xffc00000)));
  CHECK(!ext::ascending(number(0x80000000), number(0)));
  auto keys = to_device(std::vector<float>{number(0xffc00000), number(2), number(1), number(0)});
  ext::soa_sort(keys.begin(), keys.end());
  CHECK(first_difference(keys, {number(0), number(1), number(2), number(0xffc00000)}) == nowhere);
}

TEST_CASE("fast math does not merge denormal keys, nor NaN keys") {
  const auto keys =
      to_device(table(40, [](i64 i) { return as_float{}(i % 4 < 2 ? 1 + (i % 4) : 0x7fc00000); }));
  const device<int> ones(40, 1);
  device<int> sums(40);
  ext::wrap_scan_by_key(keys.begin(), keys.end(), ones.begin(), sums.begin(), 100);
  CHECK(to_host(sums) == ints(40, 1));
  CHECK(ext::segments_from_keys(keys.begin(), keys.end()).segment_count() == 30);
}

TEST_CASE("fast math does not hide a NaN from a maximum") {
  auto items = to_device(std::vector<float>{4, as_float{}(0x7fc00000), 9});
  device<int> rank(1);
  ext::argmax_segments(items.begin(), ext::uniform_segments(1, 3), rank.begin());
  CHECK(rank[0] == 1);
  ext::reduce_segments(items.begin(), ext::uniform_segments(1, 3), items.begin(), 0.0F,
                       ::cuda::maximum<>{});
  CHECK(ext::detail::is_nan(to_host(items)[0]));
}

}  // namespace
}  // namespace test
