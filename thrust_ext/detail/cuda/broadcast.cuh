// A transform of a matrix with a broadcast operand, by 16-byte loads and stores.
//
// The matrix is one flat array, cut into vectors that are aligned in the output and may straddle
// lines; the few elements before the first vector and after the last are done singly. An operand
// indexed by the place in the line repeats, so a thread takes vectors a whole number of periods
// apart and loads its operands once. An operand indexed by the line is loaded for each vector.
#pragma once

#include <thrust_ext/detail/cuda/launch.cuh>
#include <thrust_ext/detail/cuda/vector.cuh>
#include <thrust_ext/matrix_shape.h>

#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

inline constexpr int broadcast_threads = 256;

template <class Input, class Operand, class Output, class Operation>
struct broadcast_job {
  static constexpr int width = widest_access / larger(sizeof(Input), sizeof(Output));
  //! Narrow elements take more vectors, to spread the cost of loading their operands one by one.
  static constexpr int vectors_per_thread = width > 8 ? 4 : 2;
  using input_vector = vector<Input, width>;
  using operand_vector = vector<value_t<Operand>, width>;

  const Input* matrix;
  Operand operand;
  Output* out;
  Operation operation;
  coordinate index;
  std::int64_t size;
  std::int64_t lead;     // elements before the first vector
  std::int64_t vectors;  // whole vectors after those
  divisor stride;        // between a thread's vectors, in vectors

  __device__ input_vector load(std::int64_t v) const {
    return load_vector<width>(matrix + lead, v * width, INT64_MAX);
  }

  __device__ void store(std::int64_t v, const input_vector& items, const operand_vector& operands) {
    vector<Output, width> result;
#pragma unroll
    for (int k = 0; k < width; ++k) {
      result.at[k] = operation(items.at[k], operands.at[k]);
    }
    reinterpret_cast<vector<Output, width>*>(out + lead)[v] = result;
  }

  __device__ operand_vector operands_by_place(std::int64_t v) const {
    const std::int64_t length = index.line_length().value();
    std::int64_t place = index.line_length().remainder(lead + (v * width));
    operand_vector result;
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

  __device__ operand_vector operands_by_line(std::int64_t v) const {
    const std::int64_t length = index.line_length().value();
    const std::int64_t first = lead + (v * width);
    const std::int64_t line = index.line_length().quotient(first);
    const Operand from = operand + line;
    // How many of the vector's elements lie in its first line.
    const auto own = static_cast<int>(lesser<std::int64_t>(((line + 1) * length) - first, width));
    operand_vector result;
    if (length >= width) {
      const auto a = detail::read(from, 0);
      const auto b = detail::read(from, own < width ? 1 : 0);
#pragma unroll
      for (int k = 0; k < width; ++k) {
        result.at[k] = k < own ? a : b;
      }
      return result;
    }
    // Lines shorter than a vector: a 16-bit reciprocal divides such small numbers exactly.
    const auto reciprocal = static_cast<unsigned>(index.line_length().quotient(1 << 16)) + 1;
    const unsigned scaled = (static_cast<unsigned>(length) - own) * reciprocal;
#pragma unroll
    for (int k = 0; k < width; ++k) {
      result.at[k] = detail::read(from, (scaled + (k * reciprocal)) >> 16);
    }
    return result;
  }
};

template <bool ByLine, class Job>
__global__ void __launch_bounds__(broadcast_threads) broadcast_kernel(Job job) {
  constexpr int each = Job::vectors_per_thread;
  const std::int64_t thread = thread_index();
  const std::int64_t stride = job.stride.value();
  const std::int64_t first = thread + (job.stride.quotient(thread) * stride * (each - 1));

  if (first < job.vectors) {
    typename Job::input_vector items[each];
    typename Job::operand_vector operands[ByLine ? each : 1];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + (k * stride) < job.vectors) {
        items[k] = job.load(first + (k * stride));
      }
    }
    if constexpr (ByLine) {
#pragma unroll
      for (int k = 0; k < each; ++k) {
        operands[k] = job.operands_by_line(lesser(first + (k * stride), job.vectors - 1));
      }
    } else {
      operands[0] = job.operands_by_place(first);
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + (k * stride) < job.vectors) {
        job.store(first + (k * stride), items[k], operands[ByLine ? k : 0]);
      }
    }
  }

  const std::int64_t single = thread < job.lead ? thread : thread + (job.vectors * Job::width);
  if (single < job.size) {
    job.out[single] = job.operation(job.matrix[single], detail::read(job.operand, job.index(single)));
  }
}

template <class Input, class Operand, class Output, class Operation>
void enqueue_broadcast(cudaStream_t stream, const Input* matrix, std::int64_t size,
                       const coordinate& index, Operand operand, Output* out, Operation operation) {
  using job = broadcast_job<Input, Operand, Output, Operation>;
  // Vectors start on a cache line of the output, and strides are whole cache lines.
  constexpr std::int64_t line_elements = 128 / sizeof(Output);
  const auto misplaced = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(out) % 128 / sizeof(Output));
  const std::int64_t lead = lesser(size, misplaced);
  const std::int64_t vectors = (size - lead) / job::width;

  std::int64_t stride = broadcast_threads;
  if (!index.is_line()) {
    const std::int64_t period = std::lcm(index.line_length().value(), line_elements) / job::width;
    stride = lesser(divide_up(stride, period) * period, larger<std::int64_t>(vectors, 1));
  }
  const std::int64_t threads = divide_up(vectors, stride * job::vectors_per_thread) * stride;
  launch(index.is_line() ? broadcast_kernel<true, job> : broadcast_kernel<false, job>,
         larger<std::int64_t>(divide_up(threads, broadcast_threads), 1), broadcast_threads, stream,
         job{matrix, operand, out, operation, index, size, lead, vectors, divisor(stride)});
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
