// Times an iterator inside the stock algorithms, against stock iterators or a plain loop.
#pragma once

#include "inputs.h"

#include <thrust/copy.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

namespace bench {

enum class through : std::uint8_t { copy, transform, reduce };

inline const char* name_of(through algorithm) {
  const char* const names[] = {"copy", "transform", "reduce"};
  return names[static_cast<int>(algorithm)];
}

template <through Algorithm>
using through_t = std::integral_constant<through, Algorithm>;

//! Calls `add_rows(algorithm)` with each stock algorithm, as a constant.
template <class AddRows>
void for_each_algorithm(const AddRows& add_rows) {
  add_rows(through_t<through::copy>{});
  add_rows(through_t<through::transform>{});
  add_rows(through_t<through::reduce>{});
}

template <class Function>
auto computed(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0), function);
}

//! One stock algorithm over `n` items of type `T`, with its outputs.
template <through Algorithm, class T>
class stock_job {
 public:
  explicit stock_job(i64 n)
      : n_(n),
        other_(Algorithm == through::transform ? n : 0, 1),
        out_(stored(), 2),
        expected_(stored(), 3) {}

  //! What it moves besides the iterator's own source.
  double bytes() const { return bytes_of<T>(stored()) * (Algorithm == through::transform ? 2 : 1); }

  template <class Iterator>
  void ours(Iterator first) {
    if constexpr (Algorithm == through::copy) {
      thrust::copy(first, first + n_, out_.begin());
    } else if constexpr (Algorithm == through::transform) {
      thrust::transform(other_.begin(), other_.begin() + n_, first, out_.begin(),
                        ::cuda::std::plus<T>{});
    } else {
      sum_ = thrust::reduce(thrust::device, first, first + n_, 0U);
    }
  }

  //! `first` is a stock iterator. `loop(visit)` calls `visit(position, value)` as a plain loop
  //! would.
  template <class Iterator, class Loop>
  void time_peer(row& found, [[maybe_unused]] Iterator first, [[maybe_unused]] const action& set_up,
                 [[maybe_unused]] const Loop& loop) {
    const auto out = expected_.plain();
    [[maybe_unused]] const auto other = other_.plain();
#ifdef __CUDACC__
    found.peer("Thrust", [&] {
      set_up();
      if constexpr (Algorithm == through::copy) {
        thrust::copy(stock(), first, first + n_, out);
      } else if constexpr (Algorithm == through::transform) {
        thrust::transform(stock(), other, other + n_, first, out, ::cuda::std::plus<T>{});
      } else {
        expected_sum_ = thrust::reduce(stock(), first, first + n_, 0U);
      }
    });
#else
    found.peer("loop", [&] {
      unsigned sum = 0;
      loop([&sum, out, other](i64 i, const auto& value) {
        if constexpr (Algorithm == through::copy) {
          out[i] = value;
        } else if constexpr (Algorithm == through::transform) {
          out[i] = static_cast<T>(other[i] + value);
        } else {
          sum += static_cast<unsigned>(value);
        }
      });
      expected_sum_ = sum;
    });
#endif
  }

  auto expected() { return expected_.plain(); }

  void check() const {
    require(out_ == expected_ && sum_ == expected_sum_, "our result differs from the peer's");
  }

 private:
  i64 stored() const { return Algorithm == through::reduce ? 0 : n_; }

  i64 n_;
  items<T> other_;
  items<T> out_;
  items<T> expected_;
  unsigned sum_ = 0;
  unsigned expected_sum_ = 0;
};

}  // namespace bench
