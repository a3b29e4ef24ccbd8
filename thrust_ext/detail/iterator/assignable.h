// Makes any copyable type default-constructible and assignable, as an iterator's members must be.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <new>
#include <type_traits>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T,
          bool Plain = std::is_default_constructible_v<T> && std::is_trivially_copy_assignable_v<T>>
class assignable {
 public:
  assignable() = default;
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE explicit assignable(const T& value) : value_(value) {}
  THRUST_EXT_HOST_DEVICE const T& get() const { return value_; }

 private:
  T value_{};
};

//! Assigns by constructing anew. `T`'s own assignment is not trusted even where it exists: Thrust's
//! transform iterator has one that keeps its old lambda.
template <class T>
class assignable<T, false> {
 public:
  THRUST_EXT_HOST_DEVICE assignable() {
  }  // NOLINT(modernize-use-equals-default): that would be deleted
  THRUST_EXT_HOST_DEVICE explicit assignable(const T& value) { fill(value); }

  THRUST_EXT_HOST_DEVICE assignable(const assignable& other) {
    if (other.full_) {
      fill(other.get());
    }
  }

  THRUST_EXT_HOST_DEVICE assignable& operator=(const assignable& other) {
    if (this != &other) {
      clear();
      if (other.full_) {
        fill(other.get());
      }
    }
    return *this;
  }

  THRUST_EXT_HOST_DEVICE ~assignable() { clear(); }

  THRUST_EXT_HOST_DEVICE const T& get() const { return held; }

 private:
  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void fill(const T& from) {
    ::new (static_cast<void*>(&held)) T(from);
    full_ = true;
  }

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void clear() {
    if (full_) {
      held.~T();
    }
    full_ = false;
  }

  union {
    char nothing{};
    T held;
  };
  bool full_ = false;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
