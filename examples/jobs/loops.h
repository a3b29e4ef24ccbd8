// The jobs again as plain loops on the host. Each `check` throws unless a job's results are the
// loop's. They are templates, so that a program compiles only the jobs that it includes.
#pragma once

#include <thrust_ext/order.h>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace jobs {

using i64 = std::int64_t;

template <class T>
struct scrambled {
  std::uint64_t seed;

  THRUST_EXT_HOST_DEVICE T operator()(i64 i) const {
    std::uint64_t x = (static_cast<std::uint64_t>(i) + (seed << 40) + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 32)) * 0xbf58476d1ce4e5b9U;
    return static_cast<T>(x >> 40) / (std::is_integral_v<T> ? 1 : 1 << 24);
  }
};

//! Stands in for what a model would compute: fractions, or integers below 2^24.
template <class T>
thrust::device_vector<T> made_up(i64 count, std::uint64_t seed) {
  thrust::device_vector<T> values(count);
  thrust::tabulate(values.begin(), values.end(), scrambled<T>{seed});
  return values;
}

template <class T>
thrust::host_vector<T> on_host(const thrust::device_vector<T>& values) {
  return values;
}

template <class T, class Expected>
void compare(const char* what, const thrust::device_vector<T>& found, const Expected& expected) {
  const auto own = on_host(found);
  if (!std::equal(own.begin(), own.end(), expected.begin(), expected.end(), [](T a, auto b) {
        const double slack = std::is_integral_v<T> ? 0 : 1e-4 * std::abs(b);
        return a == b || std::abs(a - b) <= slack || (std::isnan(a) && std::isnan(b));
      })) {
    throw std::runtime_error(std::string(what) + " differ from those of the plain loop");
  }
}

template <class Segments>
thrust::device_vector<i64> counts_of(const Segments& runs) {
  return {runs.counts(), runs.counts() + runs.segment_count()};
}

//! The positions of the k largest of the scores in [first, last), and then -1.
inline std::vector<i64> best_of(const thrust::host_vector<float>& scores, i64 first, i64 last,
                                i64 k) {
  std::vector<i64> best(last - first);
  std::iota(best.begin(), best.end(), first);
  std::stable_sort(best.begin(), best.end(), [&](i64 a, i64 b) { return scores[a] > scores[b]; });
  best.resize(k, -1);
  return best;
}

//! For experts that leave their rows as they are.
template <class Experts>
void check_experts(const Experts& job) {
  const auto tokens = on_host(job.tokens);
  const auto scores = on_host(job.scores);
  const i64 width = job.shape.columns();
  std::vector<std::vector<i64>> tokens_of(job.expert_count);
  std::vector<float> out(tokens.size());
  for (i64 token = 0; token < job.shape.rows(); ++token) {
    const i64 first = token * job.expert_count;
    for (const i64 choice : best_of(scores, first, first + job.expert_count, job.k)) {
      tokens_of[choice - first].push_back(token);
      for (i64 i = token * width; i < (token + 1) * width; ++i) {
        out[i] += scores[choice] * tokens[i];
      }
    }
  }
  std::vector<i64> counts;
  std::vector<float> grouped;
  for (const auto& own : tokens_of) {
    counts.push_back(static_cast<i64>(own.size()));
    for (const i64 token : own) {
      grouped.insert(grouped.end(), &tokens[token * width], &tokens[token * width] + width);
    }
  }
  compare("the experts' counts", counts_of(job.rows_of_expert), counts);
  compare("the grouped rows", job.grouped, grouped);
  compare("the combined rows", job.out, out);
}

template <class Batching>
void check_batching(const Batching& job) {
  const auto lengths = on_host(job.lengths);
  const auto tokens = on_host(job.tokens);
  const auto n = static_cast<i64>(lengths.size());
  std::vector<i64> counts;
  std::vector<int> positions;
  std::vector<int> padded;
  for (i64 first = 0, last = 1; first < n; first = last++) {
    int width = lengths[first];
    for (; last < n && (last + 1 - first) * std::max(width, lengths[last]) <= job.budget; ++last) {
      width = std::max(width, lengths[last]);
    }
    counts.push_back(last - first);
    for (i64 request = first; request < last; ++request) {
      for (int rank = 0; rank < lengths[request]; ++rank) {
        padded.push_back(tokens[positions.size()]);
        positions.push_back(rank);
      }
      padded.insert(padded.end(), width - lengths[request], job.pad);
    }
  }
  compare("the batches", counts_of(job.batches), counts);
  compare("the requests", counts_of(job.requests), lengths);
  compare("the position ids", job.positions, positions);
  compare("the padded tokens", job.padded, padded);
  compare("the unpadded tokens", job.unpadded, tokens);
}

//! `given` is a copy of the job from before it ran.
template <class Layer>
void check_graph_layer(const Layer& given, const Layer& job) {
  const auto features = on_host(given.features);
  const auto sources = on_host(given.sources);
  const auto targets = on_host(given.targets);
  const auto scores = on_host(given.scores);
  const i64 width = given.shape.columns();
  std::vector<std::vector<std::size_t>> incoming(given.shape.rows());
  for (std::size_t edge = 0; edge < targets.size(); ++edge) {
    incoming[targets[edge]].push_back(edge);
  }
  thrust::host_vector<float> sorted;
  std::vector<double> weights;
  std::vector<double> out(features.size());
  std::vector<i64> best_edges;
  for (i64 vertex = 0; vertex < given.shape.rows(); ++vertex) {
    const auto first = static_cast<i64>(sorted.size());
    double total = 0;
    for (const std::size_t edge : incoming[vertex]) {
      total += std::exp(scores[edge]);
      sorted.push_back(scores[edge]);
    }
    for (const std::size_t edge : incoming[vertex]) {
      weights.push_back(std::exp(scores[edge]) / total);
      for (i64 j = 0; j < width; ++j) {
        out[(vertex * width) + j] += weights.back() * features[(sources[edge] * width) + j];
      }
    }
    const auto best = best_of(sorted, first, static_cast<i64>(sorted.size()), given.k);
    best_edges.insert(best_edges.end(), best.begin(), best.end());
  }
  compare("the weights", job.weights, weights);
  compare("the summed rows", job.out, out);
  compare("the best edges", job.best_edges, best_edges);
}

template <class T>
using by_key = std::map<float, std::vector<T>, thrust_ext::direction<false>>;

template <class GroupBy>
void check_group_by(const GroupBy& given, const GroupBy& job) {
  const auto keys = on_host(given.keys);
  const auto values = on_host(given.values);
  by_key<float> groups;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    groups[keys[row]].push_back(values[row]);
  }
  std::vector<float> group_keys;
  std::vector<double> means;
  for (const auto& [key, own] : groups) {
    group_keys.push_back(key);
    means.push_back(std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size()));
  }
  compare("the groups", job.group_keys, group_keys);
  compare("the means", job.means, means);
}

template <class Join>
void check_join(const Join& job) {
  by_key<int> rows_of;
  int row = 0;
  for (const float key : on_host(job.right)) {
    rows_of[key].push_back(row++);
  }
  std::vector<int> left_rows;
  std::vector<int> right_rows;
  row = 0;
  for (const float key : on_host(job.left)) {
    const auto& matches = rows_of[key];
    left_rows.insert(left_rows.end(), matches.size(), row++);
    right_rows.insert(right_rows.end(), matches.begin(), matches.end());
  }
  compare("the left rows", job.left_rows, left_rows);
  compare("the right rows", job.right_rows, right_rows);
}

}  // namespace jobs
