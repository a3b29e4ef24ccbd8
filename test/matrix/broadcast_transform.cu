#include "support.h"

#include <thrust_ext/broadcast_iterators.h>
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/pitched_iterator.h>
#include <thrust_ext/transpose_iterator.h>

#include <thrust/transform.h>
#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace test {
namespace {

template <class Out>
struct subtract {
  template <class T>
  THRUST_EXT_HOST_DEVICE Out operator()(T a, T b) const {
    return static_cast<Out>(static_cast<float>(a) - static_cast<float>(b));
  }
};

template <class T>
std::vector<T> numbers(i64 count, int least, int greatest, std::uint64_t seed) {
  const ints drawn = random_values(count, least, greatest, seed);
  return table(count, [&](i64 i) { return static_cast<T>(static_cast<float>(drawn[i])); });
}

//! The matrix starts `in_shift` elements into its buffer and the output `out_shift`; in place if
//! that is negative.
template <class T, class Out = T>
void check_transform(const ext::matrix_shape& shape, bool with_row, int in_shift, int out_shift) {
  CAPTURE(sizeof(T), shape.rows(), shape.columns(), shape.is_row_major(), with_row, in_shift,
          out_shift);
  const auto input = numbers<T>(shape.size() + 40, 100, 200, 1);
  const auto operand = numbers<T>(with_row ? shape.columns() : shape.rows(), 0, 100, 2);
  auto device_input = to_device(input);
  const auto device_operand = to_device(operand);
  auto separate = to_device(numbers<Out>(shape.size() + 40, 0, 0, 0));
  device<Out>* out = &separate;
  if constexpr (std::is_same_v<T, Out>) {
    out = out_shift < 0 ? &device_input : out;
  }
  out_shift = out_shift < 0 ? in_shift : out_shift;

  auto expected = to_host(*out);
  for (i64 i = 0; i < shape.rows(); ++i) {
    for (i64 j = 0; j < shape.columns(); ++j) {
      const i64 p = shape.is_row_major() ? (i * shape.columns()) + j : (j * shape.rows()) + i;
      expected[p + out_shift] = subtract<Out>{}(input[p + in_shift], operand[with_row ? j : i]);
    }
  }
  const auto matrix = device_input.begin() + in_shift;
  const auto first = out->begin() + out_shift;
  const auto end = with_row ? ext::transform_with_row(matrix, shape, device_operand.begin(), first,
                                                      subtract<Out>{})
                            : ext::transform_with_column(matrix, shape, device_operand.begin(),
                                                         first, subtract<Out>{});
  CHECK(end - first == shape.size());
  CHECK(first_difference(*out, expected) == nowhere);
}

TEST_CASE("the eager transforms equal the loop at any width, layout and alignment") {
  int shift = 0;
  for (const i64 width : {0, 1, 2, 3, 4, 5, 7, 13, 15, 16, 17, 24, 128, 1000, 4099}) {
    for (const i64 lines : {i64{0}, i64{1}, 40000 / (width + 1)}) {
      for (const bool with_row : {true, false}) {
        shift = (shift + 5) % 33;
        check_transform<float>(ext::row_major(lines, width), with_row, shift, -1);
        check_transform<float>(ext::column_major(width, lines), with_row, shift, 0);
        check_transform<std::uint8_t>(ext::row_major(lines, width), with_row, shift, -1);
        check_transform<std::uint8_t, double>(ext::column_major(width, lines), with_row, 0, shift);
#ifdef __CUDACC__
        check_transform<__half>(ext::row_major(lines, width), with_row, shift, shift);
#endif
      }
    }
  }
}

TEST_CASE("a row is added to every row, by the iterator and eagerly through other iterators") {
  const auto shape = ext::row_major(256, 24);
  const auto a = numbers<float>(shape.size(), 0, 999, 3);
  const auto b = numbers<float>(24, 0, 999, 4);
  const auto expected = table(shape.size(), [&](i64 p) { return a[p] + b[p % 24]; });
  const auto matrix = to_device(a);
  const auto row = to_device(b);

  device<float> out(shape.size());
  thrust::transform(matrix.begin(), matrix.end(),
                    ext::make_row_broadcast_iterator(row.begin(), shape), out.begin(),
                    ::cuda::std::plus<float>{});
  CHECK(first_difference(out, expected) == nowhere);

  device<float> eager(shape.size());
  ext::transform_with_row(
      ext::make_transpose_iterator(matrix.begin(), shape), ext::column_major(256, 24), row.begin(),
      ext::make_transpose_iterator(eager.begin(), shape), ::cuda::std::plus<float>{});
  CHECK(first_difference(eager, expected) == nowhere);
}

TEST_CASE("a matrix's own row or column may be the operand of a transform in place") {
  const i64 width = 13;
  const auto shape = ext::row_major(4000, width);
  const auto before = numbers<float>(shape.size(), 0, 999, 5);
  for (const i64 row : {0, 1, 3999}) {
    const auto expected =
        table(shape.size(), [&](i64 p) { return before[p] - before[(row * width) + (p % width)]; });
    auto matrix = to_device(before);
    ext::transform_with_row(matrix.begin(), shape, matrix.begin() + (row * width), matrix.begin(),
                            subtract<float>{});
    CHECK(first_difference(matrix, expected) == nowhere);

    matrix = to_device(before);
    const auto pitched =
        ext::make_pitched_iterator(matrix.data(), shape, ext::leading_dimension{width});
    ext::transform_with_row(pitched, shape, matrix.begin() + (row * width), pitched,
                            subtract<float>{});
    CHECK(first_difference(matrix, expected) == nowhere);
  }

  auto matrix = to_device(before);
  const auto first_column = ext::make_transpose_iterator(matrix.begin(), shape);
  ext::transform_with_column(matrix.begin(), shape, first_column, matrix.begin(),
                             subtract<float>{});
  CHECK(first_difference(matrix, table(shape.size(), [&](i64 p) {
                           return before[p] - before[p - (p % width)];
                         })) == nowhere);

  std::vector<std::string> words = {"a", "b", "c", "d"};
  ext::transform_with_row(words.begin(), ext::row_major(2, 2), words.begin(), words.begin(),
                          std::plus<>{});
  CHECK(words == std::vector<std::string>{"aa", "bb", "ca", "db"});
}

}  // namespace
}  // namespace test
