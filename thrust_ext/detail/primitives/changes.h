// Reduces keys to a bit for each that differs from the one before, so that later steps do not
// depend on their type.
#pragma once

#include <thrust_ext/detail/index/starts.h>
#include <thrust_ext/detail/iterator/read_spans.h>
#include <thrust_ext/detail/system/executor.h>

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
    for (std::int64_t i = larger<std::int64_t>(first, 1); i < lesser(first + size, n); ++i) {
      const value_t<Keys>& previous = *(keys + (i - 1));
      const value_t<Keys>& key = *(keys + i);
      bits |= differs(i, previous, key) ? 1U << (i - first) : 0;
    }
    words[word] = static_cast<Word>(bits);
  }
};

//! Starts setting bit i of `changes` to `differs(i, keys[i - 1], keys[i])`, and bit 0 to 0.
template <class Executor, class Keys, class Differs>
void mark_changes(const Executor& executor, const Keys& keys, const Differs& differs,
                  const start_bitmap& changes) {
  constexpr bool on_host = is_host_executor_v<Executor>;
  // Half a word of keys is what a GPU thread's registers hold.
  using word = std::conditional_t<on_host, std::uint32_t, std::uint16_t>;
  constexpr bool reads_spans = !on_host && read_width<Keys> > 1;
  executor.for_each(start_bitmap::words_for(changes.size) * (on_host ? 1 : 2),
                    mark_word<word, reads_spans, Keys, Differs>{
                        keys, changes.size, differs, reinterpret_cast<word*>(changes.words)});
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
