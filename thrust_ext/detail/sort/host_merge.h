// A parallel stable comparison sort for the CPU systems: the threads sort shares, and shares are
// merged in pairs with every merge split among all threads. Thrust's own OMP sort merges on ever
// fewer threads, and allocates inside its parallel region, where a failure ends the program.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/sort/comparison.h>
#include <thrust_ext/detail/sort/keyed_row.h>
#include <thrust_ext/detail/sort/tuning.h>
#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/worker_count.h>

#include <algorithm>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! What a sort moves for each row, and how it compares two of those: the row number alone, or with
//! its key. A long sort would miss the cache for each key that it looked up.
template <class Keys, class Compare, class Index, bool HasKey = false>
struct host_rows {
  using element = std::conditional_t<HasKey, keyed_row<value_t<Keys>, Index>, Index>;

  compare_rows<Keys, Compare> by_key;

  element load(std::int64_t position) const {
    if constexpr (HasKey) {
      return {detail::read(by_key.keys, position), static_cast<Index>(position)};
    } else {
      return static_cast<Index>(position);
    }
  }

  static Index row_of(const element& sorted) {
    if constexpr (HasKey) {
      return sorted.row;
    } else {
      return sorted;
    }
  }

  bool operator()(const element& a, const element& b) const {
    if constexpr (HasKey) {
      return by_key.compare(a.key, b.key);
    } else {
      return by_key(a, b);
    }
  }
};

//! Puts `row` among the sorted rows in [first, place), after its equals.
template <class Element, class Less>
void insert_row(Element* first, Element* place, const Element& row, const Less& less) {
  for (; place != first && less(row, place[-1]); --place) {
    *place = place[-1];
  }
  *place = row;
}

//! Sorts the rows from `first` on into `sorted`. Unlike `std::stable_sort` it allocates nothing,
//! and stays in range even if the comparator is no order.
template <class Rows, class Element>
void sort_serially(const Rows& rows, std::int64_t first, std::int64_t length, Element* sorted,
                   Element* spare) {
  if (length <= longest_insertion) {
    for (std::int64_t i = 0; i < length; ++i) {
      detail::insert_row(sorted, sorted + i, rows.load(first + i), rows);
    }
    return;
  }
  const std::int64_t half = ::cuda::ceil_div(length / 2, longest_insertion) * longest_insertion;
  detail::sort_serially(rows, first, half, spare, sorted);
  detail::sort_serially(rows, first + half, length - half, spare + half, sorted + half);
  std::merge(spare, spare + half, spare + half, spare + length, sorted, rows);
}

//! The length of the shares that divide `n` items evenly among the threads.
template <class Policy>
std::int64_t sort_share_length(const host_executor<Policy>& /*executor*/, std::int64_t n) {
  const std::int64_t workers =
      larger<std::int64_t>(lesser<std::int64_t>(detail::worker_count<policy_system_t<Policy>>(),
                                                n / shortest_sort_share),
                           1);
  return ::cuda::ceil_div(n, workers);
}

//! The parts of two neighbouring shares that one thread merges.
struct merge_task {
  std::int64_t left_first;
  std::int64_t left_last;
  std::int64_t right_first;
  std::int64_t right_last;
};

//! Cuts the merge of [first, middle) and [middle, last) into tasks of `length` items. Each cut is
//! sought from the one before, so the tasks hold every item once even if `less` is no order, as
//! `<` is not among NaNs.
template <class Items, class Less>
void cut_merge(Items items, std::int64_t first, std::int64_t middle, std::int64_t last,
               std::int64_t length, const Less& less, merge_task* tasks) {
  std::int64_t left = first;
  std::int64_t right = middle;
  while (left < middle || right < last) {
    const std::int64_t count = lesser(length, (middle - left) + (last - right));
    const std::int64_t from_left = detail::merge_path(
        count, middle - left, last - right,
        [&](std::int64_t r, std::int64_t l) { return less(items[right + r], items[left + l]); });
    *tasks++ = {left, left + from_left, right, right + (count - from_left)};
    left += from_left;
    right += count - from_left;
  }
}

//! Merges the sorted shares of `length` items in `items`, through `spare`. Returns the one of the
//! two that holds the result.
template <class Executor, class Items, class Less>
Items merge_shares(Executor& executor, Items items, Items spare, std::int64_t n,
                   std::int64_t length, const Less& less) {
  const std::int64_t task_count = ::cuda::ceil_div(n, length);
  const auto tasks = detail::make_scratch<merge_task>(executor, task_count);
  Items from = items;
  Items to = spare;
  for (std::int64_t share = length; share < n; share *= 2, std::swap(from, to)) {
    for (std::int64_t first = 0; first < n; first += 2 * share) {
      detail::cut_merge(from, first, lesser(first + share, n), lesser(first + (2 * share), n),
                        length, less, tasks.data() + (first / length));
    }
    executor.for_each(task_count, [&](std::int64_t k) {
      const merge_task& task = tasks.data()[k];
      std::merge(from + task.left_first, from + task.left_last, from + task.right_first,
                 from + task.right_last, to + (k * length), less);
    });
  }
  return from;
}

template <class Executor, class Keys, class Compare, class Index>
void merge_sort_on_host(Executor& executor, const Keys& keys, std::int64_t n,
                        const Compare& compare, Index* permutation) {
  using key = value_t<Keys>;
  using rows_type =
      host_rows<Keys, Compare, Index,
                key_fits_element_v<key, Index> && std::is_trivially_copy_constructible_v<key>>;
  const rows_type rows{{keys, compare}};
  const auto memory = detail::make_scratch<typename rows_type::element>(executor, 2 * n);
  auto* const elements = memory.data();
  const std::int64_t length = detail::sort_share_length(executor, n);
  executor.for_each(::cuda::ceil_div(n, length), [&](std::int64_t share) {
    const std::int64_t first = share * length;
    // A copy, since a comparator may have state.
    detail::sort_serially(rows_type(rows), first, lesser(length, n - first), elements + first,
                          elements + n + first);
  });
  const auto* const sorted =
      detail::merge_shares(executor, elements, elements + n, n, length, rows);
  executor.for_each(n, [=](std::int64_t i) { permutation[i] = rows_type::row_of(sorted[i]); });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
