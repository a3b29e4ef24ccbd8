#pragma once

#include <thrust_ext/detail/core/config.h>

#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN

//! An iterator and a length, as `zip` and `expanded` return them. Owns nothing.
template <class Iterator>
class range {
 public:
  using iterator = Iterator;

  range() = default;
  THRUST_EXT_HOST_DEVICE range(const Iterator& first, std::int64_t size)
      : first_(first), size_(size) {}

  THRUST_EXT_HOST_DEVICE Iterator begin() const { return first_; }
  THRUST_EXT_HOST_DEVICE Iterator end() const { return first_ + size_; }
  THRUST_EXT_HOST_DEVICE std::int64_t size() const { return size_; }
  THRUST_EXT_HOST_DEVICE bool empty() const { return size_ == 0; }
  THRUST_EXT_HOST_DEVICE decltype(auto) operator[](std::int64_t i) const { return first_[i]; }

 private:
  Iterator first_;
  std::int64_t size_ = 0;
};

THRUST_EXT_NAMESPACE_END
