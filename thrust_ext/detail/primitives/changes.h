// Reduces keys to a bit for each that differs from the one before, so that later steps do not
// depend on their type.
#pragma once

#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/iterator/read_spans.h>
#include <thrust_ext/detail/system/executor.h>
#ifdef __CUDACC__
#include <thrust_ext/detail/primitives/transform/cuda/kernel.cuh>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

//! A bitmap in scratch.
template <class Executor>
class scratch_bitmap {
 public:
  scratch_bitmap(Executor& executor, std::int64_t size)
      : words_(executor, start_bitmap::words_for(size)), size_(size) {}

  start_bitmap bits() const { return {words_.data(), size_}; }

 private:
  scratch<std::uint32_t, Executor> words_;
  std::int64_t size_;
};

THRUST_EXT_EITHER_SIDE
template <class Keys, class Differs>
THRUST_EXT_HOST_DEVICE bool changes_at(const Keys& keys, const Differs& differs, std::int64_t i) {
  const value_t<Keys>& previous = *(keys + larger<std::int64_t>(i - 1, 0));
  const value_t<Keys>& key = *(keys + i);
  return differs(i, previous, key);
}

//! Makes one `Word` of the bits.
template <class Word, bool ReadsSpans, class Keys, class Differs>
struct mark_word {
  static constexpr int size = 8 * sizeof(Word);

  Keys keys;
  std::int64_t n;
  Differs differs;
  Word* words;

  THRUST_EXT_EITHER_SIDE
  THRUST_EXT_HOST_DEVICE void operator()(std::int64_t word) const {
    const std::int64_t first = word * size;
    std::uint32_t bits = 0;
    if constexpr (ReadsSpans) {
      if (first > 0 && first + size <= n) {
        constexpr int width = read_width<Keys>;
        const span_starts<size / width> at{
            detail::tabulate<size / width>([&](int v) { return first + (v * width); }), width};
        auto previous = detail::read(keys, first - 1);
        const auto own = detail::read_spans<width>(keys, at);
        THRUST_EXT_UNROLL
        for (int k = 0; k < size; ++k) {
          const auto key = own.at[k / width][k % width];
          bits |= differs(first + k, previous, key) ? 1U << k : 0;
          previous = key;
        }
        words[word] = static_cast<Word>(bits);
        return;
      }
    }
    THRUST_EXT_UNROLL_BY(1)
    for (std::int64_t i = first; i < lesser(first + size, n); ++i) {
      bits |= detail::changes_at(keys, differs, i) ? 1U << (i - first) : 0;
    }
    words[word] = static_cast<Word>(bits);
  }
};

#ifdef __CUDACC__
//! For keys that are not dense: a warp makes a few words, with neighbouring lanes on neighbouring
//! keys.
template <class Keys, class Differs>
struct mark_by_ballots {
  static constexpr int each = 8;

  Keys keys;
  Differs differs;
  start_bitmap changes;

  __device__ void operator()(std::int64_t thread) const {
    const std::int64_t first = thread / gpu::warp_size * each;
    bool differ[each];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const std::int64_t i = ((first + k) * 32) + gpu::lane_index();
      differ[k] =
          detail::changes_at(keys, differs, lesser(i, changes.size - 1)) && i < changes.size;
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const std::uint32_t word = __ballot_sync(gpu::all_lanes, differ[k]);
      if (gpu::lane_index() == k && (first + k) * 32 < changes.size) {
        changes.words[first + k] = word;
      }
    }
  }
};
#endif

//! Starts setting bit i of `changes` to `differs(i, keys[i - 1], keys[i])`. The first key stands in
//! for the one before it.
template <class Executor, class Keys, class Differs>
void mark_changes(const Executor& executor, const Keys& keys, const Differs& differs,
                  const start_bitmap& changes) {
  constexpr bool on_host = is_host_executor_v<Executor>;
  const std::int64_t words = start_bitmap::words_for(changes.size);
  if constexpr (on_host || (is_dense_v<Keys> && read_width<Keys> > 1)) {
    // Half a word of keys is what a GPU thread's registers hold.
    using word = std::conditional_t<on_host, std::uint32_t, std::uint16_t>;
    executor.for_each(words * (on_host ? 1 : 2),
                      mark_word<word, !on_host, Keys, Differs>{
                          keys, changes.size, differs, reinterpret_cast<word*>(changes.words)});
  } else {
#ifdef __CUDACC__
    using mark = mark_by_ballots<Keys, Differs>;
    executor.launch(gpu::transform_spans<mark>,
                    ::cuda::ceil_div(words, mark::each * gpu::transform_threads / gpu::warp_size),
                    gpu::transform_threads, mark{keys, differs, changes});
#endif
  }
}

//! For `mark_changes`, to mark the flags that are true.
struct is_set {
  THRUST_EXT_EITHER_SIDE
  template <class Flag>
  THRUST_EXT_HOST_DEVICE bool operator()(std::int64_t /*position*/, const Flag& /*previous*/,
                                         const Flag& flag) const {
    return static_cast<bool>(flag);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
