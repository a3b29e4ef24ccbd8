// Narrow floating-point types, under the flags with which PyTorch builds extensions: CUDA's halves
// then have no operators and no conversions. With THRUST_EXT_TEST_C10 defined, and PyTorch's
// headers on the path, the test uses its real types.
#include <thrust_ext/thrust_ext.h>

#include <cuda_fp8.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <catch2/catch_template_test_macros.hpp>
#ifdef THRUST_EXT_TEST_C10
#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>
#endif

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace {

namespace ext = thrust_ext;
using ext::detail::number_cast;

#ifdef THRUST_EXT_TEST_C10
using their_half = c10::Half;
using their_bfloat16 = c10::BFloat16;
#else
//! Converts as `c10::Half` does, and like it rounds after every `+` and leaves NaNs unordered.
template <class Half>
struct foreign {
  std::uint16_t bits;

  foreign() = default;
  __host__ __device__ foreign(float value)
      : bits(cuda::std::bit_cast<std::uint16_t>(number_cast<Half>(value))) {}
  __host__ __device__ operator Half() const { return cuda::std::bit_cast<Half>(bits); }
  __host__ __device__ operator float() const {
    return number_cast<float>(cuda::std::bit_cast<Half>(bits));
  }
  __host__ __device__ foreign operator+(foreign other) const { return float{*this} + float{other}; }
};

using their_half = foreign<__half>;
using their_bfloat16 = foreign<__nv_bfloat16>;
#endif

template <template <class...> class Vector, class T>
Vector<T> from_floats(const std::vector<float>& values) {
  std::vector<T> narrow(values.size());
  std::transform(values.begin(), values.end(), narrow.begin(), number_cast<T, float>);
  return {narrow.begin(), narrow.end()};
}

template <class Vector>
std::vector<float> to_floats(const Vector& values) {
  const thrust::host_vector<typename Vector::value_type> narrow = values;
  std::vector<float> wide(narrow.size());
  std::transform(narrow.begin(), narrow.end(), wide.begin(),
                 number_cast<float, typename Vector::value_type>);
  return wide;
}

template <template <class...> class Vector, class T>
void check_sums() {
  using sum = std::conditional_t<sizeof(T) == 2, T, float>;
  std::vector<float> counts(999);
  std::generate(counts.begin(), counts.end(), [k = 0]() mutable { return k++ * 37 % 3000; });
  const Vector<int> lengths(counts.begin(), counts.end());
  const auto runs = ext::segments_from_counts(lengths.begin(), lengths.end());
  const auto ones = from_floats<Vector, T>(std::vector<float>(runs.item_count(), 1));
  Vector<sum> sums(counts.size());
  ext::reduce_segments(ones.begin(), runs, sums.begin());
  CHECK(to_floats(sums) == to_floats(from_floats<Vector, sum>(counts)));
  ext::reduce_segments(ones.begin(), runs, sums.begin(), -2, cuda::maximum<>{});
  CHECK(std::vector<float>{to_floats(sums)[0], to_floats(sums)[1]} == std::vector<float>{-2, 1});
  CHECK(number_cast<float>(ext::make_padded_iterator(ones.begin(), runs, 1, -3)[0]) == -3);
}

template <template <class...> class Vector, class T>
void check_orders(int rows) {
  constexpr int width = 64;
  std::mt19937 engine(1);
  std::vector<float> values(rows * width);
  std::generate(values.begin(), values.end(), [&] {
    return engine() % 9 == 0 ? NAN : static_cast<float>(static_cast<int>(engine() % 81) - 40) / 4;
  });
  auto keys = from_floats<Vector, T>(values);
  values = to_floats(keys);
  const auto is_larger = [](float a, float b) {
    return !std::isnan(a) && (std::isnan(b) || a > b);
  };
  std::vector<int> top;
  std::vector<int> ranks;
  for (int first = 0; first < rows * width; first += width) {
    std::vector<int> order(width);
    std::iota(order.begin(), order.end(), first);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return is_larger(values[a], values[b]); });
    top.insert(top.end(), order.begin(), order.begin() + 8);
    const auto nan =
        std::find_if(order.begin(), order.end(), [&](int i) { return std::isnan(values[i]); });
    ranks.push_back((nan != order.end() ? *nan : order[0]) - first);
  }
  Vector<int> found(top.size());
  ext::top_k_segments(keys.begin(), ext::uniform_segments(rows, width), 8, found.begin());
  CHECK((found == Vector<int>(top)));
  found.resize(rows);
  ext::argmax_segments(keys.begin(), ext::uniform_segments(rows, width), found.begin());
  CHECK((found == Vector<int>(ranks)));

  ext::soa_sort(keys.begin(), keys.end(), ext::descending);
  std::stable_sort(values.begin(), values.end(), is_larger);
  CHECK(std::equal(values.begin(), values.end(), to_floats(keys).begin(),
                   [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }));
}

TEMPLATE_TEST_CASE("narrow floats are summed in float and sorted with NaNs last, on the host", "",
                   __half, their_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2) {
  check_sums<thrust::host_vector, TestType>();
  check_orders<thrust::host_vector, TestType>(100);
}

TEMPLATE_TEST_CASE("narrow floats are summed in float and sorted with NaNs last, on the GPU", "",
                   __half, __nv_bfloat16, their_half, their_bfloat16, __nv_fp8_e4m3) {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    SKIP("there is no GPU");
  }
  check_sums<thrust::device_vector, TestType>();
  check_orders<thrust::device_vector, TestType>(100);
  check_orders<thrust::device_vector, TestType>(20000);
}

}  // namespace
