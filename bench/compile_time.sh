#!/usr/bin/env bash
# Prints the processor seconds that nvcc takes for each job of compile_time.cu, three times over.
set -euo pipefail
cd "$(dirname "$0")/.."
for job in {OURS,STOCK}_BROADCAST {OURS,STOCK}_EXPAND; do
  TIMEFORMAT="$job %U"
  for _ in 1 2 3; do
    time nvcc -std=c++17 -O2 -arch=sm_90 -I. "-D$job" -c bench/compile_time.cu -o /dev/null
  done
done
