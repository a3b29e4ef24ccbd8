// The softmax of each row, with the row's maximum taken out first so that nothing overflows.
//
//     1000 1000        0.5000 0.5000
//        0    1   ->   0.2689 0.7311
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/reduce_matrix.h>

#include <cmath>
#include <iomanip>

#include "support.h"

namespace {

struct exp_of_difference {
  THRUST_EXT_HOST_DEVICE float operator()(float x, float largest) const {
    return expf(x - largest);
  }
};

void softmax(const char* path) {
  const auto given = example::read_table<float>(path, "1000 1000\n0 1");
  const auto shape = thrust_ext::row_major(given.rows(), given.columns);
  thrust::device_vector<float> matrix(given.cells.begin(), given.cells.end());
  thrust::device_vector<float> per_row(shape.rows());

  thrust_ext::reduce_rows(matrix.begin(), shape, per_row.begin(), -HUGE_VALF, cuda::maximum<>{});
  thrust_ext::transform_with_column(matrix.begin(), shape, per_row.begin(), matrix.begin(),
                                    exp_of_difference{});
  thrust_ext::reduce_rows(matrix.begin(), shape, per_row.begin());
  thrust_ext::transform_with_column(matrix.begin(), shape, per_row.begin(), matrix.begin(),
                                    cuda::std::divides<>{});

  std::cout << std::fixed << std::setprecision(4);
  example::print("softmax", matrix);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, softmax);
}
