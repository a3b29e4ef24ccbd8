#include "harness.h"

#include <thrust_ext/detail/system/worker_count.h>
#include <thrust_ext/scratch_pool.h>

#ifdef __CUDACC__
#include <cuda_profiler_api.h>
#endif

#include <cstdio>
#include <string_view>

namespace bench {

#ifdef __CUDACC__
double time_once(const action& call) {
  cudaEvent_t events[2] = {};
  for (cudaEvent_t& event : events) {
    check(cudaEventCreate(&event));
  }
  check(cudaDeviceSynchronize());
  check(cudaEventRecord(events[0]));
  call();
  check(cudaEventRecord(events[1]));
  check(cudaEventSynchronize(events[1]));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  for (cudaEvent_t event : events) {
    check(cudaEventDestroy(event));
  }
  return milliseconds;
}

void show_to_profiler(const action& call) {
  check(cudaProfilerStart());
  call();
  check(cudaProfilerStop());
}

namespace {

cudaMemPool_t default_pool() {
  cudaMemPool_t memory = nullptr;
  check(cudaDeviceGetDefaultMemPool(&memory, 0));
  return memory;
}

void set_up_system() {
  std::uint64_t keep_all = UINT64_MAX;
  check(cudaMemPoolSetAttribute(default_pool(), cudaMemPoolAttrReleaseThreshold, &keep_all));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  benchmark::AddCustomContext("hardware", properties.name);
  benchmark::AddCustomContext("system", "CUDA");
  benchmark::AddCustomContext("compiler", "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
                                              std::to_string(CUDART_VERSION % 1000 / 10));
}

void release_pools() {
  check(cudaDeviceSynchronize());
  check(cudaMemPoolTrimTo(default_pool(), 0));
  ext::release_scratch();
}

}  // namespace
#else
double time_once(const action& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void show_to_profiler(const action& /*call*/) {}

namespace {

void set_up_system() {
  benchmark::AddCustomContext(
      "threads", std::to_string(ext::detail::worker_count<thrust::device_system_tag>()));
  benchmark::AddCustomContext("system", THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP   ? "OMP"
                                        : THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB ? "TBB"
                                                                                           : "CPP");
  benchmark::AddCustomContext("compiler", __VERSION__);
}

void release_pools() {}

}  // namespace
#endif

void add(const std::string& name, const std::function<void(results&)>& run) {
  const auto entry = [run](benchmark::State& state) {
    while (state.KeepRunning()) {
      results out(state);
      try {
        run(out);
      } catch (const std::bad_alloc&) {
        state.SkipWithError("skipped: not enough memory");
      } catch (const std::exception& failure) {
        any_failed = true;
        state.SkipWithError(failure.what());
      }
      release_pools();
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), entry)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  bench::quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (!bench::quick && benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  bench::set_up_system();
  benchmark::AddCustomContext("cccl", std::to_string(THRUST_MAJOR_VERSION) + "." +
                                          std::to_string(THRUST_MINOR_VERSION) + "." +
                                          std::to_string(THRUST_SUBMINOR_VERSION));
  bench::add_cases();
  benchmark::RunSpecifiedBenchmarks();
  return bench::any_failed ? 1 : 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
