// Sorts particles in the unit cube into a grid of 2 by 2 by 2 cells, and counts each cell. A row
// is: x, y, z. A particle outside the cube goes to the nearest cell.
//
//     cells  7 0 7 1   ->   0 1 7 7, counts 1 1 0 0 0 0 0 2
#include <thrust_ext/map_iterator.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/sort.h>

#include "support.h"

namespace {

struct cell_of {
  THRUST_EXT_HOST_DEVICE int operator()(const cuda::std::tuple<float, float, float>& point) const {
    const auto [x, y, z] = point;
    return (x >= 0.5F ? 1 : 0) + (y >= 0.5F ? 2 : 0) + (z >= 0.5F ? 4 : 0);
  }
};

void particle_cells(const char* path) {
  const auto given =
      example::read_table<float>(path, "0.9 0.9 0.9\n0.1 0.1 0.1\n0.6 0.6 0.6\n0.7 0.2 0.2", 3);
  auto x = given.column(0);
  auto y = given.column(1);
  auto z = given.column(2);

  const auto points = thrust_ext::zip(x, y, z);
  thrust_ext::soa_sort_by(points.begin(), points.end(), cell_of{});
  const auto ids = thrust_ext::make_map_iterator(cell_of{}, points.begin());
  const auto cells = thrust_ext::segments_from_sorted_ids(ids, ids + points.size(), 8);

  example::print("x", x);
  example::print("particles in each cell", cells.counts(), cells.segment_count());
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, particle_cells);
}
