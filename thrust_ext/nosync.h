// The eager algorithms in CUB's convention, for streams that must not wait and for CUDA graphs.
// Empty without a CUDA compiler.
//
// Call once with a null `scratch` to set `bytes`, and again with that much device memory. The size
// depends only on the arguments on the host. No call allocates or waits. Every iterator refers to
// device memory, raw pointers included. A bad argument on the host, or too few `bytes`, returns
// `cudaErrorInvalidValue`; bad data is reported in a `status` in device memory.
#pragma once

#include <thrust_ext/status.h>

#ifdef __CUDACC__

#include <thrust_ext/expand.h>
#include <thrust_ext/sort.h>
#include <thrust_ext/wrap_scan.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace nosync {

using thrust_ext::error;
using thrust_ext::status;

//! A promise that every key lies between two values, column by column, so that a sort need only
//! look at the bits in between. Keys outside, NaN among them, end up in no particular order.
template <class Key>
struct key_range {
  Key least;
  Key greatest;
};

template <class Key>
key_range(Key, Key) -> key_range<Key>;

}  // namespace nosync

namespace detail::gpu {

template <class Algorithm>
cudaError_t run_nosync(void* scratch, std::size_t& bytes, cudaStream_t stream,
                       const Algorithm& algorithm) {
  try {
    const std::size_t needed = measure(stream, algorithm);
    if (scratch == nullptr) {
      bytes = needed;
    } else if (bytes < needed) {
      return cudaErrorInvalidValue;
    } else {
      algorithm(workspace(scratch, stream));
    }
    return cudaSuccess;
  } catch (const thrust::system_error& failure) {
    return static_cast<cudaError_t>(failure.code().value());
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::invalid_argument&) {
    return cudaErrorInvalidValue;
  } catch (const std::overflow_error&) {
    return cudaErrorInvalidValue;
  }
}

inline void require_status(const workspace& space, const status* result) {
  if (!space.measuring() && result == nullptr) {
    fail<std::invalid_argument>("the status is null");
  }
}

struct no_hint {};

template <class Job, class Compare, class Hint>
void enqueue_hinted_sort(const workspace& space, const Job& job, const Compare& compare,
                         [[maybe_unused]] const Hint& hint) {
  using key = value_t<decltype(Job::keys)>;
  if constexpr (require_sortable<Job, Compare>()) {
    const auto order = as_order<key>(compare);
    using order_type = std::decay_t<decltype(order)>;
    if (job.size == 0) {
      return;
    }
    if constexpr (!is_radix_sortable_v<order_type, key>) {
      enqueue_sort<false>(space, job, order, nullptr);
    } else if constexpr (std::is_same_v<Hint, no_hint>) {
      enqueue_sort<false>(space, job, order, full_ranges<key>());
    } else {
      enqueue_sort<false>(space, job, order,
                          ranges_between<order_type>(key(hint.least), key(hint.greatest)));
    }
  }
}

}  // namespace detail::gpu

namespace nosync {

//! `thrust_ext::expand`. With bad counts or too short an output it sets `*result` and writes
//! nothing.
template <class Counts, class Values, class Output>
cudaError_t expand(void* scratch, std::size_t& bytes, Counts counts_first, Counts counts_last,
                   Values values, Output out_first, Output out_last, status* result,
                   cudaStream_t stream) {
  return detail::gpu::run_nosync(scratch, bytes, stream, [&](const detail::gpu::workspace& space) {
    if constexpr (detail::require_integers<Counts>() &&
                  detail::require_writable<Output, detail::value_t<Values>>()) {
      detail::gpu::require_status(space, result);
      detail::gpu::enqueue_expand(space, detail::unwrap(counts_first),
                                  detail::length_of(counts_first, counts_last),
                                  detail::unwrap(values), detail::unwrap(out_first),
                                  detail::length_of(out_first, out_last), result);
    }
  });
}

//! `thrust_ext::wrap_scan`. The first sum that the output cannot hold sets `*result`.
template <class Items, class Output, class Rule>
cudaError_t wrap_scan(void* scratch, std::size_t& bytes, Items first, Items last, Output out,
                      const Rule& rule, status* result, cudaStream_t stream) {
  return detail::gpu::run_nosync(scratch, bytes, stream, [&](const detail::gpu::workspace& space) {
    if constexpr (detail::require_scannable<Items, Output>()) {
      using item = detail::value_t<Items>;
      auto step = detail::make_step<item>(rule);
      using job = detail::wrap_job<decltype(step), decltype(detail::unwrap(first)),
                                   detail::sum_sink_t<Items, Output>>;
      detail::gpu::require_status(space, result);
      detail::gpu::enqueue_wrap_scan(
          space, job{step, detail::unwrap(first), {}, {detail::unwrap(out)}},
          detail::length_of(first, last), detail::with_neutral_sum(wrap_state<item>{}), result);
    }
  });
}

//! `thrust_ext::soa_sort_by_key`. `hint` is a `key_range`.
template <class Keys, class Values, class Order, class Hint>
cudaError_t soa_sort_by_key(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                            Values values, Order order, const Hint& hint, cudaStream_t stream) {
  return detail::gpu::run_nosync(scratch, bytes, stream, [&](const detail::gpu::workspace& space) {
    detail::gpu::enqueue_hinted_sort(
        space, detail::make_sort_request(keys_first, keys_last, detail::columns_of(values)), order,
        hint);
  });
}

template <class Keys, class Values, class Order>
cudaError_t soa_sort_by_key(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                            Values values, Order order, cudaStream_t stream) {
  return nosync::soa_sort_by_key(scratch, bytes, keys_first, keys_last, values, order,
                                 detail::gpu::no_hint{}, stream);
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
  return detail::gpu::run_nosync(scratch, bytes, stream, [&](const detail::gpu::workspace& space) {
    detail::gpu::enqueue_hinted_sort(
        space, detail::make_argsort_request(keys_first, keys_last, indices), order, hint);
  });
}

template <class Keys, class Indices, class Order>
cudaError_t argsort(void* scratch, std::size_t& bytes, Keys keys_first, Keys keys_last,
                    Indices indices, Order order, cudaStream_t stream) {
  return nosync::argsort(scratch, bytes, keys_first, keys_last, indices, order,
                         detail::gpu::no_hint{}, stream);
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
