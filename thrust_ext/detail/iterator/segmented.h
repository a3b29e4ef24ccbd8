// The accessor of most iterators: a position belongs to a segment and has a rank in it.
//
// An *index* finds the two; see index/interface.h. *Contents* map a segment to an iterator over its
// items, which the rank then indexes. Algorithms take both apart with `with_segments`, to look a
// segment up once for many positions.
#pragma once

#include <thrust_ext/detail/index/uniform.h>
#include <thrust_ext/detail/iterator/indexed_iterator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! The positions of an iterator that a call uses, and the segments that may hold them.
struct covered {
  std::int64_t first;
  std::int64_t count;
  std::int64_t first_segment;
  std::int64_t segment_count;
  std::int64_t longest;
};

template <class Index>
covered covered_by(const Index& index, std::int64_t first, std::int64_t count) {
  if constexpr (is_uniform_v<Index>) {
    const std::int64_t segment = index.segment_of(first);
    return {first, count, segment, index.segment_of(first + count - 1) + 1 - segment,
            index.length().value()};
  } else {
    return {first, count, 0, index.segment_count(), index.longest()};
  }
}

//! What contents say of themselves, as their `kind`. It is no base class: nvcc and the host
//! compiler lay out nested empty bases differently, which would garble a kernel's arguments.
enum class contents_kind : std::uint8_t {
  plain,
  constant,  //!< Within a segment.
  periodic,  //!< The same in every segment.
  strided,   //!< Neighbours in a segment are not neighbours in memory.
};

//! `Writable` needs contents under which no two positions share an element.
template <class Contents, class Index, bool Writable>
struct segmented_access {
  using items = decltype(std::declval<const Contents&>()(0));
  using value_type = value_t<items>;
  using reference = std::conditional_t<Writable, reference_t<items>, value_type>;
  using system = common_system_t<typename Contents::system, typename Index::system>;
  static constexpr bool reads_spans = Contents::kind != contents_kind::strided;
  static constexpr bool writes_spans = reads_spans && is_uniform_v<Index>;
  static constexpr bool is_dense = Contents::kind == contents_kind::constant ||
                                   Contents::kind == contents_kind::periodic ||
                                   (is_uniform_v<Index> && thrust::is_contiguous_iterator_v<items>);
  static constexpr bool may_repeat =
      Contents::kind == contents_kind::periodic && is_uniform_v<Index>;

  Contents contents;
  Index index;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE reference operator()(std::int64_t i) const {
    if constexpr (Contents::kind == contents_kind::constant) {
      return detail::read(contents.values, index.segment_of(i));
    } else {
      const place at = index.locate(i);
      return *(contents(at.segment) + at.rank);
    }
  }

  THRUST_EXT_EITHER_SIDE
  template <class Use>
  THRUST_EXT_HOST_DEVICE auto with_segments(const Use& use) const {
    return use(contents, index);
  }

  template <class Visit>
  void for_each_source(std::int64_t first, std::int64_t count, const Visit& visit) const {
    contents.for_each_source(detail::covered_by(index, first, count), visit);
  }
};

THRUST_EXT_EITHER_SIDE
template <bool Writable = false, class Contents, class Index>
THRUST_EXT_HOST_DEVICE auto make_segmented_iterator(const Contents& contents, const Index& index) {
  using access = segmented_access<Contents, Index, Writable>;
  return indexed_iterator<access>(access{contents, index});
}

//! Whether an iterator's accessor has `with_segments`.
template <class Iterator, class = void>
inline constexpr bool is_segmented_v = false;

template <class Access>
inline constexpr bool
    is_segmented_v<indexed_iterator<Access>, std::void_t<decltype(Access::reads_spans)>> = true;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
