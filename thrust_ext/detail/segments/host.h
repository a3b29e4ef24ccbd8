// The sweeps over counts and start bits on the CPU systems, a tile to a thread.
#pragma once

#include <thrust_ext/detail/iterator/piece.h>
#include <thrust_ext/detail/segments/index_layout.h>

#include <algorithm>
#include <numeric>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Executor, class Source>
void sum_counts_on_host(Executor& executor, const Source& source, const tile_sums& sums) {
  executor.for_each(sums.tiles, [&](std::int64_t tile) {
    count_sums own{0, 0};
    for (std::int64_t first = tile * count_tile;
         first < lesser((tile + 1) * count_tile, source.size); first += counts_per_thread) {
      own = add_sums{}(own, detail::sum_of(source.load(first)));
    }
    sums.ends[tile] = own;
  });
  std::partial_sum(sums.ends, sums.ends + sums.tiles, sums.ends, add_sums{});
}

template <class Executor, class Source>
void write_segments_on_host(Executor& executor, const Source& source, const tile_sums& sums,
                            const index_layout& layout, const start_bitmap& starts,
                            const tile_sums& word_sums) {
  executor.for_each(sums.tiles, [&](std::int64_t tile) {
    count_sums before = sums.before(tile);
    const std::int64_t last = lesser((tile + 1) * count_tile, source.size + 1);
    for (std::int64_t first = tile * count_tile; first < last; first += counts_per_thread) {
      const auto offsets =
          detail::mark_segments(source.load(first), first, before, layout, starts, word_sums);
      std::copy_n(offsets.at, lesser<std::int64_t>(last - first, counts_per_thread),
                  layout.offsets + first);
    }
  });
}

template <class Executor>
void list_starts_on_host(Executor& executor, const start_bitmap& marked, const tile_sums& sums,
                         const index_layout& layout, std::int64_t* starts) {
  executor.for_each(sums.tiles, [&](std::int64_t tile) {
    std::uint64_t listed = sums(tile);
    for (std::int64_t word = tile * count_tile;
         word < lesser((tile + 1) * count_tile, (marked.size / 32) + 1); ++word) {
      if (layout.has_start_words && word < layout.cell_count) {
        layout.cells[word] = (listed << 32) | marked.word(word);
      }
      if (starts == nullptr) {
        listed += ::cuda::std::popcount(marked.word(word));
        continue;
      }
      for (std::uint32_t bits = marked.word(word); bits != 0; bits &= bits - 1) {
        starts[listed++] = (word * 32) + ::cuda::std::countr_zero(bits);
      }
    }
  });
  if (starts != nullptr) {
    starts[sums.total()] = layout.item_count;
  }
}

//! Threads fill equal shares of the output.
template <class Executor, class Counts, class Values, class Output>
void expand_on_host(Executor& executor, const given_counts<Counts>& source, const tile_sums& sums,
                    const Values& values, const Output& out) {
  const auto total = static_cast<std::int64_t>(sums.total());
  executor.for_each(::cuda::ceil_div(total, expand_share), [&, counts = source.counts, values,
                                                            out](std::int64_t share) {
    std::int64_t i = share * expand_share;
    const std::int64_t last = i + lesser(expand_share, total - i);
    const passing_count start = detail::find_passing_count(source, sums, i);
    auto end = static_cast<std::int64_t>(start.before);
    for (std::int64_t segment = start.position; i < last; ++segment) {
      end += static_cast<std::int64_t>(detail::read(counts, segment));
      if (i < end) {
        const value_t<Values> value = detail::read(values, segment);
        const auto fill = [&](std::int64_t /*done*/, std::int64_t length, auto piece) {
          if constexpr (std::is_pointer_v<decltype(piece)>) {
            std::fill_n(piece, length, value);
          } else {
            for (std::int64_t k = 0; k < length; ++k) {
              detail::write(piece, k, value);
            }
          }
        };
        detail::for_each_piece(i, lesser(end, last) - i, fill, out);
        i = lesser(end, last);
      }
    }
  });
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
