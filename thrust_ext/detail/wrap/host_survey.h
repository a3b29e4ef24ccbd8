// What one CPU thread can learn about its chunk of a wrap-around scan without knowing the state in
// which the chunk is entered.
#pragma once

#include <thrust_ext/detail/wrap/host_loop.h>
#include <thrust_ext/detail/wrap/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Item>
struct block_facts {
  using sum_type = batch_sum_t<Item>;

  wrap_state<Item> after;  // the state after the block: a guess, or the truth once `written`
  sum_type total;          // integers only
  sum_type peak;           // the largest sum that the rule tests, from 0
  bool can_skip;           // the two above are set, and no key changes in the block
  bool has_guess;
  bool written;
};

//! Fills in `total`, `peak` and `can_skip`, and returns whether the block has no negative item.
template <class Input>
bool sum_block(const Input& input, block_facts<typename Input::item_type>& facts) {
  using sum = batch_sum_t<typename Input::item_type>;
  sum total = 0;
  typename Input::item_type any = 0;
  for (int i = 0; i < host_block; ++i) {
    const auto item = detail::read(input.items, i);
    total += item;
    any |= item;
  }
  facts.total = total;
  facts.peak = total;
  const bool non_negative = sum{any} >= 0;
  if (!non_negative) {
    total = 0;
    facts.peak = 0;
    for (int i = 0; i < host_block; ++i) {
      total += detail::read(input.items, i);
      facts.peak = larger(facts.peak, total);
    }
  }
  facts.can_skip = true;
  for (int i = 0; i < host_block; i += 32) {
    facts.can_skip = facts.can_skip && input.breaks.around(i) == 0;
  }
  return non_negative;
}

//! Follows all the segments that could be open at the start of a chunk through it at once, in time
//! linear in the chunk, for non-negative integers.
//!
//! The live segments wait in a queue, oldest first. An older one has the larger sum and the more
//! items, so those that an item ends are at the front; they merge into the one that it starts.
template <class Item>
class entry_table {
 public:
  //! `input` starts `host_window` items before the chunk, and `length` includes those.
  template <class Input>
  void build(const Input& input, int length) {
    using step_type = typename Input::step_type;
    const auto limit = clamp_to(input.step.strict_limit(), detail::sum_bound<sum_type>());
    const int max_items = input.step.local_max_items();
    const bool has_breaks = input.breaks.exists();
    unsigned front = 0;
    unsigned back = 0;
    sum_type prefix = 0;
    for (int i = 0; i < length; ++i) {
      if (i % host_block == 0 && i >= host_window && back - front == 1) {
        // All entries have merged, as they soon do on irregular data, and the loop itself is
        // faster.
        const live& open = queue_[front % host_window];
        exits_[open.entry] =
            detail::run_serially(input, i, length, {{prefix - open.prefix, i - open.head}}).state;
        return;
      }
      const sum_type item = detail::read(input.items, i);
      const sum_type tested = prefix + (step_type::own_item_tested == 1 ? item : 0);
      const bool breaks = has_breaks && input.breaks.at(i);
      // Before the chunk every item may start a segment, and one that ends there is not an entry.
      int survivor = i < host_window ? i : -1;
      for (; front != back; ++front) {
        const live& oldest = queue_[front % host_window];
        if (tested - oldest.prefix <= limit && i - oldest.head < max_items && !breaks) {
          break;
        }
        survivor = survivor < 0 ? oldest.entry : survivor;
        merged_into_[oldest.entry] = survivor;
      }
      if (survivor >= 0) {
        merged_into_[survivor] = survivor;
        queue_[back++ % host_window] = {prefix, i, survivor};
      }
      prefix += item;
    }
    for (; front != back; ++front) {
      const live& open = queue_[front % host_window];
      exits_[open.entry] = {prefix - open.prefix, length - open.head};
    }
  }

  //! The state after the chunk, if the segment open before it has `count` items, 1 to
  //! `host_window`.
  wrap_state<Item> exit_for(std::int64_t count) const {
    auto entry = static_cast<int>(host_window - count);
    while (merged_into_[entry] != entry) {
      entry = merged_into_[entry];
    }
    return exits_[entry];
  }

 private:
  using sum_type = batch_sum_t<Item>;

  struct live {
    sum_type prefix;  // the sum of the items before the head
    int head;
    int entry;  // one of the entries that lead here
  };

  live queue_[host_window];
  int merged_into_[host_window];
  wrap_state<Item> exits_[host_window];
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
