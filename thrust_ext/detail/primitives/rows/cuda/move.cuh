// Puts the rows of a table where a permutation says, in two steps: save all columns, then write
// each row back from its saved source. A column may therefore appear twice.
//
// A scattered read costs a whole memory sector however little of it is used. So narrow columns are
// saved as records, and a row then costs one scattered read and not one per column. Wide columns
// are saved on their own, and moved by several threads a row.
#pragma once

#include <thrust_ext/detail/system/scratch_objects.h>
#include <thrust_ext/detail/primitives/rows/cuda/records.cuh>
#include <thrust_ext/detail/system/cuda/executor.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! An odd number of words a row keeps threads that each read a row clear of bank conflicts.
template <class Layout>
using record_tile = typename Layout::word[record_threads][Layout::words | 1];

template <class Columns, class Layout = record_layout<Columns>>
__global__ void __launch_bounds__(record_threads)
    save_records(Columns columns, std::int64_t n, typename Layout::word* records) {
  __shared__ record_tile<Layout> tile;
  const std::int64_t first = std::int64_t{blockIdx.x} * record_threads;
  const auto rows = static_cast<int>(lesser<std::int64_t>(n - first, record_threads));
  if (thread_in_block() < rows) {
    const auto record = Layout::pack(columns, thread_index());
#pragma unroll
    for (int k = 0; k < Layout::words; ++k) {
      tile[threadIdx.x][k] = record.at[k];
    }
  }
  __syncthreads();
  for (int k = thread_in_block(); k < rows * Layout::words; k += record_threads) {
    records[(first * Layout::words) + k] = tile[k / Layout::words][k % Layout::words];
  }
}

template <class Columns, class Permutation, class Layout = record_layout<Columns>>
__global__ void __launch_bounds__(record_threads)
    restore_records(const typename Layout::word* records, Permutation permutation, std::int64_t n,
                    Columns columns) {
  __shared__ record_tile<Layout> tile;
  const std::int64_t first = std::int64_t{blockIdx.x} * record_threads;
  const auto rows = static_cast<int>(lesser<std::int64_t>(n - first, record_threads));
  typename Layout::record record{};
#pragma unroll
  for (int round = 0; round < Layout::words; ++round) {
    const int k = (round * record_threads) + thread_in_block();
    const auto source = static_cast<std::int64_t>(
        detail::read(permutation, first + lesser(k / Layout::words, rows - 1)));
    record.at[round] = records[(source * Layout::words) + (k % Layout::words)];
  }
#pragma unroll
  for (int round = 0; round < Layout::words; ++round) {
    const int k = (round * record_threads) + thread_in_block();
    tile[k / Layout::words][k % Layout::words] = record.at[round];
  }
  __syncthreads();
  if (thread_in_block() < rows) {
#pragma unroll
    for (int k = 0; k < Layout::words; ++k) {
      record.at[k] = tile[threadIdx.x][k];
    }
    Layout::unpack(record, columns, thread_index());
  }
}

//! Word k of a contiguous column whose elements are `Words` words each.
template <class Word, int Words, class Permutation>
struct restore_word {
  const Word* saved;
  Permutation permutation;
  Word* column;

  __device__ void operator()(std::int64_t k) const {
    column[k] = saved[(static_cast<std::int64_t>(detail::read(permutation, k / Words)) * Words) +
                      (k % Words)];
  }
};

template <class Iterator>
struct save_element {
  Iterator column;
  value_t<Iterator>* saved;
  __device__ void operator()(std::int64_t row) const {
    ::new (static_cast<void*>(saved + row)) value_t<Iterator>(detail::read(column, row));
  }
};

template <class Iterator, class Permutation>
struct restore_element {
  const value_t<Iterator>* saved;
  Permutation permutation;
  Iterator column;
  __device__ void operator()(std::int64_t row) const {
    detail::write(column, row, saved[detail::read(permutation, row)]);
  }
};

template <class Word, class T, class Permutation>
void enqueue_restore_words(const gpu_executor& executor, const T* saved, Permutation permutation,
                           std::int64_t n, T* column) {
  constexpr int words = sizeof(T) / sizeof(Word);
  executor.for_each(n * words, restore_word<Word, words, Permutation>{
                                   reinterpret_cast<const Word*>(saved), permutation,
                                   reinterpret_cast<Word*>(column)});
}

//! Saves the columns from `Column` on, calls `find_permutation(gpu_executor)` for the permutation,
//! and restores them.
template <std::size_t Column = 0, class Columns, class FindPermutation>
auto enqueue_move_rows(gpu_executor executor, const Columns& columns, std::int64_t n,
                       const FindPermutation& find_permutation) {
  using layout = record_layout<Columns>;
  if constexpr (Column == layout::column_count) {
    if constexpr (layout::bytes == 0) {
      return find_permutation(executor);
    } else {
      auto* const records = executor.take<typename layout::word>(n * layout::words);
      const std::int64_t blocks = ::cuda::ceil_div(n, record_threads);
      executor.launch(save_records<Columns>, blocks, record_threads, columns, n, records);
      const auto permutation = find_permutation(executor);
      executor.launch(restore_records<Columns, std::decay_t<decltype(permutation)>>, blocks,
                      record_threads, records, permutation, n, columns);
      return permutation;
    }
  } else if constexpr (layout::template place<Column> >= 0) {
    return gpu::enqueue_move_rows<Column + 1>(executor, columns, n, find_permutation);
  } else {
    using iterator = ::cuda::std::tuple_element_t<Column, Columns>;
    using value = value_t<iterator>;
    constexpr bool is_bytes = std::is_pointer_v<iterator> && std::is_trivially_copyable_v<value>;
    const iterator column = ::cuda::std::get<Column>(columns);
    auto* const saved = executor.take<value>(n);
    if constexpr (is_bytes) {
      executor.copy(saved, column, n);
    } else {
      executor.for_each(n, save_element<iterator>{column, saved});
    }
    const auto permutation =
        gpu::enqueue_move_rows<Column + 1>(executor, columns, n, find_permutation);
    if constexpr (!is_bytes) {
      executor.for_each(n, restore_element<iterator, std::decay_t<decltype(permutation)>>{
                               saved, permutation, column});
      if constexpr (!std::is_trivially_destructible_v<value>) {
        executor.for_each(n, destroy_one<value>{saved});
      }
    } else {
      using narrow = unsigned_t<alignof(value)>;
      using wide = std::conditional_t<sizeof(value) % sizeof(uint4) == 0, uint4, narrow>;
      if (detail::is_aligned(column, sizeof(wide))) {
        gpu::enqueue_restore_words<wide>(executor, saved, permutation, n, column);
      } else {
        gpu::enqueue_restore_words<narrow>(executor, saved, permutation, n, column);
      }
    }
    return permutation;
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
