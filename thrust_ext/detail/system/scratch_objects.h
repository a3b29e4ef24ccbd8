#pragma once

#include <thrust_ext/detail/system/executor.h>

#include <memory>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T, class Make>
struct construct_one {
  T* objects;
  Make make;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const {
    ::new (static_cast<void*>(objects + i)) T(make(i));
  }
};

template <class T>
struct destroy_one {
  T* objects;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t i) const { objects[i].~T(); }
};

//! Scratch for values of the user's types, which may own resources, and on the host may throw when
//! copied.
template <class T, class Executor>
class scratch_objects {
 public:
  scratch_objects(Executor& executor, std::int64_t count)
      : executor_(&executor), memory_(executor, count), count_(count) {}
  scratch_objects(const scratch_objects&) = delete;
  scratch_objects& operator=(const scratch_objects&) = delete;
  ~scratch_objects() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      detail::free_quietly([&] { executor_->for_each(constructed_, destroy_one<T>{data()}); });
    }
  }

  //! Constructs element i from `make(i)`.
  template <class Make>
  void construct(const Make& make) {
    const construct_one<T, Make> construct_at{data(), make};
    if constexpr (std::is_trivially_destructible_v<T> || !is_host_executor_v<Executor>) {
      executor_->for_each(count_, construct_at);
      constructed_ = count_;
    } else {
      // In order, so that after an exception it is known which to destroy.
      for (; constructed_ < count_; ++constructed_) {
        construct_at(constructed_);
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
