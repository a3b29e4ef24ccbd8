// Takes from each column its mean and divides it by its population standard deviation. A constant
// column becomes 0.
//
//     1 10        -1 -1
//     3 30   ->    1  1
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/map_iterator.h>
#include <thrust_ext/reduce_matrix.h>

#include <thrust/extrema.h>

#include <cmath>
#include <iomanip>

#include "support.h"

namespace {

struct less_mean {
  double rows;
  THRUST_EXT_HOST_DEVICE double operator()(double x, double sum) const { return x - (sum / rows); }
};

struct square {
  THRUST_EXT_HOST_DEVICE double operator()(double x) const { return x * x; }
};

struct over_deviation {
  double rows;
  THRUST_EXT_HOST_DEVICE double operator()(double x, double squares) const {
    return squares == 0 ? 0 : x / sqrt(squares / rows);
  }
};

void standardize_columns(const char* path) {
  const auto given = example::read_table<double>(path, "1 10\n3 30");
  const auto shape = thrust_ext::row_major(given.rows(), given.columns);
  const auto rows = static_cast<double>(shape.rows());
  thrust::device_vector<double> matrix(given.cells.begin(), given.cells.end());
  thrust::device_vector<double> sums(shape.columns());

  // Starting from the first row keeps a constant column exactly 0 whatever the rounding.
  thrust::copy_n(matrix.begin(), shape.columns(), sums.begin());
  thrust_ext::transform_with_row(matrix.begin(), shape, sums.begin(), matrix.begin(),
                                 cuda::std::minus<>{});
  thrust_ext::reduce_columns(matrix.begin(), shape, sums.begin());
  thrust_ext::transform_with_row(matrix.begin(), shape, sums.begin(), matrix.begin(),
                                 less_mean{rows});
  thrust_ext::reduce_columns(thrust_ext::make_map_iterator(square{}, matrix.begin()), shape,
                             sums.begin());
  thrust_ext::transform_with_row(matrix.begin(), shape, sums.begin(), matrix.begin(),
                                 over_deviation{rows});

  const auto largest = thrust::max_element(matrix.begin(), matrix.end()) - matrix.begin();
  std::cout << std::fixed << std::setprecision(4);
  example::print("first row", matrix.begin(), shape.columns());
  std::cout << "largest " << matrix[largest] << " at row " << thrust_ext::row_of(shape)(largest)
            << ", column " << thrust_ext::column_of(shape)(largest) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, standardize_columns);
}
