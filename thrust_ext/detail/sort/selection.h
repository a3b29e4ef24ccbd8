// The arithmetic by which a GPU finds a few ranks without sorting.
#pragma once

#include <thrust_ext/detail/primitives/spread/scale.h>
#include <thrust_ext/detail/sort/tuning.h>

#include <cmath>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! How a block guesses a bar that at least k rows pass, and not many more. It samples one row in
//! `stride`, each thread keeps the best of its samples, and the bar is the `rank`-th best of those.
struct sample_plan {
  int stride = 1;
  int rank = 0;  // or there is no bar

  //! Too few pass only if `rank` of the best k are sampled. That is three standard deviations out,
  //! and more than a run of sorted rows can give.
  static sample_plan of(int k, int stride) {
    const double mean = static_cast<double>(k) / stride;
    return {stride,
            1 + static_cast<int>(mean + larger<double>(3 * std::sqrt(mean), sampled_piece))};
  }

  //! The sparsest sample that lets only a few rows a thread pass beyond k.
  static sample_plan choose(int k, int threads) {
    sample_plan best{1, k <= threads * 3 / 4 ? k : 0};
    for (int stride = 2; stride <= threads; stride *= 2) {
      const sample_plan next = of(k, stride);
      if (next.rank <= threads * 5 / 8 && next.rank * stride <= (k * 3 / 2) + (threads * 3)) {
        best = next;
      }
    }
    return best;
  }

  //! The samples of `length` rows.
  THRUST_EXT_HOST_DEVICE int size(int length) const {
    return stride == 1 ? length : length / (stride * sampled_piece) * sampled_piece;
  }

  //! Pieces lie at scattered places, so that periodic data is not missed.
  THRUST_EXT_HOST_DEVICE int place(int i) const {
    const unsigned piece = static_cast<unsigned>(i) / sampled_piece;
    const unsigned scattered = ((piece * 0x9e3779b9U) >> 16) & (stride - 1);
    return static_cast<int>((((piece * stride) + scattered) * sampled_piece) +
                            (static_cast<unsigned>(i) % sampled_piece));
  }
};

//! The rows from `first` to `last`, among which a wanted rank lies. Counting them in 2^bits bins
//! narrows it to one: by their codes until those are equal, and then by their ties.
template <class Code>
struct bracket {
  coded_row<Code> first;
  coded_row<Code> last;
  std::uint32_t before;  // the rows before `first`
  std::uint32_t count;

  THRUST_EXT_HOST_DEVICE static bracket of_all(std::uint32_t count) {
    return {{0, 0}, {count - 1, ~Code{0}}, 0, count};
  }

  //! The most steps from `of_all` to one row.
  static int most_steps(int bits) {
    return ::cuda::ceil_div(bits_in<Code>, bits) + ::cuda::ceil_div(32, bits);
  }

  THRUST_EXT_HOST_DEVICE bool is_by_ties() const { return first.code == last.code; }

  THRUST_EXT_HOST_DEVICE Code width() const {
    return is_by_ties() ? last.tie - first.tie : last.code - first.code;
  }

  //! From `first`; above `width()` for a row outside.
  THRUST_EXT_HOST_DEVICE Code distance(const coded_row<Code>& row) const {
    const Code in_codes = row.code - first.code;
    const Code in_ties = in_codes == 0 ? row.tie - first.tie : ~0U;
    return is_by_ties() ? in_ties : in_codes;
  }

  THRUST_EXT_HOST_DEVICE bool holds(const coded_row<Code>& row) const {
    return distance(row) <= width();
  }

  //! Makes a distance a bin.
  THRUST_EXT_HOST_DEVICE int shift(int bits) const {
    return larger(0, detail::significant_bits(width()) - bits);
  }

  //! One bin, with `earlier` and `own` rows, cut to the `least` and `greatest` code that were seen.
  THRUST_EXT_HOST_DEVICE bracket narrowed(std::uint32_t chosen, int shifted, std::uint32_t earlier,
                                          std::uint32_t own, Code least, Code greatest) const {
    bracket next{first, last, before + earlier, own};
    if (is_by_ties()) {
      next.first.tie += chosen << shifted;
      next.last.tie = next.first.tie + lesser(last.tie - next.first.tie, (1U << shifted) - 1);
    } else {
      const Code start = first.code + (Code{chosen} << shifted);
      next.first.code = larger(start, least);
      next.last.code = start + lesser<Code>(greatest - start, (Code{1} << shifted) - 1);
    }
    return next;
  }
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
