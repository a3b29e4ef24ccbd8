// Three PyTorch operators on thrust_ext, to copy from. They run on PyTorch's current stream, take
// all memory from its caching allocator, and can be captured by torch.cuda.graph.
#include <thrust_ext/nosync.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/sort_segments.h>

#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/ThrustAllocator.h>
#include <ATen/ops/_assert_async.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGraphsC10Utils.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

namespace {

auto policy() {
  return thrust::cuda::par_nosync(at::cuda::ThrustAllocator())
      .on(c10::cuda::getCurrentCUDAStream());
}

//! Calls `use` with the tensor's elements, as `float`, `at::Half` or `at::BFloat16`.
template <class Use>
void with_elements(const at::Tensor& tensor, const Use& use) {
  AT_DISPATCH_SWITCH(
      tensor.scalar_type(), "ragged_ops", AT_DISPATCH_CASE(at::kFloat, [&] {
        use(tensor.const_data_ptr<scalar_t>());
      }) AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES([&] { use(tensor.const_data_ptr<scalar_t>()); }));
}

template <class T>
T* elements_like(const T* /*input*/, const at::Tensor& tensor) {
  return tensor.mutable_data_ptr<T>();
}

struct segments {
  at::Tensor memory;
  thrust_ext::device_segments_ref runs;
};

//! The index lives in a tensor, so that PyTorch keeps its memory for as long as a graph needs it.
segments from_counts(const at::Tensor& given, const at::Tensor& values, std::int64_t total) {
  TORCH_CHECK(values.dim() == 1 && given.dim() == 1, "values and counts must have one dimension");
  TORCH_CHECK(given.device() == values.device(), "values and counts must be on one device");
  TORCH_CHECK(total >= 0, "the total is negative: ", total);
  const at::Tensor counts = given.contiguous();
  const auto* const first = counts.const_data_ptr<std::int64_t>();
  const at::Tensor status =
      at::empty({sizeof(thrust_ext::status) / sizeof(std::int64_t)}, counts.options());

  segments built;
  std::size_t bytes = 0;
  const auto build = [&](void* memory) {
    C10_CUDA_CHECK(thrust_ext::nosync::segments_from_counts(
        memory, bytes, first, first + counts.numel(), total, built.runs,
        static_cast<thrust_ext::status*>(status.mutable_data_ptr()),
        c10::cuda::getCurrentCUDAStream()));
  };
  build(nullptr);
  built.memory = at::empty({static_cast<std::int64_t>(bytes)}, counts.options().dtype(at::kByte));
  build(built.memory.mutable_data_ptr());

  // A graph cannot throw, so there bad counts fail an assertion on the device, as PyTorch's own do.
  const char* const rule = "counts must not be negative, and must add up to the number of items";
  if (c10::cuda::currentStreamCaptureStatusMayInitCtx() == c10::cuda::CaptureStatus::None) {
    TORCH_CHECK(status[0].item<std::int64_t>() == 0, rule);
  } else {
    at::_assert_async(status[0].eq(0), rule);
  }
  return built;
}

at::Tensor repeat(const at::Tensor& values, const at::Tensor& counts, std::int64_t total) {
  const c10::cuda::CUDAGuard guard(values.device());
  TORCH_CHECK(values.numel() == counts.numel(), "there must be one count for each value");
  const segments built = from_counts(counts, values, total);
  at::Tensor out = at::empty({total}, values.options());
  with_elements(values.contiguous(), [&](const auto* first) {
    thrust::copy_n(policy(), thrust_ext::make_expand_iterator(first, built.runs), total,
                   elements_like(first, out));
  });
  return out;
}

at::Tensor segment_sum(const at::Tensor& values, const at::Tensor& counts) {
  const c10::cuda::CUDAGuard guard(values.device());
  const segments built = from_counts(counts, values, values.numel());
  at::Tensor out = at::empty({counts.numel()}, values.options());
  with_elements(values.contiguous(), [&](const auto* first) {
    thrust_ext::reduce_segments(policy(), first, built.runs, elements_like(first, out));
  });
  return out;
}

//! The columns of the k largest scores of each row. Unlike torch.topk it ranks a NaN last.
at::Tensor top_k(const at::Tensor& scores, std::int64_t k) {
  const c10::cuda::CUDAGuard guard(scores.device());
  TORCH_CHECK(scores.dim() == 2 && k >= 0 && k <= scores.size(1),
              "scores must be a matrix, and k from 0 to its width");
  const thrust_ext::uniform_segments rows(scores.size(0), scores.size(1));
  at::Tensor out = at::empty({scores.size(0), k}, scores.options().dtype(at::kLong));
  with_elements(scores.contiguous(), [&](const auto* first) {
    thrust_ext::top_k_segments(policy(), first, rows, k, out.mutable_data_ptr<std::int64_t>());
  });
  return out.remainder_(scores.size(1));
}

}  // namespace

TORCH_LIBRARY(ragged_ops, library) {
  library.def("repeat(Tensor values, Tensor counts, int total) -> Tensor");
  library.def("segment_sum(Tensor values, Tensor counts) -> Tensor");
  library.def("top_k(Tensor scores, int k) -> Tensor");
}

TORCH_LIBRARY_IMPL(ragged_ops, CUDA, library) {
  library.impl("repeat", repeat);
  library.impl("segment_sum", segment_sum);
  library.impl("top_k", top_k);
}
