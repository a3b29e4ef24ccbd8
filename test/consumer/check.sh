#!/usr/bin/env bash
# Builds and runs the consumer outside the checkout. Usage: check.sh install|fetch [cmake options]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
way=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/library"
cp -R "$root"/{CMakeLists.txt,cmake,thrust_ext} "$work/library"
cp -R "$root/test/consumer" "$work/consumer"
if [ "$way" = install ]; then
  cmake -S "$work/library" -B "$work/configured" -DBUILD_TESTING=OFF
  cmake --install "$work/configured" --prefix "$work/prefix"
  rm -rf "$work/library"
  source_option=-DCMAKE_PREFIX_PATH=$work/prefix
else
  git -C "$work/library" init --quiet --initial-branch=main
  git -C "$work/library" add .
  git -C "$work/library" -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Snapshot
  source_option=-DREPOSITORY=file://$work/library
fi
cmake -S "$work/consumer" -B "$work/build" "$source_option" "$@"
cmake --build "$work/build"
"$work/build/consumer"
