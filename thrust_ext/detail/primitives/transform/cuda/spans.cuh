// A transform of a matrix with a broadcast operand, by 16-byte loads and stores.
//
// The matrix is one flat array, cut into vectors that are aligned in the output and may straddle
// lines; the few elements before the first vector and after the last are done singly. An operand
// indexed by the place in the line repeats, so a thread takes vectors a whole number of periods
// apart and loads its operands once. An operand indexed by the line is loaded for each vector.
#pragma once

#include <thrust_ext/matrix_shape.h>
#include <thrust_ext/detail/system/cuda/launch.cuh>
#include <thrust_ext/detail/system/cuda/vector.cuh>

#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int broadcast_threads = 256;

//! What indexes the operand. A short line has fewer elements than a vector.
enum class operand_index : std::uint8_t { place, line, short_line };

template <class Input, class Operand, class Output, class Operation>
struct broadcast_job {
  static constexpr int width = widest_access / larger(sizeof(Input), sizeof(Output));
  //! Narrow elements take more vectors, to spread the cost of loading their operands one by one.
  static constexpr int vectors_per_thread = width > 8 ? 4 : 2;
  using operand_type = value_t<Operand>;
  using input_vector = packed_vector<Input, width>;

  const Input* matrix;
  Operand operand;
  Output* out;
  Operation operation;
  coordinate index;
  std::int64_t size;
  std::int64_t lead;     // elements before the first vector
  std::int64_t vectors;  // whole vectors after those
  divisor stride;        // between a thread's vectors, in vectors

  //! `operand_of(k)` is the operand of the vector's element k.
  template <class OperandOf>
  __device__ void store(std::int64_t v, const input_vector& packed, const OperandOf& operand_of) {
    const auto items = packed.unpack();
    vector<Output, width> result;
#pragma unroll
    for (int k = 0; k < width; ++k) {
      result.at[k] = operation(items.at[k], operand_of(k));
    }
    store_vector(out + lead + (v * width), result);
  }

  __device__ vector<operand_type, width> operands_by_place(std::int64_t v) const {
    const std::int64_t length = index.line_length().value();
    std::int64_t place = index.line_length().remainder(lead + (v * width));
    vector<operand_type, width> result;
    if (place + width <= length) {
#pragma unroll
      for (int k = 0; k < width; ++k) {
        result.at[k] = detail::read(operand + place, k);
      }
      return result;
    }
#pragma unroll
    for (int k = 0; k < width; ++k) {
      result.at[k] = detail::read(operand, place);
      place = place + 1 == length ? 0 : place + 1;
    }
    return result;
  }

  //! A vector's first line, and how many of its elements lie in that.
  struct line_span {
    std::int64_t line;
    int own;
  };

  __device__ line_span span_of(std::int64_t v) const {
    const std::int64_t first = lead + (v * width);
    const std::int64_t line = index.line_length().quotient(first);
    return {line, static_cast<int>(lesser<std::int64_t>(
                      ((line + 1) * index.line_length().value()) - first, width))};
  }

  struct two_lines {
    operand_type first;
    operand_type second;
    int own;
    __device__ operand_type operator()(int k) const { return k < own ? first : second; }
  };

  __device__ two_lines operands_by_line(std::int64_t v) const {
    const line_span span = span_of(v);
    return {detail::read(operand, span.line),
            detail::read(operand + span.line, span.own < width ? 1 : 0), span.own};
  }

  __device__ auto operands_by_short_line(std::int64_t v) const {
    const line_span span = span_of(v);
    // A 16-bit reciprocal divides such small numbers exactly.
    const auto reciprocal = static_cast<unsigned>(index.line_length().quotient(1 << 16)) + 1;
    const auto scaled = static_cast<unsigned>(index.line_length().value() - span.own) * reciprocal;
    return [from = operand + span.line, scaled, reciprocal](int k) {
      return detail::read(from, (scaled + (k * reciprocal)) >> 16);
    };
  }
};

template <operand_index Index, class Job>
__global__ void __launch_bounds__(broadcast_threads, 4) broadcast_kernel(Job job) {
  constexpr int each = Job::vectors_per_thread;
  const std::int64_t thread = thread_index();
  const std::int64_t stride =
      Index == operand_index::place ? job.stride.value() : broadcast_threads;
  const std::int64_t group =
      Index == operand_index::place ? job.stride.quotient(thread) : blockIdx.x;
  const std::int64_t first = thread + (group * stride * (each - 1));

  if (first < job.vectors) {
    // A vector past the end repeats the first, so that no branch comes between the loads.
    const auto own = [&](int k) {
      return first + (k * stride) < job.vectors ? first + (k * stride) : first;
    };
    typename Job::input_vector items[each];
    [[maybe_unused]] typename Job::two_lines lines[each];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      items[k] = Job::input_vector::load(job.matrix + job.lead, own(k));
      if constexpr (Index == operand_index::line) {
        lines[k] = job.operands_by_line(own(k));
      }
    }
    [[maybe_unused]] decltype(job.operands_by_place(0)) places;
    if constexpr (Index == operand_index::place) {
      places = job.operands_by_place(first);
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (k > 0 && own(k) == first) {
        break;
      }
      if constexpr (Index == operand_index::place) {
        job.store(own(k), items[k], [&](int element) { return places.at[element]; });
      } else if constexpr (Index == operand_index::line) {
        job.store(own(k), items[k], lines[k]);
      } else {
        job.store(own(k), items[k], job.operands_by_short_line(own(k)));
      }
    }
  }

  const std::int64_t single = thread < job.lead ? thread : thread + (job.vectors * Job::width);
  if (single < job.size) {
    job.out[single] =
        job.operation(job.matrix[single], detail::read(job.operand, job.index(single)));
  }
}

template <class Input, class Operand, class Output, class Operation>
void enqueue_broadcast(cudaStream_t stream, const Input* matrix, std::int64_t size,
                       const coordinate& index, Operand operand, Output* out, Operation operation) {
  using job = broadcast_job<Input, Operand, Output, Operation>;
  // Vectors start on a cache line of the output, and strides are whole cache lines.
  constexpr std::int64_t line_elements = cache_line_bytes / sizeof(Output);
  const auto misplaced = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) %
                                                   cache_line_bytes / sizeof(Output));
  const std::int64_t lead = lesser(size, misplaced);
  const std::int64_t vectors = (size - lead) / job::width;

  std::int64_t stride = broadcast_threads;
  if (!index.is_line()) {
    const std::int64_t period = std::lcm(index.line_length().value(), line_elements) / job::width;
    stride = lesser(::cuda::ceil_div(stride, period) * period, larger<std::int64_t>(vectors, 1));
  }
  const std::int64_t threads = ::cuda::ceil_div(vectors, stride * job::vectors_per_thread) * stride;
  const auto kernel = !index.is_line() ? broadcast_kernel<operand_index::place, job>
                      : index.line_length().value() < job::width
                          ? broadcast_kernel<operand_index::short_line, job>
                          : broadcast_kernel<operand_index::line, job>;
  launch(kernel, larger<std::int64_t>(::cuda::ceil_div(threads, broadcast_threads), 1), broadcast_threads,
         stream, job{matrix, operand, out, operation, index, size, lead, vectors, divisor(stride)});
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
