// The function behind the bound iterators: a search within one segment.
#pragma once

#include <thrust_ext/detail/core/search.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <bool IsUpper, class Sorted, class Query, class Order>
struct is_past_bound {
  const Sorted& sorted;
  const Query& query;
  Order& order;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t position) const {
    const value_t<Sorted> item = detail::read(sorted, position);
    if constexpr (IsUpper) {
      return order(query, item);
    } else {
      return !order(item, query);
    }
  }
};

template <bool IsUpper, class Sorted, class Index, class Order>
struct bound_in_segment {
  using source_system = common_system_t<system_t<Sorted>, typename Index::system>;

  Sorted sorted;
  Index index;
  Order order;

  template <class Query, class Id>
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(const Query& query, Id id) {
    const auto segment = static_cast<std::int64_t>(id);
    return detail::first_above(is_past_bound<IsUpper, Sorted, Query, Order>{sorted, query, order},
                               index.offset(segment), index.offset(segment + 1), false);
  }

  template <class Visit>
  void for_each_source(const Visit& visit) const {
    visit(sorted, index.item_count(), walk::scattered());
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
