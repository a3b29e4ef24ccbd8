// Turns an edge list into CSR, and searches it breadth first from vertex 0. A row is: source,
// target.
//
//     0>2 2>3 0>1 1>3   ->   levels {0} {1 2} {3}
#include <thrust_ext/reshape.h>
#include <thrust_ext/row_gather_iterator.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/sort.h>

#include <thrust/copy.h>
#include <thrust/fill.h>

#include <thrust/unique.h>

#include "support.h"

namespace {

using vertices = thrust::device_vector<std::uint32_t>;

void search(const thrust_ext::device_segments& rows, const vertices& targets) {
  // Gathers from a table with an entry for each vertex, as from a matrix of one column.
  const auto at = [&](auto table, auto first, auto last) {
    return thrust_ext::make_row_gather_iterator(
        table, thrust_ext::row_major(rows.segment_count(), 1), first, last);
  };
  thrust::device_vector<bool> unseen(rows.segment_count(), true);
  std::cout << "level sizes:";
  for (vertices frontier(1, 0); !frontier.empty();) {
    std::cout << ' ' << frontier.size();
    thrust::fill_n(at(unseen.begin(), frontier.begin(), frontier.end()), frontier.size(), false);

    const auto edges = thrust_ext::take_segments(rows, frontier.begin(), frontier.end());
    const auto reached =
        thrust_ext::make_take_iterator(targets.begin(), rows, frontier.begin(), edges);

    vertices next(edges.item_count());
    const auto end = thrust::copy_if(reached, reached + edges.item_count(),
                                     at(unseen.begin(), reached, reached + edges.item_count()),
                                     next.begin(), cuda::std::identity{});
    thrust_ext::soa_sort(next.begin(), end);
    frontier.assign(next.begin(), thrust::unique(next.begin(), end));
  }
  std::cout << '\n';
}

void breadth_first(const char* path) {
  const auto given = example::read_table<std::uint32_t>(path, "0 2\n2 3\n0 1\n1 3", 2);
  auto sources = given.column(0);
  auto targets = given.column(1);

  const auto edges = thrust_ext::zip(sources, targets);
  thrust_ext::soa_sort(edges.begin(), edges.end());
  const auto rows = thrust_ext::segments_from_sorted_ids(sources.begin(), sources.end(),
                                                         example::vertex_count(given));
  search(rows, targets);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, breadth_first);
}
