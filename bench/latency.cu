// The nosync calls on small inputs, where launches are the whole cost.
#include "harness.h"

#include <thrust_ext/nosync.h>

#include <cub/device/device_scan.cuh>

namespace bench {
namespace {

constexpr i64 n = 1000;

//! `call(scratch, bytes, input, out, status)`, with its scratch allocated beforehand.
template <class Call>
void add_latency(const char* name, i64 greatest, Call call) {
  add(std::string("latency/") + name, [=](results& times) {
    auto input = generate<int>(n, uniform{0, greatest});
    device<int> out(n * greatest);
    device<ext::status> status(1);
    device<char> scratch(1 << 20);
    std::size_t bytes = scratch.size();
    const auto ours = [&] { check(call(raw(scratch), bytes, raw(input), out, raw(status))); };
    ours();
    const ext::status found = status[0];
    require(found.code == ext::error::none && found.written > 0, "the call reports an error");
    times.time_ours(n, ours);
    times.time("scan", [&] {
      check(cub::DeviceScan::InclusiveSum(raw(scratch), bytes, raw(input), raw(out), n));
    });
  });
}

}  // namespace

void add_cases() {
  add_latency(
      "expand", 7,
      [](void* scratch, std::size_t& bytes, int* input, device<int>& out, ext::status* status) {
        return ext::nosync::expand(scratch, bytes, input, input + n, input, out.begin(), out.end(),
                                   status, nullptr);
      });
  add_latency(
      "wrap_scan", 9,
      [](void* scratch, std::size_t& bytes, int* input, device<int>& out, ext::status* status) {
        return ext::nosync::wrap_scan(scratch, bytes, input, input + n, out.begin(), 20, status,
                                      nullptr);
      });
}

}  // namespace bench
