// An index read from its end, for a scan that runs backwards; see interface.h. It has no ordinals
// of its own, so a reduction cannot use it.
//
//     counts  2 0 3   ->   3 0 2
#pragma once

#include <thrust_ext/detail/index/ragged.h>
#include <thrust_ext/detail/index/uniform.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
struct mirrored_index {
  using system = System;

  ragged_index<System> base;

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const { return base.segments; }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return base.items; }
  THRUST_EXT_HOST_DEVICE std::int64_t longest() const { return base.items; }
  THRUST_EXT_HOST_DEVICE bool may_have_empty() const { return base.has_empty; }
  //! Tells a scan that `starts_at` is cheap.
  THRUST_EXT_HOST_DEVICE bool has_ordinals() const { return base.has_start_words; }

  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    return base.items - base.offset(base.segments - segment);
  }
  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    return base.segments - 1 - base.segment_of(base.items - 1 - position);
  }
  THRUST_EXT_HOST_DEVICE std::int64_t segment_after(std::int64_t segment) const {
    return segment_of(offset(segment + 1));
  }

  //! Position p starts a segment if `item_count() - p` does in the base, or is its end.
  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_at(std::int64_t position) const {
    const std::int64_t lowest = base.items - position - (N - 1);
    if (!base.has_start_words || lowest <= 0) {
      return detail::walk_starts<N>(*this, position);
    }
    const std::uint32_t bits = base.template starts_in_words<N>(lowest).bits;
    std::uint32_t turned = 0;
#ifdef __CUDA_ARCH__
    turned = __brev(bits) >> (32 - N);
#else
    for (int k = 0; k < N; ++k) {
      turned |= ((bits >> k) & 1) << (N - 1 - k);
    }
#endif
    return {turned | (position == 0 ? 1 : 0), 0};
  }
};

template <class System>
mirrored_index<System> mirrored(const ragged_index<System>& index) {
  return {index};
}
inline uniform_index mirrored(const uniform_index& index) {
  return index;
}

//! Equal for two indices of one kind and size only if they have the same segments.
template <class System>
std::int64_t identity_of(const ragged_index<System>& index) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(index.offsets.data));
}
inline std::int64_t identity_of(const uniform_index& index) {
  return -index.longest();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
