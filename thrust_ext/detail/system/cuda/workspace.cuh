// One block of scratch memory and a stream, in CUB's two-phase convention. An algorithm is written
// once against a workspace: run without memory it only adds up what it takes, and run with memory
// it enqueues its kernels. The checked calls and the nosync calls differ only in who allocates.
#pragma once

#include <thrust_ext/detail/system/executor.h>
#include <thrust_ext/detail/system/cuda/launch.cuh>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! Passed by value, so what a callee takes is free again when it returns; stream order keeps that
//! safe.
class workspace {
 public:
  //! A workspace that measures: `peak` grows to the size needed.
  workspace(std::size_t& peak, cudaStream_t stream) : peak_(&peak), stream_(stream) {}

  workspace(void* memory, cudaStream_t stream)
      : memory_(static_cast<char*>(memory) +
                (-reinterpret_cast<std::uintptr_t>(memory) % alignment)),
        stream_(stream) {}

  bool measuring() const { return peak_ != nullptr; }
  cudaStream_t stream() const { return stream_; }

  template <class T>
  T* take(std::int64_t count) {
    static_assert(alignof(T) <= alignment);
    if (count > static_cast<std::int64_t>((PTRDIFF_MAX / 2 - used_) / sizeof(T))) {
      throw std::bad_alloc();
    }
    const std::size_t start = used_;
    used_ += ((count * sizeof(T)) + alignment - 1) / alignment * alignment;
    if (measuring()) {
      *peak_ = larger(*peak_, used_ + alignment);
      return nullptr;
    }
    return reinterpret_cast<T*>(memory_ + start);
  }

  //! Runs `call(void* storage, size_t& bytes)`, a CUB algorithm, in the memory not yet taken.
  template <class Call>
  void run_cub(Call call) const {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    void* const storage = workspace(*this).take<char>(static_cast<std::int64_t>(bytes));
    if (!measuring()) {
      check(call(storage, bytes));
    }
  }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    if (!measuring()) {
      for_each_index(stream_, count, function);
    }
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, std::int64_t blocks, int threads,
              const Arguments&... arguments) const {
    if (!measuring()) {
      gpu::launch(kernel, blocks, threads, stream_, arguments...);
    }
  }

  template <class Kernel, class... Arguments>
  void launch_resident(Kernel kernel, std::int64_t blocks, int threads,
                       const Arguments&... arguments) const {
    if (!measuring()) {
      gpu::launch_resident(kernel, blocks, threads, stream_, arguments...);
    }
  }

  template <class T>
  void copy(T* to, const T* from, std::int64_t count) const {
    if (!measuring() && to != from) {
      check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream_));
    }
  }

  //! Waits for the stream and reads one value. Only the checked calls may use it.
  template <class T>
  T fetch(const T* address) const {
    return measuring() ? T{} : read_back(stream_, address);
  }

 private:
  static constexpr std::size_t alignment = 256;

  char* memory_ = nullptr;
  std::size_t* peak_ = nullptr;
  std::size_t used_ = 0;
  cudaStream_t stream_;
};

template <class Algorithm>
std::size_t measure(cudaStream_t stream, const Algorithm& algorithm) {
  std::size_t bytes = 1;
  algorithm(workspace(bytes, stream));
  return bytes;
}

//! Runs `algorithm(workspace)` in one allocation from the policy and returns its result. The
//! algorithm ends with a `fetch`, or returns nothing and is waited for here.
template <class Executor, class Algorithm>
auto run_with_scratch(Executor& executor, const Algorithm& algorithm) {
  const auto bytes = static_cast<std::int64_t>(measure(executor.stream(), algorithm));
  const auto memory = make_scratch<char>(executor, bytes);
  const workspace space(memory.data(), executor.stream());
  if constexpr (std::is_void_v<decltype(algorithm(space))>) {
    algorithm(space);
    executor.wait();
  } else {
    return algorithm(space);
  }
}

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
