#include "support.h"

#include <thrust_ext/member_iterator.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/zip.h>

#include <thrust/for_each.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reverse.h>
#include <thrust/sort.h>
#include <thrust/swap.h>
#include <thrust/transform.h>
#include <thrust/unique.h>
#include <catch2/catch_template_test_macros.hpp>
#if __cplusplus >= 202002L
#include <span>
#endif

namespace test {
namespace {

template <class Vector>
ints items(const Vector& values) {
  const thrust::host_vector<int> copy = values;
  return {copy.begin(), copy.end()};
}

template <class Vector>
Vector make(const ints& values) {
  return Vector(values.begin(), values.end());
}

struct add_first_to_second {
  template <class Row>
  THRUST_EXT_HOST_DEVICE void operator()(Row row) const {
    ::cuda::std::get<1>(row) += ::cuda::std::get<0>(row);
  }
};

struct swapped {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<int, int> operator()(
      const ::cuda::std::tuple<int, int>& row) const {
    return {::cuda::std::get<1>(row), ::cuda::std::get<0>(row)};
  }
};

TEMPLATE_TEST_CASE("a zip works in the stock algorithms that swap and copy", "",
                   thrust::host_vector<int>, device<int>) {
  auto x = make<TestType>({1, 2, 3, 4});
  auto y = make<TestType>({10, 20, 30, 40});
  auto u = make<TestType>({5, 5, 7, 7});
  auto v = make<TestType>({6, 6, 8, 9});
  const auto ours = ext::zip(x, y);
  const auto other = ext::zip(u, v);
  const auto stock = thrust::make_zip_iterator(u.begin(), v.begin());

  SECTION("reverse") {
    thrust::reverse(ours.begin(), ours.end());
    CHECK(items(x) == ints{4, 3, 2, 1});
    CHECK(items(y) == ints{40, 30, 20, 10});
  }
  SECTION("reverse inside a stock zip") {
    const auto outer = thrust::make_zip_iterator(ours.begin(), v.begin());
    thrust::reverse(outer, outer + 4);
    CHECK(items(y) == ints{40, 30, 20, 10});
    CHECK(items(v) == ints{9, 8, 6, 6});
  }
  SECTION("swap_ranges") {
    thrust::swap_ranges(ours.begin(), ours.end(), other.begin());
    CHECK(items(x) == ints{5, 5, 7, 7});
    CHECK(items(v) == ints{10, 20, 30, 40});
    thrust::swap_ranges(ours.begin(), ours.end(), stock);
    CHECK(items(x) == ints{1, 2, 3, 4});
    CHECK(items(v) == ints{6, 6, 8, 9});
  }
  SECTION("descending sort_by_key") {
    auto keys = make<TestType>({2, 4, 1, 3});
    thrust::sort_by_key(keys.begin(), keys.end(), ours.begin(), ::cuda::std::greater<int>{});
    CHECK(items(x) == ints{2, 4, 1, 3});
    CHECK(items(y) == ints{20, 40, 10, 30});
  }
  SECTION("unique") {
    CHECK(thrust::unique(other.begin(), other.end()) - other.begin() == 3);
    v.resize(3);
    CHECK(items(v) == ints{6, 8, 9});
  }
  SECTION("copy between ours and stock") {
    thrust::copy(ours.begin(), ours.begin() + 2, stock);
    thrust::copy(stock + 2, stock + 4, ours.begin() + 2);
    thrust::copy_n(other.begin(), 1, ours.begin() + 1);
    CHECK(items(y) == ints{10, 10, 8, 9});
    CHECK(items(u) == ints{1, 2, 7, 7});
  }
  SECTION("for_each and transform") {
    thrust::for_each(ours.begin(), ours.end(), add_first_to_second{});
    thrust::transform(ours.begin(), ours.end(), other.begin(), swapped{});
    CHECK(items(u) == ints{11, 22, 33, 44});
    CHECK(items(v) == ints{1, 2, 3, 4});
  }
  SECTION("rows on the host") {
    ours[0] = ::cuda::std::make_tuple(7, 8);
    ours[1] = ours[0];
    const ::cuda::std::tuple<int, int> row = ours[1];
    CHECK((row == ::cuda::std::make_tuple(7, 8)));
    auto [first, second] = ours[2];
    first = second;
    CHECK(items(x) == ints{7, 7, 30, 4});
  }
}

TEST_CASE("columns of unequal length are refused") {
  ints three(3);
  ints four(4);
  CHECK(message_of<std::invalid_argument>([&] { ext::zip(three, three, four); }) ==
        "thrust_ext: column 2 of a zip has 4 rows, but column 0 has 3");
}

struct particle {
  int id;
  float mass;
};

struct numbered_particle {
  THRUST_EXT_HOST_DEVICE particle operator()(int i) const {
    return {i, 0.5F * static_cast<float>(i)};
  }
};

TEST_CASE("members are columns of an array of structs") {
  const auto computed =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), numbered_particle{});
  CHECK(take(ext::make_member_iterator(computed, &particle::id), 3) == ints{0, 1, 2});

  device<particle> particles(computed, computed + 3);
  const auto ids = ext::make_member_iterator(particles.begin(), &particle::id);
  thrust::reverse(ids, ids + 3);
  ids[1] = 9;
  CHECK(take(ids, 3) == ints{2, 9, 0});
  CHECK(static_cast<float>(ext::make_member_iterator(particles.cbegin(), &particle::mass)[2]) ==
        1.0);
  STATIC_CHECK(!ext::detail::is_writable_v<decltype(ext::make_member_iterator(particles.cbegin(),
                                                                              &particle::id))>);

  auto on_host = to_host(particles);
  *ext::make_member_iterator(on_host.begin(), &particle::mass) = 4;
  CHECK(on_host[0].mass == 4);
}

TEST_CASE("copying rows leaves their source as it was") {
  const std::vector<std::string> words = {std::string(40, 'a'), std::string(40, 'b')};
  auto from = words;
  std::vector<std::string> to(2);
  ints numbers(2);
  ints others(2);
  const auto ours = ext::zip(from, numbers);
  const auto check = [&](const auto& copy) {
    to.assign(2, "");
    copy(ext::zip(to, others).begin());
    CHECK((from == words && to == words));
  };
  check([&](auto out) { thrust::copy(ours.begin(), ours.end(), out); });
  check([&](auto out) { thrust::copy(thrust::seq, ours.begin(), ours.end(), out); });
#if !defined(__NVCC__) || THRUST_VERSION >= 300000  // nvcc warns of strings in the older zip
  const auto stock = thrust::make_zip_iterator(from.begin(), numbers.begin());
  check([&](auto out) { thrust::copy(stock, stock + 2, out); });
  check([&](auto out) { std::copy(stock, stock + 2, out); });
  const auto stock_out = [&] { return thrust::make_zip_iterator(to.begin(), others.begin()); };
  check([&](auto) { thrust::copy(ours.begin(), ours.end(), stock_out()); });
  check([&](auto) { std::copy(ours.begin(), ours.end(), stock_out()); });
#endif
}

TEST_CASE("a zip takes temporary spans, and outlives them") {
  ints a = {1, 2};
  const ints b = {3, 4};
  const auto rows = ext::zip(::cuda::std::span<int>(a.data(), 2), b);
  ::cuda::std::get<0>(rows[1]) = ::cuda::std::get<1>(rows[0]);
  CHECK(a == ints{1, 3});
#if __cplusplus >= 202002L
  using rows_type = decltype(ext::zip(std::span(a), std::span(b)));
  STATIC_CHECK((std::ranges::view<rows_type> && std::ranges::borrowed_range<rows_type>));
  const ext::uniform_segments twice(2, 2);
  const auto three = std::ranges::find(ext::expanded(a.begin(), twice), 3);
  CHECK(three - ext::expanded(a.begin(), twice).begin() == 2);
  CHECK((ext::expanded(b.begin(), twice) | std::views::drop(3)).front() == 4);
#endif
}

}  // namespace
}  // namespace test
