// The count distributions of the expansion and reduction benchmarks.
#pragma once

#include "harness.h"

#include <cmath>

namespace bench {

enum class shape : std::uint8_t { uniform, sparse, pareto, giant };

struct distribution {
  const char* name;
  int segments_shift;  // gives about 2^28 items
  shape kind;
  int greatest;

  THRUST_EXT_HOST_DEVICE int operator()(i64 i) const {
    const auto drawn = static_cast<int>(uniform{1, greatest}(i));
    if (kind == shape::sparse) {
      return random_bits(i, 2) % 10 == 0 ? drawn : 0;
    }
    if (kind == shape::pareto) {
      const double u = static_cast<double>((random_bits(i, 3) >> 11) + 1) * 0x1p-53;
      return static_cast<int>(fmin(pow(u, -1 / 1.1), static_cast<double>(greatest)));
    }
    if (kind == shape::giant) {
      return i == i64{1} << (segments_shift - 1) ? greatest : 1;
    }
    return drawn;
  }
};

inline const distribution distributions[] = {
    {"1..7", 26, shape::uniform, 7},         {"1..127", 22, shape::uniform, 127},
    {"1..8191", 16, shape::uniform, 8191},   {"90% zeros", 26, shape::sparse, 79},
    {"Pareto", 25, shape::pareto, 10000000}, {"one giant", 20, shape::giant, 1 << 28}};

}  // namespace bench
