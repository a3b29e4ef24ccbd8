// What the examples share: reading a table of numbers, and printing.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {

//! Rows of whitespace-separated numbers, stored one row after another.
template <class T>
struct table {
  std::vector<T> cells;
  std::int64_t columns = 0;

  std::int64_t rows() const { return static_cast<std::int64_t>(cells.size()) / columns; }

  //! Of every `step`-th row from row `first` on.
  thrust::device_vector<T> column(std::int64_t index, std::int64_t first = 0,
                                  std::int64_t step = 1) const {
    std::vector<T> values;
    for (std::int64_t row = first; row < rows(); row += step) {
      values.push_back(cells[(row * columns) + index]);
    }
    return {values.begin(), values.end()};
  }
};

template <class T>
T read_number(const std::string& word) {
  const bool has_plus = word.size() > 1 && word[0] == '+' && word[1] != '-';
  const char* const last = word.data() + word.size();
  T value{};
  const auto [end, failure] = std::from_chars(word.data() + (has_plus ? 1 : 0), last, value);
  if (failure == std::errc{} && end == last) {
    return value;
  }
  for (const unsigned char byte : word) {
    if (std::isprint(byte) == 0) {
      throw std::runtime_error("it has characters that are not ASCII; save plain numbers as UTF-8");
    }
  }
  throw std::runtime_error("'" + word.substr(0, 40) + "' is " +
                           (failure == std::errc::result_out_of_range ? "out of range"
                            : std::is_integral_v<T>                   ? "not a whole number"
                                                                      : "not a number") +
                           "; write plain numbers with spaces between them");
}

//! The file named on the command line, or else `built_in`. Blank lines are skipped. Rows must have
//! `columns` numbers or, if that is 0, as many as the first.
template <class T>
table<T> read_table(const char* path, const char* built_in, std::int64_t columns = 0) {
  std::ifstream file(path == nullptr ? "" : path);
  std::istringstream text(built_in);
  std::istream& input = path == nullptr ? static_cast<std::istream&>(text) : file;
  table<T> result{{}, columns};
  std::string line;
  for (std::int64_t number = 1; std::getline(input, line); ++number) {
    const bool has_byte_order_mark = number == 1 && line.rfind("\xef\xbb\xbf", 0) == 0;
    std::istringstream words(line.substr(has_byte_order_mark ? 3 : 0));
    try {
      if (line.find('\r') < line.find_last_not_of(" \t\r") &&
          line.find_first_not_of(" \t\r") != std::string::npos &&
          line.find('\0') == std::string::npos) {
        throw std::runtime_error("it has a carriage return inside; end lines with a line feed");
      }
      std::int64_t found = 0;
      for (std::string word; words >> word; ++found) {
        result.cells.push_back(read_number<T>(word));
      }
      result.columns = result.columns == 0 ? found : result.columns;
      if (found != 0 && found != result.columns) {
        throw std::runtime_error("expected " + std::to_string(result.columns) + " numbers, found " +
                                 std::to_string(found));
      }
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error("line " + std::to_string(number) + ": " + failure.what());
    }
  }
  if (!input.eof()) {
    throw std::runtime_error(std::string("cannot read ") + (path == nullptr ? "the input" : path));
  }
  if (result.cells.empty()) {
    throw std::runtime_error("the input has no numbers");
  }
  return result;
}

inline std::int64_t vertex_count(const table<std::uint32_t>& edges) {
  const std::int64_t count =
      std::int64_t{*std::max_element(edges.cells.begin(), edges.cells.end())} + 1;
  if (count > 1000000 + (100 * edges.rows())) {
    throw std::runtime_error("vertex " + std::to_string(count - 1) +
                             " leaves most numbers unused; number vertices from 0");
  }
  return count;
}

//! A copy on the host of `count` items on the device.
template <class Iterator>
auto fetch(Iterator first, std::int64_t count) {
  using value = typename cuda::std::iterator_traits<Iterator>::value_type;
  return thrust::host_vector<value>(thrust::device_vector<value>(first, first + count));
}

//! The label and up to 16 items, on one line.
template <class Iterator>
void print(const char* label, Iterator first, std::int64_t count) {
  constexpr std::int64_t most = 16;
  std::cout << label << ':';
  for (const auto item : fetch(first, count < most ? count : most)) {
    std::cout << ' ' << item;
  }
  std::cout << (count > most ? " ...\n" : "\n");
}

template <class Range>
void print(const char* label, const Range& items) {
  print(label, items.begin(), static_cast<std::int64_t>(items.size()));
}

//! A short fingerprint of integers: the sum of (i + 1) * item i, modulo 1000000007.
template <class Iterator>
std::int64_t digest(Iterator first, std::int64_t count) {
  constexpr std::int64_t modulus = 1000000007;
  std::int64_t sum = 0;
  std::int64_t weight = 0;
  for (const std::int64_t item : fetch(first, count)) {
    sum = (sum + ((++weight % modulus) * ((item % modulus) + modulus))) % modulus;
  }
  return sum;
}

//! Runs `body(path)`, with the file on the command line or null, and reports what it throws.
template <class Body>
int run(int argc, char** argv, Body body) noexcept {
  try {
    if (argc > 2) {
      throw std::runtime_error("give at most one argument, a file of numbers");
    }
    body(argc == 2 ? argv[1] : nullptr);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
  }
}

}  // namespace example
