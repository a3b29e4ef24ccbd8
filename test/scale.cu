// Inputs past 2^31 and 2^32 items, verified on the device. Each skips when memory is short.
#include "wrap_checks.h"

#include <thrust_ext/thrust_ext.h>

#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/tabulate.h>
#include <catch2/generators/catch_generators.hpp>

namespace test {
namespace {

using byte = std::uint8_t;
constexpr i64 past_31 = (i64{1} << 31) + 12345;
constexpr i64 past_32 = (i64{1} << 32) + 54321;

void need_memory(i64 bytes) {
  std::size_t available = 0;
  std::size_t total = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  ext::release_scratch();
  REQUIRE(cudaMemGetInfo(&available, &total) == cudaSuccess);
  if (static_cast<i64>(available) < bytes + (i64{1} << 30)) {
    SKIP("needs " << (bytes >> 30) + 2 << " GiB of device memory");
  }
}

template <class Function>
auto computed(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<i64>(0), function);
}

template <class Predicate>
i64 count_wrong(i64 n, Predicate is_wrong) {
  const thrust::counting_iterator<i64> zero(0);
  return thrust::count_if(thrust::device, zero, zero + n, is_wrong);
}

//! Below `modulus`, with no short period.
struct scrambled {
  unsigned modulus;
  __host__ __device__ byte operator()(i64 i) const {
    const std::uint64_t x = static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15U;
    return static_cast<byte>(static_cast<unsigned>(((x ^ (x >> 29)) * 0xbf58476d1ce4e5b9U) >> 32) %
                             modulus);
  }
};

//! 0, `length`, 0, `length`, ...
struct alternating {
  i64 length;
  __host__ __device__ i64 operator()(i64 i) const { return i % 2 * length; }
};

template <class Items, class Ids, class Ranks>
struct is_wrongly_expanded {
  Items items;
  Ids ids;
  Ranks ranks;
  i64 length;
  __device__ bool operator()(i64 i) const {
    const i64 segment = (i / length * 2) + 1;
    return items[i] != scrambled{251}(segment) || ids[i] != segment || ranks[i] != i % length;
  }
};

TEST_CASE("expansion past 32 bits", "[scale]") {
  const i64 length = GENERATE(i64{5}, i64{1000}, past_31);
  const i64 segments = 2 * (GENERATE(past_31, past_32) / length + 1);
  const i64 n = segments / 2 * length;
  need_memory((2 * n) + (16 * segments));
  const auto counts = computed(alternating{length});
  device<byte> out(n);
  CHECK(ext::expand(counts, counts + segments, computed(scrambled{251}), out.begin(), out.end()) -
            out.begin() ==
        n);

  const auto runs = ext::segments_from_counts(counts, counts + segments);
  const auto check = [&](auto items) {
    auto ids = ext::make_segment_id_iterator(runs);
    auto ranks = ext::make_segment_rank_iterator(runs);
    CHECK(count_wrong(n, is_wrongly_expanded<decltype(items), decltype(ids), decltype(ranks)>{
                             items, ids, ranks, length}) == 0);
  };
  check(raw(out));
  check(ext::make_expand_iterator(computed(scrambled{251}), runs));
}

template <class Ranks>
struct is_wrongly_counted {
  const byte* sums;
  Ranks ranks;
  __device__ bool operator()(i64 i) const { return sums[i] != static_cast<byte>(ranks[i] + 1); }
};

struct mark_rank {
  byte* out;
  __device__ void operator()(i64 position, i64 /*segment*/, i64 rank) const {
    out[position] = static_cast<byte>(rank + 1);
  }
};

TEST_CASE("copies, folds and rebuilt segments past 32 bits", "[scale]") {
  const i64 length = GENERATE(i64{100}, i64{1000}, past_32);
  const i64 segments = 2 * ((past_32 - 1) / length + 1);
  const i64 n = segments / 2 * length;
  need_memory((3 * n) + (64 * segments));
  const auto counts = computed(alternating{length});
  const auto runs = ext::segments_from_counts(counts, counts + segments);
  auto ids = ext::make_segment_id_iterator(runs);
  auto ranks = ext::make_segment_rank_iterator(runs);
  device<byte> out(n);
  thrust::copy_n(ext::make_expand_iterator(computed(scrambled{251}), runs), n, out.begin());
  CHECK(count_wrong(n, is_wrongly_expanded<byte*, decltype(ids), decltype(ranks)>{
                           raw(out), ids, ranks, length}) == 0);

  ext::for_each_item(runs, mark_rank{raw(out)});
  CHECK(count_wrong(n, is_wrongly_counted<decltype(ranks)>{raw(out), ranks}) == 0);
  thrust::fill(out.begin(), out.end(), 1);
  device<i64> results(segments);
  ext::reduce_segments(out.begin(), runs, results.begin());
  CHECK(thrust::equal(results.begin(), results.end(), counts));
  ext::inclusive_scan_segments(out.begin(), runs, out.begin(), ::cuda::std::plus<byte>{});
  CHECK(count_wrong(n, is_wrongly_counted<decltype(ranks)>{raw(out), ranks}) == 0);
  ext::argmax_segments(ranks, runs, results.begin());
  CHECK((results.back() == length - 1 && results.front() == -1));

  const auto again = ext::segments_from_sorted_ids(ids, ids + n, segments);
  CHECK(thrust::equal(again.counts(), again.counts() + segments, counts));
  CHECK(ext::segments_from_keys(ids, ids + n).segment_count() == segments / 2);
}

TEST_CASE("a sum of 32-bit items past 64 bits, and a transpose past 32", "[scale]") {
  need_memory(2 * past_32);
  const auto largest = ext::make_cycle_iterator(thrust::counting_iterator<unsigned>(UINT32_MAX), 1);
  device<std::uint64_t> sum(1);
  CHECK_THROWS_AS(ext::reduce_segments(largest, ext::uniform_segments(1, past_32), sum.begin()),
                  std::overflow_error);

  const auto shape = ext::row_major(65537, 65539);
  device<byte> out(shape.size());
  const auto transposed = ext::make_transpose_iterator(computed(scrambled{251}), shape);
  thrust::copy_n(transposed, shape.size(), out.begin());
  CHECK(thrust::equal(out.end() - past_31, out.end(), transposed + (shape.size() - past_31)));
  device<i64> sums(shape.columns());
  ext::reduce_columns(out.begin(), shape, sums.begin());
  CHECK(thrust::reduce(sums.begin(), sums.end()) == thrust::reduce(out.begin(), out.end(), i64{0}));
}

TEST_CASE("a scan in place of several batches is checked before any is written", "[scale]") {
  const i64 n = (i64{1} << 29) + 5;
  need_memory(10 * n);
  device<std::int8_t> items(n, 1);
  items[n - 1] = items[n - 2] = -100;
  CHECK_THROWS_AS(ext::wrap_scan(items.begin(), items.end(), items.begin(), 20),
                  std::overflow_error);
  CHECK(thrust::count(items.begin(), items.end(), 1) == n - 2);
  ext::wrap_scan(items.begin(), items.end() - 2, items.begin(), 20);
  CHECK(items[n - 3] == ((n - 3) % 20) + 1);
}

template <class Ids>
struct is_wrong_id {
  Ids ids;
  __device__ bool operator()(i64 i) const { return ids[i] != (2 * i) + 1; }
};

TEST_CASE("more than 2^32 segments", "[scale]") {
  need_memory(13 * past_32);
  const auto counts = computed(alternating{1});
  const auto runs = ext::segments_from_counts(counts, counts + past_32);
  auto ids = ext::make_segment_id_iterator(runs);
  CHECK(count_wrong(runs.item_count(), is_wrong_id<decltype(ids)>{ids}) == 0);
  device<byte> out(past_32 / 2);
  CHECK((ext::expand(counts, counts + past_32, computed(scrambled{251}), out.begin(), out.end()) ==
         out.end()));
  CHECK(out.back() == scrambled{251}(past_32 - 2));
}

template <class Rows, class Columns>
struct is_wrongly_broadcast {
  const byte* out;
  Rows lazy_row;
  Columns lazy_column;
  i64 width;
  __device__ bool operator()(i64 i) const {
    const byte row = scrambled{100}(i % width);
    const byte column = scrambled{100}(i / width);
    return out[i] != row + column || lazy_row[i] != row || lazy_column[i] != column;
  }
};

TEST_CASE("broadcast and its reduction past 32 bits", "[scale]") {
  const auto shape = ext::row_major(GENERATE(32769, 65537), 65539);
  need_memory(shape.size());
  const auto operand = computed(scrambled{100});
  device<byte> out(shape.size());
  ext::transform_with_row(out.begin(), shape, operand, out.begin(), ::cuda::std::plus<byte>{});
  ext::transform_with_column(out.begin(), shape, operand, out.begin(), ::cuda::std::plus<byte>{});
  auto rows = ext::make_row_broadcast_iterator(operand, shape);
  auto columns = ext::make_column_broadcast_iterator(operand, shape);
  CHECK(count_wrong(shape.size(), is_wrongly_broadcast<decltype(rows), decltype(columns)>{
                                      raw(out), rows, columns, 65539}) == 0);

  device<i64> sums(shape.rows());
  ext::reduce_rows(out.begin(), shape, sums.begin());
  const i64 of_row = thrust::reduce(operand, operand + 65539, i64{0});
  CHECK(first_difference(sums, table(shape.rows(), [&](i64 i) {
                           return of_row + (i64{65539} * scrambled{100}(i));
                         })) == nowhere);
}

//! If no step is wrong then, by induction, all sums are the loop's.
template <class Item, class Sum>
struct is_wrong_step {
  const Item* items;
  const Sum* sums;
  Sum threshold;
  __device__ bool operator()(i64 i) const {
    return sums[i] !=
           (i == 0 || sums[i - 1] + items[i] > threshold ? items[i] : sums[i - 1] + items[i]);
  }
};

template <class Item, class Sum>
void check_large_scan(i64 n, std::initializer_list<Sum> thresholds) {
  need_memory(n * static_cast<i64>(sizeof(Item) + sizeof(Sum) + 1));
  device<Item> items(computed(scrambled{10}), computed(scrambled{10}) + n);
  device<Sum> sums(n);
  for (const Sum threshold : thresholds) {
    CAPTURE(n, threshold);
    ext::wrap_scan(items.begin(), items.end(), sums.begin(), threshold);
    CHECK(count_wrong(n, is_wrong_step<Item, Sum>{raw(items), raw(sums), threshold}) == 0);
  }
}

TEST_CASE("wrap_scan with every level of its chain, and past 32 bits", "[scale]") {
  const i64 n = GENERATE(i64{40000000}, past_31, past_32);
  check_large_scan<byte, int>(n, {20, 60, 500, 2500, 30000, 1000000, 40000000, 2000000000});
  check_large_scan<float, float>(n, {70.5F});
}

// Only past 2^25 items does the window route leave out strips, once the chains after them merge.
TEST_CASE("strips before chains merge may hold anything", "[scale]") {
  const i64 n = (i64{1} << GENERATE(25, 26, 27)) + 777;
  need_memory(24 * n);
  device<int> items(n);
  device<int> sums(n);
  const auto check = [&](i64 first, const ints& patch, i64 carried = 0) {
    CAPTURE(n, first, patch.size(), carried);
    thrust::copy_n(computed(scrambled{10}), n, items.begin());
    thrust::copy(patch.begin(), patch.end(), items.begin() + first);
    ext::wrap_state<int> state{carried, 1};
    ext::wrap_scan(items.begin(), items.end(), sums.begin(), 20, state);
    items[0] += static_cast<int>(carried);
    CHECK(count_wrong(n, is_wrong_step<int, int>{raw(items), raw(sums), 20}) == 0);
  };
  check(0, {}, -50000);
  for (const i64 place : {0, 300, 511, 1100, 1500}) {
    const i64 first = (i64{2048} * 4097) + place;
    check(first, {-50000});
    for (const int length : {40, 150, 1400, 1500}) {
      check(first, ints(length, 0));
    }
    check(first, ints(9000, 3));
  }
}

//! Only past 2^21 items does a warp take chains through several cells.
TEST_CASE("bundles of chains follow every rule through a chunk", "[scale]") {
  const i64 n = (i64{1} << GENERATE(23, 26)) + 777;
  const ints digits = random_values(n, 0, 9, 1);
  const ints keys = random_keys(n, 400, 2);
  for (const int threshold : {20, 50, 130, 2500}) {
    check_segments(digits, ext::wrap_before(threshold));
    check_segments(digits, ext::wrap_after(threshold).max_items(600), keys);
  }
  for (const int length : {1, 7, 33, 767}) {
    check_segments(ints(n, 40000), ext::wrap_before(40000 * length));
    check_segments(digits, ext::wrap_before(INT64_MAX).max_items(length));
  }
}

struct at_most {
  i64 length;
  __device__ bool operator()(i64 first, i64 last) const { return last - first <= length; }
};

TEST_CASE("greedy segments past 32 bits", "[scale]") {
  need_memory(2 * past_32);
  for (const i64 length : {i64{1000}, i64{1} << 28, i64{2500000001}}) {
    const auto runs = ext::greedy_segments(past_32, at_most{length});
    CHECK(first_difference(offsets_in(runs),
                           table(::cuda::ceil_div(past_32, length) + 1,
                                 [&](i64 k) { return std::min(k * length, past_32); })) == nowhere);
  }
  const auto threes = ext::make_cycle_iterator(thrust::counting_iterator<int>(3), 1);
  const auto runs = ext::wrap_segments(threes, threes + 600000000, ext::wrap_padded(750000002));
  CHECK(take(runs.offsets(), 4) == longs{0, 250000000, 500000000, 600000000});
}

TEST_CASE("wrap_segments past 32 bits", "[scale]") {
  need_memory(2 * past_32);
  const auto ones = ext::make_cycle_iterator(thrust::counting_iterator<int>(1), 1);
  const auto runs = ext::wrap_segments(ones, ones + past_32, 1500000000);
  CHECK(take(runs.offsets(), 4) == longs{0, 1500000000, 3000000000, past_32});
}

//! Strictly increasing (key, index) pairs with indices in range are the stable order.
template <class Index>
struct is_out_of_order {
  const Index* order;
  i64 n;
  __device__ bool operator()(i64 i) const {
    const auto rank = [&](i64 k) {
      return (i64{scrambled{200}(order[k])} << 40) + static_cast<i64>(order[k]);
    };
    return static_cast<i64>(order[i]) >= n || (i > 0 && rank(i - 1) >= rank(i));
  }
};

template <class Index>
void check_large_argsort(i64 n) {
  need_memory(n * static_cast<i64>((3 * sizeof(Index)) + 9));
  device<Index> order(n);
  ext::argsort(computed(scrambled{200}), computed(scrambled{200}) + n, order.begin());
  CHECK(count_wrong(n, is_out_of_order<Index>{raw(order), n}) == 0);
}

TEST_CASE("argsort past 2^31 rows", "[scale]") {
  check_large_argsort<std::uint32_t>(past_31);
}
TEST_CASE("argsort past 2^32 rows", "[scale]") {
  check_large_argsort<std::uint64_t>(past_32);
}

struct falls_in_segment {
  const byte* keys;
  i64 length;
  __device__ bool operator()(i64 i) const { return i % length != 0 && keys[i] < keys[i - 1]; }
};

TEST_CASE("sorts in place past 2^32 rows", "[scale]") {
  const i64 length = GENERATE(i64{100}, i64{5000}, past_32);
  const ext::uniform_segments runs((past_32 + length - 1) / length, length);
  const i64 n = runs.item_count();
  need_memory(10 * n);
  device<byte> keys(computed(scrambled{200}), computed(scrambled{200}) + n);
  const i64 sum = thrust::reduce(keys.begin(), keys.end(), i64{0});
  ext::sort_segments(keys.begin(), runs);
  CHECK(count_wrong(n, falls_in_segment{raw(keys), length}) == 0);
  CHECK(thrust::reduce(keys.begin(), keys.end(), i64{0}) == sum);
}

TEST_CASE("top-k past 2^32 rows", "[scale]") {
  need_memory(past_32);
  device<i64> top(2);
  ext::top_k_segments(thrust::counting_iterator<i64>(0), ext::uniform_segments(1, past_32), 2,
                      top.begin());
  CHECK(to_host(top) == longs{past_32 - 1, past_32 - 2});
}

struct fails_to_rise {
  const i64* keys;
  __device__ bool operator()(i64 i) const { return keys[i] >= keys[i + 1]; }
};

struct scrambled_word {
  __device__ i64 operator()(i64 i) const {
    return static_cast<i64>(static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15U);
  }
};

TEST_CASE("keys that fill over a quarter of the device are sorted", "[scale]") {
  std::size_t available = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&available, &total) == cudaSuccess);
  const auto n = static_cast<i64>(total / 28);
  need_memory(18 * n);
  device<i64> keys(n);
  thrust::tabulate(keys.begin(), keys.end(), scrambled_word{});
  ext::soa_sort(keys.begin(), keys.end());
  CHECK(count_wrong(n - 1, fails_to_rise{raw(keys)}) == 0);
}

}  // namespace
}  // namespace test
