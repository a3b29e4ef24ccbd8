// The folds by segment that need more than `fold_by_segment`: ranks of extremes, and reverse scans.
#pragma once

#include <thrust_ext/detail/primitives/fold/dispatch.h>
#include <thrust_ext/detail/primitives/fold/extreme_rank.h>
#include <thrust_ext/detail/segments/contents.h>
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

template <class Iterator, class Index>
inline constexpr bool is_reversal_v = false;
template <class Items, class Index>
inline constexpr bool is_reversal_v<
    indexed_iterator<segmented_access<reversed_contents<Items, Index>, Index, true>>, Index> = true;

//! A scan from and to the reversal of its own segments runs backwards over the whole range, with no
//! look-up for each item. A checked one does not, since it names the first position that fails.
template <fold_kind Kind, class Policy, class Items, class Index, class Output, class Fold>
Output scan_by_segment(const Policy& policy, const Items& items, const Index& index,
                       const Output& out, const Fold& fold) {
  if constexpr (is_reversal_v<Items, Index> && is_reversal_v<Output, Index> &&
                !std::is_same_v<Fold, no_fold>) {
    if constexpr (!fold_sink<Fold, Output>::is_checked) {
      const std::int64_t n = index.item_count();
      const auto is_whole = [&](const auto& reversal) {
        const Index& own = reversal.access().index;
        return reversal.position() == 0 && own.item_count() == n &&
               detail::identity_of(own) == detail::identity_of(index);
      };
      const auto backwards = [&](const auto& reversal) {
        // From CCCL 3.2 on this is libcu++'s.
        return thrust::make_reverse_iterator(reversal.access().contents.items + n);
      };
      if (is_whole(items) && is_whole(out)) {
        THRUST_EXT_TRACE("fold: backwards");
        detail::fold_by_segment<Kind>(policy, backwards(items), detail::mirrored(index),
                                      one_column{}, backwards(out), fold);
        return out + n;
      }
    }
  }
  return detail::fold_by_segment<Kind>(policy, items, index, one_column{}, out, fold);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
