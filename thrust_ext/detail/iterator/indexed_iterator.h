// The one iterator class of the library: a position, and an accessor from position to element.
#pragma once

#include <thrust_ext/detail/core/traits.h>
#include <thrust_ext/detail/iterator/assignable.h>

#include <thrust/iterator/iterator_facade.h>

#include <array>
#include <cstdint>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Derived, class Access, class Reference>
using facade_t =
    thrust::iterator_facade<Derived, typename Access::value_type, typename Access::system,
                            thrust::random_access_traversal_tag, Reference, std::int64_t>;

//! How an iterator's positions lead to the elements of a range that it reads or writes. Equal walks
//! over the same memory meet each element at the same position.
struct walk {
  enum class shape : std::uint8_t {
    in_order,
    reversed,
    mirrored,  //!< Each segment is reversed.
    strided,
    transposed,
    pitched,
    scattered,  //!< Any other: several positions may even share an element.
  };

  shape kind = shape::in_order;
  std::array<std::int64_t, 4> sizes{};  // whatever tells two walks of one shape apart

  static walk scattered() { return {shape::scattered}; }
  bool is_in_order() const { return kind == shape::in_order; }
};

//! The range behind a gather or scatter, of which only the base is known.
template <class Base>
struct unknown_reach {
  Base base;
};

template <class Base>
unknown_reach<Base> reach_from(const Base& base) {
  return {base};
}

//! `Access` names a `value_type`, a `reference` and a `system`, and maps a position to a reference.
//! Its `for_each_source(first, count, visit)` calls `visit(iterator, length, walk)` for each range
//! behind those positions.
template <class Access>
class indexed_iterator
    : public facade_t<indexed_iterator<Access>, Access, typename Access::reference> {
 public:
  // The facade would demote an iterator that returns values to an input iterator, which makes
  // std::distance and std::advance linear.
  using iterator_category =
      typename facade_t<indexed_iterator, Access, typename Access::value_type&>::iterator_category;

  using access_type = Access;

  indexed_iterator() = default;
  THRUST_EXT_HOST_DEVICE explicit indexed_iterator(const Access& access) : access_(access) {}

  THRUST_EXT_HOST_DEVICE const Access& access() const { return access_.get(); }
  THRUST_EXT_HOST_DEVICE std::int64_t position() const { return position_; }

  THRUST_EXT_HOST_DEVICE typename Access::reference operator[](std::int64_t n) const {
    return access()(position_ + n);
  }

 private:
  friend class thrust::iterator_core_access;

  THRUST_EXT_HOST_DEVICE typename Access::reference dereference() const { return (*this)[0]; }
  THRUST_EXT_HOST_DEVICE void advance(std::int64_t n) { position_ += n; }
  THRUST_EXT_HOST_DEVICE void increment() { ++position_; }
  THRUST_EXT_HOST_DEVICE void decrement() { --position_; }

  THRUST_EXT_HOST_DEVICE bool equal(const indexed_iterator& other) const {
    return position_ == other.position_;
  }

  THRUST_EXT_HOST_DEVICE std::int64_t distance_to(const indexed_iterator& other) const {
    return other.position_ - position_;
  }

  assignable<Access> access_;
  std::int64_t position_ = 0;
};

template <class Iterator>
inline constexpr bool is_ours_v = false;
template <class Access>
inline constexpr bool is_ours_v<indexed_iterator<Access>> = true;

//! Yields `function(position)`.
template <class Function, class System, class Value>
struct computed_access {
  using value_type = Value;
  using reference = Value;
  using system = System;

  Function function;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Value operator()(std::int64_t i) const { return function(i); }

  template <class Visit>
  void for_each_source(std::int64_t /*first*/, std::int64_t /*count*/,
                       const Visit& /*visit*/) const {}
};

//! Yields `values[map(position)]`, as a `Reference`. `System` is that of the memory `map` reads.
//! `map.for_each_source(values, visit)` names both that memory and the values in reach; overlap is
//! looked for only in maps that are an iterator of their own, and not just a segment's items.
template <class Iterator, class Map, class System, class Reference>
struct mapped_access {
  using value_type = value_t<Iterator>;
  using reference = Reference;
  using system = common_system_t<system_t<Iterator>, System>;

  Iterator values;
  Map map;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE Reference operator()(std::int64_t i) const { return *(values + map(i)); }

  template <class Visit>
  void for_each_source(std::int64_t /*first*/, std::int64_t /*count*/, const Visit& visit) const {
    map.for_each_source(values, visit);
  }
};

THRUST_EXT_EITHER_SIDE
template <class System = thrust::any_system_tag, class Value = std::int64_t, class Function>
THRUST_EXT_HOST_DEVICE auto make_computed_iterator(const Function& function) {
  using access = computed_access<Function, System, Value>;
  return indexed_iterator<access>(access{function});
}

//! `Writable` needs a map that is one-to-one.
THRUST_EXT_EITHER_SIDE
template <bool Writable, class System = thrust::any_system_tag, class Iterator, class Map>
THRUST_EXT_HOST_DEVICE auto make_mapped_iterator(const Iterator& values, const Map& map) {
  using access =
      mapped_access<Iterator, Map, System,
                    std::conditional_t<Writable, reference_t<Iterator>, value_t<Iterator>>>;
  return indexed_iterator<access>(access{values, map});
}

//! `iterator[i]` as a value, through any proxy reference.
THRUST_EXT_EITHER_SIDE
template <class Iterator>
THRUST_EXT_HOST_DEVICE value_t<Iterator> read(const Iterator& iterator, std::int64_t i) {
  return *(iterator + i);
}

THRUST_EXT_EITHER_SIDE
template <class Iterator, class Value>
THRUST_EXT_HOST_DEVICE void write(const Iterator& iterator, std::int64_t i, const Value& value) {
  *(iterator + i) = value;
}

//! `iterator + i`, where the iterator may work on one side only.
THRUST_EXT_EITHER_SIDE
template <class Iterator>
THRUST_EXT_HOST_DEVICE Iterator advanced(const Iterator& iterator, std::int64_t i) {
  return iterator + i;
}

struct same_position {
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return i; }
};

//! 0, 1, 2, ...
THRUST_EXT_HOST_DEVICE inline auto positions() {
  return detail::make_computed_iterator(same_position{});
}

//! An iterator as a function from position to value.
template <class Iterator, class As = std::int64_t>
struct values_at {
  Iterator first;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE As operator()(std::int64_t i) const {
    return static_cast<As>(detail::read(first, i));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
