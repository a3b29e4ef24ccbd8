// What the public wrap-around calls share: keys as bits, and the choice of system.
#pragma once

#include <thrust_ext/detail/wrap/host.h>
#include <thrust_ext/detail/wrap/make_step.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/wrap/cuda/key_changes.cuh>
#include <thrust_ext/detail/wrap/cuda/scan.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Policy, class Keys>
void mark_key_changes(host_executor<Policy>& executor, Keys keys, std::int64_t n,
                      std::uint32_t* words) {
  executor.for_each(::cuda::ceil_div(n, 32), [&](std::int64_t word) {
    std::uint32_t bits = 0;
    for (std::int64_t i = word * 32; i < lesser((word + 1) * 32, n); ++i) {
      const bool changes = i > 0 && !(detail::read(keys, i) == detail::read(keys, i - 1));
      bits |= std::uint32_t{changes} << (i % 32);
    }
    words[word] = bits;
  });
}

//! Stands for the keys of a call that has none.
struct no_keys {};

//! Scans `n` items into `sink`, from `state`, and updates it. Throws for a sum that does not fit.
template <class Executor, class Keys, class Items, class Sink, class Rule>
void run_wrap(Executor& executor, Keys keys, Items items, std::int64_t n, Sink sink,
              const Rule& rule, wrap_state<value_t<Items>>& state) {
  const auto step = make_step<value_t<Items>>(rule);
  if (n == 0) {
    return;
  }
  const auto run = [&](key_breaks breaks) {
    const wrap_job<std::remove_const_t<decltype(step)>, Items, Sink> job{step, items, breaks, sink};
    const auto result = wrap_items(executor, job, n, with_neutral_sum(state));
    if (result.failed()) {
      fail<std::overflow_error>("the output type cannot hold the sum at position ",
                                result.unfit_position, ": ", result.state.sum);
    }
    state = result.state;
  };
  if constexpr (std::is_same_v<Keys, no_keys>) {
    run({});
  } else {
    const auto words = make_scratch<std::uint32_t>(executor, ::cuda::ceil_div(n, 32));
    mark_key_changes(executor, detail::unwrap(keys), n, words.data());
    run({words.data()});
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
