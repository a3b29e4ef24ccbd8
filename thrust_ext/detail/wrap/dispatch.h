// What the public wrap-around calls share, and the choice of system.
#pragma once

#include <thrust_ext/detail/keys/equality.h>
#include <thrust_ext/detail/system/overlap.h>
#include <thrust_ext/detail/wrap/host.h>
#include <thrust_ext/detail/wrap/make_step.h>
#include <thrust_ext/detail/wrap/padded.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/wrap/cuda/scan.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! If `checks_first`, writes nothing unless every sum fits. A job that writes sums finishes, and
//! returns the state after the items.
template <class Executor, class Job>
typename Job::state run_job(Executor& executor, const Job& job, std::int64_t n,
                            const typename Job::state& start, bool checks_first) {
  if constexpr (is_host_executor_v<Executor>) {
    const auto checked = checks_first
                             ? detail::wrap_on_host(executor, detail::only_checking(job), n, start)
                             : typename Job::outcome{};
    const auto outcome = checked.failed() ? checked : detail::wrap_on_host(executor, job, n, start);
    outcome.report(executor.faults(), checks_first);
    executor.finish();
    return outcome.state;
  } else {
#ifdef __CUDACC__
    return gpu::wrap_items(executor, job, n, start, checks_first);
#endif
  }
}

//! Stands for the keys of a call that has none.
struct no_keys {};

//! A bit for each change of key; a bitmap that does not exist if there are no keys.
template <class Executor>
class key_changes : public scratch_bitmap<Executor> {
 public:
  key_changes(Executor& executor, no_keys /*keys*/, std::int64_t /*n*/)
      : scratch_bitmap<Executor>(executor, 0) {}

  template <class Keys>
  key_changes(Executor& executor, const Keys& keys, std::int64_t n)
      : scratch_bitmap<Executor>(executor, n) {
    detail::mark_key_changes<equality::of_operator>(executor, keys, this->bits());
  }
};

template <class Items, class Output>
using sum_sink_t = sum_sink<unwrapped_t<Output>, value_t<Items>>;

template <class Items, class Output, class Rule>
constexpr bool require_scannable() {
  static_assert(!is_padded_v<Rule>,
                "thrust_ext: wrap_padded has no running sums; use wrap_segments");
  if constexpr (!is_padded_v<Rule> && detail::require_summable<Items>()) {
    return detail::require_writable<Output, typename sum_sink_t<Items, Output>::value_type>();
  } else {
    return false;
  }
}

//! Every wrap-around scan that writes sums. Goes on from `state` and updates it, unless that is
//! null.
template <class Policy, class Keys, class Items, class Output, class Rule>
Output scan_sums(const Policy& policy, const Keys& keys, Items items, std::int64_t n, Output out,
                 const Rule& rule, wrap_state<value_t<Items>>* state) {
  if constexpr (detail::require_scannable<Items, Output, Rule>()) {
    using sink = sum_sink_t<Items, Output>;
    const auto step = detail::make_step<value_t<Items>>(rule);
    const auto start =
        detail::with_neutral_sum(state != nullptr ? *state : wrap_state<value_t<Items>>{});
    const bool may_overflow = detail::may_overflow<typename sink::value_type>(step, start, n);
    auto executor = detail::make_executor<Output>(policy, state != nullptr || may_overflow);
    if (state != nullptr) {
      detail::require_waiting(executor, "the next wrap_state",
                              "scan without one, or under a policy that waits");
    }
    const overlap shared = detail::overlap_of(items, n, out, n);
    bool loses_input = shared.exists;
    if constexpr (!std::is_same_v<Keys, no_keys>) {
      loses_input = loses_input || detail::overlap_of(keys, n, out, n).exists;
    }
    const key_changes<decltype(executor)> breaks(executor, keys, n);
    detail::with_safe_input(
        executor, detail::unwrap(items), n, shared.is_out_of_step, [&](auto safe) {
          const wrap_job<std::decay_t<decltype(step)>, decltype(safe), sink> job{
              step, safe, breaks.bits(), {detail::unwrap(out)}};
          const auto last = detail::run_job(executor, job, n, start, loses_input && may_overflow);
          if (state != nullptr && n > 0) {
            *state = last;
          }
        });
  }
  return out + n;
}

//! Marks each item at which the rule starts a segment.
template <class Executor, class Keys, class Items, class Step>
void mark_heads(Executor& executor, const Keys& keys, const Items& items, const Step& step,
                const start_bitmap& heads) {
  if (heads.size > 0) {
    const key_changes<Executor> breaks(executor, keys, heads.size);
    if constexpr (Step::mode == wrap_mode::padded) {
      detail::mark_padded_heads(executor, step, items, breaks.bits(), heads);
    } else {
      const wrap_job<Step, Items, start_bitmap> job{step, items, breaks.bits(), heads};
      detail::run_job(executor, job, heads.size,
                      detail::with_neutral_sum(wrap_state<value_t<Items>>{}), false);
    }
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
