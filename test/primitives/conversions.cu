// No number changes silently on its way into or out of a reduction, a scan or a padded iterator.
#include "fold_checks.h"

#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/scan_segments.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/zip.h>

#include <cmath>
#include <optional>

namespace test {
namespace {

namespace detail = ext::detail;
using i128 = __int128_t;
using exact = long double;  // holds every 64-bit integer

template <class Out, class T, class Operation>
std::vector<Out> scanned(const device<T>& items, Operation operation) {
  device<Out> out(items.size());
  ext::inclusive_scan_segments(items.begin(),
                               ext::uniform_segments(1, static_cast<i64>(items.size())),
                               out.begin(), operation);
  return to_host(out);
}

struct add_wide {
  THRUST_EXT_HOST_DEVICE i64 operator()(i64 a, i64 b) const { return a + b; }
};

TEST_CASE("a wide operation is never cut back to the items' type") {
  const device<int> items(20000, 2000000000);
  const auto sums = table(20000, [](i64 i) { return (i + 1) * 2000000000; });
  CHECK(scanned<i64>(items, ::cuda::std::plus<i64>{}) == sums);
  CHECK(scanned<i64>(items, add_wide{}) == sums);
  CHECK(scanned<int>(device<bool>(3, true), ::cuda::std::plus<int>{}) == ints{1, 2, 3});
  CHECK(message_of<std::overflow_error>([&] { scanned<int>(items, add_wide{}); }) ==
        "thrust_ext: the output type cannot hold the result at position 1: 4000000000");
  CHECK(reduced<int>(ints{-1, -1}, 0, ::cuda::std::plus<unsigned>{}) == -2);
}

TEST_CASE("a floating init never rounds an integer item") {
  const i64 time = 1700000000123456789;
  CHECK(reduced<i64>(longs{time + 1, time}, INFINITY, ::cuda::minimum<>{}) == time);
  CHECK(reduced<i64>(longs{time, 2}, 1.0) == time + 3);
  CHECK(reduced<i64>(longs{time}, 1.0, add_wide{}) == time + 1);
  CHECK_THROWS_AS(reduced<i64>(longs{time, 2}, 0.5), std::overflow_error);
  CHECK_THROWS_AS(reduced<i64>(longs{time}, 0.5, add_wide{}), std::invalid_argument);
}

TEST_CASE("a minimum or maximum that the output cannot hold is refused") {
  CHECK(message_of<std::overflow_error>([] {
          reduced<int>(longs{3000000000, 5}, 0, ::cuda::maximum<>{});
        }) == "thrust_ext: the output type cannot hold the maximum at position 0: 3000000000");
  CHECK(message_of<std::overflow_error>([] {
          reduced<int>(ints{}, INFINITY, ::cuda::minimum<>{});
        }) == "thrust_ext: the output type cannot hold the minimum at position 0: inf");
  CHECK(reduced<int>(ints{4, 3}, INFINITY, ::cuda::minimum<>{}) == 3);
  auto matrix = to_device(longs{1, 2, 3, 3000000000});
  device<int> out(2);
  CHECK_THROWS_AS(ext::reduce_columns(matrix.begin(), ext::row_major(2, 2), out.begin(), 0,
                                      ::cuda::maximum<>{}),
                  std::overflow_error);
}

TEST_CASE("sums of 128-bit integers are exact, or refused") {
  const i128 large = i128{1} << 126;
  CHECK_THROWS_AS(reduced<i128>(std::vector<i128>(4, large)), std::overflow_error);
  CHECK((reduced<i128>(join<i128>(
             {std::vector<i128>(9000, large), {7}, std::vector<i128>(9000, -large)})) == 7));
}

TEST_CASE("narrow items are scanned into the widest output") {
  const auto sums = scanned<i128>(device<std::int16_t>(20000, -30000), ::cuda::std::plus<>{});
  CHECK(first_difference(sums, table(20000, [](i64 i) { return i128{i + 1} * -30000; })) ==
        nowhere);
}

TEST_CASE("a fill that integer items cannot hold is refused") {
  auto items = to_device(std::vector<std::uint16_t>{7, 8});
  const ext::uniform_segments runs(1, 2);
  CHECK(message_of<std::invalid_argument>(
            [&] { ext::make_padded_iterator(items.begin(), runs, 3, -100); }) ==
        "thrust_ext: the items' type cannot hold the fill, -100; widen the items with a transform "
        "iterator");
  CHECK_THROWS_AS(ext::make_padded_iterator(items.begin(), runs, 3, 0.5), std::invalid_argument);
  CHECK_THROWS_AS(ext::make_padded_iterator(items.begin(), runs, 3, -INFINITY),
                  std::invalid_argument);
  CHECK_THROWS_AS(ext::make_padded_iterator(ext::zip(items, items).begin(), runs, 3,
                                            ::cuda::std::make_tuple(0, -1)),
                  std::invalid_argument);
  CHECK(ext::make_padded_iterator(items.begin(), runs, 3, 65535.0)[2] == 65535);
  CHECK(ext::make_padded_iterator(items.begin(), runs, 3, items[1])[2] == 8);
  CHECK(ext::make_padded_iterator(items.begin(), runs, 3, {})[2] == 0);
}

// The cross product runs each fold and its sink in a plain loop. They hold all the arithmetic, and
// the kernels would take minutes to compile.

template <class... Types>
struct each_of {
  template <class Visit>
  static void visit(const Visit& visit) {
    (visit(Types{}), ...);
  }
};

//! Small numbers and those at the ends of the type. Floats are quarters, which add up exactly.
template <class T>
T draw(std::mt19937_64& engine, bool is_init) {
  using limits = std::numeric_limits<T>;
  const auto small = static_cast<int>(engine() % 9);
  const auto kind = engine() % 4;
  if constexpr (std::is_floating_point_v<T>) {
    const T magnitude =
        is_init && kind == 0 ? limits::infinity() : static_cast<T>(small) / (kind == 1 ? 4 : 1);
    return engine() % 2 == 0 ? magnitude : -magnitude;
  } else {
    return static_cast<T>(kind == 0   ? limits::max() - small
                          : kind == 1 ? limits::min() + small
                                      : small);
  }
}

//! The user's own maximum, in a type that holds every integer here.
struct larger_wide {
  i128 operator()(i128 a, i128 b) const { return std::max(a, b); }
};

enum class folding : std::uint8_t { sum, maximum, minimum };

//! The true result, and whether it is a whole number that a `long double` holds.
std::pair<exact, bool> true_result(folding kind, exact init, const std::vector<exact>& items) {
  exact result = init;
  i128 quarters = std::isinf(init) ? 0 : static_cast<i128>(4 * init);
  for (const exact item : items) {
    result = kind == folding::maximum ? std::max(result, item) : std::min(result, item);
    quarters += static_cast<i128>(4 * item);
  }
  if (kind == folding::sum) {
    return std::isinf(init) ? std::pair(init, false)
                            : std::pair(static_cast<exact>(quarters) / 4, quarters % 4 == 0);
  }
  return {result, !std::isinf(result) && result == std::trunc(result)};
}

template <class Out>
void check_result(folding kind, exact init, const std::vector<exact>& items,
                  const std::optional<Out>& found, bool was_feared) {
  const auto [result, is_whole] = true_result(kind, init, items);
  CAPTURE(static_cast<int>(kind), init, items, result, sizeof(Out));
  if constexpr (std::is_floating_point_v<Out>) {
    CHECK((found == static_cast<Out>(result) ||
           std::abs(found.value_or(NAN) - result) <= std::abs(result) * 0x1p-52));
  } else if (is_whole && result >= std::numeric_limits<Out>::min() &&
             result <= std::numeric_limits<Out>::max()) {
    CHECK(found == static_cast<Out>(result));
  } else {
    CHECK((!found && was_feared));
  }
}

template <class Item, class Init, class Out, class Operation>
void check_fold(folding kind, Operation operation) {
  std::mt19937_64 engine(sizeof(Item) + (16 * sizeof(Init)));
  for (int round = 0; round < 100; ++round) {
    // Floats are summed with rounding, which a large init would bring in.
    const auto init =
        kind == folding::sum && std::is_floating_point_v<Item> ? Init{3} : draw<Init>(engine, true);
    detail::fault_guard guard{};
    detail::fault unfit;
    using fold_type = decltype(detail::make_fold<Item, Out*>(init, operation));
    Out out{};
    const detail::fold_sink<fold_type, Out*> sink{
        detail::make_fold<Item, Out*>(init, operation), &out, {&guard, &unfit}};
    std::vector<exact> items;
    typename fold_type::carry carry{};
    for (int k = 0; k < round % 4; ++k) {
      const auto item = draw<Item>(engine, false);
      const auto lifted = sink.fold.widen(sink.fold.lift(item));
      carry = k == 0 ? lifted : sink.fold.join(carry, lifted);
      items.push_back(item);
    }
    sink.put(0, items.empty() ? sink.fold.empty() : sink.fold.finish(carry));
    check_result(kind, init, items,
                 unfit.kind != detail::fault_kind::none ? std::nullopt : std::optional(out),
                 sink.may_overflow({round % 4, items.empty()}));
  }
}

TEST_CASE("every mix of item, init, operation and output gives the true result, or is refused") {
  each_of<std::int8_t, std::uint32_t, i64, std::uint64_t, float>::visit([](auto item) {
    each_of<int, std::uint64_t, float, double>::visit([](auto init) {
      each_of<std::uint8_t, int, i64, std::uint64_t, double>::visit([](auto out) {
        using item_type = decltype(item);
        using init_type = decltype(init);
        using out_type = decltype(out);
        check_fold<item_type, init_type, out_type>(folding::sum, ::cuda::std::plus<>{});
        check_fold<item_type, init_type, out_type>(folding::maximum, ::cuda::maximum<>{});
        check_fold<item_type, init_type, out_type>(folding::minimum, ::cuda::minimum<item_type>{});
        if constexpr (std::is_integral_v<item_type> && std::is_integral_v<init_type>) {
          check_fold<item_type, init_type, out_type>(folding::maximum, larger_wide{});
        }
      });
    });
  });
}

}  // namespace
}  // namespace test
