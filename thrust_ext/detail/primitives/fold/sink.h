// Where a fold's results go, and the check that the output holds them.
#pragma once

#include <thrust_ext/detail/iterator/read_spans.h>
#include <thrust_ext/detail/iterator/write_span.h>
#include <thrust_ext/detail/primitives/fold/folds.h>
#include <thrust_ext/detail/system/faults.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Fold>
using total_t =
    decltype(std::declval<const Fold&>().finish(std::declval<const typename Fold::carry&>()));

template <class Fold, class = void>
inline constexpr bool wraps_v = false;
template <class Fold>
inline constexpr bool wraps_v<Fold, std::void_t<decltype(Fold::wraps)>> = true;

//! Whether some total might not fit an output of `Result`s.
template <class Fold, class Result>
constexpr bool needs_check() {
  if constexpr (!is_whole_v<Result> || wraps_v<Fold>) {
    return false;
  } else {
    return !holds_v<Result, total_t<Fold>>;
  }
}

template <class Fold, class Output>
struct fold_sink {
  using fold_type = Fold;
  using total = total_t<Fold>;
  using wide = typename Fold::wide;
  using result = std::conditional_t<is_number_v<wide>, result_t<Output, wide>, wide>;
  static constexpr bool is_checked = detail::needs_check<Fold, result>();

  Fold fold;
  Output out;
  fault_status faults{};
  bool writes = true;
  const std::uint32_t* refused = nullptr;  // set on the device, if an earlier pass found a fault

  THRUST_EXT_HOST_DEVICE bool may_write() const {
    return !is_checked || (writes && (refused == nullptr || *refused == 0));
  }

  bool may_overflow([[maybe_unused]] const stretch_lengths& lengths) const {
    if constexpr (is_checked) {
      return fold.template may_overflow<result>(lengths);
    } else {
      return false;
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE result convert([[maybe_unused]] std::int64_t position,
                                        const total& value) const {
    if constexpr (wraps_v<Fold>) {
      return detail::number_cast<result>(value);
    } else if constexpr (is_number_v<result>) {
      result converted{};
      [[maybe_unused]] const bool fits = detail::convert_result(value, converted);
      if constexpr (is_checked) {
        if (!fits) {
          faults.report(Fold::unfit, position, value);
        }
      }
      return converted;
    } else {
      return value;
    }
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void put(std::int64_t position, const total& value) const {
    const result converted = convert(position, value);
    if (may_write()) {
      detail::write(out, position, converted);
    }
  }

  //! Puts `N` consecutive results, from the carries that `carry_at(k)` gives.
  template <int N, class CarryAt>
  THRUST_EXT_HOST_DEVICE void finish_span(std::int64_t first, const CarryAt& carry_at) const {
    const auto results =
        detail::tabulate<N>([&](int k) { return convert(first + k, fold.finish(carry_at(k))); });
    if (may_write()) {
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
