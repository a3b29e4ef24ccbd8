// The wide transform: the work of one GPU thread.
//
// The range is cut into spans that are aligned in the output and may straddle segments; the
// positions before the first span and after the last whole group of spans are done singly, by
// threads of their own, so that no thread has more than one trip to memory. A thread reads all its
// spans of every input before it writes any. If an input repeats, its spans lie a whole number of
// periods apart, and it reads that input once.
#pragma once

#include <thrust_ext/detail/iterator/write_span.h>
#include <thrust_ext/detail/primitives/transform/arguments.h>
#include <thrust_ext/detail/primitives/tuning.h>

#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Iterator, class = void>
inline constexpr bool may_repeat_v = false;
template <class Access>
inline constexpr bool may_repeat_v<indexed_iterator<Access>, std::enable_if_t<Access::may_repeat>> =
    true;
template <class... Columns>
inline constexpr bool may_repeat_v<zip_iterator<Columns...>> = (may_repeat_v<Columns> || ...);

//! The least multiple of `period`, up to `limit`, at which the iterator repeats, or else `period`.
template <class Iterator>
std::int64_t period_of(const Iterator& items, std::int64_t period, std::int64_t limit) {
  if constexpr (is_segmented_v<Iterator> && may_repeat_v<Iterator>) {
    return items.access().with_segments([&](const auto& contents, const auto& index) {
      if constexpr (std::decay_t<decltype(contents)>::kind == contents_kind::periodic) {
        const std::int64_t length = index.length().value();
        const std::int64_t factor = length / std::gcd(length, period);
        return factor <= limit / period ? period * factor : period;
      } else {
        return period;
      }
    });
  } else if constexpr (is_zip_v<Iterator>) {
    ::cuda::std::apply(
        [&](const auto&... columns) {
          ((period = detail::period_of(columns, period, limit)), ...);
        },
        items.access().columns);
  }
  return period;
}

//! The positions before an output reaches a cache line.
template <class Output>
std::int64_t lead_of(const Output& out) {
  if constexpr (is_zip_v<Output>) {
    return detail::lead_of(
        detail::unwrap(::cuda::std::get<0>(out.access().columns) + out.position()));
  } else if constexpr (std::is_pointer_v<Output>) {
    return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % cache_line_bytes /
                                     sizeof(*out));
  } else {
    return 0;
  }
}

template <passing Passing, class Output, class Operation, class... Inputs>
class span_transform {
 public:
  static constexpr int width = detail::narrowest(write_width<Output>, read_width<Inputs>...);
  static constexpr int each = gpu::spans_per_thread<width, width * (sizeof(value_t<Inputs>) + ...)>;

  span_transform(std::int64_t n, const Output& out, const Operation& operation,
                 const Inputs&... inputs)
      : out_(out),
        operation_(operation),
        inputs_(inputs...),
        n_(n),
        lead_(lesser(n, detail::lead_of(out))),
        spans_((n - lead_) / width) {
    // Strides are whole cache lines of the output, and no longer than leaves threads all their
    // spans.
    std::int64_t period = width * (cache_line_bytes / widest_access);
    ((period = detail::period_of(inputs, period, n / each)), ...);
    stride_ = divisor(::cuda::ceil_div(std::int64_t{gpu::transform_threads}, period / width) *
                      (period / width));
    // A long period can leave many spans after the last whole group, which then stay spans.
    const std::int64_t group = stride_.value() * each;
    const std::int64_t left = spans_ % group;
    spans_ -= left * width <= gpu::most_single_positions || !may_repeat ? left : 0;
    span_threads_ = ::cuda::ceil_div(spans_, group) * stride_.value();
  }

  std::int64_t thread_count() const { return span_threads_ + n_ - (spans_ * width); }

  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t thread) const {
    if (thread < span_threads_) {
      transform_group(thread);
    } else {
      transform_single(thread - span_threads_);
    }
  }

 private:
  THRUST_EXT_HOST_DEVICE void transform_single(std::int64_t number) const {
    if (const std::int64_t single = number < lead_ ? number : number + (spans_ * width);
        single < n_) {
      ::cuda::std::apply(
          [&](const auto&... inputs) {
            detail::transform_one<Passing>(single, out_, operation_, inputs...);
          },
          inputs_);
    }
  }

  THRUST_EXT_HOST_DEVICE void transform_group(std::int64_t thread) const {
    const std::int64_t stride = span_stride();
    const std::int64_t group = may_repeat
                                   ? stride_.quotient(thread)
                                   : static_cast<std::int64_t>(static_cast<std::uint64_t>(thread) /
                                                               gpu::transform_threads);
    const std::int64_t first = thread + (group * stride * (each - 1));
    if (!may_repeat || first + (stride * (each - 1)) < spans_) {
      transform_spans<each>(first, std::index_sequence_for<Inputs...>{});
    } else if constexpr (may_repeat && each > 1) {
      THRUST_EXT_UNROLL_BY(1)
      for (std::int64_t own = first; own < spans_; own += stride) {
        transform_spans<1>(own, std::index_sequence_for<Inputs...>{});
      }
    }
  }

  static constexpr bool may_repeat = (may_repeat_v<Inputs> || ...);

  //! A constant where it can be, which saves most of the arithmetic on positions.
  THRUST_EXT_HOST_DEVICE std::int64_t span_stride() const {
    return may_repeat ? stride_.value() : gpu::transform_threads;
  }

  template <int V, std::size_t... Numbers>
  THRUST_EXT_HOST_DEVICE void transform_spans(std::int64_t first,
                                              std::index_sequence<Numbers...> /*inputs*/) const {
    const std::int64_t stride = span_stride() * width;
    const span_starts<V> at{
        detail::tabulate<V>([&](int v) { return lead_ + (first * width) + (v * stride); }), stride};
    // Braces read the inputs in order.
    const ::cuda::std::tuple<decltype(detail::arguments_at<Passing, Operation, width>(
        ::cuda::std::get<Numbers>(inputs_), at))...>
        arguments{detail::arguments_at<Passing, Operation, width>(
            ::cuda::std::get<Numbers>(inputs_), at)...};
    const auto assign = [&](auto&& target, int v, int k) {
      detail::assign_result(static_cast<decltype(target)>(target),
                            operation_(detail::as_argument<Passing, Inputs>(
                                ::cuda::std::get<Numbers>(arguments)(v, k))...));
    };
    using result_type =
        typename row_values<std::decay_t<decltype(operation_(detail::as_argument<Passing, Inputs>(
            ::cuda::std::get<Numbers>(arguments)(0, 0))...))>>::type;
    if constexpr (!detail::stores_spans<Output, result_type>()) {
      THRUST_EXT_UNROLL
      for (int v = 0; v < V; ++v) {
        THRUST_EXT_UNROLL
        for (int k = 0; k < width; ++k) {
          assign(*(out_ + (at[v] + k)), v, k);
        }
      }
    } else {
      const auto results = detail::tabulate<V>([&](int v) {
        return span_of<Output, width>::of([&](int k) {
          value_t<Output> result{};
          assign(result, v, k);
          return result;
        });
      });
      THRUST_EXT_UNROLL
      for (int v = 0; v < V; ++v) {
        detail::write_span(out_, at[v],
                           detail::tabulate<width>([&](int k) { return results.at[v][k]; }));
      }
    }
  }

  Output out_;
  mutable Operation operation_;
  ::cuda::std::tuple<Inputs...> inputs_;
  std::int64_t n_;
  std::int64_t lead_;
  std::int64_t spans_;
  std::int64_t span_threads_ = 0;
  divisor stride_;  // between a thread's spans, in spans
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
