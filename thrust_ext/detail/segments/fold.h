// `argmin_segments` and `argmax_segments`, as a fold.
#pragma once

#include <thrust_ext/detail/primitives/fold/dispatch.h>
#include <thrust_ext/detail/primitives/fold/extreme_rank.h>
#include <thrust_ext/detail/segments/view.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <bool IsMaximum, class Policy, class Items, class Segments, class Ranks>
Ranks rank_extremes(const thrust::execution_policy<Policy>& policy, Items items,
                    const Segments& runs, Ranks ranks) {
  using fold = extreme_rank_fold<value_t<Items>, IsMaximum>;
  using rank = result_t<Ranks, std::int64_t>;
  constexpr bool holds_ranks = is_whole_v<rank> && has_sign_v<rank>;
  static_assert(holds_ranks,
                "thrust_ext: ranks must be signed integers, since an empty segment gets -1");
  if constexpr (holds_ranks) {
    detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, compare_directly,
                                const typename fold::value>();
    return detail::fold_by_segment<fold_kind::reduction>(
        policy, items, detail::index_for_items(runs), one_column{}, ranks, fold{});
  } else {
    return ranks;
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
