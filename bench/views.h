// Times a view of segments. Each view makes our iterator, and says what it holds at a segment and a
// rank.
#pragma once

#include "iterators.h"

#include <thrust_ext/segments.h>

namespace bench {

template <class Reader>
struct read_by_id {
  Reader reader;
  const int* ids;
  const int* offsets;
  THRUST_EXT_HOST_DEVICE auto operator()(unsigned i) const {
    return reader(ids[i], static_cast<int>(i) - offsets[ids[i]]);
  }
};

template <class Job, class Make>
void time_ours(row& found, ragged& data, Job& job, double bytes, const Make& make) {
  const auto build = [&] {
    return ext::segments_from_counts(data.counts.begin(), data.counts.end());
  };
  found.ours(job.bytes() + bytes + bytes_of<int>(data.segments), [&] {
    const auto runs = build();
    job.ours(make(runs));
  });
  const auto runs = build();
  found.ours_built(job.bytes() + bytes, [&] { job.ours(make(runs)); });
  job.check();
}

template <through Algorithm, class View>
void time_view(row& found, lengths kind) {
  ragged data(found, kind);
  View view(data);
  stock_job<Algorithm, typename View::value_type> job(data.total);
  const auto reader = view.plain();
  job.time_peer(
      found, computed(read_by_id<typename View::reader>{reader, raw(data.ids), raw(data.offsets)}),
      [&] { data.find_ids(); },
      [reader, counts = raw(data.counts), segments = data.segments](const auto& visit) {
        i64 i = 0;
        for (int segment = 0; segment < segments; ++segment) {
          for (int rank = 0, count = counts[segment]; rank < count; ++rank) {
            visit(i++, reader(segment, rank));
          }
        }
      });
  if constexpr (Algorithm == through::reduce) {
    found.yardstick("stored", [&] { thrust::reduce(data.ids.begin(), data.ids.end(), 0U); });
  }
  time_ours(found, data, job, view.bytes, [&](const auto& runs) { return view.ours(runs); });
}

using view_job = void (*)(row&, lengths);

inline void add_rows(const char* call, through algorithm, const char* type, view_job run,
                     bool has_all_lengths) {
  const auto add_row = [&](lengths kind, size scale) {
    add({"segments", call, name_of(algorithm), type, name_of(kind), scale},
        [=](row& found) { run(found, kind); });
  };
  for_lengths(has_all_lengths, add_row);
}

template <through Algorithm, class View>
void add_view(bool has_all_lengths = false) {
  add_rows(View::call, Algorithm, type_name<typename View::value_type>(),
           time_view<Algorithm, View>, has_all_lengths);
}

}  // namespace bench
