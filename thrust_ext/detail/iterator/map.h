// The accessor of `make_map_iterator`, and which stock iterators are read as if they were one.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/core/operations.h>
#include <thrust_ext/detail/iterator/adaptors.h>
#include <thrust_ext/detail/iterator/zip.h>

#include <thrust/zip_function.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The library's own functions that read memory name it, by a `for_each_source(visit)`.
template <class Function, class = void>
inline constexpr bool names_sources_v = false;
template <class Function>
inline constexpr bool names_sources_v<Function, std::void_t<typename Function::source_system>> =
    true;

//! Yields `function(columns[i]...)`. `System` is that of the memory which the function reads.
template <class Function, class Value, class System, class... Inputs>
struct map_access {
  using value_type = Value;
  using reference = Value;
  using system = common_system_t<System, system_t<Inputs>...>;

  mutable Function function;
  ::cuda::std::tuple<Inputs...> columns;

  THRUST_EXT_HOST_DEVICE Value operator()(std::int64_t i) const {
    return at(i, std::index_sequence_for<Inputs...>{});
  }

  THRUST_EXT_EITHER_SIDE
  template <std::size_t... Columns>
  THRUST_EXT_HOST_DEVICE Value at(std::int64_t i,
                                  std::index_sequence<Columns...> /*columns*/) const {
    return function(detail::read(::cuda::std::get<Columns>(columns), i)...);
  }

  template <class Visit>
  void for_each_source(std::int64_t first, std::int64_t count, const Visit& visit) const {
    ::cuda::std::apply([&](const auto&... column) { (visit(column + first, count, walk{}), ...); },
                       columns);
    if constexpr (names_sources_v<Function>) {
      function.for_each_source(visit);
    } else {
      // It may read anything.
      visit(detail::reach_from(detail::positions()), 1, walk::scattered());
    }
  }
};

template <class Value, class System = thrust::any_system_tag, class Function, class... Inputs>
auto make_map(const Function& function, const Inputs&... inputs) {
  using access = map_access<Function, Value, System, Inputs...>;
  return indexed_iterator<access>(access{function, {inputs...}});
}

//! Whether an iterator of `System` may be read on the GPU, without a policy that says so.
template <class System>
inline constexpr bool may_be_on_gpu_v =
    is_cuda_v<std::conditional_t<std::is_same_v<System, thrust::any_system_tag>,
                                 thrust::device_system_tag, System>>;

//! Checks a user's function, and names what it returns.
template <class System, class Function, class... Arguments>
auto require_map_function() {
  static_assert(!hides_result_v<Function>,
                "thrust_ext: state the return type of this __device__ lambda, as in "
                "[] __device__ (int x) -> float { ... }");
  constexpr bool is_callable = ::cuda::std::is_invocable_v<Function&, Arguments...>;
  static_assert(is_callable,
                "thrust_ext: a map's function takes one value from each input, and an item "
                "iterator's takes (position, segment, rank)");
  if constexpr (is_callable && !hides_result_v<Function>) {
    detail::require_device_code<may_be_on_gpu_v<System>, Function, Arguments...>();
    return std::decay<::cuda::std::invoke_result_t<Function&, Arguments...>>{};
  } else {
    return std::decay<int>{};
  }
}

//! If it `applies`, position i of an iterator is `function(items)(columns(items)[i]...)`, and that
//! function may be given copies. So its columns can be read by spans, or by pieces.
template <class Iterator>
struct mapping {
  static constexpr bool applies = false;
};

template <class Function, class Value, class System, class... Inputs>
struct mapping<indexed_iterator<map_access<Function, Value, System, Inputs...>>> {
  using iterator = indexed_iterator<map_access<Function, Value, System, Inputs...>>;
  using function_type = Function;
  using columns_type = ::cuda::std::tuple<Inputs...>;
  static constexpr bool applies = true;

  THRUST_EXT_HOST_DEVICE static Function& function(const iterator& items) {
    return items.access().function;
  }
  THRUST_EXT_HOST_DEVICE static const columns_type& columns(const iterator& items) {
    return items.access().columns;
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t origin(const iterator& items) {
    return items.position();
  }
};

template <class Function, class Base, class Reference, class Value>
struct mapping<thrust::transform_iterator<Function, Base, Reference, Value>> {
  using iterator = thrust::transform_iterator<Function, Base, Reference, Value>;
  using function_type = Function;
  using columns_type = ::cuda::std::tuple<Base>;
  static constexpr bool applies = takes_copies_v<Function, value_t<Base>> &&
                                  std::is_same_v<reference_t<iterator>, value_t<iterator>>;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static Function function(const iterator& items) { return items.functor(); }
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static columns_type columns(const iterator& items) {
    return columns_type(items.base());
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t origin(const iterator& /*items*/) { return 0; }
};

template <class Function, class Reference, class Value, class... Inputs>
struct mapping<thrust::transform_iterator<thrust::zip_function<Function>,
                                          thrust::zip_iterator<::cuda::std::tuple<Inputs...>>,
                                          Reference, Value>> {
  using iterator = thrust::transform_iterator<thrust::zip_function<Function>,
                                              thrust::zip_iterator<::cuda::std::tuple<Inputs...>>,
                                              Reference, Value>;
  using function_type = Function;
  using columns_type = ::cuda::std::tuple<Inputs...>;
  static constexpr bool applies = (takes_copies_v<Function, value_t<Inputs>> && ...) &&
                                  std::is_same_v<reference_t<iterator>, value_t<iterator>>;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static Function function(const iterator& items) {
    return items.functor().underlying_function();
  }
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static columns_type columns(const iterator& items) {
    return items.base().get_iterator_tuple();
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t origin(const iterator& /*items*/) { return 0; }
};

#if THRUST_VERSION >= 300100
//! libcu++ hides the function object, so this needs one that can be made anew.
template <class Function, class Base>
struct mapping<::cuda::transform_iterator<Function, Base>> {
  using iterator = ::cuda::transform_iterator<Function, Base>;
  using function_type = Function;
  using columns_type = ::cuda::std::tuple<Base>;
  static constexpr bool applies = std::is_empty_v<Function> &&
                                  std::is_default_constructible_v<Function> &&
                                  takes_copies_v<Function, value_t<Base>> &&
                                  std::is_same_v<reference_t<iterator>, value_t<iterator>>;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static Function function(const iterator& /*items*/) { return Function(); }
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE static columns_type columns(const iterator& items) {
    return columns_type(items.base());
  }
  THRUST_EXT_HOST_DEVICE static std::int64_t origin(const iterator& /*items*/) { return 0; }
};
#endif

}  // namespace detail
THRUST_EXT_NAMESPACE_END
