// `group_by_ids`: a stable sort of row numbers by id, and the offsets of the groups.
#pragma once

#include <thrust_ext/detail/segments/builders.h>
#include <thrust_ext/detail/sort/host.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/costs.h>
#include <thrust_ext/detail/sort/cuda/partition.cuh>

#include <cub/device/device_radix_sort.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The ids as keys; see cuda/partition.cuh.
template <class Ids, class Index>
struct id_keys {
  Ids ids;
  changes_id check;

  THRUST_EXT_HOST_DEVICE Index operator()(std::int64_t i, bool& is_good) const {
    const auto id = detail::read(ids, i);
    is_good = is_good && !check.is_outside(id);
    return check.is_outside(id) ? 0 : static_cast<Index>(id);
  }

  THRUST_EXT_HOST_DEVICE void report(std::int64_t i) const {
    const auto id = detail::read(ids, i);
    check(i, id, id);
  }
};

//! Writes an id as a `Key` and, unless `rows` is null, its row number.
template <class Ids, class Key, class Index>
struct number_id {
  id_keys<Ids, Index> ids;
  Key* keys;
  Index* rows;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    bool is_good = true;
    keys[i] = static_cast<Key>(ids(i, is_good));
    if (rows != nullptr) {
      rows[i] = static_cast<Index>(i);
    }
    if (!is_good) {
      ids.report(i);
    }
  }
};

template <class Index>
struct group_offsets {
  std::int64_t n;
  std::int64_t segment_count;
  Index* offsets;
};

//! Finds a group's offset among sorted keys or, if there is a `stride`, looks it up in a table.
template <class Known, class Index>
struct find_group_offset {
  group_offsets<Index> groups;
  const Known* known;
  std::int64_t stride = 0;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t segment) const {
    groups.offsets[segment] =
        static_cast<Index>(segment == groups.segment_count ? groups.n
                           : stride > 0 ? static_cast<std::int64_t>(known[segment * stride])
                                        : detail::first_above(values_at<const Known*>{known}, 0,
                                                              groups.n, segment - 1));
  }
};

template <class Index, class Output>
struct write_order {
  write_index<Index, Output> write;
  const std::uint32_t* refused;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    if (refused == nullptr || *refused == 0) {
      write(i);
    }
  }
};

#ifdef __CUDACC__
template <class Key, class Ids, class Index, class Output>
void radix_sort_ids(gpu_executor& executor, const id_keys<Ids, Index>& ids,
                    const group_offsets<Index>& groups, const Output& order) {
  executor.trace("group: radix");
  constexpr bool sorts_in_order =
      std::is_pointer_v<Output> && sizeof(written_index_t<Output>) == sizeof(Index);
  const std::int64_t n = groups.n;
  const int bits = ::cuda::std::bit_width(static_cast<std::uint64_t>(groups.segment_count - 1));
  const auto key_memory = detail::make_scratch<Key>(executor, 2 * n);
  const auto row_memory = detail::make_scratch<Index>(executor, sorts_in_order ? n : 2 * n);
  Index* result = row_memory.data() + n;
  if constexpr (sorts_in_order) {
    result = reinterpret_cast<Index*>(order);
  }
  cub::DoubleBuffer<Key> keys(key_memory.data(), key_memory.data() + n);
  cub::DoubleBuffer<Index> rows(result, row_memory.data());
  rows.selector = gpu::radix_passes(bits) % 2;
  executor.for_each(n, number_id<Ids, Key, Index>{ids, keys.Current(), rows.Current()});
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, rows, static_cast<Index>(n), 0,
                                           bits, executor.stream());
  });
  if constexpr (sorts_in_order) {
    executor.copy(result, rows.Current(), n);
  } else {
    executor.for_each(n, write_index<Index, Output>{rows.Current(), order});
  }
  executor.for_each(groups.segment_count + 1,
                    find_group_offset<Key, Index>{groups, keys.Current()});
}

//! Starts writing `order` and the offsets.
template <class Ids, class Index, class Output>
void sort_ids(gpu_executor& executor, const id_keys<Ids, Index>& ids,
              const group_offsets<Index>& groups, const Output& order) {
  if (groups.segment_count <= gpu::partition_threads) {
    executor.trace("group: one pass");
    gpu::partition_table<Index> table{groups.n, static_cast<unsigned>(groups.segment_count),
                                      nullptr};
    const auto starts = detail::make_scratch<Index>(executor, table.tiles() * table.key_count);
    table.starts = starts.data();
    gpu::enqueue_partition(executor, ids, table, order);
    executor.for_each(groups.segment_count + 1,
                      find_group_offset<Index, Index>{groups, table.starts, table.tiles()});
  } else if (sizeof(Index) == 4 && groups.segment_count <= 1 << 16) {
    detail::radix_sort_ids<std::conditional_t<sizeof(Index) == 4, std::uint16_t, Index>>(
        executor, ids, groups, order);
  } else {
    detail::radix_sort_ids<Index>(executor, ids, groups, order);
  }
}
#endif

template <class Policy, class Ids, class Index, class Output>
void sort_ids(host_executor<Policy>& executor, const id_keys<Ids, Index>& ids,
              const group_offsets<Index>& groups, const Output& order) {
  const std::int64_t n = groups.n;
  const auto memory = detail::make_scratch<Index>(executor, 3 * n);
  Index* const keys = memory.data();
  Index* const permutation = keys + n;
  Index* const sorted = permutation + n;
  executor.for_each(n, number_id<Ids, Index, Index>{ids, keys, nullptr});
  executor.finish();
  detail::find_permutation(executor, keys, n, direction<false>{}, permutation);
  executor.for_each(n, [&](std::int64_t i) {
    sorted[i] = keys[permutation[i]];
    write_index<Index, Output>{permutation, order}(i);
  });
  executor.for_each(groups.segment_count + 1, find_group_offset<Index, Index>{groups, sorted});
}

template <class Executor, class Ids, class Output, class Allocate>
built_index group_rows(Executor& executor, const argsort_request<Ids, Output>& request,
                       std::int64_t segment_count, const Allocate& allocate) {
  const std::int64_t n = request.size;
  detail::require_segments_for(n, segment_count);
  built_index built{index_layout::for_total(0, 0)};
  detail::with_index_type(larger(n, segment_count), [&](auto narrowest) {
    using index = decltype(narrowest);
    const auto offsets =
        detail::make_scratch<index>(executor, lesser(segment_count, INT64_MAX - 1) + 1);
    const id_keys<Ids, index> ids{request.keys, {segment_count, executor.faults()}};
    const group_offsets<index> groups{n, segment_count, offsets.data()};
    // Over the ids, the order is written only once nothing can fail.
    const bool overlaps = detail::overlap_of(request.keys, n, request.indices, n).exists;
    const auto held = detail::make_scratch<index>(executor, overlaps ? n : 0);
    if (n == 0) {
      executor.clear(offsets.data(), segment_count + 1);
    } else if (overlaps) {
      detail::sort_ids(executor, ids, groups, held.data());
    } else {
      detail::sort_ids(executor, ids, groups, request.indices);
    }
    built = detail::index_from_counts(executor,
                                      offset_distances<const index*>{offsets.data(), segment_count},
                                      {fault_kind::wrong_total, n}, allocate);
    if (overlaps) {
      executor.for_each(
          n, write_order<index, Output>{{held.data(), request.indices}, executor.settle_faults()});
      executor.finish();
    }
  });
  return built;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
