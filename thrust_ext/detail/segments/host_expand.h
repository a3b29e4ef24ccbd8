// `expand` on the CPU systems: scan the counts, then fill equal shares of the output in parallel.
#pragma once

#include <thrust_ext/detail/segments/dispatch.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Long enough to hide the search that starts it.
inline constexpr std::int64_t expand_share = 1 << 14;

//! Returns the number of items written.
template <class Policy, class Counts, class Values, class Output>
std::int64_t expand_items(host_executor<Policy>& executor, Counts counts, std::int64_t n,
                          Values values, Output out, std::int64_t capacity) {
  const auto memory = make_scratch<std::int64_t>(executor, n + 1);
  const std::int64_t total = offsets_from_counts(executor, counts, n, memory.data());
  const values_at<const std::int64_t*> ends{memory.data() + 1};
  if (total > capacity) {
    const std::int64_t position = first_above(ends, 0, n, capacity);
    fail_capacity(position, detail::read(counts, position), capacity, total);
  }
  executor.for_each(::cuda::ceil_div(total, expand_share), [&](std::int64_t share) {
    std::int64_t i = share * expand_share;
    const std::int64_t last = i + lesser(expand_share, total - i);
    for (std::int64_t segment = first_above(ends, 0, n, i); i < last; ++segment) {
      const std::int64_t end = lesser(ends(segment), last);
      if (i < end) {
        const value_t<Values> value = detail::read(values, segment);
        for (; i < end; ++i) {
          detail::write(out, i, value);
        }
      }
    }
  });
  return total;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
