#include "iterator_checks.h"

#include <thrust_ext/broadcast_iterators.h>
#include <thrust_ext/mdspan.h>
#include <thrust_ext/pitched_iterator.h>
#include <thrust_ext/transpose_iterator.h>

#include <thrust/fill.h>

namespace test {
namespace {

constexpr i64 all_rows = 53;
constexpr i64 columns = 24;
constexpr i64 size = all_rows * columns;

TEST_CASE("broadcasts and indices follow the storage order") {
  const longs values = random_values<i64>(all_rows, -99, 99, 1);
  const auto vector = to_device(values);
  for (const auto shape :
       {ext::row_major(all_rows, columns), ext::column_major(all_rows, columns)}) {
    const longs i =
        table(size, [&](i64 p) { return shape.is_row_major() ? p / columns : p % all_rows; });
    const longs j =
        table(size, [&](i64 p) { return shape.is_row_major() ? p % columns : p / all_rows; });
    check_iterator(ext::make_row_index_iterator(shape), i);
    check_iterator(ext::make_column_index_iterator(shape), j);
    check_iterator(ext::make_row_broadcast_iterator(vector.begin(), shape),
                   table(size, [&](i64 p) { return values[j[p]]; }));
    check_iterator(ext::make_column_broadcast_iterator(vector.begin(), shape),
                   table(size, [&](i64 p) { return values[i[p]]; }));
  }
}

TEST_CASE("rows and columns are exact at any size") {
  const auto large = ext::row_major(65537, 65536);
  CHECK(large.size() == 4295032832);
  CHECK(ext::row_of(large)(large.size() - 1) == 65536);
  CHECK(ext::column_of(large)(large.size() - 1) == 65535);

  i64 wrong = 0;
  for (int bits = 0; bits < 63; ++bits) {
    const i64 power = i64{1} << bits;
    for (const i64 width : join<i64>(
             {{power, power + 1, power + (power - 1)}, random_values<i64>(20, 1, power, bits)})) {
      const auto shape = ext::row_major(INT64_MAX / width, width);
      for (const i64 p :
           join<i64>({{0, width - 1, width, shape.size() - 1, shape.size(), INT64_MAX},
                      random_values<i64>(20, 0, INT64_MAX, width)})) {
        wrong +=
            ext::row_of(shape)(p) != p / width || ext::column_of(shape)(p) != p % width ? 1 : 0;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("bad shapes are refused, and empty ones give nothing") {
  CHECK(message_of<std::invalid_argument>([] { ext::row_major(3, -2); }) ==
        "thrust_ext: the number of columns is negative: -2");
  CHECK_THROWS_AS(ext::column_major(-1, 0), std::invalid_argument);
  CHECK_THROWS_AS(ext::row_major(i64{1} << 32, i64{1} << 31), std::overflow_error);
  CHECK(take(ext::make_row_index_iterator(ext::row_major(5, 0)), ext::row_major(5, 0).size())
            .empty());
}

TEST_CASE("the transpose iterator reads and writes in the other order") {
  const longs values = random_values<i64>(size, -99, 99, 2);
  const longs transposed =
      table(size, [&](i64 p) { return values[((p % all_rows) * columns) + (p / all_rows)]; });
  auto matrix = to_device(values);
  check_iterator(ext::make_transpose_iterator(matrix.begin(), ext::row_major(all_rows, columns)),
                 transposed);

  device<i64> out(size);
  thrust::copy(matrix.begin(), matrix.end(),
               ext::make_transpose_iterator(out.begin(), ext::column_major(all_rows, columns)));
  CHECK(first_difference(out, transposed) == nowhere);
}

TEST_CASE("the pitched iterator skips the padding") {
  constexpr i64 pitch = columns + 5;
  longs values = random_values<i64>(all_rows * pitch, -99, 99, 3);
  auto storage = to_device(values);
  const auto place = [](i64 p) { return ((p / columns) * pitch) + (p % columns); };
  const auto dense = ext::make_pitched_iterator(storage.data(), ext::row_major(all_rows, columns),
                                                ext::leading_dimension{pitch});
  check_iterator(dense, table(size, [&](i64 p) { return values[place(p)]; }));

  thrust::fill_n(ext::make_pitched_iterator(storage.begin(), ext::column_major(columns, all_rows),
                                            ext::pitch_bytes{8 * pitch}),
                 size, 500);
  for (i64 p = 0; p < size; ++p) {
    values[place(p)] = 500;
  }
  CHECK(first_difference(storage, values) == nowhere);
}

TEST_CASE("a pitch need only be a multiple of the alignment") {
  struct item {
    double x, y, z;
  };
  std::vector<item> storage(64);
  const auto pitched = [&](i64 bytes) {
    return ext::make_pitched_iterator(storage.data(), ext::row_major(3, 4),
                                      ext::pitch_bytes{bytes});
  };
  CHECK(reinterpret_cast<char*>(&pitched(512)[(2 * 4) + 1]) -
            reinterpret_cast<char*>(storage.data()) ==
        1048);
  CHECK(message_of<std::invalid_argument>([&] { pitched(100); }) ==
        "thrust_ext: a pitch of 100 bytes is not a multiple of the element's alignment, 8");
  CHECK(message_of<std::invalid_argument>([&] { pitched(88); }) ==
        "thrust_ext: a pitch of 88 bytes is shorter than a line of 96 bytes");
  CHECK_THROWS_AS(pitched(-512), std::invalid_argument);
  CHECK_THROWS_AS(pitched(i64{1} << 62), std::overflow_error);
}

#ifdef __CUDACC__
TEST_CASE("the pitched iterator agrees with the CUDA runtime's own pitched memory") {
  const auto shape = ext::row_major(all_rows, columns);
  constexpr std::size_t line = columns * sizeof(i64);
  i64* on_device = nullptr;
  i64* pinned = nullptr;
  std::size_t pitch = 0;
  REQUIRE(cudaMallocPitch(&on_device, &pitch, line, all_rows) == cudaSuccess);
  REQUIRE(cudaMallocHost(&pinned, pitch * all_rows) == cudaSuccess);
  std::memset(pinned, 0xff, pitch * all_rows);

  // The device padding stays uninitialised, so compute-sanitizer would report a read of it.
  const auto source = ext::make_pitched_iterator(thrust::device_pointer_cast(on_device), shape,
                                                 ext::pitch_bytes{pitch});
  const auto target = ext::make_pitched_iterator(pinned, shape, ext::pitch_bytes{pitch});
  const longs expected = table(size, [](i64 p) { return p; });
  REQUIRE(cudaMemcpy2D(on_device, pitch, expected.data(), line, line, all_rows,
                       cudaMemcpyDefault) == cudaSuccess);
  thrust::copy_n(thrust::device, source, size, target);
  CHECK(longs(target, target + size) == expected);
  const auto elements = static_cast<i64>(pitch * all_rows / sizeof(i64));
  CHECK(std::count(pinned, pinned + elements, -1) == elements - size);
  CHECK(cudaFree(on_device) == cudaSuccess);
  CHECK(cudaFreeHost(pinned) == cudaSuccess);
}
#endif

TEST_CASE("an mdspan gives its shape and its elements, in any layout with contiguous lines") {
  namespace cs = ::cuda::std;
  using extents = cs::dextents<int, 2>;
  ints cells = table(40, [](i64 i) { return static_cast<int>(i); });
  const auto check = [](const auto& matrix, bool is_row_major, const ints& expected) {
    const ext::matrix_shape shape = ext::shape_of(matrix);
    CHECK((shape.rows() == matrix.extent(0) && shape.columns() == matrix.extent(1)));
    CHECK(shape.is_row_major() == is_row_major);
    const auto first = ext::make_pitched_iterator(matrix);
    CHECK(ints(first, first + shape.size()) == expected);
  };
  const auto strided = [&](int height, int width, int down, int across) {
    return cs::mdspan<const int, extents, cs::layout_stride>(
        cells.data(), {extents(height, width), cs::array<int, 2>{down, across}});
  };
  check(cs::mdspan<int, cs::extents<int, 2, 3>>(cells.data()), true, {0, 1, 2, 3, 4, 5});
  check(cs::mdspan<int, extents, cs::layout_left>(cells.data(), 1, 3), false, {0, 1, 2});
  check(cs::mdspan<int, extents>(cells.data(), 3, 0), true, {});
  check(strided(2, 2, 5, 1), true, {0, 1, 5, 6});
  check(strided(2, 3, 1, 4), false, {0, 1, 4, 5, 8, 9});
  check(strided(3, 1, 7, 30), true, {0, 7, 14});
  check(strided(1, 3, 30, 7), false, {0, 7, 14});
  CHECK(message_of<std::invalid_argument>([&] { ext::shape_of(strided(2, 2, 8, 2)); }) ==
        "thrust_ext: an mdspan needs contiguous rows or columns, but its strides are 8 and 2");
#if THRUST_VERSION >= 300500
  using on_device = decltype(ext::make_pitched_iterator(::cuda::device_mdspan<int, extents>()));
  STATIC_CHECK(std::is_same_v<thrust::iterator_system_t<on_device>, thrust::device_system_tag>);
#endif
}

}  // namespace
}  // namespace test
