// Puts the rows of a table where a permutation says, on the CPU systems.
#pragma once

#include <thrust_ext/detail/system/scratch_objects.h>

#include <cuda/std/tuple>

#include <algorithm>
#include <array>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Gathers every column before it writes any, so a column may appear twice and a failure loses
//! nothing.
template <std::size_t Column = 0, class Policy, class Columns, class Indices>
void move_rows(host_executor<Policy>& executor, const Columns& columns, Indices permutation,
               std::int64_t n) {
  if constexpr (Column < ::cuda::std::tuple_size<Columns>::value) {
    const auto column = ::cuda::std::get<Column>(columns);
    scratch_objects<value_t<std::decay_t<decltype(column)>>, host_executor<Policy>> moved(executor,
                                                                                          n);
    moved.construct([&](std::int64_t i) {
      return detail::read(column, static_cast<std::int64_t>(detail::read(permutation, i)));
    });
    move_rows<Column + 1>(executor, columns, permutation, n);
    executor.for_each(
        n, [&, from = moved.data()](std::int64_t i) { *(column + i) = std::move(from[i]); });
  }
}

template <class Columns>
inline constexpr bool are_plain_arrays_v = false;
template <class... Values>
inline constexpr bool are_plain_arrays_v<::cuda::std::tuple<Values*...>> =
    (std::is_trivially_copyable_v<Values> && ...);

//! Moves one column after another through the same memory, since touching new pages costs as much
//! as the moves. `permutation` is none of the columns, and a column that appears twice moves once.
template <class Executor, class Index, class... Values>
void move_plain_arrays(Executor& executor, const Index* permutation, std::int64_t n, Values*... columns) {
  constexpr std::size_t alignment = std::max({alignof(Values)...});
  struct alignas(alignment) cell {
    char bytes[std::max({sizeof(Values)...})];
  };
  const auto spare = make_scratch<cell>(executor, n);
  std::array<const void*, sizeof...(Values)> moved{};
  auto moved_end = moved.begin();
  const auto move = [&](auto* column) {
    if (std::find(moved.begin(), moved_end, column) != moved_end) {
      return;
    }
    *moved_end++ = column;
    using value = std::remove_pointer_t<decltype(column)>;
    auto* const gathered = reinterpret_cast<value*>(spare.data());
    executor.for_each(n, [=](std::int64_t i) {
      ::new (static_cast<void*>(gathered + i)) value(column[permutation[i]]);
    });
    executor.for_each(n, [=](std::int64_t i) { column[i] = gathered[i]; });
  };
  (move(columns), ...);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
