// The iterators over segments, in the stock algorithms.
#include "views.h"

#include <thrust_ext/segment_iterators.h>

namespace bench {
namespace {

template <class T>
struct expansion {
  using value_type = T;
  static constexpr const char* call = "make_expand_iterator";

  explicit expansion(const ragged& data)
      : values(data.segments), bytes(bytes_of<T>(data.segments)) {}

  struct reader {
    decltype(std::declval<items<T>>().plain()) values;
    THRUST_EXT_HOST_DEVICE auto operator()(int segment, int /*rank*/) const {
      return static_cast<ext::detail::value_t<decltype(values)>>(values[segment]);
    }
  };

  reader plain() { return {values.plain()}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_expand_iterator(values.begin(), runs);
  }

  items<T> values;
  double bytes;
};

template <bool IsRank>
struct numbering {
  using value_type = int;
  static constexpr const char* call =
      IsRank ? "make_segment_rank_iterator" : "make_segment_id_iterator";
  static constexpr double bytes = 0;

  explicit numbering(const ragged& /*data*/) {}

  struct reader {
    THRUST_EXT_HOST_DEVICE int operator()(int segment, int rank) const {
      return IsRank ? rank : segment;
    }
  };

  static reader plain() { return {}; }

  static auto ours(const ext::device_segments& runs) {
    if constexpr (IsRank) {
      return ext::make_segment_rank_iterator(runs);
    } else {
      return ext::make_segment_id_iterator(runs);
    }
  }
};

struct after_gaps {
  const int* offsets;
  THRUST_EXT_HOST_DEVICE int operator()(i64 segment) const {
    return offsets[segment] + static_cast<int>(segment / 16);
  }
};

//! Intervals in order, with a gap after every sixteenth.
template <class T>
struct intervals {
  using value_type = T;
  static constexpr const char* call = "make_interval_iterator";

  explicit intervals(ragged& data)
      : base(data.total + (data.segments / 16)),
        starts(generate<int>(data.segments, after_gaps{raw(data.offsets)})),
        bytes(bytes_of<T>(data.total) + bytes_of<int>(data.segments)) {}

  struct reader {
    const T* base;
    const int* starts;
    THRUST_EXT_HOST_DEVICE T operator()(int segment, int rank) const {
      return base[starts[segment] + rank];
    }
  };

  reader plain() { return {base.plain(), raw(starts)}; }
  auto ours(const ext::device_segments& runs) {
    return ext::make_interval_iterator(base.begin(), starts.begin(), runs);
  }

  items<T> base;
  device<int> starts;
  double bytes;
};

template <class T>
struct padded_at {
  const T* items;
  const int* offsets;
  unsigned width;

  THRUST_EXT_HOST_DEVICE T at(unsigned segment, unsigned rank) const {
    return offsets[segment] + static_cast<int>(rank) < offsets[segment + 1]
               ? items[offsets[segment] + rank]
               : T{};
  }
  THRUST_EXT_HOST_DEVICE T operator()(unsigned i) const { return at(i / width, i % width); }
};

struct at_most {
  int width;
  THRUST_EXT_HOST_DEVICE i64 operator()(int count) const { return count < width ? count : width; }
};

//! Rows are about twice as wide as the mean segment.
template <through Algorithm, class T>
void time_padded(row& found, lengths kind) {
  ragged data(found, kind);
  const auto width = static_cast<unsigned>(2 * found.n / data.segments) - 1;
  items<T> values(data.total);
  stock_job<Algorithm, T> job(data.segments * width);
  const padded_at<T> padded{values.plain(), raw(data.offsets), width};
  job.time_peer(
      found, computed(padded), [&] { data.find_offsets(); },
      [&data, padded](const auto& visit) {
        data.find_offsets();
        for (unsigned segment = 0, i = 0; segment < data.segments; ++segment) {
          for (unsigned rank = 0; rank < padded.width; ++rank) {
            visit(i++, padded.at(segment, rank));
          }
        }
      });
  const auto shown =
      thrust::make_transform_iterator(data.counts.begin(), at_most{static_cast<int>(width)});
  time_ours(
      found, data, job,
      bytes_of<T>(thrust::reduce(shown, shown + data.segments)) + bytes_of<int>(data.segments),
      [&](const auto& runs) {
        return ext::make_padded_iterator(values.begin(), runs, width, T{});
      });
}

}  // namespace

void add_segment_iterator_rows() {
  for_each_algorithm([](auto algorithm) {
    constexpr through own = decltype(algorithm)::value;
    add_view<own, expansion<int>>(true);
    add_view<own, numbering<false>>();
    add_view<own, numbering<true>>(own == through::copy);
    add_view<own, intervals<int>>(own == through::copy);
    add_rows("make_padded_iterator", own, "int32", time_padded<own, int>, own == through::copy);
  });
  add_view<through::copy, expansion<std::uint8_t>>();
  add_view<through::copy, expansion<two_doubles>>();
  add_view<through::copy, expansion<zipped>>();
  add_view<through::transform, expansion<two_bytes>>();
  add_view<through::copy, intervals<std::uint8_t>>();
  add_view<through::copy, intervals<double>>();
  add_rows("make_padded_iterator", through::copy, type_name<two_bytes>(),
           time_padded<through::copy, two_bytes>, false);
}

}  // namespace bench
