// Runs jobs/graph_layer.h on an edge list, with made-up features and scores. A row is: source,
// target.
#include "jobs/graph_layer.h"

#include "jobs/loops.h"
#include "support.h"

namespace {

void graph_layer(const char* path) {
  const auto edges = example::read_table<std::uint32_t>(path, "0 2\n2 3\n0 1\n1 3\n0 3", 2);
  const auto shape = thrust_ext::row_major(example::vertex_count(edges), 16);
  const jobs::graph_layer given{shape,
                                2,
                                jobs::made_up<float>(shape.size(), 1),
                                edges.column(0),
                                edges.column(1),
                                jobs::made_up<float>(edges.rows(), 2)};
  jobs::graph_layer job = given;
  job.run(thrust::device);
  jobs::check_graph_layer(given, job);
  std::cout << "as in the plain loop, for " << shape.rows() << " vertices\n";
  example::print("best two edges of each", job.best_edges);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, graph_layer);
}
