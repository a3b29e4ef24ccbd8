// What the public wrap-around calls share, and the choice of system.
#pragma once

#include <thrust_ext/detail/keys/equality.h>
#include <thrust_ext/detail/system/overlap.h>
#include <thrust_ext/detail/wrap/host.h>
#include <thrust_ext/detail/wrap/make_step.h>
#include <thrust_ext/detail/wrap/padded.h>
#include <thrust_ext/status.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/wrap/cuda/scan.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! If `checks_first`, writes nothing unless every sum fits.
template <class Executor, class Job>
typename Job::outcome run_job(Executor& executor, const Job& job, std::int64_t n,
                              const typename Job::state& start, bool checks_first,
                              [[maybe_unused]] status* result) {
  if constexpr (is_host_executor_v<Executor>) {
    const auto checked = checks_first
                             ? detail::wrap_on_host(executor, detail::only_checking(job), n, start)
                             : typename Job::outcome{};
    return checked.failed() ? checked : detail::wrap_on_host(executor, job, n, start);
  } else {
#ifdef __CUDACC__
    return gpu::wrap_items(executor, job, n, start, checks_first, result);
#endif
  }
}

//! Stands for the keys of a call that has none.
struct no_keys {};

//! Calls `use(breaks)` with a bit for each change of key.
template <class Executor, class Keys, class Use>
void with_key_breaks([[maybe_unused]] Executor& executor, [[maybe_unused]] const Keys& keys,
                     [[maybe_unused]] std::int64_t n, const Use& use) {
  if constexpr (std::is_same_v<Keys, no_keys>) {
    use(key_breaks{});
  } else {
    const auto words = detail::make_scratch<std::uint32_t>(executor, ::cuda::ceil_div(n, 32));
    detail::mark_key_changes<equality::of_operator>(executor, keys, n, words.data());
    use(key_breaks{words.data()});
  }
}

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

//! Writes the sums of `n` items, from the state `start`.
template <class Executor, class Keys, class Items, class Output, class Step>
wrap_outcome<value_t<Items>> scan_sums(Executor& executor, const Keys& keys, const Items& items,
                                       std::int64_t n, const Output& out, const Step& step,
                                       const wrap_state<value_t<Items>>& start,
                                       status* result = nullptr) {
  using sink = sum_sink_t<Items, Output>;
  const overlap shared = detail::overlap_of(items, n, out, n);
  bool loses_input = shared.exists;
  if constexpr (!std::is_same_v<Keys, no_keys>) {
    loses_input = loses_input || detail::overlap_of(keys, n, out, n).exists;
  }
  const bool checks_first =
      loses_input && detail::may_overflow<typename sink::value_type>(step, start, n);
  wrap_outcome<value_t<Items>> outcome;
  detail::with_key_breaks(executor, keys, n, [&](key_breaks breaks) {
    detail::with_safe_input(
        executor, detail::unwrap(items), n, shared.is_out_of_step, [&](auto safe) {
          const wrap_job<Step, decltype(safe), sink> job{step, safe, breaks, {detail::unwrap(out)}};
          outcome = detail::run_job(executor, job, n, start, checks_first, result);
        });
  });
  return outcome;
}

//! The checked scan. Updates `state` unless that is null.
template <class Policy, class Keys, class Items, class Output, class Rule>
Output scan_checked(const thrust::execution_policy<Policy>& policy, const Keys& keys, Items items,
                    std::int64_t n, Output out, const Rule& rule,
                    wrap_state<value_t<Items>>* state) {
  if constexpr (detail::require_scannable<Items, Output, Rule>()) {
    const auto step = detail::make_step<value_t<Items>>(rule);
    const auto start =
        detail::with_neutral_sum(state != nullptr ? *state : wrap_state<value_t<Items>>{});
    const bool reads_back =
        state != nullptr ||
        detail::may_overflow<typename sum_sink_t<Items, Output>::value_type>(step, start, n);
    auto executor = detail::make_executor<Output>(policy, reads_back);
    if (n > 0) {
      const auto outcome = detail::scan_sums(executor, keys, items, n, out, step, start);
      if (outcome.failed()) {
        detail::fail_unfit("sum", outcome.unfit_position, outcome.state.sum);
      }
      if (state != nullptr) {
        *state = outcome.state;
      }
    }
  }
  return out + n;
}

//! Sets a bit in `words` for each of `n` items at which the rule starts a segment.
template <class Executor, class Keys, class Items, class Step>
void mark_heads(Executor& executor, const Keys& keys, const Items& items, std::int64_t n,
                const Step& step, std::uint32_t* words) {
  if (n > 0) {
    detail::with_key_breaks(executor, keys, n, [&](key_breaks breaks) {
      if constexpr (Step::mode == wrap_mode::padded) {
        detail::mark_padded_heads(executor, step, items, breaks, n, words);
      } else {
        const wrap_job<Step, Items, head_sink> job{step, items, breaks, {words}};
        detail::run_job(executor, job, n, detail::with_neutral_sum(wrap_state<value_t<Items>>{}),
                        false, nullptr);
      }
    });
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
