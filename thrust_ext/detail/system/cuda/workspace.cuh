// One block of scratch memory and a stream, in CUB's two-phase convention. An algorithm is written
// once against a workspace: run without memory it only adds up what it takes, and run with memory
// it enqueues its kernels. Only an executor that `may_wait()` lets it read results back.
#pragma once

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

  void trace([[maybe_unused]] const char* path) const {
    if (!measuring()) {
      THRUST_EXT_TRACE(path);
    }
  }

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
    gpu::check(call(nullptr, bytes));
    void* const storage = workspace(*this).take<char>(static_cast<std::int64_t>(bytes));
    if (!measuring()) {
      gpu::check(call(storage, bytes));
    }
  }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    if (!measuring()) {
      gpu::for_each_index(stream_, count, function);
    }
  }

  template <class Kernel, class... Arguments>
  THRUST_EXT_IN_CALLER void launch(Kernel kernel, std::int64_t blocks, launch_shape shape,
                                   const Arguments&... arguments) const {
    if (!measuring()) {
      gpu::launch(kernel, blocks, shape, stream_, arguments...);
    }
  }

  template <class Kernel, class... Arguments>
  THRUST_EXT_IN_CALLER void launch_resident(Kernel kernel, std::int64_t blocks, int threads,
                                            const Arguments&... arguments) const {
    if (!measuring()) {
      gpu::launch_resident(kernel, blocks, threads, stream_, arguments...);
    }
  }

  template <class T>
  void copy(T* to, const T* from, std::int64_t count) const {
    if (!measuring() && to != from) {
      gpu::check(::cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream_));
    }
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    if (!measuring()) {
      gpu::check(::cudaMemsetAsync(first, 0, count * sizeof(T), stream_));
    }
  }

  void wait() const {
    if (!measuring()) {
      gpu::check(cudaStreamSynchronize(stream_));
    }
  }

  //! Waits for the stream and reads one value.
  template <class T>
  T fetch(const T* address) const {
    return measuring() ? T{} : gpu::read_back(stream_, address);
  }

 private:
  static constexpr std::size_t alignment = 256;

  char* memory_ = nullptr;
  std::size_t* peak_ = nullptr;
  std::size_t used_ = 0;
  cudaStream_t stream_;
};

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
