// Runs jobs/batching.h on requests, with made-up tokens. A row is: context tokens, generated
// tokens.
//
//     20000 30000 | 400 21000 3000 | 40000   ->   widths 30000 21000 40000

#include "jobs/batching.h"
#include "jobs/loops.h"
#include "support.h"

namespace {

void batch_requests(const char* path) {
  const auto lengths =
      example::read_table<int>(path, "20000 1\n30000 1\n400 1\n21000 1\n3000 1\n40000 1", 2)
          .column(0);
  const auto total = thrust_ext::segments_from_counts(lengths.begin(), lengths.end()).item_count();
  jobs::batching job{65536, lengths, jobs::made_up<int>(total, 1)};
  job.run();
  jobs::check_batching(job);
  std::cout << "as in the plain loop, " << job.batches.segment_count() << " batches pad " << total
            << " tokens to " << job.padded.size() << '\n';
  example::print("widths", job.widths);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, batch_requests);
}
