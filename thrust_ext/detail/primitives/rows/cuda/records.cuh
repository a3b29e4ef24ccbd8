// The narrow columns of a table, packed side by side into one record a row.
#pragma once

#include <thrust_ext/detail/iterator/columns.h>
#include <thrust_ext/detail/iterator/vector.h>
#include <thrust_ext/detail/primitives/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Values move to and from a record in grains of this many bytes: 4, 2 or 1.
__host__ __device__ constexpr std::size_t grain_size(std::size_t bytes) {
  return lesser<std::size_t>(bytes & -bytes, 4);
}

template <std::size_t Columns>
struct record_plan {
  int places[Columns + 1] = {};  // the byte at which each column starts, or -1 if it is not packed
  std::size_t bytes = 0;
  bool packs_all = true;
};

//! Columns with larger grains come first, so that no grain straddles a register.
template <class... Values>
constexpr record_plan<sizeof...(Values)> plan_record() {
  constexpr std::size_t sizes[] = {sizeof(Values)..., 0};
  constexpr bool packable[] = {
      (std::is_trivially_copyable_v<Values> && sizeof(Values) <= widest_packed_column)..., false};
  record_plan<sizeof...(Values)> plan;
  for (std::size_t grain = 4; grain > 0; grain /= 2) {
    for (std::size_t column = 0; column != sizeof...(Values); ++column) {
      if (gpu::grain_size(sizes[column]) == grain) {
        const bool fits = packable[column] && plan.bytes + sizes[column] <= largest_record;
        plan.places[column] = fits ? static_cast<int>(plan.bytes) : -1;
        plan.bytes += fits ? sizes[column] : 0;
        plan.packs_all = plan.packs_all && fits;
      }
    }
  }
  return plan;
}

//! A value as grains. A union, because the compiler turns a `memcpy` into single bytes.
template <class T>
union split_value {
  using grain = unsigned_t<grain_size(sizeof(T))>;
  static constexpr int count = sizeof(T) / sizeof(grain);

  __device__ split_value() : at{} {}
  __device__ explicit split_value(const T& whole) : value(whole) {}

  T value;
  grain at[count];
};

template <int Place, class Iterator>
__device__ void pack_column(const Iterator& column, std::int64_t row, std::uint32_t* record) {
  if constexpr (Place >= 0) {
    const split_value<value_t<Iterator>> grains(detail::read(column, row));
#pragma unroll
    for (int k = 0; k < grains.count; ++k) {
      const int byte = Place + (k * static_cast<int>(sizeof(grains.at[0])));
      record[byte / 4] |= std::uint32_t{grains.at[k]} << (8 * (byte % 4));
    }
  }
}

template <int Place, class T>
__device__ T packed_value(const std::uint32_t* record) {
  split_value<T> grains;
#pragma unroll
  for (int k = 0; k < split_value<T>::count; ++k) {
    const int byte = Place + (k * static_cast<int>(sizeof(grains.at[0])));
    grains.at[k] =
        static_cast<typename split_value<T>::grain>(record[byte / 4] >> (8 * (byte % 4)));
  }
  return grains.value;
}

template <int Place, class Iterator>
__device__ void unpack_column(const std::uint32_t* record, const Iterator& column,
                              std::int64_t row) {
  if constexpr (Place >= 0) {
    detail::write(column, row, gpu::packed_value<Place, value_t<Iterator>>(record));
  }
}

template <class Columns, class = std::make_index_sequence<::cuda::std::tuple_size<Columns>::value>>
struct record_layout;

template <class... Iterators, std::size_t... Columns>
struct record_layout<::cuda::std::tuple<Iterators...>, std::index_sequence<Columns...>> {
  using columns = ::cuda::std::tuple<Iterators...>;
  static constexpr std::size_t column_count = sizeof...(Iterators);
  static constexpr auto plan = gpu::plan_record<value_t<Iterators>...>();
  static constexpr std::size_t bytes = plan.bytes;
  template <std::size_t Column>
  static constexpr int place = plan.places[Column];

  //! What memory is accessed by.
  using word = std::conditional_t<bytes <= 8, unsigned_t<bytes>, uint4>;
  static constexpr int words = static_cast<int>((bytes + sizeof(word) - 1) / sizeof(word));

  //! A record in registers.
  union record {
    std::uint32_t registers[larger<std::size_t>((words * sizeof(word)) / 4, 1)];
    word at[larger(words, 1)];
  };

  __device__ static record pack(const columns& from, std::int64_t row) {
    record packed{};
    (gpu::pack_column<place<Columns>>(::cuda::std::get<Columns>(from), row, packed.registers), ...);
    return packed;
  }

  __device__ static void unpack(const record& packed, const columns& to, std::int64_t row) {
    (gpu::unpack_column<place<Columns>>(packed.registers, ::cuda::std::get<Columns>(to), row), ...);
  }
};

//! One thread a row. Used for records of one word, which need no staging.
template <class Columns>
struct pack_row {
  Columns columns;
  typename record_layout<Columns>::word* records;

  __device__ void operator()(std::int64_t row) const {
    records[row] = record_layout<Columns>::pack(columns, row).at[0];
  }
};

template <class Columns>
struct unpack_row {
  const typename record_layout<Columns>::word* records;
  Columns columns;

  __device__ void operator()(std::int64_t row) const {
    typename record_layout<Columns>::record packed{};
    packed.at[0] = records[row];
    record_layout<Columns>::unpack(packed, columns, row);
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
