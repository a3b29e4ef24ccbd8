// What a `pipeline` owns: the memory of its calls, and the status to which they all report.
//
// All its work is on one stream, so a block that one call gives back can serve the next at once. A
// block that is taken during a capture belongs to that graph: only the same capture gets it again.
// Nothing is ever allocated on the stream itself, so a graph has no allocation nodes.
#pragma once

#include <thrust_ext/detail/system/cuda/pool.cuh>

#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include <thrust/execution_policy.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::gpu {

//! A stream with no work on it, for what must not join the user's stream or its capture.
class idle_stream {
 public:
  idle_stream() {
    const relaxed_capture capture;
    gpu::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  idle_stream(const idle_stream&) = delete;
  idle_stream& operator=(const idle_stream&) = delete;
  ~idle_stream() { static_cast<void>(::cudaStreamDestroy(stream_)); }

  cudaStream_t get() const { return stream_; }
  void wait() const { gpu::check(::cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_ = nullptr;
};

//! A pipeline's own allocator. Unlike cudaMalloc's, the pool's memory is freed without a wait.
class pool_source final : public block_source {
 public:
  char* allocate(std::size_t bytes) override {
    void* const block = gpu::allocate_pooled(bytes, side_.get());
    side_.wait();
    return static_cast<char*>(block);
  }

  void deallocate(char* block, std::size_t /*bytes*/) override { gpu::check(::cudaFree(block)); }

 private:
  idle_stream side_;
};

template <class Allocator>
class allocator_source final : public block_source {
 public:
  explicit allocator_source(const Allocator& allocator) : allocator_(allocator) {}

  char* allocate(std::size_t bytes) override {
    return reinterpret_cast<char*>(thrust::raw_pointer_cast(allocator_.allocate(bytes)));
  }

  void deallocate(char* block, std::size_t bytes) override {
    using pointer = decltype(allocator_.allocate(bytes));
    allocator_.deallocate(
        pointer(reinterpret_cast<typename decltype(allocator_)::value_type*>(block)), bytes);
  }

 private:
  typename allocator_of<char, Allocator>::type allocator_;
};

class pipeline_state final : public block_source {
 public:
  pipeline_state(cudaStream_t stream, std::unique_ptr<block_source> source)
      : stream_(stream), source_(std::move(source)), store_(&desk_store::of_context()) {
    const relaxed_capture capture;
    const idle_stream side;
    desk_ = store_->borrow(side.get());
    side.wait();
  }

  ~pipeline_state() override {
    const relaxed_capture capture;
    detail::free_quietly([&] {
      static_cast<void>(take_fault());
      store_->give_back(desk_);
    });
    for (const auto& [address, own] : blocks_) {
      release(own);
    }
  }

  cudaStream_t stream() const { return stream_; }
  fault_status faults() const { return desk_.faults(); }

  char* allocate(std::size_t bytes) override {
    const unsigned long long capture = current_capture();
    // A block of up to twice the size will do.
    if (const auto found = free_.lower_bound({capture, bytes});
        found != free_.end() && found->first.first == capture &&
        found->first.second / 2 <= pipeline_state::size_class(bytes)) {
      char* const address = found->second;
      free_.erase(found);
      blocks_.at(address).was_used = true;
      return address;
    }
    const relaxed_capture relaxed;
    block made{nullptr, pipeline_state::size_class(bytes), capture, true};
    made.memory = source_->allocate(made.bytes + scratch_alignment);
    char* const address =
        made.memory + (-reinterpret_cast<std::uintptr_t>(made.memory) % scratch_alignment);
    try {
      blocks_.emplace(address, made);
    } catch (...) {
      release(made);
      throw;
    }
    return address;
  }

  void deallocate(char* address, std::size_t /*bytes*/) override {
    const block& own = blocks_.at(address);
    // The graph under capture may read an older block at every replay, so that one stays taken.
    if (const unsigned long long capture = current_capture();
        capture == 0 || capture == own.capture) {
      free_.emplace(std::pair(own.capture, own.bytes), address);
    }
  }

  //! Waits for the stream, and returns the first fault since the last time.
  fault take_fault() {
    const relaxed_capture capture;
    gpu::check(::cudaStreamSynchronize(stream_));
    const fault found = desk_.mapped->record;
    if (found.kind != fault_kind::none) {
      desk_store::clean(desk_, stream_);
      gpu::check(::cudaStreamSynchronize(stream_));
    }
    // A free block that no graph has and that no call has wanted since the last time goes back.
    for (auto each = free_.begin(); each != free_.end() && each->first.first == 0;) {
      if (const auto own = blocks_.find(each->second); std::exchange(own->second.was_used, false)) {
        ++each;
      } else {
        release(own->second);
        blocks_.erase(own);
        each = free_.erase(each);
      }
    }
    return found;
  }

  //! The number of the capture that the stream is in, or 0.
  unsigned long long current_capture() const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long id = 0;
    gpu::check(::cudaStreamGetCaptureInfo(stream_, &status, &id));
    return status == cudaStreamCaptureStatusNone ? 0 : id + 1;
  }

 private:
  struct block {
    char* memory;
    std::size_t bytes;  // from its aligned address on
    unsigned long long capture;
    bool was_used;
  };

  //! Eight sizes to each doubling, so that calls of slowly growing sizes share blocks.
  static std::size_t size_class(std::size_t bytes) {
    const std::size_t step = larger(::cuda::std::bit_floor(bytes) / 8, scratch_alignment);
    return ::cuda::ceil_div(bytes, step) * step;
  }

  void release(const block& own) noexcept {
    detail::free_quietly([&] { source_->deallocate(own.memory, own.bytes + scratch_alignment); });
  }

  cudaStream_t stream_;
  std::unique_ptr<block_source> source_;
  desk_store* store_;
  desk desk_;
  std::unordered_map<char*, block> blocks_;
  std::multimap<std::pair<unsigned long long, std::size_t>, char*> free_;  // by capture and size
};

//! The allocator of a pipeline's policy, by which our calls recognise that.
struct pipeline_allocator {
  using value_type = char;

  pipeline_state* state;

  char* allocate(std::size_t bytes) const { return state->allocate(bytes); }
  void deallocate(char* block, std::size_t bytes) const { state->deallocate(block, bytes); }
};

using pipeline_policy = decltype(thrust::cuda::par_nosync(pipeline_allocator{}));

}  // namespace detail::gpu
THRUST_EXT_NAMESPACE_END
