#!/usr/bin/env bash
# Builds and runs the consumer outside the checkout.
# Usage: check.sh install|fetch|subdirectory|parent|no_thrust [cmake options]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
way=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir library
cp -R "$root"/{CMakeLists.txt,cmake,thrust_ext} library
cp -R "$root/test/consumer" consumer
places=("-DLIBRARY=$work/library" "-DCMAKE_PREFIX_PATH=$work/prefix" --no-warn-unused-cli -Werror=dev)

# Usage: install SOURCE [cmake options]
install() {
  cmake -S "$1" -B configured "${places[@]}" "${@:2}"
  cmake --install configured --prefix prefix >/dev/null
  rm -rf library
}

case $way in
  install)
    install library -DBUILD_TESTING=OFF -DCMAKE_INSTALL_INCLUDEDIR=headers
    test -f prefix/headers/thrust_ext/thrust_ext.h
    ;;
  parent)
    install consumer/parent
    ;;
  fetch)
    git -C library init --quiet --initial-branch=main
    git -C library add .
    git -C library -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Snapshot
    ;;
  no_thrust)
    cmake -S consumer -B build -DWAY=subdirectory "${places[@]}" "-DCMAKE_FIND_ROOT_PATH=$work" \
      -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY >log 2>&1
    grep 'thrust_ext found no Thrust' log
    exit
    ;;
esac
cmake -S consumer -B build "-DWAY=$way" "${places[@]}" "$@"
cmake --build build
build/consumer
