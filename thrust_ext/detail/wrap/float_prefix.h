// Where a segment of non-negative floats ends: nearly always by exact prefix sums of the items cut
// to fixed point, and otherwise by the loop. docs/boundary_discovery.md proves the margin.
#pragma once

#include <thrust_ext/detail/iterator/read_spans.h>
#include <thrust_ext/detail/wrap/float_scale.h>
#include <thrust_ext/detail/wrap/greedy.h>
#include <thrust_ext/detail/wrap/loop.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! An item that is +0 changes no sum but -0, and adds no rounding. Others are *busy*.
template <class Item>
THRUST_EXT_HOST_DEVICE bool is_busy(Item item) {
  return ::cuda::std::bit_cast<unsigned_t<sizeof(Item)>>(item) != 0;
}

//! What position i adds to the prefix sums: the item that the rule first tests there, and its
//! break.
template <class Input>
THRUST_EXT_HOST_DEVICE std::int64_t prefix_step(const Input& input, const float_scale& scale,
                                                int i) {
  const int tested = i - 1 + Input::step_type::own_item_tested;
  return (tested < 0 ? 0 : scale.units(scale.measure(detail::read(input.items, tested)))) +
         (input.breaks.at(i) ? scale.units(float_scale::largest) : 0);
}

//! A table has an entry for each stretch of 2^`Shift` positions and the end: the busy items and key
//! breaks before it.
template <int Shift>
struct busy_table {
  const int* before;
  int stretches;

  //! At least as many as lie in [first, last].
  THRUST_EXT_HOST_DEVICE int around(int first, int last) const {
    return before[(last >> Shift) + 1] - before[first >> Shift];
  }

  //! The start of the next stretch with any, if `position` starts one without.
  THRUST_EXT_HOST_DEVICE int skip(int position) const {
    const int own = position >> Shift;
    if (position != own << Shift || own >= stretches || before[own + 1] != before[own]) {
      return position;
    }
    return (detail::first_above<int>(values_at<const int*>{before}, own + 1, stretches + 1,
                                     before[own]) -
            1)
           << Shift;
  }
};

struct guessed_head {
  int position;
  int doubt;  // 0 if it is certain, and else about how many steps the loop will take
};

template <class Input, int Shift>
struct float_search {
  using item = typename Input::item_type;

  Input input;
  int n;
  const std::int64_t* prefix;
  busy_table<Shift> busy;

  //! The next head after one at `head` or, for -1, after the `carried` segment.
  THRUST_EXT_HOST_DEVICE guessed_head guess(const float_scale& scale,
                                            const wrap_state<item>& carried, int head,
                                            int length) const {
    std::int64_t base = -scale.units(scale.measure(carried.sum));
    if (head >= 0 && Input::step_type::own_item_tested == 0) {
      base = prefix[head];
    } else if (head >= 0) {
      base = (head > 0 ? prefix[head - 1] : 0) +
             (input.breaks.at(head) ? scale.units(float_scale::largest) : 0);
    }
    const std::int64_t limit = scale.units(scale.threshold);
    const int stop = stop_after(carried, head);
    auto fits = [&](std::int64_t /*first*/, std::int64_t last) {
      return prefix[last - 1] <= base + limit;
    };
    const auto next = static_cast<int>(next_by_fits<decltype(fits)>{fits, stop}(head, length));

    const std::int64_t clearance =
        lesser(next > head + 1 ? base + limit - prefix[next - 1] : INT64_MAX,
               next < stop ? prefix[next] - base - limit : INT64_MAX);
    if (clearance > margin(limit, next - head + 1)) {
      return {next, 0};
    }
    const int terms =
        lesser(next - head + 1, busy.around(larger(head, 0), lesser(next, n - 1)) + 1);
    return {next, clearance > margin(limit, terms) ? 0 : terms};
  }

  //! The same by the loop. Sums only rise, so a group whose last sum fits ends no segment.
  THRUST_EXT_HOST_DEVICE int run(const wrap_state<item>& carried, int head) const {
    constexpr int group = 16;
    const auto step = input.step.local();
    const int stop = stop_after(carried, head);
    cursor<item> open{head < 0 ? carried.sum : detail::read(input.items, head), 0};
    int i = head + 1;
    const auto run_to = [&](int last) {
      while (i < last && !step.advance(open, detail::read(input.items, i), 0, input.breaks.at(i))) {
        ++i;
      }
      return i == last;
    };
    if (!run_to(lesser((i + group - 1) & -group, stop))) {
      return i;
    }

    while (i + group <= stop && ((input.breaks.around(i) >> (i % 32)) & low_bits(group)) == 0) {
      item sum = open.sum;
      const auto items = detail::load_span<group>(input.items, i, INT32_MAX).unpacked();
      THRUST_EXT_UNROLL
      for (const item own : items.at) {
        sum = detail::exact_add(sum, own);
      }
      if (detail::exact_greater<Input::step_type::mode == wrap_mode::after>(sum, step.limit)) {
        break;
      }
      open.sum = sum;
      i = lesser(busy.skip(i + group), stop);
    }
    run_to(stop);
    return i;
  }

 private:
  THRUST_EXT_HOST_DEVICE int stop_after(const wrap_state<item>& carried, int head) const {
    return lesser(head < 0 ? input.step.room(carried) : head + input.step.local_max_items(), n);
  }

  //! A sum of `terms` busy items whose units are further than this from the `limit` lies on the
  //! same side of the threshold in the loop.
  THRUST_EXT_HOST_DEVICE static std::int64_t margin(std::int64_t limit, int terms) {
    const double error = terms * (std::is_same_v<item, float> ? 0x1p-24 : 0x1p-53);
    return error > 0.1
               ? INT64_MAX - 1
               : static_cast<std::int64_t>(static_cast<double>(limit) * error * 1.125) + terms + 4;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
