// Scans a stream that is larger than its device buffer. The state carries the open segment over.
//
//     7 6 2 / 2 5 5 / 8 4, threshold 20   ->   7 13 15 / 17 5 10 / 18 4
#include <thrust_ext/wrap_scan.h>

#include <thrust/copy.h>

#include <algorithm>

#include "support.h"

namespace {

constexpr int threshold = 8192;
constexpr std::int64_t buffer_size = 30000;

void chunked_stream(const char* /*path*/) {
  std::vector<int> stream(1000000);
  std::generate(stream.begin(), stream.end(),
                [size = 1]() mutable { return size = size * 75 % 997; });
  std::vector<int> sums(stream.size());

  thrust::device_vector<int> buffer(buffer_size);
  thrust_ext::wrap_state<int> state;
  auto out = sums.begin();
  for (auto chunk = stream.begin(); chunk != stream.end();) {
    const auto length = std::min<std::int64_t>(buffer_size, stream.end() - chunk);
    const auto end = thrust::copy_n(chunk, length, buffer.begin());
    thrust_ext::wrap_scan(buffer.begin(), end, buffer.begin(), threshold, state);
    out = thrust::copy(buffer.begin(), end, out);
    chunk += length;
  }

  thrust_ext::wrap_scan(stream.begin(), stream.end(), stream.begin(), threshold);
  std::cout << "the chunks " << (sums == stream ? "equal" : "differ from")
            << " one scan on the host\n";
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, chunked_stream);
}
