// `soa_permute`: checks the indices, and moves the rows.
#pragma once

#include <thrust_ext/detail/primitives/rows/dispatch.h>
#include <thrust_ext/detail/sort/request.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A copy, because the indices may themselves be one of the columns.
template <class Indices, class Index>
struct copy_checked_index {
  Indices indices;
  std::int64_t size;
  Index* permutation;
  fault_status faults;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    const auto index = detail::read(indices, i);
    // A negative index converts to 2^63 or more.
    if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(size)) {
      faults.report(fault_kind::index_outside, i, index, 0, size);
    }
    permutation[i] = static_cast<Index>(index);
  }
};

template <class Policy, class Columns, class Indices>
void permute_rows(const thrust::execution_policy<Policy>& policy, const Columns& columns,
                  std::int64_t n, const Indices& indices) {
  auto executor = detail::make_executor<Columns>(policy);
  detail::with_index_type(n, [&](auto narrowest) {
    using index = decltype(narrowest);
    const auto permutation = detail::make_scratch<index>(executor, n);
    executor.for_each(
        n, copy_checked_index<Indices, index>{indices, n, permutation.data(), executor.faults()});
    if (const std::uint32_t* const refused = executor.settle_faults()) {
      executor.for_each(n, number_rows<index>{permutation.data(), refused});
    }
    detail::move_rows(executor, columns, permutation.data(), n);
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
