#pragma once

#include <cstdint>

//! What one unit of a program can do with its own copy of the library.
struct unit {
  const char* type_name;
  //! The last running sum of 30000 ones under a threshold of 7.
  int (*scan)();
  std::uint64_t (*pooled_bytes)();
  void (*release_scratch)();
};

extern const unit older;
extern const unit newer;
