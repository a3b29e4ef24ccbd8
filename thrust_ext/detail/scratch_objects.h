#pragma once

#include <thrust_ext/detail/executor.h>

#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Host scratch for values of the user's types, which may own resources and throw when copied.
template <class T, class Executor>
class scratch_objects {
 public:
  scratch_objects(Executor& executor, std::int64_t count)
      : executor_(&executor), memory_(executor, count), count_(count) {}
  scratch_objects(const scratch_objects&) = delete;
  scratch_objects& operator=(const scratch_objects&) = delete;
  ~scratch_objects() { std::destroy_n(data(), constructed_); }

  //! Constructs element i from `make(i)`.
  template <class Make>
  void construct(const Make& make) {
    const auto construct_one = [&](std::int64_t i) {
      ::new (static_cast<void*>(data() + i)) T(make(i));
    };
    if constexpr (std::is_trivially_destructible_v<T>) {
      executor_->for_each(count_, construct_one);
    } else {
      // In order, because an exception cannot leave a parallel loop.
      for (; constructed_ < count_; ++constructed_) {
        construct_one(constructed_);
      }
    }
  }

  T* data() const { return memory_.data(); }

 private:
  Executor* executor_;
  scratch<T, Executor> memory_;
  std::int64_t count_;
  std::int64_t constructed_ = 0;
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
