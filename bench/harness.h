// The scoreboard's rows and how they are timed. A row is one whole job as a user writes it, beside
// its memory floor and its peers, all from the same run. It checks our result before it is
// reported.
#pragma once

#include <thrust_ext/detail/core/traits.h>

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

namespace ext = thrust_ext;
using i64 = std::int64_t;

#ifdef __CUDACC__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

template <class T>
using device = thrust::device_vector<T>;

template <class T>
T* raw(device<T>& values) {
  return thrust::raw_pointer_cast(values.data());
}

inline void require(bool condition, const char* what) {
  if (!condition) {
    throw std::runtime_error(what);
  }
}

//! New for each run, unless it is given.
inline std::uint64_t run_seed = 0;

//! A number below `count`, drawn from the run's seed.
std::size_t draw(std::size_t count);

template <class T>
T pick(const std::vector<T>& choices) {
  return choices[draw(choices.size())];
}

enum class size : std::uint8_t { small, medium, large };

inline const std::vector<size> all_sizes = {size::small, size::medium, size::large};

using action = std::function<void()>;

class row {
 public:
  //! About 10^4, 10^6 or 2.5 * 10^8, or on a CPU 3 * 10^7; never the same twice.
  i64 n = 0;

  //! Times the job. `bytes` is the least that it must read and write. `prepare` is not timed.
  void ours(double bytes, const action& call, const action& prepare = {});
  //! Times it again with its `segments` already built.
  void ours_built(double bytes, const action& call, const action& prepare = {});
  //! Times another way to do the job.
  void peer(const std::string& name, const action& call, const action& prepare = {});
  //! Times a simpler job that a speed goal is stated against.
  void yardstick(const std::string& name, const action& call);
  //! A size that other programs need to repeat the job.
  void fact(const std::string& name, i64 value) { facts[name] = static_cast<double>(value); }

  std::map<std::string, double> times;
  std::map<std::string, double> peers;
  std::map<std::string, double> yardsticks;
  std::map<std::string, double> facts;
};

struct row_name {
  const char* feature;
  std::string call;       // as in the reference
  std::string interface;  // eager, nosync, or the stock algorithm that is given an iterator
  std::string type;
  std::string shape;
  size scale;
};

void add(const row_name& name, const std::function<void(row&)>& run);

void add_segment_rows();
void add_segment_iterator_rows();
void add_matrix_rows();
void add_fold_rows();
void add_sort_rows();
void add_segment_sort_rows();
void add_select_rows();
void add_wrap_rows();
void add_greedy_rows();
void add_job_rows();
void add_small_call_rows();
void add_compose_rows();
void add_reshape_rows();
void add_composed_job_rows();

#ifdef __CUDACC__
inline void check(cudaError_t code) {
  require(code == cudaSuccess, cudaGetErrorString(code));
}

//! The warm, stream-ordered pool of the peers.
struct pool {
  using value_type = char;

  static char* allocate(std::size_t bytes) {
    void* block = nullptr;
    check(cudaMallocAsync(&block, bytes, nullptr));
    return static_cast<char*>(block);
  }

  static void deallocate(char* block, std::size_t /*bytes*/) {
    check(cudaFreeAsync(block, nullptr));
  }
};

inline auto stock() {
  return thrust::cuda::par_nosync(pool{});
}

//! One that can be captured. Like the default stream, it counts for the wait that ends a timing.
class own_stream {
 public:
  own_stream() { check(cudaStreamCreate(&stream_)); }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;
  ~own_stream() { cudaStreamDestroy(stream_); }

  cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

//! The graph of what `enqueue()` puts on a stream.
class replayed {
 public:
  replayed(const own_stream& stream, const action& enqueue) : stream_(stream.get()) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    enqueue();
    check(cudaStreamEndCapture(stream_, &graph));
    check(cudaGraphInstantiate(&graph_, graph));
    check(cudaGraphDestroy(graph));
  }

  replayed(const replayed&) = delete;
  replayed& operator=(const replayed&) = delete;
  ~replayed() { cudaGraphExecDestroy(graph_); }

  void launch() const { check(cudaGraphLaunch(graph_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t graph_ = nullptr;
};

//! Runs `call(storage, bytes)`, in CUB's convention.
template <class Call>
void with_storage(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  char* const storage = pool::allocate(bytes);
  check(call(storage, bytes));
  pool::deallocate(storage, bytes);
}
#else
inline auto stock() {
  return thrust::device;
}
#endif

}  // namespace bench
