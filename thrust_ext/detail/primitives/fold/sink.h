// Where a fold's results go, and the check that the output holds them.
#pragma once

#include <thrust_ext/detail/core/atomic.h>
#include <thrust_ext/detail/core/sums.h>
#include <thrust_ext/detail/iterator/span.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Fold>
using total_t =
    decltype(std::declval<const Fold&>().finish(std::declval<const typename Fold::carry&>()));

template <class Fold, class Output, class = void>
struct fold_result {
  using type = std::conditional_t<is_number_v<total_t<Fold>>, result_t<Output, total_t<Fold>>,
                                  total_t<Fold>>;
};

template <class Fold, class Output>
struct fold_result<Fold, Output, std::void_t<typename Fold::result>> {
  using type = typename Fold::result;
};

//! The first result that the output cannot hold. Threads agree only on its position, so its sum is
//! noted by a second pass that `seeks` it.
template <class Total>
struct unfit_sum {
  static constexpr std::int64_t none = INT64_MAX;

  std::int64_t* position = nullptr;
  Total* sum = nullptr;
  std::int64_t seeks = none;
};

template <class Fold, class Output>
struct fold_sink {
  using fold_type = Fold;
  using total = total_t<Fold>;
  static constexpr bool is_checked = Fold::is_checked;
  using result = typename fold_result<Fold, Output>::type;

  Fold fold;
  Output out;
  unfit_sum<total> unfit{};
  bool writes = true;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE result convert([[maybe_unused]] std::int64_t position,
                                        const total& value) const {
    if constexpr (Fold::is_checked) {
      result converted{};
      if (!detail::convert_rounding(value, converted)) {
        if (position == unfit.seeks) {
          *unfit.sum = value;
        }
        detail::atomic_lower(unfit.position, position);
      }
      return converted;
    } else if constexpr (is_number_v<total>) {
      return detail::number_cast<result>(value);
    } else {
      return value;
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void put(std::int64_t position, const total& value) const {
    const result converted = convert(position, value);
    if (!Fold::is_checked || writes) {
      detail::write(out, position, converted);
    }
  }

  //! Puts `N` consecutive results, from the carries that `carry_at(k)` gives.
  template <int N, class CarryAt>
  THRUST_EXT_HOST_DEVICE void finish_span(std::int64_t first, const CarryAt& carry_at) const {
    const auto results =
        detail::tabulate<N>([&](int k) { return convert(first + k, fold.finish(carry_at(k))); });
    if (!Fold::is_checked || writes) {
      detail::write_span(out, first, results);
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void finish(std::int64_t position,
                                     const typename Fold::carry& carry) const {
    put(position, fold.finish(carry));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
