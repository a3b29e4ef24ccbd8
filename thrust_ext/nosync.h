// The eager algorithms in CUB's convention, for streams that must not wait and for CUDA graphs.
// Empty without a CUDA compiler.
//
// Call once with a null `scratch` to set `bytes`, and again with that much device memory. The size
// depends on the current device and the arguments on the host, and never on the data. No call
// allocates or waits. Every iterator refers to device memory, raw pointers included. A bad argument
// on the host, or too few `bytes`, returns `cudaErrorInvalidValue`; bad data is reported in a
// `status` in device memory.
#pragma once

#include <thrust_ext/status.h>

#ifdef __CUDACC__

#include <thrust_ext/expand.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/sort.h>
#include <thrust_ext/wrap_scan.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace nosync {

using thrust_ext::error;
using thrust_ext::status;

//! A promise that every key lies between two values, column by column, so that a sort need only
//! look at the bits in between. Values past the keys' type are clamped to it. Keys outside, NaN
//! among them, end up in no particular order.
template <class Key>
struct key_range {
  Key least;
  Key greatest;
};

template <class Key>
key_range(Key, Key) -> key_range<Key>;

//! `thrust_ext::segments_from_counts`, for a caller who knows the total. Builds the index in
//! `scratch` and sets `ref`, which is valid while that memory is. If the counts are bad or have
//! another total, `*result` says so, and the first segment holds all `item_count` items.
template <class Counts>
cudaError_t segments_from_counts(void* scratch, std::size_t& bytes, Counts first, Counts last,
                                 std::int64_t item_count, device_segments_ref& ref, status* result,
                                 cudaStream_t stream) {
  detail::ragged_index<thrust::device_system_tag> index;
  const cudaError_t code =
      detail::gpu::run_nosync(scratch, bytes, result, stream, [&](detail::gpu_executor executor) {
        if constexpr (detail::require_integers<Counts>()) {
          const detail::given_counts<detail::unwrapped_t<Counts>> counts{
              detail::unwrap(first), detail::length_of(first, last)};
          const detail::total_rule rule{detail::fault_kind::wrong_total,
                                        detail::non_negative("the item count", item_count)};
          const auto keep = [&](std::int64_t words) { return executor.take<std::int64_t>(words); };
          index = detail::index_from_counts(executor, counts, rule, keep)
                      .layout.template index<thrust::device_system_tag>();
        }
      });
  if (scratch != nullptr && code == cudaSuccess) {
    ref = detail::segments_access::make_ref<device_segments_ref>(index, 0);
  }
  return code;
}

//! `thrust_ext::expand`. With bad counts or too short an output it sets `*result` and writes
//! nothing.
template <class Counts, class Values, class Output>
cudaError_t expand(void* scratch, std::size_t& bytes, Counts counts_first, Counts counts_last,
                   Values values, Output out_first, Output out_last, status* result,
                   cudaStream_t stream) {
  return detail::gpu::run_nosync(
      scratch, bytes, result, stream, [&](const detail::gpu_executor& executor) {
        detail::expand_safely(executor, counts_first, counts_last, values, out_first, out_last);
      });
}

//! `thrust_ext::wrap_scan`. The first sum that the output cannot hold sets `*result`.
template <class Items, class Output, class Rule>
cudaError_t wrap_scan(void* scratch, std::size_t& bytes, Items first, Items last, Output out,
                      const Rule& rule, status* result, cudaStream_t stream) {
  return detail::gpu::run_nosync(
      scratch, bytes, result, stream, [&](const detail::gpu_executor& executor) {
        detail::scan_sums(executor, detail::no_keys{}, first, detail::length_of(first, last), out,
                          rule, nullptr);
      });
}

//! `thrust_ext::soa_sort_by_key`. `hint` is a `key_range`.
template <class Keys, class Values, class Order, class Hint>
cudaError_t soa_sort_by_key(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                            Values values, Order order, const Hint& hint, cudaStream_t stream) {
  return detail::gpu::run_nosync(
      scratch, bytes, std::nullopt, stream, [&](const detail::gpu_executor& executor) {
        detail::sort_rows(
            executor, detail::make_sort_request(keys_first, keys_last, detail::columns_of(values)),
            order, hint);
      });
}

template <class Keys, class Values, class Order>
cudaError_t soa_sort_by_key(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                            Values values, Order order, cudaStream_t stream) {
  return nosync::soa_sort_by_key(scratch, bytes, keys_first, keys_last, values, order,
                                 detail::no_hint{}, stream);
}

template <class Keys, class Values>
cudaError_t soa_sort_by_key(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                            Values values, cudaStream_t stream) {
  return nosync::soa_sort_by_key(scratch, bytes, keys_first, keys_last, values, direction<false>{},
                                 stream);
}

//! `thrust_ext::argsort`. `hint` is a `key_range`.
template <class Keys, class Indices, class Order, class Hint>
cudaError_t argsort(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                    Indices indices, Order order, const Hint& hint, cudaStream_t stream) {
  return detail::gpu::run_nosync(
      scratch, bytes, std::nullopt, stream, [&](const detail::gpu_executor& executor) {
        detail::sort_rows(executor, detail::make_argsort_request(keys_first, keys_last, indices),
                          order, hint);
      });
}

template <class Keys, class Indices, class Order>
cudaError_t argsort(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                    Indices indices, Order order, cudaStream_t stream) {
  return nosync::argsort(scratch, bytes, keys_first, keys_last, indices, order, detail::no_hint{},
                         stream);
}

template <class Keys, class Indices>
cudaError_t argsort(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                    Indices indices, cudaStream_t stream) {
  return nosync::argsort(scratch, bytes, keys_first, keys_last, indices, direction<false>{},
                         stream);
}

}  // namespace nosync
THRUST_EXT_NAMESPACE_END

#endif
