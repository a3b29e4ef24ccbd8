// What all tests share: seeded inputs, moving data to and from the device, and comparing bits.
#pragma once

#include "paths.h"

#include <thrust_ext/segments.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <vector>

// nvcc 13.0 can loop forever over the diagnostic pragmas that Catch2's assertions put in templates.
#ifdef __NVCC__
#undef CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#undef CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#endif

namespace test {

namespace ext = thrust_ext;
using i64 = std::int64_t;
using ints = std::vector<int>;
using longs = std::vector<i64>;

template <class T>
using device = thrust::device_vector<T>;

template <class T>
device<T> to_device(const std::vector<T>& values) {
  return device<T>(values.data(), values.data() + values.size());
}

template <class T>
T* raw(device<T>& values) {
  return thrust::raw_pointer_cast(values.data());
}

template <class T>
std::vector<T> to_host(const device<T>& values) {
  std::vector<T> result(values.size());
  thrust::copy_n(values.data(), values.size(), result.data());
  return result;
}

//! The first `count` items of a device iterator.
template <class Iterator>
auto take(Iterator first, i64 count) {
  device<typename ::cuda::std::iterator_traits<Iterator>::value_type> items(count);
  thrust::copy(thrust::device, first, first + count, items.begin());
  return to_host(items);
}

//! `function(0)`, `function(1)`, ...
template <class Function>
auto table(i64 count, Function function) {
  std::vector<decltype(function(i64{}))> result;
  result.reserve(count);
  for (i64 i = 0; i < count; ++i) {
    result.push_back(function(i));
  }
  return result;
}

template <class T>
std::vector<T> random_values(i64 count, T least, T greatest, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  if constexpr (std::is_floating_point_v<T>) {
    std::uniform_real_distribution<T> draw(least, greatest);
    return table(count, [&](i64) { return draw(engine); });
  } else {
    std::uniform_int_distribution<std::conditional_t<std::is_signed_v<T>, i64, std::uint64_t>> draw(
        least, greatest);
    return table(count, [&](i64) { return static_cast<T>(draw(engine)); });
  }
}

template <class T>
std::vector<T> join(std::initializer_list<std::vector<T>> parts) {
  std::vector<T> result;
  for (const auto& part : parts) {
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

//! THRUST_EXT_SMALL_TESTS=k leaves out the long inputs, for any number k: racecheck is very slow.
inline const bool small_tests = std::getenv("THRUST_EXT_SMALL_TESTS") != nullptr;

#ifdef __CUDACC__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

inline constexpr i64 nowhere = -1;

//! The first position at which the bytes or the lengths differ. Cheaper to print than two vectors.
template <class T>
i64 first_difference(const std::vector<T>& a, const std::vector<T>& b) {
  const std::size_t common = std::min(a.size(), b.size());
  for (std::size_t i = 0; i < common; ++i) {
    if (std::memcmp(static_cast<const void*>(&a[i]), static_cast<const void*>(&b[i]), sizeof(T)) !=
        0) {
      return static_cast<i64>(i);
    }
  }
  return a.size() == b.size() ? nowhere : static_cast<i64>(common);
}

template <class T>
i64 first_difference(const device<T>& a, const std::vector<T>& b) {
  return first_difference(to_host(a), b);
}

//! The message of the `Exception` that `call` throws, or "no exception".
template <class Exception, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Exception& failure) {
    return failure.what();
  }
  return "no exception";
}

//! Count distributions that stress different things: tiny, empty, long, giant and mixed segments.
inline std::vector<ints> count_samples() {
  std::vector<ints> samples = {{}, {0}, {0, 0, 0}, {1}, {100000}, {0, 70000, 0, 0, 1, 0}};
  std::uint64_t seed = 1;
  for (const int size : {31, 33, 2047, 2048, 2049, 9000}) {
    samples.push_back(random_values(size, 1, 7, ++seed));
    samples.push_back(random_values(size, 0, 2, ++seed));
  }
  for (const int length : {1, 32, 191, 193, 3839, 3840, 32640, 32768}) {
    samples.emplace_back(std::min(5000, 200000 / length), length);
  }
  samples.push_back(random_values(5000, 0, 127, ++seed));
  samples.push_back(random_values(300, 0, 3000, ++seed));
  samples.push_back(join<int>({ints(9000, 0), {5}, ints(9000, 0), {40000}, ints(5000, 0)}));
  samples.push_back(join<int>({random_values(700, 0, 1, ++seed), {600000}, ints(700, 1), {0, 0}}));
  return samples;
}

template <class Count = int>
ext::device_segments from_counts(const std::vector<Count>& counts) {
  const auto on_device = to_device(counts);
  return ext::segments_from_counts(on_device.begin(), on_device.end());
}

//! The segment of each position.
inline longs ids_of(const ints& counts) {
  longs ids;
  for (std::size_t segment = 0; segment < counts.size(); ++segment) {
    ids.insert(ids.end(), counts[segment], static_cast<i64>(segment));
  }
  return ids;
}

inline longs ranks_of(const ints& counts) {
  longs ranks;
  for (const int count : counts) {
    for (int rank = 0; rank < count; ++rank) {
      ranks.push_back(rank);
    }
  }
  return ranks;
}

inline longs offsets_of(const ints& counts) {
  longs offsets = {0};
  for (const int count : counts) {
    offsets.push_back(offsets.back() + count);
  }
  return offsets;
}

}  // namespace test
