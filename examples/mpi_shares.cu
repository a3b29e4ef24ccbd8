// Each rank expands an equal share of one skewed output, and scans it from the state that the rank
// before passes on. Start it with: mpirun -n 3 mpi_shares
//
//     a a a a a a a b c   ->   rank 0: a a a, rank 1: a a a, rank 2: a b c
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>

#include <mpi.h>
#include <thrust/equal.h>
#include <thrust/sequence.h>

#include "support.h"

namespace {

constexpr int threshold = 5000;

// MPI's default error handler aborts, so its calls return only on success.
void mpi_shares(const char* /*path*/) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  thrust::device_vector<int> values(1000);
  thrust::device_vector<int> counts(1000, 3);
  thrust::sequence(values.begin(), values.end());
  counts[7] = 500000;
  const auto runs = thrust_ext::segments_from_counts(counts.begin(), counts.end());
  const auto all = thrust_ext::expanded(values.begin(), runs);
  const std::int64_t first = all.size() * rank / ranks;
  const std::int64_t last = all.size() * (rank + 1) / ranks;

  thrust::device_vector<int> share(all.begin() + first, all.begin() + last);
  thrust_ext::wrap_state<int> state;
  if (rank > 0) {
    MPI_Recv(&state, sizeof state, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  thrust_ext::wrap_scan(share.begin(), share.end(), share.begin(), threshold, state);
  if (rank + 1 < ranks) {
    MPI_Send(&state, sizeof state, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
  }

  thrust::device_vector<int> whole(all.size());
  thrust_ext::wrap_scan(all.begin(), all.end(), whole.begin(), threshold);
  const int agrees = thrust::equal(share.begin(), share.end(), whole.begin() + first) ? 1 : 0;
  int agreeing = 0;
  MPI_Reduce(&agrees, &agreeing, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    std::cout << agreeing << " of " << ranks << " shares equal the single-process result\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (example::run(argc, argv, mpi_shares) != 0) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
