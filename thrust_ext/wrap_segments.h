#pragma once

#include <thrust_ext/detail/wrap/dispatch.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/wrap_rule.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A word of `head_sink`. The first item starts a segment whether or not the rule wraps at it.
struct head_word {
  const std::uint32_t* words;
  THRUST_EXT_HOST_DEVICE std::uint32_t operator()(std::int64_t word) const {
    return words[word] | (word == 0 ? 1 : 0);
  }
};

struct heads_in_word {
  head_word heads;
  THRUST_EXT_HOST_DEVICE std::int64_t operator()(std::int64_t word) const {
    return ::cuda::std::popcount(heads(word));
  }
};

struct list_heads {
  head_word heads;
  const std::int64_t* heads_before;
  std::int64_t item_count;
  std::int64_t* offsets;

  //! Called for each word and once more, for the last offset.
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t word) const {
    std::int64_t* offset = offsets + heads_before[word];
    if (word * 32 >= item_count) {
      *offset = item_count;
      return;
    }
    for (std::uint32_t bits = heads(word); bits != 0; bits &= bits - 1) {
      *offset++ = (word * 32) + ::cuda::std::countr_zero(bits);
    }
  }
};

template <class Policy, class Keys, class Items, class Rule, class Allocator>
auto find_segments(const thrust::execution_policy<Policy>& policy, Keys keys, Items items,
                   std::int64_t n, const Rule& rule, const Allocator& allocator) {
  auto executor = make_executor(policy);
  const std::int64_t word_count = ::cuda::ceil_div(n, 32);
  const auto words = make_scratch<std::uint32_t>(executor, word_count);
  if constexpr (require_summable<Items>()) {
    wrap_state<value_t<Items>> state;
    run_wrap(executor, keys, detail::unwrap(items), n, head_sink{words.data()}, rule, state);
  }
  const head_word heads{words.data()};
  const auto before = make_scratch<std::int64_t>(executor, word_count + 1);
  const std::int64_t count = offsets_from_counts(
      executor, make_computed_iterator(heads_in_word{heads}), word_count, before.data());
  return segments_access::build<Policy>(executor, count, allocator, [&](std::int64_t* offsets) {
    executor.for_each(word_count + 1, list_heads{heads, before.data(), n, offsets});
  });
}

}  // namespace detail

//! The segments that `wrap_scan` would sum, without the sums: batches under a budget.
//!
//!     7 6 2 2 5 5 8 4, threshold 20   ->   offsets  0 4 7 8
template <class Policy, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>>
auto wrap_segments(const thrust::execution_policy<Policy>& policy, Items first, Items last,
                   const Rule& rule, const Allocator& allocator = Allocator()) {
  return detail::find_segments(policy, detail::no_keys{}, first, detail::length_of(first, last),
                               rule, allocator);
}

template <class Items, class Rule, class Allocator = detail::allocator_for_t<Items>>
auto wrap_segments(Items first, Items last, const Rule& rule,
                   const Allocator& allocator = Allocator()) {
  return thrust_ext::wrap_segments(detail::policy_for<Items>(), first, last, rule, allocator);
}

//! `wrap_segments` in which a key that is not `==` to the one before also starts a segment.
template <class Policy, class Keys, class Items, class Rule,
          class Allocator = detail::policy_allocator_t<Policy>>
auto wrap_segments_by_key(const thrust::execution_policy<Policy>& policy, Keys keys_first,
                          Keys keys_last, Items values, const Rule& rule,
                          const Allocator& allocator = Allocator()) {
  return detail::find_segments(policy, keys_first, values, detail::length_of(keys_first, keys_last),
                               rule, allocator);
}

template <class Keys, class Items, class Rule,
          class Allocator = detail::allocator_for_t<Keys, Items>>
auto wrap_segments_by_key(Keys keys_first, Keys keys_last, Items values, const Rule& rule,
                          const Allocator& allocator = Allocator()) {
  return thrust_ext::wrap_segments_by_key(detail::policy_for<Keys, Items>(), keys_first, keys_last,
                                          values, rule, allocator);
}

THRUST_EXT_NAMESPACE_END
