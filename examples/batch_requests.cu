// Batches requests under a token budget, and counts the padding that makes each batch's requests as
// long as its longest. A row is: context tokens, generated tokens.
//
//     5000 3000 | 400 7000 | 3000   ->   totals 8000 7400 3000, padding 2000 + 6600 + 0
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/sort.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>

#include <thrust/reduce.h>

#include "support.h"

namespace {

using column = thrust::device_vector<std::int64_t>;
constexpr int budget = 8192;

void report(const char* title, const column& tokens) {
  const auto batches = thrust_ext::wrap_segments(tokens.begin(), tokens.end(), budget);
  column totals(batches.segment_count());
  column longest(batches.segment_count());
  thrust_ext::reduce_segments(tokens.begin(), batches, totals.begin());
  thrust_ext::reduce_segments(tokens.begin(), batches, longest.begin(), std::int64_t{0},
                              cuda::maximum<>{});
  const auto padded = thrust_ext::expanded(longest.begin(), batches);
  const auto padding =
      thrust::reduce(padded.begin(), padded.end()) - thrust::reduce(totals.begin(), totals.end());

  column sums(tokens.size());
  thrust_ext::wrap_scan(tokens.begin(), tokens.end(), sums.begin(), budget);
  std::cout << title << ": " << batches.segment_count() << " batches, padding " << padding
            << ", digest of sums " << example::digest(sums.begin(), batches.item_count())
            << ", of ids "
            << example::digest(thrust_ext::make_segment_id_iterator(batches), batches.item_count())
            << '\n';
  example::print("  totals", totals);
}

void batch_requests(const char* path) {
  const auto given =
      example::read_table<std::uint32_t>(path, "5000 1\n3000 1\n400 1\n7000 1\n3000 1", 2);
  column tokens = given.column(0);
  report("As they came", tokens);
  thrust_ext::soa_sort(tokens.begin(), tokens.end());
  report("Sorted by length", tokens);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, batch_requests);
}
