// The iterators over matrices and tables, in the stock algorithms, and the broadcast transforms.
#include "iterators.h"

#include <thrust_ext/broadcast_iterators.h>
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/member_iterator.h>
#include <thrust_ext/pitched_iterator.h>
#include <thrust_ext/repeat_iterator.h>
#include <thrust_ext/row_gather_iterator.h>
#include <thrust_ext/transpose_iterator.h>

namespace bench {
namespace {

enum class view : std::uint8_t {
  repeat,
  cycle,
  row,
  column,
  row_index,
  column_index,
  transpose,
  pitched,
  gather,
  member,
  zip
};

constexpr const char* calls[] = {"make_repeat_iterator",
                                 "make_cycle_iterator",
                                 "make_row_broadcast_iterator",
                                 "make_column_broadcast_iterator",
                                 "make_row_index_iterator",
                                 "make_column_index_iterator",
                                 "make_transpose_iterator",
                                 "make_pitched_iterator",
                                 "make_row_gather_iterator",
                                 "make_member_iterator",
                                 "zip"};

template <class T>
struct field_pair {
  T first;
  T second;
};

struct first_column {
  template <class Row>
  THRUST_EXT_HOST_DEVICE int operator()(const Row& columns) const {
    return ::cuda::std::get<0>(columns);
  }
};

//! Element (i, j) of a view, as plain indexing gives it.
template <view View, class Values>
struct element_at {
  Values values;
  const int* picks;
  unsigned rows;
  unsigned width;
  unsigned pitch;

  THRUST_EXT_HOST_DEVICE ext::detail::value_t<Values> at(unsigned i, unsigned j) const {
    if constexpr (View == view::row_index || View == view::column_index) {
      return static_cast<int>(View == view::row_index ? i : j);
    } else {
      return values[View == view::repeat || View == view::column ? i
                    : View == view::cycle || View == view::row   ? j
                    : View == view::transpose                    ? (j * rows) + i
                    : View == view::pitched                      ? (i * pitch) + j
                    : View == view::gather                       ? (picks[i] * width) + j
                    : View == view::member                       ? 2 * ((i * width) + j)
                                                                 : (i * width) + j];
    }
  }

  THRUST_EXT_HOST_DEVICE auto operator()(unsigned position) const {
    return at(position / width, position % width);
  }
};

//! Times the peer that reads `element.at(i, j)` throughout a row-major shape.
template <class Job, class Element>
void time_elements(row& found, Job& job, const Element& element, const ext::matrix_shape& shape) {
  job.time_peer(
      found, computed(element), [] {},
      [element, rows = shape.rows(), width = shape.columns()](const auto& visit) {
        i64 position = 0;
        for (unsigned i = 0; i < rows; ++i) {
          for (unsigned j = 0; j < width; ++j) {
            visit(position++, element.at(i, j));
          }
        }
      });
}

//! The memory behind a view of a row-major matrix.
template <view View, class T>
struct source {
  source(row& found, i64 width)
      : shape(ext::row_major(std::max<i64>(found.n / width, 1), width)),
        pitch(((width / 128) + 1) * 128),
        values(View == view::pitched ? shape.rows() * pitch : count()),
        picks(generate<int>(View == view::gather ? shape.rows() : 0,
                            uniform(0, shape.rows() - 1, 9))) {
    found.fact("rows", shape.rows());
    found.fact("columns", width);
    found.fact("items", shape.size());
  }

  i64 count() const {
    return View == view::repeat || View == view::column ? shape.rows()
           : View == view::cycle || View == view::row   ? shape.columns()
           : View == view::row_index || View == view::column_index
               ? 0
               : shape.size() * (View == view::member ? 2 : 1);
  }

  double bytes() const {
    return bytes_of<T>(count()) + bytes_of<int>(static_cast<i64>(picks.size()));
  }

  auto ours() {
    [[maybe_unused]] const auto first = values.begin();
    if constexpr (View == view::repeat) {
      return ext::make_repeat_iterator(first, shape.columns());
    } else if constexpr (View == view::cycle) {
      return ext::make_cycle_iterator(first, shape.columns());
    } else if constexpr (View == view::row) {
      return ext::make_row_broadcast_iterator(first, shape);
    } else if constexpr (View == view::column) {
      return ext::make_column_broadcast_iterator(first, shape);
    } else if constexpr (View == view::row_index) {
      return ext::make_row_index_iterator(shape);
    } else if constexpr (View == view::column_index) {
      return ext::make_column_index_iterator(shape);
    } else if constexpr (View == view::transpose) {
      return ext::make_transpose_iterator(first, ext::row_major(shape.columns(), shape.rows()));
    } else if constexpr (View == view::pitched) {
      return ext::make_pitched_iterator(first, shape, ext::leading_dimension{pitch});
    } else if constexpr (View == view::gather) {
      return ext::make_row_gather_iterator(first, shape, picks.begin(), picks.end());
    } else if constexpr (View == view::member) {
      return ext::make_member_iterator(
          thrust::device_pointer_cast(reinterpret_cast<field_pair<T>*>(values.plain())),
          &field_pair<T>::first);
    } else if constexpr (std::is_same_v<T, zipped>) {
      return first;
    } else {
      // One column of a zip, as a number to add.
      return thrust::make_transform_iterator(ext::zip(ext::range(first, shape.size())).begin(),
                                             first_column{});
    }
  }

  auto plain() {
    return element_at<View, decltype(values.plain())>{
        values.plain(), raw(picks), static_cast<unsigned>(shape.rows()),
        static_cast<unsigned>(shape.columns()), static_cast<unsigned>(pitch)};
  }

  template <class Job>
  void time_peer(row& found, Job& job) {
    time_elements(found, job, plain(), shape);
  }

  ext::matrix_shape shape;
  i64 pitch;
  items<T> values;
  device<int> picks;
};

template <through Algorithm, view View, class T>
void time_view(row& found, i64 width) {
  source<View, T> data(found, width);
  stock_job<Algorithm, T> job(data.shape.size());
  data.time_peer(found, job);
#ifdef __CUDACC__
  if constexpr (View == view::pitched && Algorithm == through::copy) {
    found.peer("cudaMemcpy2D", [&] {
      check(cudaMemcpy2DAsync(job.expected(), width * sizeof(T), data.values.plain(),
                              data.pitch * sizeof(T), width * sizeof(T), data.shape.rows(),
                              cudaMemcpyDefault));
    });
  }
#endif
  found.ours(job.bytes() + data.bytes(), [&] { job.ours(data.ours()); });
  job.check();
}

//! Scales and shifts by two zipped rows.
struct scale_and_shift {
  THRUST_EXT_HOST_DEVICE float operator()(float x,
                                          const ::cuda::std::tuple<float, float>& by) const {
    return (x * ::cuda::std::get<0>(by)) + ::cuda::std::get<1>(by);
  }
};

template <class Matrix, class Operand, class Operation>
struct broadcast_at {
  Matrix matrix;
  Operand operand;

  THRUST_EXT_HOST_DEVICE auto at(unsigned i, unsigned j) const {
    return Operation{}(matrix.at(i, j), operand.at(i, j));
  }
  THRUST_EXT_HOST_DEVICE auto operator()(unsigned position) const {
    return at(position / matrix.width, position % matrix.width);
  }
};

//! `Matrix` is `pitched`, or `zip` for a matrix as it lies.
template <view Operand, class T, view Matrix = view::zip, bool HasTwoRows = false>
void time_broadcast(row& found, i64 width) {
  source<Matrix, T> matrix(found, width);
  source<Operand, T> operand(found, width);
  const ext::matrix_shape shape = matrix.shape;
  items<T> out(shape.size(), 1);
  stock_job<through::copy, T> peer(shape.size());
  const auto run = [&](auto first, auto plain, auto operation) {
    const broadcast_at<decltype(matrix.plain()), decltype(plain), decltype(operation)> element{
        matrix.plain(), plain};
    time_elements(found, peer, element, shape);
    found.ours((2 * matrix.bytes()) + operand.bytes(), [&] {
      if constexpr (Matrix == view::pitched) {
        ext::transform_with_row(matrix.ours(), shape, first, out.begin(), operation);
      } else if constexpr (Operand == view::row) {
        ext::transform_with_row(matrix.values.begin(), shape, first, out.begin(), operation);
      } else {
        ext::transform_with_column(matrix.values.begin(), shape, first, out.begin(), operation);
      }
    });
  };
  if constexpr (HasTwoRows) {
    items<T> second(width, 2);
    const auto both = thrust::make_zip_iterator(operand.values.plain(), second.plain());
    run(ext::zip(ext::range(operand.values.begin(), width), ext::range(second.begin(), width))
            .begin(),
        element_at<Operand, std::decay_t<decltype(both)>>{both, nullptr, 0, 0, 0},
        scale_and_shift{});
  } else {
    run(operand.values.begin(), operand.plain(), ::cuda::std::plus<T>{});
  }
  require(thrust::equal(thrust::device, out.plain(), out.plain() + shape.size(), peer.expected()),
          "a broadcast differs from plain indexing");
}

using job = void (*)(row&, i64);
using widths = std::vector<i64>;

const widths all_widths = {3, 24, 1000, 4099, 50000};
const widths pitched_widths = {100, 1000, 4099};

//! Each of `wanted` at the large size if there are any, and otherwise a sample of `choices`.
void add_rows(const char* call, const char* interface, const std::string& type, job run,
              const widths& wanted, const widths& choices = all_widths) {
  const auto add_row = [&](i64 width, size scale) {
    add({"matrix", call, interface, type, "width " + std::to_string(width), scale},
        [=](row& found) { run(found, width); });
  };
  for (const i64 width : wanted.empty() ? widths{pick(choices)} : wanted) {
    add_row(width, size::large);
  }
  add_row(choices[draw(2)], pick<size>({size::small, size::medium}));
}

template <through Algorithm, view View, class T>
void add_view(const widths& wanted = {}) {
  add_rows(calls[static_cast<int>(View)], name_of(Algorithm), type_name<T>(),
           time_view<Algorithm, View, T>, wanted,
           View == view::pitched ? pitched_widths : all_widths);
}

template <view... Views>
void add_views() {
  for_each_algorithm(
      [](auto algorithm) { (add_view<decltype(algorithm)::value, Views, int>(), ...); });
}

}  // namespace

void add_matrix_rows() {
  using byte = std::uint8_t;
  add_views<view::repeat, view::cycle, view::row, view::column, view::row_index, view::column_index,
            view::transpose, view::pitched, view::gather, view::member, view::zip>();
  add_view<through::copy, view::repeat, byte>(all_widths);
  add_view<through::copy, view::repeat, float>(all_widths);
  add_view<through::copy, view::repeat, two_doubles>();
  add_view<through::copy, view::cycle, byte>(all_widths);
  add_view<through::copy, view::cycle, float>(all_widths);
  add_view<through::transform, view::row, byte>(all_widths);
  add_view<through::transform, view::row, float>(all_widths);
  add_view<through::transform, view::column, two_bytes>();
  add_view<through::copy, view::transpose, float>({3, 24, 1000, 50000, 10000000});
  add_view<through::copy, view::transpose, two_bytes>();
  add_view<through::copy, view::transpose, double>();
  add_view<through::copy, view::gather, float>({16, 128, 4096});
  add_view<through::copy, view::gather, two_bytes>({128});
  add_view<through::copy, view::pitched, byte>();
  add_view<through::copy, view::zip, zipped>();

  const char* const with_row = "transform_with_row";
  const char* const with_column = "transform_with_column";
  add_rows(with_row, "eager", "float32", time_broadcast<view::row, float>, all_widths);
  add_rows(with_row, "eager", "uint8", time_broadcast<view::row, byte>, {});
  add_rows(with_row, "eager", type_name<two_bytes>(), time_broadcast<view::row, two_bytes>, {});
  add_rows(with_row, "eager", type_name<two_doubles>(), time_broadcast<view::row, two_doubles>, {});
  add_rows(with_row, "eager", "float32, pitched", time_broadcast<view::row, float, view::pitched>,
           pitched_widths, pitched_widths);
  add_rows(with_row, "eager", "float32, two rows",
           time_broadcast<view::row, float, view::zip, true>, {3, 1000, 4099});
  add_rows(with_column, "eager", "float32", time_broadcast<view::column, float>, all_widths);
  add_rows(with_column, "eager", "uint8", time_broadcast<view::column, byte>, {});
  add_rows(with_column, "eager", "float64", time_broadcast<view::column, double>, {});
}

}  // namespace bench
