// Finds the memory behind an iterator, and keeps an output from overwriting input yet to be read.
//
// Each iterator names the ranges that it draws on, down to contiguous memory. All of it is
// arithmetic on addresses, on the host: it reads nothing and waits for nothing.
#pragma once

#include <thrust_ext/detail/iterator/adaptors.h>
#include <thrust_ext/detail/system/scratch_objects.h>

#include <cstdlib>
#include <iterator>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! Contiguous memory, and how an iterator's positions lead into it.
struct extent {
  std::uintptr_t first;
  std::uintptr_t last;
  std::size_t element_bytes;
  walk path;

  bool meets(const extent& other) const { return first < other.last && other.first < last; }

  bool is_in_step_with(const extent& other) const {
    return first == other.first && element_bytes == other.element_bytes &&
           path.kind != walk::shape::scattered && path.kind == other.path.kind &&
           path.sizes == other.path.sizes;
  }
};

//! Calls `found(extent)` for all the memory behind a range that it can name.
template <class Found>
class extent_finder {
 public:
  extent_finder(const Found& found, bool& is_complete, walk outer = {})
      : found_(&found), is_complete_(&is_complete), outer_(outer) {}

  template <class Iterator>
  void operator()(const Iterator& first, std::int64_t count, const walk& path) const {
    if (count > 0) {
      const walk whole = outer_.is_in_order() ? path
                         : path.is_in_order() ? outer_
                                              : walk::scattered();
      extent_finder(*found_, *is_complete_, whole).descend(first, count);
    }
  }

 private:
  template <class Base>
  void descend(const unknown_reach<Base>& gather, std::int64_t /*count*/) const {
    *is_complete_ = false;
    (*this)(gather.base, 1, walk::scattered());
  }

  template <class Iterator>
  void descend(const Iterator& first, [[maybe_unused]] std::int64_t count) const {
    if constexpr (thrust::is_contiguous_iterator_v<Iterator> && is_stored_v<Iterator>) {
      const auto address = reinterpret_cast<std::uintptr_t>(detail::unwrap(first));
      constexpr std::size_t bytes = sizeof(value_t<Iterator>);
      (*found_)(extent{address, address + (count * bytes), bytes, outer_});
    } else if constexpr (is_ours_v<Iterator>) {
      first.access().for_each_source(first.position(), count, *this);
    } else if constexpr (adaptor<Iterator>::kind == adaptor_kind::unknown) {
      *is_complete_ = false;
    } else {
      ::cuda::std::apply([&](const auto&... parts) { descend_into(first, count, parts...); },
                         adaptor<Iterator>::parts(first));
    }
  }

  template <class Iterator, class... Parts>
  void descend_into([[maybe_unused]] const Iterator& first, [[maybe_unused]] std::int64_t count,
                    const Parts&... parts) const {
    constexpr adaptor_kind kind = adaptor<Iterator>::kind;
    if constexpr (kind == adaptor_kind::reverse) {
      (*this)((parts - count)..., count, walk{walk::shape::reversed, {count}});
    } else if constexpr (kind == adaptor_kind::strided) {
      const std::int64_t reach = (count - 1) * first.stride();
      (*this)((parts + lesser<std::int64_t>(reach, 0))..., std::abs(reach) + 1,
              reach == 0 ? walk::scattered() : walk{walk::shape::strided, {count, reach}});
    } else if constexpr (kind == adaptor_kind::gather) {
      [&](const auto& base, const auto& indices) {
        descend(detail::reach_from(base), count);
        (*this)(indices, count, walk::scattered());
      }(parts...);
    } else {
      *is_complete_ = *is_complete_ && kind != adaptor_kind::transform;
      ((*this)(parts, count, walk{}), ...);
    }
  }

  const Found* found_;
  bool* is_complete_;
  walk outer_;
};

//! Returns whether that was all the memory.
template <class Iterator, class Found>
bool for_each_extent(const Iterator& first, std::int64_t count, const Found& found) {
  bool is_complete = true;
  const extent_finder<Found> finder(found, is_complete);
  finder(first, count, walk{});
  return is_complete;
}

struct overlap {
  bool exists = false;
  //! Writing some position may change what another position reads.
  bool is_out_of_step = false;
  //! One of the iterators may also reach memory that it cannot name.
  bool is_uncertain = false;
};

template <class Input, class Output>
overlap overlap_of(const Input& input, std::int64_t input_count, const Output& out,
                   std::int64_t out_count) {
  overlap found;
  const bool knows_output = detail::for_each_extent(out, out_count, [&](const extent& written) {
    const bool knows_input = detail::for_each_extent(input, input_count, [&](const extent& source) {
      if (source.meets(written)) {
        found.exists = true;
        found.is_out_of_step |= !source.is_in_step_with(written);
      }
    });
    found.is_uncertain |= !knows_input;
  });
  found.is_uncertain |= !knows_output;
  return found;
}

//! Whether two ranges are known to share no memory.
template <class A, class B>
bool are_apart(const A& a, std::int64_t a_count, const B& b, std::int64_t b_count) {
  const overlap found = detail::overlap_of(a, a_count, b, b_count);
  return !found.exists && !found.is_uncertain;
}

//! Whether an iterator's type leaves room for `for_each_extent` to find any memory.
template <class Iterator>
inline constexpr bool may_name_memory_v =
    !std::is_same_v<system_t<Iterator>, thrust::any_system_tag>;

//! Calls `use` with the input or, if that `is_at_risk`, with a copy of it. Unless `MayBeAtRisk` the
//! second call is not even compiled.
template <class Executor, class Input, class Use, bool MayBeAtRisk = may_name_memory_v<Input>>
void with_safe_input(Executor& executor, const Input& input, [[maybe_unused]] std::int64_t count,
                     [[maybe_unused]] bool is_at_risk, const Use& use,
                     std::bool_constant<MayBeAtRisk> /*may_be_at_risk*/ = {}) {
  if constexpr (MayBeAtRisk) {
    if (is_at_risk) {
      THRUST_EXT_TRACE("overlap copy");
      using value = value_t<Input>;
      scratch_objects<value, Executor> copy(executor, count);
      copy.construct(values_at<Input, value>{input});
      // A pointer keeps its type, so that both calls share their kernels.
      use(std::conditional_t<std::is_pointer_v<Input>, Input, value*>{copy.data()});
      executor.finish();
      return;
    }
  }
  use(input);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
