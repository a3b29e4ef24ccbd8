// Runs jobs/tables.h on diamonds: the mean price of each carat, and the pairs of an even and an odd
// row that cost the same. A row is: carat, depth, table, price, x, y, z.
//
//     (0.3, 400) (0.2, 400) (0.3, 500) (0.3, 400)   ->   means 400 433.333, pairs (0, 0) (0, 1)
#include "jobs/loops.h"
#include "jobs/tables.h"
#include "support.h"

namespace {

void group_and_join(const char* path) {
  const auto diamonds = example::read_table<float>(
      path, "0.3 61 55 400 4 4 2\n0.2 60 55 400 4 4 2\n0.3 62 55 500 4 4 2\n0.3 62 55 400 4 4 2",
      7);
  const jobs::group_by given{diamonds.column(0), diamonds.column(3)};
  jobs::group_by grouped = given;
  grouped.run();
  jobs::check_group_by(given, grouped);

  jobs::join joined{diamonds.column(3, 0, 2), diamonds.column(3, 1, 2)};
  joined.run();
  jobs::check_join(joined);

  std::cout << "as in the plain loops, " << grouped.means.size() << " carats and "
            << joined.left_rows.size() << " pairs\n";
  example::print("mean prices", grouped.means);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, group_and_join);
}
