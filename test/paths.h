// Records the paths that the library takes, so that a test can prove that its path ran. Include it
// before any header of the library.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace test {

using paths = std::set<std::string>;

inline thread_local paths taken_paths;

template <class Call>
paths paths_of(const Call& call) {
  taken_paths.clear();
  call();
  return taken_paths;
}

template <class Call>
bool takes_path(const std::string& path, const Call& call) {
  return paths_of(call).count(path) != 0;
}

#ifdef __CUDACC__
//! The fallbacks inside kernels, as bits.
enum gpu_path : std::uint8_t { crowded_tile = 1, missed_bar = 2 };

// Each unit has its own flags, and a kernel that several compile may run from any of them.
inline std::vector<unsigned (*)()> flag_takers;
static __device__ unsigned gpu_flags;
[[maybe_unused]] static const bool has_flag_taker = (flag_takers.push_back([] {
  unsigned flags = 0;
  const unsigned none = 0;
  cudaMemcpyFromSymbol(&flags, gpu_flags, sizeof flags);
  cudaMemcpyToSymbol(gpu_flags, &none, sizeof none);
  return flags;
}),
                                                     true);

template <class Call>
unsigned gpu_paths_of(const Call& call) {
  const auto take_all = [] {
    unsigned flags = 0;
    for (const auto take : flag_takers) {
      flags |= take();
    }
    return flags;
  };
  take_all();
  call();
  return take_all();
}

#define THRUST_EXT_TRACE_ON_GPU(path) ::atomicOr(&::test::gpu_flags, unsigned{::test::path})
#endif

}  // namespace test

#define THRUST_EXT_TRACE(path) ::test::taken_paths.emplace(path)
