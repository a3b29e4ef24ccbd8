// Gives each generated token its request's context length. A row is: context, generated.
//
//     context  30 50 20
//     tokens    2  0  3   ->   30 30 20 20 20
#include <thrust_ext/segment_iterators.h>

#include <thrust/reduce.h>

#include "support.h"

namespace {

void expand_requests(const char* path) {
  const auto requests = example::read_table<int>(path, "30 2\n50 0\n20 3", 2);
  const auto context = requests.column(0);
  const auto generated = requests.column(1);

  const auto runs = thrust_ext::segments_from_counts(generated.begin(), generated.end());
  const auto per_token = thrust_ext::expanded(context.begin(), runs);

  example::print("items", per_token);
  std::cout << per_token.size() << " items, sum "
            << thrust::reduce(per_token.begin(), per_token.end(), std::int64_t{0}) << ", digest "
            << example::digest(per_token.begin(), per_token.size()) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, expand_requests);
}
