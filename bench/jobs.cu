// The whole jobs of examples/jobs. Their vectors are kept from one run to the next, as PyTorch's
// allocator keeps its tensors. The real data is repeated up to a row's size.
#include "../examples/jobs/batching.h"
#include "../examples/jobs/experts.h"
#include "../examples/jobs/graph_layer.h"
#include "../examples/jobs/loops.h"
#include "../examples/jobs/tables.h"
#include "inputs.h"

#include <thrust_ext/pipeline.h>

namespace bench {
namespace {

//! `count` items of a column, over and over, with `step` added at each repeat.
template <class T>
device<T> repeated(const std::vector<T>& column, i64 count, T step = 0) {
  const auto length = static_cast<i64>(column.size());
  std::vector<T> items(count);
  for (i64 i = 0; i < count; ++i) {
    const i64 repeat = i / length;
    items[i] = column[i % length] + (static_cast<T>(repeat) * step);
  }
  return items;
}

//! Times `job(policy)` as it is or, under a pipeline, as the replay of a graph.
class job_timer {
 public:
  explicit job_timer(bool as_graph) : as_graph_(as_graph) {}

  template <class Job>
  void time(row& found, double bytes, const Job& job, const action& prepare = {}) {
#ifdef __CUDACC__
    if (as_graph_) {
      const replayed graph(stream_, [&] { job(pipe_.policy()); });
      found.ours(
          bytes,
          [&] {
            graph.launch();
            pipe_.check();
          },
          prepare);
      return;
    }
#endif
    found.ours(bytes, [&] { job(thrust::device); }, prepare);
  }

 private:
  [[maybe_unused]] bool as_graph_;
#ifdef __CUDACC__
  own_stream stream_;
  ext::pipeline pipe_{stream_.get()};
#endif
};

void time_experts(row& found, bool as_graph, i64 width, i64 expert_count, i64 k) {
  job_timer timer(as_graph);
  const auto shape = ext::row_major(std::max<i64>(found.n / k / width, 16), width);
  found.facts = {{"rows", shape.rows()}, {"columns", width}, {"experts", expert_count}, {"k", k}};
  jobs::experts job{shape, expert_count, k, jobs::made_up<float>(shape.size(), run_seed),
                    jobs::made_up<float>(shape.rows() * expert_count, run_seed + 1)};
  timer.time(found, 2 * bytes_of<float>(shape.size() + job.by_slot.size()), [&](const auto& on) {
    job.dispatch(on);
    job.combine(on);
  });
  jobs::check_experts(job);
}

void time_batching(row& found, const std::vector<int>& column) {
  // A request has about 1150 tokens, and three times as many once padded.
  const auto lengths = repeated(column, (found.n / 3000) + 1);
  const i64 total = thrust::reduce(lengths.begin(), lengths.end(), i64{0});
  found.fact("rows", static_cast<i64>(lengths.size()));
  jobs::batching job{65536, lengths, jobs::made_up<int>(total, run_seed)};
  job.run();
  found.ours(bytes_of<int>((4 * total) + static_cast<i64>(job.padded.size())), [&] { job.run(); });
  jobs::check_batching(job);
}

void time_graph_layer(row& found, bool as_graph, const std::vector<int>& sources,
                      const std::vector<int>& targets) {
  const int vertices = 1 + std::max(*std::max_element(sources.begin(), sources.end()),
                                    *std::max_element(targets.begin(), targets.end()));
  const i64 repeats = (found.n / 16 / static_cast<i64>(sources.size())) + 1;
  const i64 edges = repeats * static_cast<i64>(sources.size());
  const auto shape = ext::row_major(repeats * vertices, 64);
  found.facts = {{"rows", edges}, {"columns", shape.columns()}, {"k", 4}};
  const jobs::graph_layer given{shape,
                                4,
                                jobs::made_up<float>(shape.size(), run_seed),
                                repeated(sources, edges, vertices),
                                repeated(targets, edges, vertices),
                                jobs::made_up<float>(edges, run_seed + 1)};
  jobs::graph_layer job = given;
  job_timer(as_graph).time(
      found, bytes_of<float>((2 * shape.size()) + (7 * edges)),
      [&](const auto& on) { job.run(on); }, [&] { job = given; });
  jobs::check_graph_layer(given, job);
}

i64 table_rows(row& found, const std::vector<float>& column) {
  const i64 rows = std::max(found.n / 16, static_cast<i64>(column.size()));
  found.fact("rows", rows);
  return rows;
}

void time_group_by(row& found, const std::vector<float>& carats, const std::vector<float>& prices) {
  const i64 rows = table_rows(found, carats);
  const jobs::group_by given{repeated(carats, rows), repeated(prices, rows)};
  jobs::group_by job = given;
  found.ours(
      bytes_of<float>(2 * rows), [&] { job.run(); },
      [&] {
        job.keys = given.keys;
        job.values = given.values;
      });
  jobs::check_group_by(given, job);
}

void time_join(row& found, const std::vector<float>& prices) {
  const i64 rows = table_rows(found, prices) / 2;
  std::vector<float> halves[2];
  for (std::size_t i = 0; i < prices.size(); ++i) {
    halves[i % 2].push_back(prices[i]);
  }
  constexpr float above_prices = 20000;
  jobs::join job{repeated(halves[0], rows, above_prices), repeated(halves[1], rows, above_prices)};
  job.run();
  found.ours(bytes_of<int>(2 * (rows + static_cast<i64>(job.left_rows.size()))),
             [&] { job.run(); });
  jobs::check_join(job);
}

}  // namespace

void add_job_rows() {
  const auto tokens = real_column<int>("requests.txt", 0, 2);
  const auto sources = real_column<int>("email_edges.txt", 0, 2);
  const auto targets = real_column<int>("email_edges.txt", 1, 2);
  const auto carats = real_column<float>("diamonds.txt", 0, 7);
  const auto prices = real_column<float>("diamonds.txt", 3, 7);
  for (const size scale : {size::large, size::small}) {
    const auto add_job = [&](const char* name, const char* type, const char* shape, bool has_data,
                             const std::function<void(row&)>& run) {
      if (has_data) {
        add({"jobs", name, "job", type, shape, scale}, run);
      }
    };
    add_job("experts", "float32", "2 of 8, width 4096", true,
            [](row& found) { time_experts(found, false, 4096, 8, 2); });
    add_job("experts", "float32", "8 of 64, width 2048", true,
            [](row& found) { time_experts(found, false, 2048, 64, 8); });
    add_job("batching", "int32", "requests", !tokens.empty(),
            [=](row& found) { time_batching(found, tokens); });
    add_job("graph_layer", "float32", "e-mails", !sources.empty(),
            [=](row& found) { time_graph_layer(found, false, sources, targets); });
    add_job("group_by", "float32", "diamonds", !carats.empty(),
            [=](row& found) { time_group_by(found, carats, prices); });
    add_job("join", "float32", "diamonds", !prices.empty(),
            [=](row& found) { time_join(found, prices); });
  }
  // The other jobs learn the sizes of their outputs from the data, which a graph cannot.
  if (on_gpu) {
    add({"jobs", "experts", "graph", "float32", "2 of 8, width 4096", size::small},
        [](row& found) { time_experts(found, true, 4096, 8, 2); });
    add({"jobs", "experts", "graph", "float32", "8 of 64, width 2048", size::small},
        [](row& found) { time_experts(found, true, 2048, 64, 8); });
  }
  if (on_gpu && !sources.empty()) {
    add({"jobs", "graph_layer", "graph", "float32", "e-mails", size::small},
        [=](row& found) { time_graph_layer(found, true, sources, targets); });
  }
}

}  // namespace bench
