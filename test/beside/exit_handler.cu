// The handler is registered first, so it runs after everything that the calls below set up is gone.
#include <thrust_ext/scratch_pool.h>
#include <thrust_ext/segments.h>

#include <thrust/iterator/counting_iterator.h>

#include <cstdlib>

int main() {
  if (std::atexit(thrust_ext::release_scratch) != 0) {
    return 1;
  }
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    return 4;
  }
  const thrust::counting_iterator<int> counts(0);
  static const auto runs = thrust_ext::segments_from_counts(counts, counts + 4);
  return runs.item_count() == 6 ? 0 : 1;
}
