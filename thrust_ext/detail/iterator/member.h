// The accessor of `make_member_iterator`.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>

#include <thrust/device_ptr.h>
#include <thrust/device_reference.h>
#include <thrust/memory.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! How to refer to a `Field` of the struct that a `Reference` refers to. A struct that is computed,
//! and so has no address, gives its field by value.
template <class Reference, class Field, class = void>
struct field_reference {
  using type = std::remove_const_t<Field>;

  THRUST_EXT_EITHER_SIDE
  template <class Struct>
  THRUST_EXT_HOST_DEVICE static type get(const Reference& whole, Field Struct::* member) {
    return static_cast<const Struct&>(whole).*member;
  }
};

template <class Whole, class Field>
struct field_reference<Whole&, Field> {
  using type = std::conditional_t<std::is_const_v<Whole>, const Field, Field>&;

  template <class Struct>
  THRUST_EXT_HOST_DEVICE static type get(Whole& whole, Field Struct::* member) {
    return whole.*member;
  }
};

//! Through a Thrust pointer, so that the host can read and write a field in device memory.
template <class Reference, class Field>
struct field_reference<Reference, Field,
                       std::void_t<decltype((&std::declval<Reference&>()).get())>> {
  using whole_pointer = decltype(&std::declval<Reference&>());
  using field = std::conditional_t<refers_to_const_v<Reference>, const Field, Field>;
  using pointer =
      std::conditional_t<std::is_same_v<system_t<whole_pointer>, thrust::device_system_tag>,
                         thrust::device_ptr<field>,
                         thrust::pointer<field, system_t<whole_pointer>>>;
  using type = reference_t<pointer>;

  template <class Struct>
  THRUST_EXT_HOST_DEVICE static type get(Reference whole, Field Struct::* member) {
    return *pointer(&((&whole).get()->*member));
  }
};

template <class Iterator, class Struct, class Field>
struct member_access {
  using field = field_reference<reference_t<Iterator>, Field>;
  using value_type = std::remove_const_t<Field>;
  using reference = typename field::type;
  using system = system_t<Iterator>;
  using member_pointer = Field Struct::*;

  Iterator structs;
  member_pointer member;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    return field::get(*(structs + i), member);
  }

  template <class Visit>
  void for_each_source(std::int64_t first, std::int64_t count, const Visit& visit) const {
    visit(structs + first, count, walk{});
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
