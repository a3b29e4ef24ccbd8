// A binary tree of maxima: finds the first later value above a bound, when values may fall.
#pragma once

#include <thrust_ext/detail/core/integer.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! `Size` is a power of two. Node 1 is the root, and node k has the children 2k and 2k + 1.
template <class T, int Size>
struct max_tree {
  T* inner;  // nodes 1 to Size - 1
  const T* leaves;

  THRUST_EXT_HOST_DEVICE T node(int k) const {
    return *(k < Size ? inner + k : leaves + (k - Size));
  }

  //! Its children must be set.
  THRUST_EXT_HOST_DEVICE void set(int k) const {
    const T left = node(2 * k);
    const T right = node((2 * k) + 1);
    inner[k] = left < right ? right : left;
  }

  //! The first leaf at or after `first` that is above `bound`, or `Size`.
  THRUST_EXT_HOST_DEVICE int first_above(int first, T bound) const {
    if (first >= Size) {
      return Size;
    }
    int k = Size + first;
    while (node(k) <= bound) {
      // On to the largest subtree that starts just after this one.
      ++k;
      k >>= ::cuda::std::countr_zero(static_cast<unsigned>(k));
      if (k == 1) {
        return Size;
      }
    }
    while (k < Size) {
      k *= 2;
      k += node(k) <= bound ? 1 : 0;
    }
    return k - Size;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
