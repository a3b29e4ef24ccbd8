#include "harness.h"

#include <thrust_ext/sort.h>

#include <thrust/equal.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <array>

namespace bench {
namespace {

using word = std::uint32_t;
using column = device<word>;
constexpr i64 all_words = i64{1} << 32;

template <std::size_t Count>
auto stock_zip(std::array<column, Count>& columns) {
  return std::apply([](auto&... each) { return thrust::make_zip_iterator(each.begin()...); },
                    columns);
}

//! What no radix sort of these rows can beat: one sort of keys with indices, and two copies of the
//! rows.
void time_limit([[maybe_unused]] results& times, [[maybe_unused]] const column& keys,
                [[maybe_unused]] i64 row_bytes) {
#ifdef __CUDACC__
  column sorted(keys.size());
  column indices(keys.size());
  device<char> from(keys.size() * row_bytes);
  device<char> to(from.size());
  const double radix = times.time(
      "radix",
      [&] { thrust::stable_sort_by_key(pooled(), sorted.begin(), sorted.end(), indices.begin()); },
      [&] { sorted = keys; });
  const double copy = times.time("memcpy", [&] {
    check(cudaMemcpyAsync(raw(to), raw(from), from.size(), cudaMemcpyDefault));
  });
  times.note("floor", radix + (2 * copy));
#endif
}

template <std::size_t Count>
void time_values(results& times, i64 n, i64 range) {
  const auto unsorted = generate<word>(n, uniform{0, range - 1});
  column keys(n);
  std::array<column, Count> values;
  const auto reset = [&] {
    keys = unsorted;
    for (std::size_t c = 0; c < Count; ++c) {
      values[c].resize(n);
      thrust::transform(positions(), positions(n), values[c].begin(),
                        uniform{0, all_words - 1, c + 2});
    }
  };
  const auto ours = [&](const auto&... policy) {
    ext::soa_sort_by_key(policy..., keys.begin(), keys.end(), stock_zip(values));
  };

  column order(n);
  column spare(n);
  times.time(
      "gathers",
      [&] {
        thrust::sequence(pooled(), order.begin(), order.end());
        thrust::stable_sort_by_key(pooled(), keys.begin(), keys.end(), order.begin());
        for (column& each : values) {
          thrust::gather(pooled(), order.begin(), order.end(), each.begin(), spare.begin());
          each.swap(spare);
        }
      },
      reset);
  {
    const auto expected_keys = keys;
    const auto expected = values;
    reset();
    ours();
    require(keys == expected_keys && values == expected,
            "soa_sort_by_key differs from a stock sort");
  }
  times.time_ours(n, [&] { ours(pooled()); }, reset);
  times.time("default", [&] { ours(); }, reset);
  times.time(
      "zipped",
      [&] {
        if constexpr (Count == 1) {
          thrust::stable_sort_by_key(pooled(), keys.begin(), keys.end(), values[0].begin());
        } else {
          thrust::stable_sort_by_key(pooled(), keys.begin(), keys.end(), stock_zip(values));
        }
      },
      reset);
  time_limit(times, unsorted, 4 * (Count + 1));
}

//! With `distinct`, the leading key takes only that many values, spread over its whole range.
struct draw_key {
  i64 range;
  i64 distinct;
  std::uint64_t seed;

  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return uniform{0, range - 1, seed}(distinct == 0 ? i : uniform{1, distinct, 9}(i));
  }
};

void time_keys(results& times, i64 n, std::array<i64, 3> ranges, i64 distinct = 0) {
  const std::array<column, 3> unsorted = {generate<word>(n, draw_key{ranges[0], distinct, 1}),
                                          generate<word>(n, draw_key{ranges[1], 0, 2}),
                                          generate<word>(n, draw_key{ranges[2], 0, 3})};
  auto keys = unsorted;
  column order(n);
  column expected(n);
  const auto ours = [&](const auto&... policy) {
    ext::argsort(policy..., stock_zip(keys), stock_zip(keys) + n, order.begin());
  };
  times.time(
      "zipped",
      [&] {
        thrust::sequence(pooled(), expected.begin(), expected.end());
        thrust::stable_sort_by_key(pooled(), stock_zip(keys), stock_zip(keys) + n,
                                   expected.begin());
      },
      [&] { keys = unsorted; });
  keys = unsorted;
  ours();
  require(order == expected, "argsort differs from a stock sort");
  times.time_ours(n, [&] { ours(pooled()); });
  times.time("default", [&] { ours(); });
}

#ifdef __CUDACC__
struct record {
  word key;
  word rest[31];
};

struct record_at {
  __host__ __device__ record operator()(i64 i) const {
    record made{static_cast<word>(random_bits(i, 1)), {}};
    made.rest[30] = static_cast<word>(i);
    return made;
  }
};

struct by_field {
  __host__ __device__ word operator()(const record& row) const { return row.key; }
  __host__ __device__ bool operator()(const record& a, const record& b) const {
    return a.key < b.key;
  }
};

struct same_record {
  __host__ __device__ bool operator()(const record& a, const record& b) const {
    return a.key == b.key && a.rest[30] == b.rest[30];
  }
};

void time_structs(results& times, i64 n) {
  const auto unsorted = generate<record>(n, record_at{});
  auto rows = unsorted;
  const auto reset = [&] { thrust::copy(unsorted.begin(), unsorted.end(), rows.begin()); };
  const auto ours = [&](const auto&... policy) {
    ext::soa_sort_by(policy..., rows.begin(), rows.end(), by_field{});
  };
  times.time(
      "zipped", [&] { thrust::stable_sort(pooled(), rows.begin(), rows.end(), by_field{}); },
      reset);
  {
    const auto expected = rows;
    reset();
    ours();
    require(thrust::equal(rows.begin(), rows.end(), expected.begin(), same_record{}),
            "soa_sort_by differs from a stock sort");
  }
  times.time_ours(n, [&] { ours(pooled()); }, reset);
  times.time("default", [&] { ours(); }, reset);
  time_limit(times, generate<word>(n, uniform{0, all_words - 1}), sizeof(record));
}
#endif

void add_size(const std::string& size, i64 n) {
  const auto add_job = [&](const char* job, const std::function<void(results&)>& run) {
    add("sort_" + size + "/" + job, run);
  };
  add_job("8 columns", [=](results& times) { time_values<8>(times, n, all_words); });
  add_job("24-bit keys", [=](results& times) { time_keys(times, n, {100, 365, 200}); });
  add_job("47-bit keys", [=](results& times) { time_keys(times, n, {1000, 1000000, 86400}); });
  add_job("96-bit keys",
          [=](results& times) { time_keys(times, n, {all_words, all_words, all_words}); });
#ifdef __CUDACC__
  add_job("96-bit tied keys",
          [=](results& times) { time_keys(times, n, {all_words, all_words, all_words}, 1000); });
  add_job("1 column", [=](results& times) { time_values<1>(times, n, all_words); });
  add_job("3 columns", [=](results& times) { time_values<3>(times, n, all_words); });
  add_job("16 columns", [=](results& times) { time_values<16>(times, n, all_words); });
  add_job("16-bit key", [=](results& times) { time_values<1>(times, n, 1 << 16); });
  add_job("structs", [=](results& times) { time_structs(times, n); });
#endif
}

}  // namespace

void add_cases() {
#ifdef __CUDACC__
  for (const int shift : {10, 12, 14, 16, 18, 19, 20, 22, 24, 26}) {
    add_size("2^" + std::to_string(shift), i64{1} << shift);
  }
  add("sort_2^28/1 column", [](results& times) { time_values<1>(times, i64{1} << 28, all_words); });
  add("sort_2^28/24-bit keys",
      [](results& times) { time_keys(times, i64{1} << 28, {100, 365, 200}); });
  add("sort_10 * 2^26/24-bit keys",
      [](results& times) { time_keys(times, i64{10} << 26, {100, 365, 200}); });
#else
  add_size("2^24", i64{1} << 24);
#endif
}

}  // namespace bench
