// Usage: scoreboard [--list] [--filter REGEX] [--seed N] [--items N] [--profile] [--out FILE]
//
// Prints a line for each row, and writes the rows to FILE as JSON, one to a line.
#include "harness.h"

#include <thrust_ext/detail/system/worker_count.h>
#include <thrust_ext/scratch_pool.h>

#ifdef __CUDACC__
#include <cuda_profiler_api.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <random>
#include <regex>

namespace bench {
namespace {

struct entry {
  row_name name;
  i64 n;
  std::function<void(row&)> run;
};

std::vector<entry> entries;
std::mt19937_64 engine;
//! Runs only our calls and, once each, what checks them; marks ours for a profiler.
bool profiles = false;

#ifdef __CUDACC__
void wait() {
  check(cudaStreamSynchronize(nullptr));
}

void copy_bytes(char* to, const char* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

void show_to_profiler(const action& call) {
  check(cudaProfilerStart());
  call();
  check(cudaProfilerStop());
}

std::string set_up_system() {
  cudaMemPool_t memory = nullptr;
  check(cudaDeviceGetDefaultMemPool(&memory, 0));
  std::uint64_t kept = std::uint64_t{24} << 30;
  check(cudaMemPoolSetAttribute(memory, cudaMemPoolAttrReleaseThreshold, &kept));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  return std::string(properties.name) + ", CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
         std::to_string(CUDART_VERSION % 1000 / 10);
}
#else
void wait() {}

void copy_bytes(char* to, const char* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void show_to_profiler(const action& call) {
  call();
}

std::string set_up_system() {
  const char* const system = THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP   ? "OpenMP"
                             : THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB ? "TBB"
                                                                                : "CPP";
  return system +
         (" on " + std::to_string(ext::detail::worker_count<thrust::device_system_tag>())) +
         " threads";
}
#endif

//! Milliseconds on the host's clock until the device has finished: after a warm-up, the median of 3
//! to 31 runs, as many as fit 15 ms. A call of over 100 ms is timed once after the warm-up.
double median_time(const action& call, const action& prepare = {}) {
  const auto once = [&] {
    if (prepare) {
      prepare();
    }
    wait();
    const auto start = std::chrono::steady_clock::now();
    call();
    wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };
  std::vector<double> times = {once()};
  if (!profiles) {
    times[0] = once();
    times.resize(times[0] > 100 ? 1 : std::clamp(static_cast<int>(15 / times[0]), 3, 31) | 1);
    std::generate(times.begin() + 1, times.end(), once);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

//! The time of a copy that reads and writes that many bytes in all.
double floor_time(double bytes) {
  constexpr std::size_t most = on_gpu ? 1 << 30 : 1 << 27;
  static device<char>& buffer = *new device<char>(2 * most, 1);  // outlives the CUDA runtime
  const double copied = std::clamp<double>(bytes / 2, 1, most);
  return std::max(bytes / 2 / copied, 1.0) * median_time([&] {
           copy_bytes(raw(buffer) + most, raw(buffer), static_cast<std::size_t>(copied));
         });
}

std::string label_of(const row_name& name) {
  const char* const scales[] = {"small", "medium", "large"};
  return name.call + "/" + name.interface + "/" + name.type + "/" + name.shape + "/" +
         scales[static_cast<int>(name.scale)];
}

void write_json(std::ostream& out, const std::string& system, const row_name& name,
                const row& found) {
  out << R"({"system":)" << std::quoted(system) << R"(,"seed":)" << run_seed << R"(,"feature":)"
      << std::quoted(name.feature) << R"(,"label":)" << std::quoted(label_of(name))
      << std::setprecision(12);
  for (const auto& [group, values] : {std::pair{"times", found.times},
                                      {"peers", found.peers},
                                      {"yardsticks", found.yardsticks},
                                      {"facts", found.facts}}) {
    out << ',' << std::quoted(group) << ":{";
    const char* separator = "";
    for (const auto& [key, value] : values) {
      out << std::exchange(separator, ",") << std::quoted(key) << ':' << value;
    }
    out << '}';
  }
  out << "}\n" << std::flush;
}

void print(const row_name& name, const row& found) {
  std::printf("%-66s %8.3f ms %5.2fx floor", label_of(name).c_str(), found.times.at("ours"),
              found.times.at("ours") / found.times.at("floor"));
  if (found.times.count("built") != 0) {
    std::printf(", built %.2fx", found.times.at("built") / found.times.at("built_floor"));
  }
  for (const auto& [peer, time] : found.peers) {
    std::printf(", %s %.3f", peer.c_str(), time);
  }
  std::puts("");
}

int run(const std::vector<std::string>& arguments) {
  const auto find = [&](const char* option) {
    return std::find(arguments.begin(), arguments.end(), option);
  };
  const auto value_of = [&](const char* option, const std::string& otherwise) {
    require(find(option) == arguments.end() || find(option) + 1 != arguments.end(),
            "an option lacks its value");
    return find(option) == arguments.end() ? otherwise : find(option)[1];
  };
  profiles = find("--profile") != arguments.end();
  run_seed = std::stoul(value_of("--seed", std::to_string(std::random_device()() % 1000000)));
  engine.seed(run_seed);
  for (const auto add_rows :
       {add_segment_rows, add_segment_iterator_rows, add_matrix_rows, add_fold_rows, add_sort_rows,
        add_segment_sort_rows, add_select_rows, add_wrap_rows, add_greedy_rows, add_job_rows,
        add_small_call_rows, add_compose_rows, add_reshape_rows, add_composed_job_rows}) {
    add_rows();
  }
  const std::regex filter(value_of("--filter", ""));
  entries.erase(std::remove_if(entries.begin(), entries.end(),
                               [&](const entry& each) {
                                 return !std::regex_search(label_of(each.name), filter);
                               }),
                entries.end());
  if (find("--list") != arguments.end()) {
    for (const entry& each : entries) {
      std::puts(label_of(each.name).c_str());
    }
    return 0;
  }

  const std::string system = set_up_system() + ", CCCL " + std::to_string(THRUST_MAJOR_VERSION) +
                             "." + std::to_string(THRUST_MINOR_VERSION) + "." +
                             std::to_string(THRUST_SUBMINOR_VERSION);
  std::ofstream out(value_of("--out", "/dev/null"));
  require(out.good(), "cannot write the output file");
  int failures = 0;
  for (const entry& each : entries) {
    row found;
    found.n = std::stoll(value_of("--items", std::to_string(each.n)));
    try {
      each.run(found);
      print(each.name, found);
      write_json(out, system, each.name, found);
    } catch (const std::bad_alloc&) {
      std::printf("%s: skipped, not enough memory\n", label_of(each.name).c_str());
    } catch (const std::exception& failure) {
      std::printf("%s: FAILED, %s\n", label_of(each.name).c_str(), failure.what());
      ++failures;
    }
    std::fflush(stdout);
  }
  return failures == 0 ? 0 : 1;
}

}  // namespace

std::size_t draw(std::size_t count) {
  return engine() % count;
}

void add(const row_name& name, const std::function<void(row&)>& run) {
  const i64 nominal = name.scale == size::small    ? 10000
                      : name.scale == size::medium ? 1000000
                      : on_gpu                     ? 250000000
                                                   : 30000000;
  const i64 n = (nominal - (nominal / 50) + static_cast<i64>(draw(nominal / 25))) | 1;
  if (std::none_of(entries.begin(), entries.end(),
                   [&](const entry& each) { return label_of(each.name) == label_of(name); })) {
    entries.push_back({name, n, run});
  }
}

void row::ours(double bytes, const action& call, const action& prepare) {
  times["floor"] = floor_time(bytes);
  times["ours"] = median_time(call, prepare);
  facts.emplace("items", static_cast<double>(n));
  if (profiles) {
    if (prepare) {
      prepare();
    }
    show_to_profiler(call);
  }
}

void row::ours_built(double bytes, const action& call, const action& prepare) {
  times["built_floor"] = floor_time(bytes);
  times["built"] = median_time(call, prepare);
}

void row::peer(const std::string& name, const action& call, const action& prepare) {
  peers[name] = median_time(call, prepare);
}

void row::yardstick(const std::string& name, const action& call) {
  yardsticks[name] = median_time(call);
}

}  // namespace bench

int main(int argc, char** argv) try {
  return bench::run({argv + 1, argv + argc});
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
