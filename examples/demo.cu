// The four questions that the library answers, one call each.
#include <thrust_ext/thrust_ext.h>

#include "support.h"

namespace {

void demo(const char* /*path*/) {
  std::cout << (THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA ? "Running on the GPU\n"
                : THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_OMP
                    ? "Running on the CPU, with OpenMP\n"
                    : "Running on the CPU\n");

  const thrust::device_vector<int> values = {7, 8, 9};
  const thrust::device_vector<int> counts = {2, 0, 3};
  const auto runs = thrust_ext::segments_from_counts(counts.begin(), counts.end());
  example::print("7 8 9 repeated 2 0 3 times", thrust_ext::expanded(values.begin(), runs));

  thrust::device_vector<int> sizes = {7, 6, 2, 2, 5, 5, 8, 4};
  thrust_ext::wrap_scan(sizes.begin(), sizes.end(), sizes.begin(), 20);
  example::print("7 6 2 2 5 5 8 4 summed up to 20", sizes);

  thrust::device_vector<int> matrix = {10, 20, 30, 40, 50, 60};
  thrust_ext::transform_with_row(matrix.begin(), thrust_ext::row_major(2, 3), values.begin(),
                                 matrix.begin(), cuda::std::plus<>{});
  example::print("7 8 9 added to the rows 10 20 30, 40 50 60", matrix);

  thrust::device_vector<int> x = {2, 1, 2, 1};
  thrust::device_vector<float> y = {0.5F, 1.5F, 2.5F, 3.5F};
  thrust::device_vector<int> order(4);
  const auto keys = thrust_ext::zip(x, y);
  thrust_ext::argsort(keys.begin(), keys.end(), order.begin(),
                      thrust_ext::order_by(thrust_ext::ascending, thrust_ext::descending));
  example::print("Rows by x = 2 1 2 1 up, then y = 0.5 1.5 2.5 3.5 down", order);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, demo);
}
