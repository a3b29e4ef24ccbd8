// Moves the rows of a table to where a permutation says, on the CPU systems.
#pragma once

#include <thrust_ext/detail/system/overlap.h>

#include <cuda/std/tuple>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Columns>
struct column_facts;

template <class... Iterators>
struct column_facts<::cuda::std::tuple<Iterators...>> {
  template <class Iterator>
  static constexpr bool is_plain =
      std::is_pointer_v<Iterator> && std::is_trivially_copyable_v<value_t<Iterator>>;

  //! Room for an element of any plain column.
  struct alignas(std::max({alignof(char),
                           (is_plain<Iterators> ? alignof(value_t<Iterators>) : 1)...})) room {
    char bytes[std::max({sizeof(char), (is_plain<Iterators> ? sizeof(value_t<Iterators>) : 1)...})];
  };
};

//! Whether column `Column` shares memory with no other.
template <std::size_t Column, class Columns>
bool stands_alone(const Columns& columns, std::int64_t n) {
  return ::cuda::std::apply(
      [&](const auto&... others) {
        return (0 + ... +
                int{!detail::are_apart(others, n, ::cuda::std::get<Column>(columns), n)}) == 1;
      },
      columns);
}

//! Nothing is written before all that can fail has been done, so a failure loses nothing. A plain
//! column that stands alone cannot fail, and goes through `spare`: touching new pages would cost as
//! much as its move. Any other is gathered first, so it may appear twice.
template <std::size_t Column = 0, class Executor, class Columns, class Index>
void move_columns(Executor& executor, const Columns& columns, const Index* permutation,
                  std::int64_t n, void* spare) {
  if constexpr (Column < ::cuda::std::tuple_size<Columns>::value) {
    using iterator = ::cuda::std::tuple_element_t<Column, Columns>;
    using value = value_t<iterator>;
    const iterator column = ::cuda::std::get<Column>(columns);
    const auto source = [column, permutation](std::int64_t i) {
      return detail::read(column, static_cast<std::int64_t>(permutation[i]));
    };
    const bool uses_spare = column_facts<Columns>::template is_plain<iterator> &&
                            detail::stands_alone<Column>(columns, n);

    scratch_objects<value, Executor> own(executor, uses_spare ? 0 : n);
    own.construct(source);
    detail::move_columns<Column + 1>(executor, columns, permutation, n, spare);
    value* const gathered = uses_spare ? static_cast<value*>(spare) : own.data();
    executor.for_each(uses_spare ? n : 0, construct_one<value, decltype(source)>{gathered, source});
    executor.for_each(
        n, [column, gathered](std::int64_t i) { *(column + i) = std::move(gathered[i]); });
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
