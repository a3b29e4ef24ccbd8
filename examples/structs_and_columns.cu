// Turns an array of structs into columns and back.
//
//     {1, 0.5} {2, 1.5}   <->   ids 1 2, masses 0.5 1.5
#include <thrust_ext/member_iterator.h>
#include <thrust_ext/zip.h>

#include <thrust/copy.h>

#include "support.h"

namespace {

struct particle {
  int id;
  double mass;
};

auto fields_of(thrust::device_vector<particle>& particles) {
  const auto size = static_cast<std::int64_t>(particles.size());
  const auto column = [&](auto field) {
    return thrust_ext::range(thrust_ext::make_member_iterator(particles.begin(), field), size);
  };
  return thrust_ext::zip(column(&particle::id), column(&particle::mass)).begin();
}

void structs_and_columns(const char* /*path*/) {
  thrust::device_vector<particle> particles = {{1, 0.5}, {2, 1.5}};
  thrust::device_vector<int> ids(2);
  thrust::device_vector<double> masses(2);
  const auto columns = thrust_ext::zip(ids, masses);

  thrust::copy_n(fields_of(particles), columns.size(), columns.begin());
  example::print("ids", ids);
  example::print("masses", masses);

  thrust::device_vector<particle> rebuilt(2);
  thrust::copy(columns.begin(), columns.end(), fields_of(rebuilt));
  const particle last = rebuilt.back();
  std::cout << "last struct: " << last.id << ' ' << last.mass << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, structs_and_columns);
}
