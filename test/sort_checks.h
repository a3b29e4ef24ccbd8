// The documented sort order, written out plainly for std::stable_sort.
#pragma once

#include "support.h"

#include <thrust_ext/sort.h>

#include <cmath>
#include <numeric>

namespace test {

template <class T>
bool comes_before(const T& a, const T& b, bool descends) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) {
      return !std::isnan(a);
    }
  }
  return descends ? b < a : a < b;
}

template <class Less>
ints stable_order(i64 n, Less less) {
  ints order(n);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), less);
  return order;
}

template <class T>
ints order_of(const std::vector<T>& keys, bool descends = false) {
  return stable_order(static_cast<i64>(keys.size()),
                      [&](int a, int b) { return comes_before(keys[a], keys[b], descends); });
}

template <class T>
std::vector<T> permuted(const std::vector<T>& values, const ints& order) {
  return table(static_cast<i64>(order.size()), [&](i64 i) { return values[order[i]]; });
}

template <class Keys, class... Order>
ints argsorted(Keys first, i64 n, Order... order) {
  device<int> indices(n);
  CHECK((ext::argsort(first, first + n, indices.begin(), order...) == indices.end()));
  return to_host(indices);
}

//! Sizes on both sides of those at which the GPU changes its strategy.
inline longs sort_sizes([[maybe_unused]] i64 largest = 1 << 21) {
#ifdef __CUDACC__
  if (small_tests) {
    return {0, 1, 1000, 20000};
  }
  longs sizes = {0, 1, 1000, 20000, (1 << 19) - 1};
  for (const i64 edge : {1 << 19, 1 << 20, 1 << 21, 1 << 22, 1 << 23}) {
    if (edge <= largest) {
      sizes.push_back(edge);
    }
  }
  return sizes;
#else
  return {0, 1, 1000, 20000};
#endif
}

}  // namespace test
