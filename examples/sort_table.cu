// Sorts diamonds by carat upwards, then price downwards, then depth upwards. A row is: carat,
// depth, table, price, x, y, z.
//
//     (0.3, 400, 61) (0.2, 300, 60) (0.3, 500, 62)   ->   rows 1 2 0
#include <thrust_ext/permute.h>
#include <thrust_ext/sort.h>

#include "support.h"

namespace {

void sort_table(const char* path) {
  using thrust_ext::ascending;
  using thrust_ext::descending;
  const auto diamonds = example::read_table<double>(
      path, "0.3 61 55 400 4 4 2\n0.2 60 55 300 4 4 2\n0.3 62 55 500 4 4 2", 7);
  auto carat = diamonds.column(0);
  auto depth = diamonds.column(1);
  auto price = diamonds.column(3);

  const auto keys = thrust_ext::zip(carat, price, depth);
  thrust::device_vector<std::int64_t> order(keys.size());
  thrust_ext::argsort(keys.begin(), keys.end(), order.begin(),
                      thrust_ext::order_by(ascending, descending, ascending));
  thrust_ext::soa_permute(keys.begin(), keys.end(), order.begin());

  example::print("order", order);
  std::cout << "digest " << example::digest(order.begin(), keys.size()) << '\n';
  example::print("price", price);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, sort_table);
}
