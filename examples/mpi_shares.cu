// A wrap-around scan across processes. Every rank scans its share at once, guessing that a segment
// starts there. The true state then passes from rank to rank, and each redoes its share only up to
// where the true sums meet the guessed ones. Start it with: mpirun -n 3 mpi_shares
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/wrap_scan.h>

#include <mpi.h>
#include <thrust/equal.h>
#include <thrust/tabulate.h>

#include "support.h"

namespace {

constexpr int threshold = 5000;

//! Scans on from the true `state` in steps that double, and returns how many sums it redid. Once a
//! sum equals the guessed one, so do all later ones, and the state at the end. A rule with
//! `max_items` would have to compare the counts too.
template <class Items>
std::int64_t mend(Items items, thrust::device_vector<int>& sums, thrust_ext::wrap_state<int>& state,
                  const thrust_ext::wrap_state<int>& guessed_end) {
  const auto n = static_cast<std::int64_t>(sums.size());
  for (std::int64_t done = 0, last = 0; done < n; done = last) {
    last = std::min((2 * done) + 1024, n);
    const int guessed = sums[last - 1];
    thrust_ext::wrap_scan(items + done, items + last, sums.begin() + done, threshold, state);
    if (state.sum == guessed) {
      state = guessed_end;
      return last;
    }
  }
  return n;
}

// MPI's default error handler aborts, so its calls return only on success.
template <class Range>
void scan_in_shares(const char* name, const Range& all) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::int64_t first = all.size() * rank / ranks;
  const std::int64_t last = all.size() * (rank + 1) / ranks;

  thrust::device_vector<int> sums(last - first);
  thrust_ext::wrap_state<int> state;
  thrust_ext::wrap_scan(all.begin() + first, all.begin() + last, sums.begin(), threshold, state);

  std::int64_t redone = 0;
  if (rank > 0) {
    const thrust_ext::wrap_state<int> guessed_end = state;
    MPI_Recv(&state, sizeof state, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    redone = mend(all.begin() + first, sums, state, guessed_end);
  }
  if (rank + 1 < ranks) {
    MPI_Send(&state, sizeof state, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
  }

  thrust::device_vector<int> whole(all.size());
  thrust_ext::wrap_scan(all.begin(), all.end(), whole.begin(), threshold);
  const int agrees = thrust::equal(sums.begin(), sums.end(), whole.begin() + first) ? 1 : 0;
  int agreeing = 0;
  std::vector<std::int64_t> all_redone(ranks);
  MPI_Reduce(&agrees, &agreeing, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Gather(&redone, 1, MPI_INT64_T, all_redone.data(), 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    std::cout << name << ": " << agreeing << " of " << ranks
              << " shares equal the single-process result; items redone:";
    for (const std::int64_t count : all_redone) {
      std::cout << ' ' << count;
    }
    std::cout << '\n';
  }
}

struct scattered_size {
  THRUST_EXT_HOST_DEVICE int operator()(std::int64_t i) const {
    return static_cast<int>(i * i % 997);
  }
};

void mpi_shares(const char* /*path*/) {
  // Each rank expands only its own share of the items.
  thrust::device_vector<int> values(150000);
  thrust::tabulate(values.begin(), values.end(), scattered_size{});
  scan_in_shares("varied items",
                 thrust_ext::expanded(values.begin(), thrust_ext::uniform_segments(150000, 2)));

  // On equal items, scans from different starts never meet.
  thrust::fill(values.begin(), values.end(), 7);
  scan_in_shares("equal items",
                 thrust_ext::expanded(values.begin(), thrust_ext::uniform_segments(150000, 2)));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (example::run(argc, argv, mpi_shares) != 0) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
