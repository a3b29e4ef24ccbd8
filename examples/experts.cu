// Runs jobs/experts.h on made-up tokens, with experts that leave their rows as they are.
#include "jobs/experts.h"

#include "jobs/loops.h"
#include "support.h"

namespace {

void experts(const char* /*path*/) {
  const auto shape = thrust_ext::row_major(1000, 48);
  constexpr int expert_count = 8;
  jobs::experts job{shape, expert_count, 2, jobs::made_up<float>(shape.size(), 1),
                    jobs::made_up<float>(shape.rows() * expert_count, 2)};
  job.dispatch(thrust::device);
  job.combine(thrust::device);
  jobs::check_experts(job);
  example::print("as in the plain loop, rows for each expert", job.rows_of_expert.counts(),
                 expert_count);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, experts);
}
