// The one executor of the GPU; see ../executor.h. Calls differ only in where their memory comes
// from and whether they may wait, and both are kept in the `gpu_call` that an executor refers to.
#pragma once

#include <thrust_ext/detail/system/scratch.h>
#include <thrust_ext/detail/system/cuda/desk.cuh>

#include <cub/device/device_reduce.cuh>

#include <memory>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

enum class waiting : std::uint8_t {
  never,      //!< Under a pipeline, in a capture or in a `nosync` call.
  to_learn,   //!< Only for what makes the call faster, as under `par_nosync`.
  at_finish,  //!< Also before it returns.
};

//! What all copies of one call's executor share. calls.cuh has the kinds.
class gpu_call : public block_source {
 public:
  gpu_call(cudaStream_t stream, waiting rule) : stream(stream), rule(rule) {}

  ~gpu_call() override {
    if (store_ != nullptr) {
      // A desk that cannot be cleaned is lost.
      detail::free_quietly([&] {
        wait();
        if (desk_.mapped->record.kind != fault_kind::none) {
          gpu::desk_store::clean(desk_, stream);
          gpu::check(cudaStreamSynchronize(stream));
        }
        store_->give_back(desk_);
      });
    }
  }

  //! Null if the call has none.
  const gpu::desk* desk() {
    if (store_ == nullptr && rule == waiting::at_finish) {
      gpu::desk_store& store = gpu::desk_store::of_context();
      desk_ = store.borrow(stream);
      store_ = &store;
      is_idle = false;
    }
    return store_ != nullptr ? &desk_ : nullptr;
  }

  virtual fault_status faults() {
    const gpu::desk* const own = desk();
    return own != nullptr ? own->faults() : fault_status{};
  }

  //! Where a `segments` that the call builds keeps its memory, if not in the pool.
  virtual block_source* keeper() { return nullptr; }

  void wait() {
    if (!is_idle) {
      gpu::check(cudaStreamSynchronize(stream));
      is_idle = true;
    }
  }

  void finish() {
    wait();
    if (store_ != nullptr && desk_.mapped->record.kind != fault_kind::none) {
      detail::throw_fault(desk_.mapped->record);
    }
  }

  const gpu::relaxed_capture capture;
  cudaStream_t stream;
  waiting rule;
  bool is_idle = false;  // nothing was started since the last wait

 private:
  gpu::desk_store* store_ = nullptr;
  gpu::desk desk_;
};

struct seal_faults {
  fault_status faults;

  __device__ void operator()(std::int64_t /*only*/) const { faults.seal(); }
};

//! Cheap to copy. Code that `take`s scratch gets its executor by value, so what it takes is free
//! again when it returns; stream order keeps that safe.
class gpu_executor {
 public:
  using system = thrust::cuda::tag;

  explicit gpu_executor(std::shared_ptr<gpu_call> call) : call_(std::move(call)) {}

  cudaStream_t stream() const { return call_->stream; }
  block_source* keeper() const { return call_->keeper(); }
  bool waits() const { return !is_dry() && call_->rule == waiting::at_finish; }
  bool may_wait() const { return !is_dry() && call_->rule != waiting::never; }

  void trace([[maybe_unused]] const char* path) const {
    if (!is_dry()) {
      THRUST_EXT_TRACE(path);
    }
  }

  // Scratch comes from the call, or from one block of a known size.

  char* allocate(std::size_t bytes) {
    return block_ != 0 ? take<char>(static_cast<std::int64_t>(bytes)) : call_->allocate(bytes);
  }

  void deallocate(char* memory, std::size_t bytes) {
    if (block_ != 0) {
      used_ = reinterpret_cast<std::uintptr_t>(memory) - block_;
    } else {
      call_->deallocate(memory, bytes);
    }
  }

  //! From the block. Throws `std::logic_error` rather than go past its end.
  template <class T>
  T* take(std::int64_t count) {
    static_assert(alignof(T) <= gpu::scratch_alignment);
    const std::size_t start = used_;
    const std::size_t end =
        start + (::cuda::ceil_div(detail::bytes_of<T>(count), gpu::scratch_alignment) *
                 gpu::scratch_alignment);
    if (is_dry()) {
      *peak_ = larger(*peak_, end);
    } else if (end > size_) {
      detail::fail<std::logic_error>("a call needs ", end, " bytes of scratch, but was given ",
                                     size_);
    }
    used_ = end;
    return reinterpret_cast<T*>(block_ + start);  // NOLINT(performance-no-int-to-ptr)
  }

  //! This executor, with all its scratch in the given block.
  gpu_executor within(void* memory, std::size_t bytes) const {
    gpu_executor inner(call_);
    const auto address = reinterpret_cast<std::uintptr_t>(memory);
    inner.block_ = address + (-address % gpu::scratch_alignment);
    inner.size_ = bytes - lesser<std::size_t>(inner.block_ - address, bytes);
    return inner;
  }

  //! The block that `work(executor)` needs, at any alignment. It is found by a dry run, which
  //! starts nothing and may not wait.
  template <class Work>
  std::size_t measure(const Work& work) const {
    std::size_t peak = 0;
    gpu_executor dry(call_);
    dry.peak_ = &peak;
    dry.block_ = std::uintptr_t{1} << 62;  // overlaps no real memory
    work(dry);
    return peak + gpu::scratch_alignment;
  }

  //! Runs `work(executor)` in one block, allocated before anything is started, and finishes.
  template <class Work>
  void reserve(const Work& work) {
    if (block_ != 0) {
      work(*this);
    } else {
      const std::size_t bytes = measure(work);
      const auto memory = detail::make_scratch<char>(*this, static_cast<std::int64_t>(bytes));
      work(within(memory.data(), bytes));
      finish();
    }
  }

  //! Makes a reserved block large enough for work that only a call that may wait will get to.
  template <class Work>
  void leave_room_for(const Work& work) const {
    if (is_dry()) {
      work(*this);
    }
  }

  // Starting work.

  //! Launches at most 2^31 - 1 blocks, and nothing for none.
  template <class... Parameters, class... Arguments>
  THRUST_EXT_IN_CALLER void launch(void (*kernel)(Parameters...), std::int64_t blocks,
                                   gpu::launch_shape shape, const Arguments&... arguments) const {
    if (blocks > 0 && starts_work()) {
      gpu::check(blocks <= INT32_MAX ? cudaSuccess : cudaErrorInvalidConfiguration);
      if (shape.shared_bytes > gpu::usual_shared_bytes) {
        gpu::check(::cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                                          cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          gpu::most_shared_bytes()));
      }
      if (shape.shared_percent > 0) {
        gpu::check(::cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                                          cudaFuncAttributePreferredSharedMemoryCarveout,
                                          shape.shared_percent));
      }
      cudaLaunchConfig_t config{};
      config.gridDim = dim3(static_cast<unsigned>(blocks));
      config.blockDim = dim3(static_cast<unsigned>(shape.threads));
      config.dynamicSmemBytes = shape.shared_bytes;
      config.stream = stream();
      gpu::check(::cudaLaunchKernelEx(&config, kernel, arguments...));
    }
  }

  //! Launches no more blocks than the device holds at once. The kernel strides over its work, so a
  //! launch that finds nothing to do ends within microseconds.
  template <class Kernel, class... Arguments>
  THRUST_EXT_IN_CALLER void launch_resident(Kernel kernel, std::int64_t blocks, int threads,
                                            const Arguments&... arguments) const {
    launch(kernel, is_dry() ? 0 : lesser(blocks, gpu::resident_blocks(kernel, threads)), threads,
           arguments...);
  }

  template <class Function>
  void for_each(std::int64_t count, const Function& function) const {
    if (count > 0 && starts_work()) {
      gpu::check(cub::DeviceFor::Bulk(count, function, stream()));
    }
  }

  //! Runs `algorithm(void* storage, size_t& bytes)`, one of CUB's, in scratch.
  template <class Algorithm>
  void run_cub(Algorithm algorithm) const {
    std::size_t bytes = 0;
    gpu::check(algorithm(nullptr, bytes));
    gpu_executor own = *this;
    const auto storage = detail::make_scratch<char>(own, static_cast<std::int64_t>(bytes));
    if (starts_work()) {
      gpu::check(algorithm(storage.data(), bytes));
    }
  }

  //! Either end may be on the host.
  template <class T>
  void copy(T* to, const T* from, std::int64_t count) const {
    if (to != from && starts_work()) {
      gpu::check(::cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()));
    }
  }

  template <class T>
  void clear(T* first, std::int64_t count) const {
    if (count > 0 && starts_work()) {
      gpu::check(::cudaMemsetAsync(first, 0, count * sizeof(T), stream()));
    }
  }

  // Learning results.

  //! Waits and reads one value, if the call may wait.
  template <class T>
  std::optional<T> try_fetch(const T* address) const {
    if (!may_wait()) {
      return std::nullopt;
    }
    T value{};
    copy(&value, address, 1);
    wait();
    return value;
  }

  //! These two need a call that may wait.
  void wait() const { call_->wait(); }

  template <class Items, class T, class Operation>
  T reduce(const Items& items, std::int64_t count, const T& init, Operation operation) {
    const auto result = detail::make_scratch<T>(*this, 1);
    run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceReduce::Reduce(storage, bytes, items, result.data(), count, operation, init,
                                       stream());
    });
    return try_fetch(result.data()).value_or(init);
  }

  template <class T>
  T* mailbox() const {
    static_assert(sizeof(T) <= sizeof(gpu::desk::mapped_part::mailbox));
    return waits() ? reinterpret_cast<T*>(call_->desk()->mapped->mailbox) : nullptr;
  }

  fault_status faults() const { return is_dry() ? fault_status{} : call_->faults(); }

  void finish() const {
    if (waits()) {
      call_->finish();
    }
  }

  //! A template, so that only the calls which use it compile its kernel.
  template <class Seal = seal_faults>
  const std::uint32_t* settle_faults() const {
    finish();
    const fault_status own = faults();
    if (waits() || own.guard == nullptr) {
      return nullptr;
    }
    for_each(1, Seal{own});
    return &own.guard->is_sealed;
  }

 private:
  bool is_dry() const { return peak_ != nullptr; }

  bool starts_work() const {
    call_->is_idle = call_->is_idle && is_dry();
    return !is_dry();
  }

  std::shared_ptr<gpu_call> call_;
  std::uintptr_t block_ = 0;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  std::size_t* peak_ = nullptr;  // set in a dry run
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
