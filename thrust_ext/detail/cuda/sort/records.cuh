// The narrow columns of a table, packed side by side into one record a row.
#pragma once

#include <thrust_ext/detail/cuda/vector.cuh>
#include <thrust_ext/detail/sort/columns.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A thread holds a record in registers. Columns that would pass this move on their own.
inline constexpr std::size_t largest_record = 256;
inline constexpr std::size_t widest_packed_column = 32;

template <class Columns>
struct record_layout;

template <class... Iterators>
struct record_layout<::cuda::std::tuple<Iterators...>> {
  using columns = ::cuda::std::tuple<Iterators...>;
  static constexpr std::size_t column_count = sizeof...(Iterators);

  //! The bytes that the first `count` columns take in a record.
  __host__ __device__ static constexpr std::size_t offset(std::size_t count) {
    constexpr std::size_t sizes[] = {(std::is_trivially_copyable_v<value_t<Iterators>> ? sizeof(value_t<Iterators>) : 0)..., 0};
    std::size_t total = 0;
    for (std::size_t column = 0; column < count; ++column) {
      total += sizes[column] <= widest_packed_column && total + sizes[column] <= largest_record ? sizes[column] : 0;
    }
    return total;
  }

  __host__ __device__ static constexpr bool packs(std::size_t column) { return offset(column + 1) > offset(column); }

  static constexpr bool packs_all() {
    for (std::size_t column = 0; column != column_count; ++column) {
      if (!packs(column)) {
        return false;
      }
    }
    return true;
  }

  static constexpr std::size_t bytes = offset(column_count);
  //! What memory is accessed by.
  using word = std::conditional_t<bytes <= 8, unsigned_t<bytes>, uint4>;
  static constexpr int words = static_cast<int>((bytes + sizeof(word) - 1) / sizeof(word));

  template <std::size_t Column = 0>
  __device__ static void pack(const columns& from, std::int64_t row, word* record) {
    if constexpr (Column < column_count) {
      if constexpr (packs(Column)) {
        constexpr std::size_t place = offset(Column);
        const auto value = detail::read(::cuda::std::get<Column>(from), row);
        memcpy(reinterpret_cast<char*>(record) + place, &value, sizeof value);
      }
      pack<Column + 1>(from, row, record);
    }
  }

  template <std::size_t Column = 0>
  __device__ static void unpack(const word* record, const columns& to, std::int64_t row) {
    if constexpr (Column < column_count) {
      if constexpr (packs(Column)) {
        using value = value_t<::cuda::std::tuple_element_t<Column, columns>>;
        constexpr std::size_t place = offset(Column);
        alignas(value) char held[sizeof(value)];
        memcpy(held, reinterpret_cast<const char*>(record) + place, sizeof held);
        detail::write(::cuda::std::get<Column>(to), row, *reinterpret_cast<const value*>(held));
      }
      unpack<Column + 1>(record, to, row);
    }
  }
};

//! One thread a row. Used for records of one word, which need no staging.
template <class Columns>
struct pack_row {
  Columns columns;
  typename record_layout<Columns>::word* records;

  __device__ void operator()(std::int64_t row) const {
    typename record_layout<Columns>::word record{};
    record_layout<Columns>::pack(columns, row, &record);
    records[row] = record;
  }
};

template <class Columns>
struct unpack_row {
  const typename record_layout<Columns>::word* records;
  Columns columns;

  __device__ void operator()(std::int64_t row) const {
    const auto record = records[row];
    record_layout<Columns>::unpack(&record, columns, row);
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
