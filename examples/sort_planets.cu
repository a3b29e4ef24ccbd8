// Sorts planets by mass, unknown masses last either way. A row is: year, mass, distance.
//
//     mass  7.1 nan 2.2   ->   ascending 2 0 1, descending 0 2 1
#include <thrust_ext/sort.h>

#include "support.h"

namespace {

void sort_planets(const char* path) {
  const auto planets =
      example::read_table<double>(path, "2006 7.1 77.4\n2011 nan 19.8\n2008 2.2 56.9", 3);
  auto year = planets.column(0);
  auto mass = planets.column(1);
  auto distance = planets.column(2);

  thrust::device_vector<std::int64_t> order(planets.rows());
  thrust_ext::argsort(mass.begin(), mass.end(), order.begin());
  std::cout << "digest of the order: ascending " << example::digest(order.begin(), planets.rows());
  thrust_ext::argsort(mass.begin(), mass.end(), order.begin(), thrust_ext::descending);
  std::cout << ", descending " << example::digest(order.begin(), planets.rows()) << '\n';

  thrust_ext::soa_sort_by_key(mass.begin(), mass.end(), thrust_ext::zip(year, distance).begin());
  example::print("mass", mass);
  example::print("year", year);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, sort_planets);
}
