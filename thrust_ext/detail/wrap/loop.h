// The defining loop over part of the input.
#pragma once

#include <thrust_ext/detail/iterator/indexed_iterator.h>
#include <thrust_ext/detail/system/faults.h>
#include <thrust_ext/detail/wrap/sinks.h>
#include <thrust_ext/detail/wrap/step.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! How a scan ended: the state after it, or the first sum that the output could not hold.
template <class Item>
struct wrap_outcome {
  static constexpr std::int64_t none = INT64_MAX;

  wrap_state<Item> state;
  std::int64_t unfit_position = none;

  THRUST_EXT_HOST_DEVICE bool failed() const { return unfit_position != none; }

  //! A scan that `checks_first` has written nothing.
  THRUST_EXT_HOST_DEVICE void report(const fault_status& faults, bool checks_first) const {
    if (failed()) {
      faults.report_alone(fault{fault_kind::unfit_sum, unfit_position, exact_number(state.sum), 0,
                                checks_first ? 0 : unfit_position});
    }
  }
};

//! The input and output of a scan, or of the part of one from a multiple of 32 items on.
template <class Step, class Items, class Sink>
struct wrap_job {
  using step_type = Step;
  using item_type = typename Step::item_type;
  using sink_type = Sink;
  using state = wrap_state<item_type>;
  using outcome = wrap_outcome<item_type>;

  Step step;
  Items items;
  start_bitmap breaks;  // where the key changes, if there are keys
  Sink sink;

  THRUST_EXT_HOST_DEVICE wrap_job from(std::int64_t position) const {
    return {step, items + position, breaks.from(position), sink.from(position)};
  }

  //! Runs the loop over the first `length` items, at most `longest_batch`. A `Sum` narrower than
  //! the default is widened at the first item that is too large for it.
  template <class Sum = batch_sum_t<item_type>>
  THRUST_EXT_HOST_DEVICE outcome run(const state& start, int length) const {
    const std::int64_t open_count = start.count;
    if (!Step::template is_ordinary<Sum>(start)) {
      return run_in<state_sum_t<item_type>, true>(start, length);
    }
    if (breaks.exists() || step.is_capped(start)) {
      return run_in<Sum, true>(start, length);
    }
    // From here on mispredicted branches cost less than choices that wait for each comparison.
    constexpr int long_segment = std::is_floating_point_v<item_type> ? 5 : 32;
    return open_count >= long_segment ? run_in<Sum, false, true>(start, length)
                                      : run_in<Sum, false>(start, length);
  }

  template <class Sum, bool HasForcedCuts, bool WrapsRarely = false>
  THRUST_EXT_HOST_DEVICE outcome run_in(const state& start, int length) const {
    return resume<HasForcedCuts, WrapsRarely>(start, step.template enter<Sum>(start), 0, length);
  }

  template <bool HasForcedCuts, bool WrapsRarely, class Sum>
  THRUST_EXT_HOST_DEVICE outcome resume(const state& start, cursor<Sum> open, int first,
                                        int length) const {
    const wrap_job own = *this;  // a copy that the sink's stores cannot alias
    const auto local = step.template local<Sum>();
    for (int i = first; i < length; ++i) {
      const item_type item = detail::read(own.items, i);
      if constexpr (sizeof(Sum) < sizeof(batch_sum_t<item_type>)) {
        if (!detail::is_small_for_batch(item, length)) {
          return resume<true, false>(start, cursor<int128>{open.sum, open.head}, i, length);
        }
      }
      const bool forced = HasForcedCuts && (local.is_full(open, i) || own.breaks.at(i));
      const bool starts =
          local.template advance<WrapsRarely>(open, static_cast<Sum>(item), i, forced);
      if (!detail::put_step(own.sink, i, open.sum, starts)) {
        return {{open.sum, 0}, i};
      }
    }
    return {Step::leave(start, open, length)};
  }
};

//! The input of a scan alone. Boundary discovery takes this, so it is compiled once for all
//! outputs.
template <class Step, class Items>
using wrap_input = wrap_job<Step, Items, no_sink>;

template <class Step, class Items, class Sink>
THRUST_EXT_HOST_DEVICE wrap_input<Step, Items> input_of(const wrap_job<Step, Items, Sink>& job) {
  return {job.step, job.items, job.breaks, {}};
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
