// Built under several names: as two shared libraries, and as separable device-debug code.
#include <cuda_runtime.h>

// Names that programs commonly have, and that the library has too.
inline void check(cudaError_t /*code*/) {}
template <class... Arguments>
void launch(Arguments&&... arguments) = delete;

#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>

#ifndef LIBRARY_WORKS
#define LIBRARY_WORKS library_works
#endif

//! Whether small and large calls all give their results.
bool LIBRARY_WORKS() {
  bool works = true;
  for (const int n : {1000, 30000}) {
    const thrust::device_vector<double> ones(n, 1);
    const thrust::device_vector<long> twos(n, 2);
    thrust::device_vector<double> sums(n);
    thrust::device_vector<long> out(2 * n);
    thrust_ext::wrap_scan(ones.begin(), ones.end(), sums.begin(), 2000);
    works = works && sums.back() == ((n - 1) % 2000) + 1;
    thrust_ext::wrap_scan(twos.begin(), twos.end(), out.begin(), 2000);
    works = works && out[n - 1] == 2000;
    thrust_ext::expand(twos.begin(), twos.end(), twos.begin(), out.begin(), out.end());
    works = works && out.back() == 2;
    const auto runs = thrust_ext::segments_from_counts(twos.begin(), twos.end());
    thrust::copy_n(thrust_ext::make_segment_id_iterator(runs), 2 * n, out.begin());
    thrust_ext::reduce_segments(out.begin(), runs, sums.begin());
    works = works && sums.back() == 2 * (n - 1);
    thrust_ext::sort_segments(out.begin(), thrust_ext::uniform_segments(2, n),
                              thrust_ext::descending);
    works = works && out[0] == (n - 1) / 2;
  }
  return works;
}
