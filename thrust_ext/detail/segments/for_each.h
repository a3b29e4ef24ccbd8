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
struct without_result {
  Function function;

  THRUST_EXT_EITHER_SIDE
  template <class... Values>
  THRUST_EXT_HOST_DEVICE nothing operator()(const Values&... values) {
    function(values...);
    return {};
  }
};

//! Starts `function(inputs[i]...)` for each i below `n`, reading the inputs as a transform does.
template <class Executor, class Function, class... Inputs>
void visit_values(Executor& executor, std::int64_t n, const Function& function,
                  const Inputs&... inputs) {
  detail::transform_items(
      executor, n, detail::make_computed_iterator<thrust::any_system_tag, nothing>(nothing_at{}),
      without_result<Function>{function}, inputs...);
}

template <class Policy, class Index, class Function>
void visit_items(const thrust::execution_policy<Policy>& policy, const Index& index,
                 const Function& function) {
  constexpr bool is_callable =
      ::cuda::std::is_invocable_v<Function&, std::int64_t, std::int64_t, std::int64_t>;
  static_assert(
      is_callable,
      "thrust_ext: for_each_item calls function(position, segment, rank), with three arguments");
  if constexpr (is_callable && detail::require_reachable<Policy, typename Index::system>()) {
    detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, Function, std::int64_t,
                                std::int64_t, std::int64_t>();
    auto executor = detail::make_executor(policy, false);
    detail::visit_values(executor, index.item_count(), at_place<Function, void>{function},
                         positions(), detail::make_segmented_iterator(place_contents{}, index));
    executor.finish();
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
