// The scoreboard's item types, random numbers and segment lengths.
#pragma once

#include "harness.h"

#include <thrust_ext/zip.h>

#include <thrust/equal.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/tabulate.h>
#include <cuda/functional>
#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace bench {

//! SplitMix64's output function.
THRUST_EXT_HOST_DEVICE inline std::uint64_t random_bits(i64 i, std::uint64_t seed) {
  std::uint64_t x = (static_cast<std::uint64_t>(i) + (seed << 36) + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

struct uniform {
  uniform(i64 low, i64 high, std::uint64_t stream = 1)
      : least(low), span(high - low + 1), seed((run_seed * 64) + stream) {}

  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return least + static_cast<i64>(random_bits(i, seed) % span);
  }

  i64 least;
  std::uint64_t span;
  std::uint64_t seed;
};

template <class T, class Function>
device<T> generate(i64 count, Function function) {
  device<T> values(count);
  thrust::tabulate(values.begin(), values.end(), function);
  return values;
}

#ifdef __CUDACC__
using two_bytes = __half;
#else
using two_bytes = std::int16_t;
#endif

struct alignas(16) two_doubles {
  double x;
  double y;

  two_doubles() = default;
  THRUST_EXT_HOST_DEVICE explicit two_doubles(float both) : x(both), y(both) {}

  THRUST_EXT_HOST_DEVICE two_doubles operator+(two_doubles other) const {
    other.x += x;
    other.y += y;
    return other;
  }

  THRUST_EXT_HOST_DEVICE bool operator==(const two_doubles& other) const {
    return x == other.x && y == other.y;
  }
};

//! Stands for three zipped columns of 4 bytes.
struct zipped {
  int columns[3];
};

template <class T>
const char* type_name() {
  return std::is_same_v<T, std::uint8_t> ? "uint8"
         : std::is_same_v<T, two_bytes>  ? (on_gpu ? "float16" : "int16")
         : std::is_same_v<T, int>        ? "int32"
         : std::is_same_v<T, float>      ? "float32"
         : std::is_same_v<T, i64>        ? "int64"
         : std::is_same_v<T, double>     ? "float64"
         : std::is_same_v<T, zipped>     ? "3 columns"
                                         : "16 bytes";
}

template <class T>
struct small_number {
  uniform numbers;
  THRUST_EXT_HOST_DEVICE T operator()(i64 i) const {
    return static_cast<T>(static_cast<float>(numbers(i)));
  }
};

//! Random items from 0 to `greatest`.
template <class T>
class items {
 public:
  explicit items(i64 count, int stream = 0, int greatest = 100)
      : values_(generate<T>(count, small_number<T>{uniform(0, greatest, stream)})) {}

  auto begin() { return values_.begin(); }
  //! For peers and plain loops.
  T* plain() { return raw(values_); }
  bool operator==(const items& other) const { return values_ == other.values_; }

 private:
  device<T> values_;
};

template <>
class items<zipped> {
 public:
  explicit items(i64 count, int stream = 0)
      : n_(count), a_(count, stream), b_(count, stream + 20), c_(count, stream + 40) {}

  auto begin() {
    return ext::zip(ext::range(a_.begin(), n_), ext::range(b_.begin(), n_),
                    ext::range(c_.begin(), n_))
        .begin();
  }
  auto plain() { return thrust::make_zip_iterator(a_.plain(), b_.plain(), c_.plain()); }
  bool operator==(const items& other) const {
    return a_ == other.a_ && b_ == other.b_ && c_ == other.c_;
  }

 private:
  i64 n_;
  items<int> a_;
  items<float> b_;
  items<int> c_;
};

template <class T>
double bytes_of(i64 count) {
  return static_cast<double>(count) * sizeof(T);
}

//! A column of a public data set, or nothing if that is missing.
template <class T>
std::vector<T> real_column(const std::string& name, int index, int columns) {
  const char* const folder = std::getenv("THRUST_EXT_DATA_DIR");
  std::ifstream file(std::string(folder == nullptr ? "." : folder) + "/" + name);
  std::vector<T> column;
  int place = 0;
  for (double value = 0; file >> value; ++place) {
    if (place % columns == index) {
      column.push_back(static_cast<T>(value));
    }
  }
  if (column.empty()) {
    std::fprintf(stderr, "Skipping some rows: $THRUST_EXT_DATA_DIR/%s is missing\n", name.c_str());
  }
  return column;
}

enum class lengths : std::uint8_t { tiny, brief, long_, sparse, pareto, giant };

inline const std::vector<lengths> all_lengths = {lengths::tiny,   lengths::brief,  lengths::long_,
                                                 lengths::sparse, lengths::pareto, lengths::giant};

inline const char* name_of(lengths kind) {
  const char* const names[] = {"1..9", "1..99", "1..9999", "90% zeros", "Pareto", "one giant"};
  return names[static_cast<int>(kind)];
}

struct draw_length {
  lengths kind;
  i64 items;
  uniform numbers{0, (i64{1} << 53) - 1, 7};

  i64 segment_count() const {
    const double means[] = {5, 50, 5000, 5, 8.5, 250};
    return std::max<i64>(
        static_cast<i64>(static_cast<double>(items) / means[static_cast<int>(kind)]), 1);
  }

  THRUST_EXT_HOST_DEVICE int operator()(i64 i) const {
    const i64 drawn = numbers(i);
    switch (kind) {
      case lengths::tiny:
        return static_cast<int>(1 + (drawn % 9));
      case lengths::brief:
        return static_cast<int>(1 + (drawn % 99));
      case lengths::long_:
        return static_cast<int>(1 + (drawn % 9999));
      case lengths::sparse:
        return drawn / 99 % 10 == 0 ? static_cast<int>(1 + (drawn % 99)) : 0;
      case lengths::pareto:
        return static_cast<int>(fmin(pow(static_cast<double>(drawn + 1) * 0x1p-53, -1 / 1.1),
                                     static_cast<double>(items) / 25));
      default:
        return static_cast<int>(i == items / 500 ? items : 1);
    }
  }
};

//! Counts that add up to about a row's size, and the 32-bit offsets and ids that favour the peers.
struct ragged {
  ragged(row& found, lengths kind, i64 width = 1);
  ragged(row& found, device<int> given, i64 width = 1);

  //! The peers' own set-up, which they are timed with.
  void find_offsets();
  void find_ids();

  device<int> counts;
  i64 segments;
  i64 total;
  device<int> offsets;
  device<int> ids;
};

//! Calls `add_row(kind, size)` for every distribution at the large size, or for one of them, and
//! for a sample at the other sizes.
template <class AddRow>
void for_lengths(bool takes_all, const AddRow& add_row) {
  for (const lengths kind : takes_all ? all_lengths : std::vector{pick(all_lengths)}) {
    add_row(kind, size::large);
  }
  const std::vector others = {size::small, size::medium};
  for (const size scale : takes_all ? others : std::vector{pick(others)}) {
    add_row(pick(all_lengths), scale);
  }
}

}  // namespace bench
