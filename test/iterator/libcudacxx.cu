// Every eager call reads and writes through libcu++'s iterators.
#include "support.h"

#if THRUST_VERSION >= 300200
#include "eager_calls.h"
#endif

namespace test {
namespace {

#if THRUST_VERSION >= 300200
template <class T>
struct converted {
  THRUST_EXT_HOST_DEVICE T operator()(T value) const { return value; }
};

struct through_libcudacxx {
  template <class Iterator>
  static auto input(Iterator first) {
    return ::cuda::make_transform_iterator(first, converted<ext::detail::value_t<Iterator>>{});
  }

  template <class Iterator>
  static auto column(Iterator first) {
    return ::cuda::make_permutation_iterator(first, ::cuda::counting_iterator<i64>(0));
  }

  template <class Iterator>
  static auto output(Iterator first) {
    return ::cuda::make_transform_output_iterator(first, converted<int>{});
  }
};
#endif

TEST_CASE("libcu++'s iterators give the results of plain ones") {
#if THRUST_VERSION >= 300200
  for (const auto& named : workload(8, false).calls(thrust::device)) {
    CAPTURE(named.first);
    workload plain(40000, false);
    workload wrapped(40000, false);
    const i64 count = plain.calls(thrust::device).at(named.first).run();
    CHECK(wrapped.calls<through_libcudacxx>(thrust::device).at(named.first).run() == count);
    CHECK(first_difference(wrapped.results(count), plain.results(count)) == nowhere);
    CHECK(first_difference(wrapped.inputs(), plain.inputs()) == nowhere);
  }
#else
  SKIP("this needs CCCL 3.2");
#endif
}

}  // namespace
}  // namespace test
