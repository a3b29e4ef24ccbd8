// The arithmetic of sums, `init` and extremes, which every reduction and scan shares.
#include "fold_checks.h"

#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/scan_segments.h>
#include <thrust_ext/wrap_scan.h>

#include <thrust/iterator/transform_output_iterator.h>
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <cmath>

namespace test {
namespace {

TEST_CASE("integers are summed as mathematical numbers") {
  constexpr std::uint64_t half_range = std::uint64_t{1} << 63;
  CHECK((reduced<__uint128_t>(std::vector{half_range, half_range}) == __uint128_t{1} << 64));
  CHECK(reduced<int>(ints{2000000000, 2000000000, -2000000000}) == 2000000000);
  CHECK(message_of<std::overflow_error>([] { reduced<int>(ints{2000000000, 2000000000}); }) ==
        "thrust_ext: the output type cannot hold the sum at position 0: 4000000000");
  CHECK_THROWS_AS(reduced<int>(ints{}, 5000000000), std::overflow_error);
  CHECK_THROWS_AS(reduced<int>(std::vector{0.25F, 0.25F}), std::overflow_error);
  // An unsigned `plus` is the user's own operation, and wraps around.
  CHECK(reduced<unsigned>(std::vector{UINT32_MAX, 2U}, 0U, ::cuda::std::plus<unsigned>{}) == 1);
}

TEST_CASE("the first sum that does not fit is named, and an input under the output is kept") {
  ints items(60000, 1);
  items[50001] = items[30002] = INT32_MAX;
  auto data = to_device(items);
  CHECK(message_of<std::overflow_error>([&] {
          ext::reduce_rows(data.begin(), ext::row_major(20000, 3), data.begin());
        }) == "thrust_ext: the output type cannot hold the sum at position 10000: 2147483649");
  CHECK(message_of<std::overflow_error>([&] {
          ext::reduce_columns(data.begin(), ext::row_major(15000, 4), data.begin());
        }) == "thrust_ext: the output type cannot hold the sum at position 1: 2147498646");
  CHECK(first_difference(data, items) == nowhere);
}

TEST_CASE("init never narrows the items") {
  const ::cuda::maximum<> larger;
  CHECK(reduced<float>(std::vector{0.5F, 0.75F}, -1, larger) == 0.75F);
  CHECK(reduced<i64>(longs{5000000000}, -1, larger) == 5000000000);
  CHECK(reduced<i64>(std::vector{4000000000U}, -1, larger) == 4000000000);
  CHECK(reduced<float>(std::vector{0.5F, 0.75F}, 0) == 1.25F);
  CHECK(reduced<float>(std::vector{0.5F, 0.5F}, 1, ::cuda::std::multiplies<>{}) == 0.25F);
}

TEST_CASE("minimum and maximum give NaN wherever one is") {
  for (const i64 n : {3, 40000}) {
    for (const i64 place : {i64{0}, i64{1}, n - 1}) {
      auto items = random_values(n, 4.0F, 9.0F, 1);
      items[place] = std::nanf("");
      CHECK(std::isnan(reduced<float>(items, -HUGE_VALF, ::cuda::maximum<float>{})));
      CHECK(std::isnan(reduced<double>(std::vector<double>(items.begin(), items.end()), HUGE_VAL,
                                       ::cuda::minimum<>{})));
    }
  }
}

TEST_CASE("long float sums stay within their bound, and repeat bit for bit") {
  const i64 n = small_tests ? 100000 : 1000000;
  const std::vector<float> tenths(n, 0.1F);
  const double sum = static_cast<double>(n) / 10;
  CHECK(std::abs(reduced<float>(tenths) - sum) < sum * 1e-5);

  const auto matrix = to_device(tenths);
  device<float> out(n);
  ext::reduce_columns(matrix.begin(), ext::row_major(n / 4, 4), out.begin());
  CHECK(std::abs((4 * out[3]) - sum) < sum * 1e-5);

  const auto items = to_device(random_values(n, -1.0F, 1.0F, 2));
  const auto scan = [&] {
    ext::inclusive_scan_segments(items.begin(), ext::uniform_segments(2, n / 2), out.begin());
    return to_host(out);
  };
  CHECK(first_difference(scan(), scan()) == nowhere);
}

struct hundredth {
  THRUST_EXT_HOST_DEVICE std::uint8_t operator()(i64 sum) const {
    return static_cast<std::uint8_t>(sum / 100);
  }
};

struct is_above_ten {
  THRUST_EXT_HOST_DEVICE bool operator()(i64 sum) const { return sum > 10; }
};

TEST_CASE("an output that transforms gets the wide sum") {
  const device<std::uint8_t> bytes(100, 200);
  device<std::uint8_t> mean(1);
  ext::reduce_segments(bytes.begin(), ext::uniform_segments(1, 100),
                       thrust::make_transform_output_iterator(mean.begin(), hundredth{}));
  CHECK(mean[0] == 200);

  const auto sizes = to_device(ints{7, 6, 2});
  device<bool> flags(3);
  ext::wrap_scan(sizes.begin(), sizes.end(),
                 thrust::make_transform_output_iterator(flags.begin(), is_above_ten{}), 20);
  CHECK((!flags[0] && flags[1] && flags[2]));
}

#ifdef __CUDACC__
TEST_CASE("half types are summed in float, and rounded once") {
  CHECK(reduced<float>(std::vector<__nv_bfloat16>(1000, 1.0F)) == 1000);
  CHECK(static_cast<float>(reduced<__half>(std::vector<__half>{40000.0F, 40000.0F, -40000.0F})) ==
        40000);

  const auto ones = to_device(std::vector<__nv_bfloat16>(8000, 1.0F));
  device<float> sums(8);
  ext::reduce_rows(ones.begin(), ext::row_major(8, 1000), sums.begin());
  CHECK(to_host(sums) == std::vector<float>(8, 1000));
  ext::reduce_columns(ones.begin(), ext::row_major(1000, 8), sums.begin());
  CHECK(to_host(sums) == std::vector<float>(8, 1000));
}

TEST_CASE("a wrap-around scan into a half type takes exactly the sums that it can hold") {
  for (const i64 n : {2, 20000}) {
    std::vector<float> items(n, 0);
    items[0] = 2048;
    items.back() = 2;
    auto data = to_device(items);
    device<__half> out(n);
    ext::wrap_scan(data.begin(), data.end(), out.begin(), 5000);
    CHECK(static_cast<float>(to_host(out).back()) == 2050);
    data.back() = 1;
    CHECK_THROWS_AS(ext::wrap_scan(data.begin(), data.end(), out.begin(), 5000),
                    std::overflow_error);
  }
}
#endif

}  // namespace
}  // namespace test
