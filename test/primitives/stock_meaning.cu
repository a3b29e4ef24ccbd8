// Taking over a stock call must not change what it means. Each case runs on one of our iterators,
// and on the same iterator hidden from the takeover, where plain Thrust is the oracle.
#include "support.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

namespace users {

template <class Derived>
struct system : thrust::execution_policy<Derived> {};
struct open_policy : system<open_policy> {};
struct closed_policy : thrust::host_execution_policy<closed_policy> {};
struct device_policy : thrust::device_execution_policy<device_policy> {};

inline int own_calls = 0;

template <class Derived, class Input, class Output>
Output copy(system<Derived>& /*policy*/, Input /*first*/, Input /*last*/, Output out) {
  ++own_calls;
  return out;
}

template <class Input, class Output>
Output copy(const closed_policy& /*policy*/, Input /*first*/, Input /*last*/, Output out) {
  ++own_calls;
  return out;
}

}  // namespace users

namespace test {
namespace {

constexpr i64 item_count = 20000;

template <class Iterator>
auto hidden(Iterator ours) {
  return thrust::make_transform_iterator(ours, ext::detail::same_value{});
}

//! Transforms into `filler`s both ways, and returns the common result.
template <class Out, class Iterator, class Operation>
std::vector<Out> both_ways(Iterator first, Out filler, Operation operation) {
  auto ours = to_device(std::vector<Out>(item_count, filler));
  auto stock = ours;
  CHECK(takes_path("stock call", [&] {
    thrust::transform(thrust::device, first, first + item_count, raw(ours), operation);
  }));
  CHECK(!takes_path("stock call", [&] {
    thrust::transform(thrust::device, hidden(first), hidden(first) + item_count, raw(stock),
                      operation);
  }));
  CHECK(first_difference(ours, to_host(stock)) == nowhere);
  return to_host(ours);
}

struct derived_policy : decltype(thrust::host(std::allocator<char>())){
  derived_policy() : decltype(thrust::host(std::allocator<char>()))(std::allocator<char>()){}
};

TEST_CASE("only Thrust's own policies, and classes derived from them, are taken over") {
  ints values = {1, 2};
  ints out(4);
  const auto first = ext::make_repeat_iterator(values.begin(), 2);
  const auto is_taken = [&](const auto& policy) {
    return takes_path("stock call", [&] { thrust::copy(policy, first, first + 4, out.begin()); });
  };
  CHECK((!is_taken(users::open_policy{}) && !is_taken(users::closed_policy{})));
  CHECK((users::own_calls == 2 && out == ints(4, 0)));
  CHECK((is_taken(thrust::host) && is_taken(derived_policy()) && !is_taken(thrust::seq)));

  auto data = to_device(values);
  device<int> copied(4);
  const auto repeated = ext::make_repeat_iterator(data.begin(), 2);
  CHECK(!takes_path("stock call", [&] {
    thrust::copy(users::device_policy{}, repeated, repeated + 4, copied.begin());
  }));
  CHECK(to_host(copied) == ints{1, 1, 2, 2});
  CHECK(paths_of([&] { CHECK(thrust::reduce(repeated, repeated + 4) == 6); }).empty());
}

struct tagged {
  int value;
  int tag;

  THRUST_EXT_HOST_DEVICE tagged& operator=(int given) {
    value = given;
    return *this;
  }
};

TEST_CASE("an element's own assignment runs, and keeps what it leaves alone") {
  const auto values = to_device(random_values(item_count, 1, 99, 1));
  const auto first = ext::make_cycle_iterator(values.begin(), item_count);
  CHECK(both_ways(first, tagged{0, 7}, ::cuda::std::negate<>{})[item_count / 2].tag == 7);

  const auto expected =
      table(item_count, [source = to_host(values)](i64 i) { return tagged{source[i], 7}; });
  const auto check = [&](const auto& write) {
    auto out = to_device(std::vector<tagged>(item_count, {0, 7}));
    write(raw(out));
    CHECK(first_difference(out, expected) == nowhere);
  };
  const device<int> ones(item_count, 1);
  check([&](auto out) { thrust::copy_n(thrust::device, first, item_count, out); });
  check([&](auto out) {
    ext::expand(thrust::device, ones.begin(), ones.end(), values.begin(), out, out + item_count);
  });
  check([&](auto out) {
    ext::inclusive_scan_segments(thrust::device, values.begin(),
                                 ext::uniform_segments(item_count, 1), out, ::cuda::maximum<>{});
  });
  check([&](auto out) {
    ext::transform_with_row(thrust::device, values.begin(), ext::row_major(item_count, 1),
                            ones.begin(), out, ::cuda::std::multiplies<>{});
  });
}

template <class Real>
struct halve {
  static_assert(std::is_floating_point_v<Real>);
  THRUST_EXT_HOST_DEVICE Real operator()(const Real& value) const { return value / 2; }
};

struct by_qualifiers {
  THRUST_EXT_HOST_DEVICE int operator()(float& /*value*/) const { return 1; }
  THRUST_EXT_HOST_DEVICE int operator()(const float& /*value*/) const { return 2; }
};

struct not_const {
  const float factor;
  // NOLINTNEXTLINE(readability-make-member-function-const)
  THRUST_EXT_HOST_DEVICE float operator()(float value) { return value * factor; }
};

TEST_CASE("awkward function objects give what they give in Thrust") {
  const auto values = to_device(std::vector<float>{3, 5});
  const auto first = ext::make_cycle_iterator(values.begin(), 2);
  CHECK(both_ways(first, 0.0F, halve<float>{})[1] == 2.5F);
  CHECK(both_ways(first, 0, halve<double>{})[1] == 2);
  CHECK(both_ways(first, 0.0, not_const{2})[0] == 6);
#if !defined(__CUDACC__) || THRUST_VERSION < 300100
  CHECK(both_ways(first, 0, by_qualifiers{})[0] != 0);
#endif
}

struct count_calls {
  int calls = 0;
  int operator()(int /*value*/) { return calls++; }
};

TEST_CASE("a function object keeps its state throughout on the serial host") {
  const ints values = {0};
  const auto first = ext::make_repeat_iterator(values.begin(), item_count);
  ints out(item_count);
  thrust::transform(thrust::cpp::par, first, first + item_count, out.begin(), count_calls{});
  CHECK(out == table(item_count, [](i64 i) { return static_cast<int>(i); }));
}

TEST_CASE("an input whose elements are wider than its value type is not cut") {
  const auto values = to_device(std::vector<double>{3, 5});
  const thrust::transform_iterator<halve<double>, device<double>::const_iterator, double, int>
      halves(values.begin(), {});
  device<double> out(2);
  thrust::copy_n(halves, 2, ext::make_transpose_iterator(out.begin(), ext::row_major(1, 2)));
  CHECK(to_host(out) == std::vector<double>{1.5, 2.5});
}

}  // namespace
}  // namespace test
