// Our calls through the stock iterators. Those of libcu++ need CCCL 3.2.
#include "support.h"

#include <thrust_ext/thrust_ext.h>

namespace test {
namespace {

struct doubled {
  THRUST_EXT_HOST_DEVICE int operator()(i64 value) const { return static_cast<int>(2 * value); }
};

template <class Input, class Output>
std::string relation(const Input& input, const Output& out) {
  const auto found = ext::detail::overlap_of(input, 10, out, 10);
  return found.is_out_of_step ? "out of step" : found.exists ? "in step" : "apart";
}

template <class MakeOutput>
void check_positions(const MakeOutput& make_output) {
  const auto keys = to_device(ints{6, 4, 3, 5});
  device<int> out(4);
  ext::argsort(keys.begin(), keys.end(), make_output(out.begin()));
  CHECK(to_host(out) == ints{4, 2, 6, 0});
  ext::top_k_segments(keys.begin(), ext::uniform_segments(1, 3), 4, make_output(out.begin()));
  CHECK(to_host(out) == ints{0, 2, 4, -2});
  ext::argsort_segments(keys.begin(), ext::uniform_segments(2, 2), make_output(out.begin()));
  CHECK(to_host(out) == ints{2, 0, 4, 6});
}

TEST_CASE("the memory behind Thrust's iterators is found") {
  ints memory(100);
  int* const a = memory.data();
  const auto gather = thrust::make_permutation_iterator(a + 20, a + 50);
  CHECK(relation(gather, a + 11) == "out of step");
  CHECK(relation(gather, a + 10) == "apart");
  CHECK(relation(gather, a + 59) == "out of step");
  CHECK(relation(gather, gather) == "out of step");
  CHECK(relation(a, thrust::make_transform_input_output_iterator(a, doubled{}, doubled{})) ==
        "in step");
  CHECK(relation(thrust::make_reverse_iterator(a + 10), a) == "out of step");
  CHECK(relation(std::make_move_iterator(a + 1), a) == "out of step");
#if THRUST_VERSION >= 300000
  CHECK(relation(thrust::offset_iterator(a, 5), a + 5) == "in step");
#endif
}

TEST_CASE("positions go through Thrust's transforming output") {
  check_positions([](auto out) { return thrust::make_transform_output_iterator(out, doubled{}); });
}

#if THRUST_VERSION >= 300200
TEST_CASE("the memory behind libcu++'s iterators is found") {
  ints memory(100);
  int* const a = memory.data();
  CHECK(relation(::cuda::make_zip_iterator(a + 50, a), a + 9) == "out of step");
  CHECK(relation(::cuda::make_transform_iterator(a, doubled{}), a) == "in step");
  CHECK(relation(a + 1, ::cuda::make_transform_output_iterator(a, doubled{})) == "out of step");
  CHECK(relation(::cuda::make_transform_input_output_iterator(a, doubled{}, doubled{}), a + 1) ==
        "out of step");
  CHECK(relation(::cuda::make_zip_transform_iterator(::cuda::std::plus<>{}, a + 50, a), a + 9) ==
        "out of step");
  CHECK(relation(::cuda::make_permutation_iterator(a + 20, a + 50), a + 11) == "out of step");
  CHECK(relation(::cuda::make_permutation_iterator(a + 20, a + 50), a + 30) == "apart");
  CHECK(relation(::cuda::make_strided_iterator(a, 3), a + 27) == "out of step");
  CHECK(relation(::cuda::make_strided_iterator(a, 3), a + 28) == "apart");
  CHECK(relation(::cuda::make_strided_iterator(a + 40, -3), a + 4) == "out of step");
  CHECK(relation(::cuda::make_strided_iterator(a, 3), ::cuda::make_strided_iterator(a, 3)) ==
        "in step");
  CHECK(relation(::cuda::counting_iterator<int>(0), a) == "apart");
}

TEST_CASE("calls work in place through libcu++'s zip") {
  auto a = to_device(ints{7, 8, 9, 0, 0});
  auto b = to_device(ints{3, 2, 1, 0, 0});
  const auto counts = to_device(ints{2, 2, 1});
  const auto rows = ::cuda::make_zip_iterator(a.begin(), b.begin());
  ext::expand(counts.begin(), counts.end(), rows, rows, rows + 5);
  CHECK((to_host(a) == ints{7, 7, 8, 8, 9} && to_host(b) == ints{3, 3, 2, 2, 1}));
  ext::soa_sort_by_key(b.begin(), b.end(), rows);
  CHECK(to_host(a) == ints{9, 8, 8, 7, 7});
  thrust::copy_n(ext::make_repeat_iterator(rows, 2), 5, rows);
  CHECK((to_host(a) == ints{9, 9, 8, 8, 8} && to_host(b) == ints{1, 1, 2, 2, 2}));
}

TEST_CASE("positions go through libcu++'s transforming output") {
  check_positions([](auto out) { return ::cuda::make_transform_output_iterator(out, doubled{}); });
}
#endif

}  // namespace
}  // namespace test
