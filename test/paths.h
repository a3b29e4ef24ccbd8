// Records the paths that the library takes, so that a test can prove that its path ran. Include it
// before any header of the library.
#pragma once

#include <set>
#include <string>

namespace test {

using paths = std::set<std::string>;

inline thread_local paths taken_paths;

template <class Call>
paths paths_of(const Call& call) {
  taken_paths.clear();
  call();
  return taken_paths;
}

template <class Call>
bool takes_path(const std::string& path, const Call& call) {
  return paths_of(call).count(path) != 0;
}

}  // namespace test

#define THRUST_EXT_TRACE(path) ::test::taken_paths.emplace(path)
