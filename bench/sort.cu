// The sorts and `soa_permute`. A large sort has a quarter of the large size, in rows.
#include "iterators.h"

#include <thrust_ext/nosync.h>
#include <thrust_ext/permute.h>
#include <thrust_ext/sort.h>

#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#endif

#include <array>

namespace bench {
namespace {

using word = std::uint32_t;
using column = device<word>;
constexpr i64 all_words = i64{1} << 32;

i64 rows_of(row& found) {
  const i64 n = found.n > 20000000 ? found.n / 4 : found.n;
  found.fact("items", n);
  return n;
}

template <std::size_t Count>
auto stock_zip(std::array<column, Count>& columns) {
  if constexpr (Count == 1) {
    return columns[0].begin();
  } else {
    return std::apply([](auto&... each) { return thrust::make_zip_iterator(each.begin()...); },
                      columns);
  }
}

template <std::size_t Count>
void refill(std::array<column, Count>& columns, i64 n) {
  for (std::size_t c = 0; c < Count; ++c) {
    columns[c].resize(n);
    thrust::tabulate(columns[c].begin(), columns[c].end(), uniform(0, all_words - 1, c + 2));
  }
}

template <std::size_t Count>
void gather_columns(const column& permutation, std::array<column, Count>& columns, column& spare) {
  for (column& each : columns) {
    thrust::gather(stock(), permutation.begin(), permutation.end(), each.begin(), spare.begin());
    each.swap(spare);
  }
}

//! As `bits`: 13 bits of tile above a `float` depth, as renderers sort them.
constexpr int tile_and_depth = 45;

//! Numbers of `bits` bits, or for floating-point keys a bell shape.
template <class Key>
struct random_key {
  int bits;
  uniform numbers{0, all_words - 1};

  THRUST_EXT_HOST_DEVICE Key operator()(i64 i) const {
    const std::uint64_t drawn = random_bits(i, numbers.seed);
    if constexpr (std::is_floating_point_v<Key>) {
      return static_cast<Key>(
          static_cast<double>(numbers(i * 3) + numbers((i * 3) + 1) + numbers((i * 3) + 2)) *
              0x1p-32 -
          1.5);
    } else if (bits == tile_and_depth) {
      const float depth = 0.2F + (static_cast<float>(drawn & 0xffffff) * 0x1p-24F * 100);
      return static_cast<Key>((drawn >> 51 << 32) | ::cuda::std::bit_cast<word>(depth));
    } else {
      // On the CPU systems, CCCL 3.0's own sort puts negative `int` keys last.
      return static_cast<Key>(drawn >> (64 - bits + (on_gpu || bits != 32 ? 0 : 1)));
    }
  }
};

template <class Key, std::size_t Count, int Bits = 8 * sizeof(Key), bool Nosync = false>
void time_by_key(row& found) {
  const i64 n = rows_of(found);
  found.fact("columns", Count);
  found.fact("bits", Bits);
  device<Key> keys(n);
  std::array<column, Count> values;
  const auto reset = [&] {
    thrust::tabulate(keys.begin(), keys.end(), random_key<Key>{Bits});
    refill(values, n);
  };
  if constexpr (Count <= 3) {
    found.peer(
        "Thrust",
        [&] { thrust::stable_sort_by_key(stock(), keys.begin(), keys.end(), stock_zip(values)); },
        reset);
  }
  if constexpr (Count > 1) {
    column permutation(n);
    column spare(n);
    found.peer(
        "Thrust, gathers",
        [&] {
          thrust::sequence(stock(), permutation.begin(), permutation.end());
          thrust::stable_sort_by_key(stock(), keys.begin(), keys.end(), permutation.begin());
          gather_columns(permutation, values, spare);
        },
        reset);
  }
  const auto expected_keys = keys;
  const auto expected = values;
  found.ours(
      2 * (bytes_of<Key>(n) + bytes_of<word>(n * static_cast<i64>(Count))),
      [&] {
        if constexpr (Nosync) {
#ifdef __CUDACC__
          with_storage([&](void* storage, std::size_t& bytes) {
            return ext::nosync::soa_sort_by_key(storage, bytes, keys.begin(), keys.end(),
                                                stock_zip(values), nullptr);
          });
#endif
        } else {
          ext::soa_sort_by_key(keys.begin(), keys.end(), stock_zip(values));
        }
      },
      reset);
  require(keys == expected_keys && values == expected, "soa_sort_by_key differs from a stock sort");
}

template <class Key>
void time_keys_alone(row& found) {
  const i64 n = rows_of(found);
  device<Key> keys(n);
  const auto reset = [&] {
    thrust::tabulate(keys.begin(), keys.end(), random_key<Key>{8 * sizeof(Key)});
  };
  found.peer("Thrust", [&] { thrust::stable_sort(stock(), keys.begin(), keys.end()); }, reset);
  const auto expected = keys;
  found.ours(2 * bytes_of<Key>(n), [&] { ext::soa_sort(keys.begin(), keys.end()); }, reset);
  require(keys == expected, "soa_sort differs from a stock sort");
}

//! If `is_tied`, the key takes only a few values, spread over its whole range.
struct spread_key {
  uniform keys;
  uniform choices;
  bool is_tied;

  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const { return keys(is_tied ? choices(i) : i); }
};

struct three_words {
  word at[3];
};

struct as_three_words {
  THRUST_EXT_HOST_DEVICE three_words
  operator()(const ::cuda::std::tuple<word, word, word>& key) const {
    return {{::cuda::std::get<0>(key), ::cuda::std::get<1>(key), ::cuda::std::get<2>(key)}};
  }
};

struct decompose_words {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<word&, word&, word&> operator()(
      three_words& key) const {
    return {key.at[0], key.at[1], key.at[2]};
  }
};

template <bool Nosync = false>
void time_argsort(row& found, std::array<i64, 3> ranges, bool is_tied) {
  const i64 n = rows_of(found);
  std::array<column, 3> keys = {column(n), column(n), column(n)};
  const auto reset = [&] {
    for (int c = 0; c < 3; ++c) {
      thrust::tabulate(
          keys[c].begin(), keys[c].end(),
          spread_key{uniform(0, ranges[c] - 1, c), uniform(1, 1000, 9), is_tied && c == 0});
    }
  };
  const auto first = stock_zip(keys);
  column expected(n);
  found.peer(
      "Thrust",
      [&] {
        thrust::sequence(stock(), expected.begin(), expected.end());
        thrust::stable_sort_by_key(stock(), first, first + n, expected.begin());
      },
      reset);
  reset();
  column indices(n);
#ifdef __CUDACC__
  device<three_words> packed(2 * n);
  column spare(n);
  found.peer("CUB", [&] {
    cub::DoubleBuffer<three_words> key_buffers(raw(packed), raw(packed) + n);
    cub::DoubleBuffer<word> index_buffers(raw(indices), raw(spare));
    thrust::transform(stock(), first, first + n, raw(packed), as_three_words{});
    thrust::sequence(stock(), indices.begin(), indices.end());
    with_storage([&](void* storage, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(storage, bytes, key_buffers, index_buffers,
                                             static_cast<int>(n), decompose_words{});
    });
  });
  thrust::fill(indices.begin(), indices.end(), 0);
#endif
  found.ours(bytes_of<word>(4 * n), [&] {
    if constexpr (Nosync) {
#ifdef __CUDACC__
      const ext::nosync::key_range hint{
          ::cuda::std::tuple<i64, i64, i64>(0, 0, 0),
          ::cuda::std::make_tuple(ranges[0] - 1, ranges[1] - 1, ranges[2] - 1)};
      with_storage([&](void* storage, std::size_t& bytes) {
        return ext::nosync::argsort(storage, bytes, first, first + n, indices.begin(),
                                    ext::ascending, hint, nullptr);
      });
#endif
    } else {
      ext::argsort(first, first + n, indices.begin());
    }
  });
  require(indices == expected, "argsort differs from a stock sort");
}

struct record {
  word key;
  word rest[31];
};

struct record_at {
  uniform keys{0, all_words - 1};

  THRUST_EXT_HOST_DEVICE record operator()(i64 i) const {
    record made{static_cast<word>(keys(i)), {}};
    made.rest[30] = static_cast<word>(i);
    return made;
  }
};

struct by_field {
  THRUST_EXT_HOST_DEVICE word operator()(const record& row) const { return row.key; }
};

struct same_record {
  THRUST_EXT_HOST_DEVICE bool operator()(const record& a, const record& b) const {
    return a.key == b.key && a.rest[30] == b.rest[30];
  }
};

void time_structs(row& found) {
  const i64 n = rows_of(found) / (on_gpu ? 1 : 4);
  found.fact("items", n);
  device<record> rows(n);
  device<record> expected(n);
  const auto reset = [&] { thrust::tabulate(rows.begin(), rows.end(), record_at{}); };
  column keys(n);
  column permutation(n);
  found.peer(
      "Thrust, gathers",
      [&] {
        thrust::transform(stock(), rows.begin(), rows.end(), keys.begin(), by_field{});
        thrust::sequence(stock(), permutation.begin(), permutation.end());
        thrust::stable_sort_by_key(stock(), keys.begin(), keys.end(), permutation.begin());
        thrust::gather(stock(), permutation.begin(), permutation.end(), rows.begin(),
                       expected.begin());
      },
      reset);
  found.ours(
      2 * bytes_of<record>(n), [&] { ext::soa_sort_by(rows.begin(), rows.end(), by_field{}); },
      reset);
  require(thrust::equal(rows.begin(), rows.end(), expected.begin(), same_record{}),
          "soa_sort_by differs from a stock sort");
}

struct by_low_half {
  THRUST_EXT_HOST_DEVICE bool operator()(word a, word b) const {
    return (a & 0xffff) < (b & 0xffff);
  }
};

void time_comparator(row& found) {
  const i64 n = rows_of(found);
  std::array<column, 1> keys;
  const auto reset = [&] { refill(keys, n); };
  found.peer(
      "Thrust",
      [&] { thrust::stable_sort(stock(), keys[0].begin(), keys[0].end(), by_low_half{}); }, reset);
  const auto expected = keys;
  found.ours(
      2 * bytes_of<word>(n), [&] { ext::soa_sort(keys[0].begin(), keys[0].end(), by_low_half{}); },
      reset);
  require(keys == expected, "soa_sort differs from a stock sort");
}

template <std::size_t Count>
void time_permute(row& found) {
  const i64 n = rows_of(found);
  found.fact("columns", Count);
  const auto indices = generate<word>(n, uniform(0, n - 1));
  std::array<column, Count> values;
  const auto reset = [&] { refill(values, n); };
  column spare(n);
  found.peer("Thrust, gathers", [&] { gather_columns(indices, values, spare); }, reset);
  const auto expected = values;
  found.ours(
      bytes_of<word>(n * static_cast<i64>((2 * Count) + 1)),
      [&] { ext::soa_permute(stock_zip(values), stock_zip(values) + n, indices.begin()); }, reset);
  require(values == expected, "soa_permute differs from gathers");
}

void add_rows(const char* call, const char* interface, const char* type, const char* shape,
              const std::function<void(row&)>& run) {
  for (const size scale : {size::large, pick<size>({size::small, size::medium})}) {
    add({"sort", call, interface, type, shape, scale}, run);
  }
}

}  // namespace

void add_sort_rows() {
  const char* const by_key = "soa_sort_by_key";
  add_rows(by_key, "eager", "int32", "1 column", time_by_key<int, 1>);
  add_rows(by_key, "eager", "int32", "3 columns", time_by_key<int, 3>);
  add_rows(by_key, "eager", "int32", "8 columns", time_by_key<int, 8>);
  add_rows(by_key, "eager", "int32", "16-bit key", time_by_key<int, 1, 16>);
  add_rows(by_key, "eager", "int64", "1 column", time_by_key<i64, 1>);
  add_rows(by_key, "eager", "int64", "tile and depth", time_by_key<i64, 1, tile_and_depth>);
  add_rows(by_key, "eager", "float64", "1 column", time_by_key<double, 1>);
  add_rows("soa_sort", "eager", "uint8", "random", time_keys_alone<std::uint8_t>);
  add_rows("soa_sort", "eager", "int16", "random", time_keys_alone<std::int16_t>);
  add_rows("soa_sort", "eager", "float32", "bell", time_keys_alone<float>);
  add_rows("soa_sort", "eager", "int32", "comparator", time_comparator);
  add_rows("soa_sort_by", "eager", "128 bytes", "one field", time_structs);
  add_rows("soa_permute", "eager", "int32", "1 column", time_permute<1>);
  add_rows("soa_permute", "eager", "int32", "8 columns", time_permute<8>);

  const std::array<i64, 3> narrow = {100, 365, 200};
  const std::array<i64, 3> full = {all_words, all_words, all_words};
  add_rows("argsort", "eager", "3 columns", "24 bits",
           [=](row& found) { time_argsort(found, narrow, false); });
  add_rows("argsort", "eager", "3 columns", "47 bits",
           [](row& found) { time_argsort(found, {1000, 1000000, 86400}, false); });
  add_rows("argsort", "eager", "3 columns", "96 bits",
           [=](row& found) { time_argsort(found, full, false); });
  add_rows("argsort", "eager", "3 columns", "96 bits, tied",
           [=](row& found) { time_argsort(found, full, true); });
  if constexpr (on_gpu) {
    add_rows(by_key, "nosync", "int32", "1 column", time_by_key<int, 1, 32, true>);
    add_rows("argsort", "nosync", "3 columns", "24 bits",
             [=](row& found) { time_argsort<true>(found, narrow, false); });
  }
}

}  // namespace bench
