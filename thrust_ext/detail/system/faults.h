// How every call reports bad data. The code that meets it, on host or device, leaves a `fault` in
// the call's `fault_status`. A call that waits then throws it, a pipeline throws it at `check()`,
// and a `nosync` call leaves it with its caller as a `status`.
#pragma once

#include <thrust_ext/detail/core/atomic.h>
#include <thrust_ext/detail/core/conversion.h>
#include <thrust_ext/status.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

enum class fault_kind : std::uint8_t {
  none,
  negative_count,
  total_overflow,
  output_too_short,
  wrong_total,
  first_offset,
  too_many_segments,
  offsets_decrease,
  offset_overflow,
  id_outside,
  ids_unsorted,
  index_outside,
  negative_padded_item,
  unfit_sum,
  unfit_minimum,
  unfit_maximum,
  unfit_rank,
  unfit_result,
  no_order,
};

//! `throw_fault` shows what the fields mean for each kind.
struct fault {
  fault_kind kind = fault_kind::none;
  std::int64_t position = 0;
  exact_number value{};
  int128 other = 0;
  std::int64_t bound = 0;
};

[[noreturn]] inline void throw_fault(const fault& found) {
  using std::invalid_argument;
  using std::overflow_error;
  const std::int64_t at = found.position;
  const std::string value = detail::number_text(found.value);
  const auto unfit = [&](const char* what) {
    return std::string("the output type cannot hold the ") + what + " at position ";
  };
  switch (found.kind) {
    case fault_kind::negative_count:
      detail::fail<invalid_argument>("the count at position ", at, " is negative: ", value);
    case fault_kind::total_overflow:
      detail::fail<overflow_error>("the count at position ", at, ", ", value,
                                   ", takes the total past 2^63 - 1");
    case fault_kind::output_too_short:
      detail::fail<std::length_error>(
          "the counts add up to ", found.other, " but the output holds ", found.bound,
          "; the first count that does not fit is ", value, " at position ", at);
    case fault_kind::wrong_total:
      detail::fail<invalid_argument>("the ", at, " segments hold ", value,
                                     " items, but the item count given is ", found.bound);
    case fault_kind::first_offset:
      detail::fail<invalid_argument>(
          "with an item count the offsets must start at 0, but that at position 0 is ", value);
    case fault_kind::too_many_segments:
      detail::fail<std::length_error>("there are ", value, " segments but room for at most ",
                                      found.bound,
                                      "; the first that does not fit starts at position ", at);
    case fault_kind::offsets_decrease:
      detail::fail<invalid_argument>("offsets decrease at position ", at, ": ", value, " follows ",
                                     found.other);
    case fault_kind::offset_overflow:
      detail::fail<overflow_error>("the offset at position ", at, ", ", value,
                                   ", takes the total past 2^63 - 1");
    case fault_kind::id_outside:
      detail::fail<invalid_argument>("the id at position ", at, ", ", value, ", is outside [0, ",
                                     found.bound, ")");
    case fault_kind::ids_unsorted:
      detail::fail<invalid_argument>("ids are not sorted at position ", at, ": ", value,
                                     " follows ", found.other);
    case fault_kind::index_outside:
      detail::fail<invalid_argument>("the index at position ", at, ", ", value, ", is outside [0, ",
                                     found.bound, ")");
    case fault_kind::negative_padded_item:
      detail::fail<invalid_argument>(
          "wrap_padded takes no negative item or NaN, but that at position ", at, " is ", value);
    case fault_kind::no_order:
      detail::fail<invalid_argument>(
          "the comparator is not a strict weak order on these keys, as `<` is not among NaNs");
    case fault_kind::unfit_sum:
      detail::fail<overflow_error>(unfit("sum"), at, ": ", value);
    case fault_kind::unfit_minimum:
      detail::fail<overflow_error>(unfit("minimum"), at, ": ", value);
    case fault_kind::unfit_maximum:
      detail::fail<overflow_error>(unfit("maximum"), at, ": ", value);
    case fault_kind::unfit_rank:
      detail::fail<overflow_error>(unfit("rank"), at, ": ", value);
    default:
      detail::fail<overflow_error>(unfit("result"), at, ": ", value);
  }
}

//! For the kinds that a `nosync` call can meet. The `bound` of a sum is the results written.
THRUST_EXT_HOST_DEVICE inline status to_status(const fault& found) {
  const bool is_negative = found.value.high < 0 || found.value.rest <= -1;
  std::int64_t value = 0;
  exact_number whole = found.value;
  whole.rest = whole.rest > -1 && whole.rest < 1 ? 0 : whole.rest;
  if (!detail::convert_result(whole, value)) {
    value = is_negative ? -INT64_MAX : INT64_MAX;
  }
  const error code = found.kind == fault_kind::negative_count     ? error::negative_count
                     : found.kind == fault_kind::total_overflow   ? error::total_overflow
                     : found.kind == fault_kind::output_too_short ? error::output_too_short
                     : found.kind == fault_kind::wrong_total      ? error::wrong_total
                                                                  : error::sum_overflow;
  return {code, found.position, value, code == error::sum_overflow ? found.bound : 0};
}

//! Settles which of the threads that meet bad data has the first position. All 0 while none has.
struct fault_guard {
  std::uint64_t first;  // the complement of that position
  std::uint32_t lock;
  std::uint32_t is_sealed;  // no later fault may replace the one recorded
};

//! Where a call's kernels and loops report. With all members null, nobody listens.
struct fault_status {
  fault_guard* guard = nullptr;
  fault* record = nullptr;   // which the host can read
  status* result = nullptr;  // in place of those two, for a `nosync` call

  //! For any thread. The least position stays. Kept out of line, since it is long and rarely runs.
  template <class Value>
  THRUST_EXT_HOST_DEVICE static __attribute__((noinline)) void report(
      fault_guard* guard, fault* record, fault_kind kind, std::int64_t position, Value value,
      int128 other, std::int64_t bound) {
    const auto rank = ~static_cast<std::uint64_t>(position);
    if (guard != nullptr && guard->is_sealed == 0 && detail::atomic_raise(&guard->first, rank)) {
      detail::with_lock(&guard->lock, [&] {
        // A thread with an earlier position may have come and gone.
        if (detail::atomic_load(&guard->first) == rank) {
          *record = {kind, position, exact_number(value), other, bound};
        }
      });
    }
  }

  template <class Value>
  THRUST_EXT_HOST_DEVICE void report(fault_kind kind, std::int64_t position, Value value,
                                     int128 other = 0, std::int64_t bound = 0) const {
    fault_status::report(guard, record, kind, position, value, other, bound);
  }

  //! For one thread, once those that `report` have all ended. A later call of a pipeline then
  //! leaves the fault alone.
  THRUST_EXT_HOST_DEVICE void seal() const {
    if (guard != nullptr && guard->first != 0) {
      guard->is_sealed = 1;
    }
  }

  //! For the only thread that can find a fault at that time.
  THRUST_EXT_HOST_DEVICE void report_alone(const fault& found) const {
    if (result != nullptr) {
      *result = detail::to_status(found);
    } else if (guard != nullptr && guard->first == 0) {
      *guard = {1, 0, 1};
      *record = found;
    }
  }

  THRUST_EXT_HOST_DEVICE void report_written(std::int64_t count) const {
    if (result != nullptr) {
      *result = {error::none, 0, 0, count};
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
