// `group_by_ids`: a stable sort of row numbers by id, and the offsets of the groups.
#pragma once

#include <thrust_ext/detail/segments/builders.h>
#include <thrust_ext/detail/sort/host.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/sort/cuda/partition.cuh>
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

//! Finds a group's offset among sorted keys or, if there is a `stride`, looks it up in a table.
template <class Index>
struct find_group_offset {
  const Index* known;
  std::int64_t stride;
  std::int64_t n;
  std::int64_t segment_count;
  Index* offsets;

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t segment) const {
    offsets[segment] = static_cast<Index>(
        segment == segment_count || n == 0 ? n
        : stride > 0 ? known[segment * stride]
                     : detail::first_above(values_at<const Index*>{known}, 0, n, segment - 1));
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
//! Starts writing `order` and `offsets`, in as few passes as the ids' bits allow.
template <class Ids, class Index, class Output>
void sort_ids(gpu_executor& executor, const id_keys<Ids, Index>& ids, find_group_offset<Index> find,
              const Output& order) {
  const std::int64_t n = find.n;
  const int bits =
      larger<int>(::cuda::std::bit_width(static_cast<std::uint64_t>(find.segment_count - 1)), 1);
  const int passes = ::cuda::ceil_div(bits, gpu::partition_bits);
  const int digit_bits = ::cuda::ceil_div(bits, passes);
  const auto starts =
      detail::make_scratch<Index>(executor, gpu::partition_tiles<Index>(n) << digit_bits);
  // Keys and rows take turns between two buffers each. The last rows go to `order`.
  const auto keys = detail::make_scratch<Index>(executor, passes > 1 ? 2 * n : 0);
  const auto rows = detail::make_scratch<Index>(executor, lesser(passes - 1, 2) * n);
  gpu::partition_pass<Index> pass{n, 0, (1U << digit_bits) - 1, starts.data()};
  const Index* const numbered = nullptr;
  gpu::enqueue_digit_starts(executor, ids, pass);
  if (passes == 1) {
    executor.trace("group: one pass");
    gpu::enqueue_move(executor, ids, numbered, pass, keys.data(), order);
    find.known = starts.data();
    find.stride = gpu::partition_tiles<Index>(n);
  } else {
    executor.trace("group: several passes");
    gpu::enqueue_move(executor, ids, numbered, pass, keys.data(), rows.data());
  }
  for (int number = 1; number < passes; ++number) {
    const std::int64_t from = (number - 1) % 2 * n;
    const gpu::moved_keys<Index> moved{keys.data() + from};
    const Index* const own = rows.data() + from;
    pass.shift += digit_bits;
    gpu::enqueue_digit_starts(executor, moved, pass);
    find.known = keys.data() + n - from;
    if (number < passes - 1) {
      gpu::enqueue_move(executor, moved, own, pass, keys.data() + n - from, rows.data() + n - from);
    } else {
      gpu::enqueue_move(executor, moved, own, pass, keys.data() + n - from, order);
    }
  }
  executor.for_each(find.segment_count + 1, find);
}
#endif

template <class Policy, class Ids, class Index, class Output>
void sort_ids(host_executor<Policy>& executor, const id_keys<Ids, Index>& ids,
              find_group_offset<Index> find, const Output& order) {
  const std::int64_t n = find.n;
  const auto memory = detail::make_scratch<Index>(executor, 3 * n);
  Index* const keys = memory.data();
  Index* const permutation = keys + n;
  Index* const sorted = permutation + n;
  executor.for_each(n, [&](std::int64_t i) {
    bool is_good = true;
    keys[i] = ids(i, is_good);
    if (!is_good) {
      ids.report(i);
    }
  });
  executor.finish();
  detail::find_permutation(executor, keys, n, direction<false>{}, permutation);
  executor.for_each(n, [&](std::int64_t i) {
    sorted[i] = keys[permutation[i]];
    write_index<Index, Output>{permutation, order}(i);
  });
  find.known = sorted;
  executor.for_each(find.segment_count + 1, find);
}

template <class Executor, class Ids, class Output, class Allocate>
built_index group_rows(Executor& executor, const argsort_request<Ids, Output>& request,
                       std::int64_t segment_count, const Allocate& allocate) {
  const std::int64_t n = request.size;
  if (segment_count == 0 && n > 0) {
    detail::fail<std::invalid_argument>("there are ", n, " ids but no segments");
  }
  built_index built{index_layout::for_total(0, 0)};
  detail::with_index_type(larger(n, segment_count), [&](auto narrowest) {
    using index = decltype(narrowest);
    const auto offsets =
        detail::make_scratch<index>(executor, lesser(segment_count, INT64_MAX - 1) + 1);
    const id_keys<Ids, index> ids{request.keys, {segment_count, executor.faults()}};
    const find_group_offset<index> find{nullptr, 0, n, segment_count, offsets.data()};
    // Over the ids, the order is written only once nothing can fail.
    const bool overlaps = detail::overlap_of(request.keys, n, request.indices, n).exists;
    const auto held = detail::make_scratch<index>(executor, overlaps ? n : 0);
    if (n == 0) {
      executor.for_each(segment_count + 1, find);
    } else if (overlaps) {
      detail::sort_ids(executor, ids, find, held.data());
    } else {
      detail::sort_ids(executor, ids, find, request.indices);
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
