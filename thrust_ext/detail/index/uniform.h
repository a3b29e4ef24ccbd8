// The index of equal segments; see interface.h. Its one step of `locate` is a division by
// `length()`.
#pragma once

#include <thrust_ext/detail/core/divisor.h>
#include <thrust_ext/detail/index/interface.h>

#ifndef __CUDACC_RTC__
#include <thrust/iterator/detail/any_system_tag.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

class uniform_index {
 public:
  using system = thrust::any_system_tag;

  uniform_index() = default;
  THRUST_EXT_HOST_DEVICE uniform_index(std::int64_t count, std::int64_t length)
      : by_(length), count_(count), length_(length) {
    for (std::int64_t start = 0; start < 32; start += lesser<std::int64_t>(by_.value(), 32)) {
      starts_ |= 1U << start;
    }
  }

  THRUST_EXT_HOST_DEVICE std::int64_t segment_count() const { return count_; }
  THRUST_EXT_HOST_DEVICE std::int64_t item_count() const { return count_ * length_; }
  THRUST_EXT_HOST_DEVICE std::int64_t longest() const { return length_; }
  THRUST_EXT_HOST_DEVICE bool may_have_empty() const { return length_ == 0; }
  THRUST_EXT_HOST_DEVICE const divisor& length() const { return by_; }

  THRUST_EXT_HOST_DEVICE std::int64_t offset(std::int64_t segment) const {
    return segment * length_;
  }
  THRUST_EXT_HOST_DEVICE std::int64_t segment_of(std::int64_t position) const {
    return by_.quotient(position);
  }

  THRUST_EXT_HOST_DEVICE static std::int64_t segment_after(std::int64_t segment) {
    return segment + 1;
  }

  THRUST_EXT_HOST_DEVICE place locate(std::int64_t position) const {
    const auto [segment, rank] = by_.divide(position);
    return {segment, rank};
  }

  //! The items from `at` to the end of its segment.
  THRUST_EXT_HOST_DEVICE std::int64_t items_left(const place& at) const {
    return by_.value() - at.rank;
  }

  THRUST_EXT_HOST_DEVICE static bool has_ordinals() { return true; }
  THRUST_EXT_HOST_DEVICE static std::int64_t segment_of_ordinal(std::int64_t ordinal) {
    return ordinal;
  }

  template <int N>
  THRUST_EXT_HOST_DEVICE start_bits starts_at(std::int64_t position) const {
    const place at = locate(position);
    const std::int64_t skip = at.rank == 0 ? 0 : items_left(at);
    return {skip < N ? static_cast<std::uint32_t>((starts_ << skip) & low_bits(N)) : 0,
            at.segment + (at.rank == 0 ? 0 : 1)};
  }

 private:
  divisor by_;
  std::int64_t count_ = 0;
  std::int64_t length_ = 0;
  std::uint32_t starts_ = 0;  // of the first 32 positions
};

template <class Index>
inline constexpr bool is_uniform_v = std::is_same_v<Index, uniform_index>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
