// Broadcast as an iterator and as a transform. Along the lines the operand is cycled, and across
// them it is repeated.
#pragma once

#include <thrust_ext/detail/core/device_code.h>
#include <thrust_ext/detail/iterator/contents.h>
#include <thrust_ext/detail/iterator/coordinate.h>
#include <thrust_ext/detail/primitives/transform/stock.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Operand>
struct broadcast_access {
  using value_type = value_t<Operand>;
  using reference = value_type;
  using system = system_t<Operand>;
  static constexpr bool reads_spans = true;
  static constexpr bool is_dense = true;
  static constexpr bool writes_spans = false;
  static constexpr bool may_repeat = true;

  Operand operand;
  coordinate index;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    return detail::read(operand, index(i));
  }

  THRUST_EXT_EITHER_SIDE
  template <class Use>
  THRUST_EXT_HOST_DEVICE auto with_segments(const Use& use) const {
    return index.is_line() ? use(detail::repeated(operand), index.lines())
                           : use(detail::cycled(operand), index.lines());
  }

  template <class Visit>
  void for_each_source(std::int64_t first, std::int64_t count, const Visit& visit) const {
    with_segments([&](const auto& contents, const uniform_index& lines) {
      contents.for_each_source(detail::covered_by(lines, first, count), visit);
    });
  }
};

THRUST_EXT_EITHER_SIDE
template <class Operand>
THRUST_EXT_HOST_DEVICE auto make_broadcast_iterator(const Operand& operand,
                                                    const coordinate& index) {
  return indexed_iterator<broadcast_access<Operand>>(broadcast_access<Operand>{operand, index});
}

template <class Policy, class Matrix, class Operand, class Output, class Operation>
Output broadcast(const thrust::execution_policy<Policy>& policy, Matrix matrix,
                 const coordinate& index, Operand operand, Output out, const Operation& operation) {
  const std::int64_t size = index.lines().item_count();
  if constexpr (detail::require_writable<Output, value_or_t<Output, value_t<Matrix>>>()) {
    detail::require_device_code<is_cuda_v<policy_system_t<Policy>>, Operation, value_t<Matrix>,
                                value_t<Operand>>();
    auto executor = detail::make_executor<Output>(policy, false);
    const std::int64_t count = size == 0         ? 0
                               : index.is_line() ? index.lines().segment_count()
                                                 : index.lines().longest();
    // The operand is small, so it is copied even where it only might be overwritten.
    const overlap shared = detail::overlap_of(operand, count, out, size);
    const auto transform = [&](const auto& safe) {
      const auto write = [&](const auto& target, const auto& cells) {
        detail::transform_items(executor, size, target, operation, cells,
                                detail::make_broadcast_iterator(safe, index));
      };
      detail::write_safely(executor, size, detail::unwrap(out), write, detail::unwrap(matrix));
    };
    detail::with_safe_input(executor, detail::unwrap(operand), count,
                            shared.exists || shared.is_uncertain, transform, std::true_type{});
  }
  return out + size;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
