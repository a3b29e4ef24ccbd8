#!/usr/bin/env bash
# Runs every benchmark program in a folder, and writes one JSON file for each.
# Usage: run_all.sh PROGRAMS RESULTS [OPTION...]
set -euo pipefail
programs=$1
results=$2
mkdir -p "$results"
for program in "$programs"/bench_*; do
  "$program" --benchmark_out="$results/${program##*/bench_}.json" "${@:3}"
done
if [ -x "$programs/bench_expand" ] && command -v python3 >/dev/null; then
  python3 "$(dirname "$0")/frameworks.py" "$results/frameworks.json"
fi
