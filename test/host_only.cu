// Functions without __device__, given to calls on the GPU. host_only.cmake defines MISUSE, and
// expects nvcc to name each struct here in an error.
#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>
#include <thrust/transform.h>

struct host_fits {
  bool operator()(long first, long last) const { return last - first < 3; }
};

struct host_key_of {
  int operator()(int value) const { return value % 7; }
};

struct host_operation {
  int operator()(int a, int b) const { return a - b; }
};

struct host_transform {
  int operator()(int value) const { return value + 1; }
};

struct host_key {
  int value;
  bool operator<(const host_key& other) const { return value < other.value; }
};

using wide = cuda::std::array<int, 256>;

struct host_comparator {
  bool operator()(const wide& a, const wide& b) const { return a[0] < b[0]; }
};

struct host_reduction {
  wide operator()(const wide& a, const wide& b) const { return {a[0] + b[0]}; }
};

#ifdef MISUSE
void misuse(thrust::device_ptr<int> numbers, thrust::device_ptr<host_key> keys,
            thrust::device_ptr<wide> rows) {
  namespace ext = thrust_ext;
  const auto shape = ext::row_major(1, 3);
  const auto both = thrust::make_zip_iterator(numbers, keys);
  ext::soa_sort_by(numbers, numbers + 3, host_key_of{});
  ext::transform_with_row(ext::make_transpose_iterator(numbers, shape), shape, numbers, numbers,
                          host_operation{});
  ext::argsort(both, both + 3, numbers);
  ext::argsort(rows, rows + 3, numbers, host_comparator{});
  ext::reduce_rows(rows, shape, rows, wide{}, host_reduction{});
  ext::greedy_segments(9, host_fits{});
  const auto repeated = ext::make_repeat_iterator(numbers, 2);
  thrust::transform(repeated, repeated + 2, numbers + 1, host_transform{});
}
#endif
