// Writes a span to any iterator: by one wide store where the memory and the assignment allow.
#pragma once

#include <thrust_ext/detail/iterator/read_spans.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Whether `T`s may be converted in registers, and go to an output by whole spans.
template <class Output, class T>
THRUST_EXT_HOST_DEVICE constexpr bool stores_spans() {
  if constexpr (write_width<Output> == 1 && !is_vectorizable_pointer_v<unwrapped_t<Output>>) {
    return false;
  } else {
    return is_plain_assignment_v<value_t<Output>, T>;
  }
}

template <int N, class Output, class T>
THRUST_EXT_HOST_DEVICE void write_span(const Output& out, std::int64_t first,
                                       const vector<T, N>& values);

template <int N, class Zip, class T, std::size_t... Columns>
THRUST_EXT_HOST_DEVICE void write_columns(const Zip& rows, std::int64_t first,
                                          const vector<T, N>& values,
                                          std::index_sequence<Columns...> /*columns*/) {
  const auto column = [&](auto number) {
    constexpr std::size_t own = decltype(number)::value;
    detail::write_span(
        ::cuda::std::get<own>(rows.access().columns), rows.position() + first,
        detail::tabulate<N>([&](int k) { return ::cuda::std::get<own>(values.at[k]); }));
  };
  (column(std::integral_constant<std::size_t, Columns>{}), ...);
}

template <int N, class Output, class T>
THRUST_EXT_HOST_DEVICE void write_span(const Output& out, std::int64_t first,
                                       const vector<T, N>& values) {
  const auto write_singly = [&] {
    THRUST_EXT_UNROLL
    for (int k = 0; k < N; ++k) {
      detail::write(out, first + k, values.at[k]);
    }
  };
  // NOLINTNEXTLINE(bugprone-branch-clone): the branches between would not compile for such outputs
  if constexpr (!detail::stores_spans<Output, T>()) {
    write_singly();
  } else if constexpr (!std::is_same_v<T, value_t<Output>>) {
    detail::write_span(out, first, detail::tabulate<N>([&](int k) {
                         value_t<Output> converted{};
                         converted = values.at[k];
                         return converted;
                       }));
  } else if constexpr (is_zip_v<Output>) {
    detail::write_columns(out, first, values, places_in_t<T>{});
  } else if constexpr (is_segmented_v<Output>) {
    out.access().with_segments([&](const auto& contents, const auto& index) {
      const place at = index.locate(out.position() + first);
      if (index.items_left(at) >= N) {
        detail::write_span(contents(at.segment), at.rank, values);
      } else {
        write_singly();
      }
    });
  } else if (T* const address = detail::unwrap(out) + first;
             detail::is_aligned(address, alignof(vector<T, N>))) {
    detail::store_aligned(address, values);
  } else {
    write_singly();
  }
}

template <class Items>
struct address_of_item {
  Items items;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE value_t<Items>* operator()(std::int64_t rank) const {
    return &thrust::raw_reference_cast(*(items + rank));
  }
};

//! Where the items of some contents lie.
template <class Contents>
struct address_contents {
  static constexpr contents_kind kind = contents_kind::plain;

  const Contents& contents;

  THRUST_EXT_HOST_DEVICE auto operator()(std::int64_t segment) const {
    using items = decltype(contents(segment));
    return detail::make_computed_iterator<thrust::any_system_tag, value_t<items>*>(
        address_of_item<items>{contents(segment)});
  }
};

//! Whether an output looks up each position by itself, and so gains by `addresses_at`.
template <class Output>
inline constexpr bool scatters_v = is_segmented_v<Output> && write_width<Output> == 1 &&
                                   is_stored_v<Output> && is_number_v<value_t<Output>>;

//! Looks up several positions of an output together, which between stores would wait for each
//! other.
template <int V, class Output>
THRUST_EXT_HOST_DEVICE auto addresses_at(const Output& out, const span_starts<V>& at) {
  return out.access().with_segments([&](const auto& contents, const auto& index) {
    return detail::read_segments<1>(address_contents<std::decay_t<decltype(contents)>>{contents},
                                    index, at.from(out.position()));
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
