// `for_each_item`, as a transform whose results go nowhere.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/segments/contents.h>
#include <thrust_ext/detail/segments/view.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

struct nothing {};

struct nothing_at {
  THRUST_EXT_HOST_DEVICE nothing operator()(std::int64_t /*position*/) const { return {}; }
};

template <class Function>
struct visit_item {
  Function function;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE nothing operator()(std::int64_t position, const place& at) {
    // As temporaries, which is how `require_device_code` passes them.
    function(+position, +at.segment, +at.rank);
    return {};
  }
};

template <class Policy, class Index, class Function>
void visit_items(const thrust::execution_policy<Policy>& policy, const Index& index,
                 const Function& function) {
  constexpr bool is_callable =
      std::is_invocable_v<Function&, std::int64_t, std::int64_t, std::int64_t>;
  static_assert(
      is_callable,
      "thrust_ext: for_each_item calls function(position, segment, rank), with three arguments");
  if constexpr (is_callable && detail::require_reachable<Policy, typename Index::system>()) {
    detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, Function, std::int64_t,
                                std::int64_t, std::int64_t>();
    auto executor = detail::make_executor(policy, false);
    detail::transform_items(
        executor, index.item_count(),
        detail::make_computed_iterator<thrust::any_system_tag, nothing>(nothing_at{}),
        visit_item<Function>{function}, positions(),
        detail::make_segmented_iterator(place_contents{}, index));
    executor.finish();
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
