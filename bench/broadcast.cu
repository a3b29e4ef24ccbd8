#include "harness.h"

#include <thrust_ext/broadcast_iterators.h>
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/pitched_iterator.h>

#include <cuda_fp16.h>
#include <thrust/count.h>
#include <thrust/equal.h>

namespace bench {
namespace {

constexpr i64 gibibyte = i64{1} << 30;

template <class T>
struct small_number {
  std::uint64_t seed;
  __device__ T operator()(i64 i) const {
    return static_cast<T>(static_cast<float>(random_bits(i, seed) % 100));
  }
};

template <class T>
struct is_wrong_sum {
  const T* matrix;
  const T* operand;
  const T* out;
  i64 width;
  bool with_row;

  __device__ bool operator()(i64 i) const {
    return out[i] != static_cast<T>(matrix[i] + operand[with_row ? i % width : i / width]);
  }
};

template <class T>
void time_broadcast(results& times, i64 bytes, i64 width) {
  const auto shape = ext::row_major(bytes / static_cast<i64>(sizeof(T)) / width, width);
  auto matrix = generate<T>(shape.size(), small_number<T>{1});
  auto operand = generate<T>(std::max(shape.rows(), width), small_number<T>{2});
  device<T> out(shape.size());
  const ::cuda::std::plus<T> plus;
  const auto verified = [&](bool with_row, const action& call) {
    check(cudaMemset(raw(out), 0xff, shape.size() * sizeof(T)));
    call();
    require(thrust::count_if(
                positions(), positions(shape.size()),
                is_wrong_sum<T>{raw(matrix), raw(operand), raw(out), width, with_row}) == 0,
            "a broadcast differs from plain indexing");
    return call;
  };
  times.time_ours(shape.size(), verified(true, [&] {
                    ext::transform_with_row(matrix.begin(), shape, operand.begin(), out.begin(),
                                            plus);
                  }));
  times.time("column", verified(false, [&] {
               ext::transform_with_column(matrix.begin(), shape, operand.begin(), out.begin(),
                                          plus);
             }));
  times.time("iterator", verified(true, [&] {
               thrust::transform(matrix.begin(), matrix.end(),
                                 ext::make_row_broadcast_iterator(operand.begin(), shape),
                                 out.begin(), plus);
             }));
  times.time("memcpy", [&] {
    check(cudaMemcpyAsync(raw(out), raw(matrix), shape.size() * sizeof(T), cudaMemcpyDefault));
  });
}

void time_pitched(results& times, i64 width) {
  const i64 pitch = ((width / 128) + 1) * 128;
  const auto shape = ext::row_major(gibibyte / 4 / width, width);
  auto from = generate<float>(shape.rows() * pitch, small_number<float>{1});
  device<float> to(from.size());
  device<float> expected(from.size());
  const auto source = ext::make_pitched_iterator(from.data(), shape, ext::leading_dimension{pitch});
  const auto target = ext::make_pitched_iterator(to.data(), shape, ext::leading_dimension{pitch});
  times.time("memcpy", [&] {
    check(cudaMemcpy2DAsync(raw(expected), pitch * 4, raw(from), pitch * 4, width * 4, shape.rows(),
                            cudaMemcpyDefault));
  });
  thrust::copy_n(source, shape.size(), target);
  require(to == expected, "a pitched copy differs from cudaMemcpy2D");
  times.time_ours(shape.size(), [&] { thrust::copy_n(source, shape.size(), target); });
}

}  // namespace

void add_cases() {
  for (const i64 width : {3, 24, 255, 1024, 4099, 65537}) {
    const std::string name = std::to_string(width);
    add("broadcast_float/" + name,
        [=](results& times) { time_broadcast<float>(times, gibibyte, width); });
    add("broadcast_half/" + name,
        [=](results& times) { time_broadcast<__half>(times, gibibyte, width); });
    add("broadcast_uint8/" + name,
        [=](results& times) { time_broadcast<std::uint8_t>(times, gibibyte, width); });
  }
  for (int shift = 10; shift <= 28; shift += 2) {
    add("broadcast_size/2^" + std::to_string(shift),
        [=](results& times) { time_broadcast<float>(times, i64{4} << shift, 24); });
  }
  add("broadcast_size/10 * 2^28",
      [](results& times) { time_broadcast<float>(times, 10 * gibibyte, 24); });
  for (const i64 width : {100, 1000, 4099}) {
    add("pitched/" + std::to_string(width), [=](results& times) { time_pitched(times, width); });
  }
}

}  // namespace bench
