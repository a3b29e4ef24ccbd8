// What the benchmarks share. Each case is one Google Benchmark entry, whose counters are the times
// in milliseconds of our call and of everything that it is compared with, so that ratios come from
// one run. A case checks our result before it times anything.
#pragma once

#include <thrust_ext/detail/core/traits.h>

#include <benchmark/benchmark.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

namespace ext = thrust_ext;
using i64 = std::int64_t;

template <class T>
using device = thrust::device_vector<T>;

template <class T>
T* raw(device<T>& values) {
  return thrust::raw_pointer_cast(values.data());
}

//! Set by `--quick`: leaves out the recipes that take seconds, and marks our call for a profiler.
inline bool quick = false;
inline bool any_failed = false;

inline void require(bool condition, const char* what) {
  if (!condition) {
    throw std::runtime_error(what);
  }
}

//! SplitMix64's output function.
THRUST_EXT_HOST_DEVICE inline std::uint64_t random_bits(i64 i, std::uint64_t seed) {
  std::uint64_t x = (static_cast<std::uint64_t>(i) + (seed << 40) + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

struct uniform {
  i64 least;
  i64 greatest;
  std::uint64_t seed = 1;

  THRUST_EXT_HOST_DEVICE i64 operator()(i64 i) const {
    return least + static_cast<i64>(random_bits(i, seed) %
                                    static_cast<std::uint64_t>(greatest - least + 1));
  }
};

inline thrust::counting_iterator<i64> positions(i64 first = 0) {
  return thrust::counting_iterator<i64>(first);
}

template <class T, class Function>
device<T> generate(i64 count, Function function) {
  device<T> values(count);
  thrust::transform(positions(), positions(count), values.begin(), function);
  return values;
}

inline std::size_t scratch_now = 0;
inline std::size_t scratch_peak = 0;

#ifdef __CUDACC__
inline void check(cudaError_t code) {
  require(code == cudaSuccess, cudaGetErrorString(code));
}

//! The warm, stream-ordered pool that stock calls and ours both draw on.
struct pool {
  using value_type = char;

  static char* allocate(std::size_t bytes) {
    void* block = nullptr;
    check(cudaMallocAsync(&block, bytes, nullptr));
    scratch_peak = std::max(scratch_peak, scratch_now += bytes);
    return static_cast<char*>(block);
  }

  static void deallocate(char* block, std::size_t bytes) {
    scratch_now -= bytes;
    check(cudaFreeAsync(block, nullptr));
  }
};

inline auto pooled() {
  return thrust::cuda::par(pool{});
}

//! Runs `call(storage, bytes)`, a CUB algorithm.
template <class Call>
void with_storage(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  char* const storage = pool::allocate(bytes);
  check(call(storage, bytes));
  pool::deallocate(storage, bytes);
}
#else
inline auto pooled() {
  return thrust::device;
}
#endif

using action = std::function<void()>;

//! Milliseconds from the start of `call` until the device has finished.
double time_once(const action& call);

//! Runs `call` as the part of the program that `ncu --profile-from-start off` records.
void show_to_profiler(const action& call);

class results {
 public:
  explicit results(benchmark::State& state) : state_(&state) {}

  void note(const std::string& name, double value) { state_->counters[name] = value; }

  //! The median of 3 to 51 runs after a warm-up, as many as fit a twentieth of a second. A call of
  //! over 200 ms runs once. `prepare` runs before each, untimed.
  double time(const std::string& name, const action& call, const action& prepare = [] {}) {
    const auto once = [&] {
      prepare();
      return time_once(call);
    };
    std::vector<double> times = {once()};
    if (times[0] < 200) {
      times[0] = once();
      times.resize(std::clamp(static_cast<int>(50 / times[0]), 3, 51) | 1);
      std::generate(times.begin() + 1, times.end(), once);
    }
    std::sort(times.begin(), times.end());
    note(name, times[times.size() / 2]);
    return times[times.size() / 2];
  }

  //! Times our call, which is the case's own time, and notes its scratch.
  void time_ours(i64 items, const action& call, const action& prepare = [] {}) {
    scratch_peak = scratch_now;
    state_->SetIterationTime(time("ours", call, prepare) / 1000);
    note("items", static_cast<double>(items));
    note("scratch", static_cast<double>(scratch_peak - scratch_now) / static_cast<double>(items));
    if (quick) {
      prepare();
      show_to_profiler(call);
    }
  }

 private:
  benchmark::State* state_;
};

void add(const std::string& name, const std::function<void(results&)>& run);

//! Each benchmark program defines this.
void add_cases();

}  // namespace bench
