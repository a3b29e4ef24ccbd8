"""Turns the code samples of Markdown files into Catch2 tests.

Usage: doc_samples.py OUTPUT PAGE...

A `cpp` block holds statements, and any structs at the margin. A `cuda` block is the same for the
GPU only. A `text` block straight after is what it prints.
"""

import re
import sys
from pathlib import Path

SAMPLE = re.compile(
    r"^```(cpp|cuda)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL
)
INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)
STRUCT = re.compile(r"^struct [^\n]*\{\n.*?^\};\n", re.MULTILINE | re.DOTALL)

PROLOGUE = """\
#include <thrust_ext/thrust_ext.h>

#include <catch2/catch_test_macros.hpp>

#include "support.h"

namespace {

template <class Range>
void print(const Range& items) {
  const char* separator = "";
  for (const auto item : example::fetch(items.begin(), static_cast<std::int64_t>(items.size()))) {
    std::cout << std::exchange(separator, " ") << item;
  }
  std::cout << '\\n';
}

std::string output_of(void (*sample)()) {
  const std::ostringstream output;
  std::streambuf* const terminal = std::cout.rdbuf(output.rdbuf());
  CHECK_NOTHROW(sample());
  std::cout.rdbuf(terminal);
  return output.str();
}

}  // namespace
"""


def as_test(name: str, number: int, code: str, output: str) -> str:
    """One sample in a namespace of its own, and the test that runs it."""
    code = INCLUDE.sub("", code)
    code = "".join(STRUCT.findall(code)) + "void run() {\n" + STRUCT.sub("", code)
    return (
        f"namespace sample_{number} {{\n{code}}}\n"
        f'TEST_CASE("{name}") {{ CHECK(output_of(run) == R"({output})"); }}\n}}\n'
    )


def main(output: Path, pages: list[Path]) -> None:
    includes: set[str] = set()
    tests: list[str] = []
    for page in pages:
        text = page.read_text(encoding="utf-8")
        for sample in SAMPLE.finditer(text):
            language, code, printed = sample.groups(default="")
            line = text.count("\n", 0, sample.start()) + 1
            includes.update(INCLUDE.findall(code))
            test = as_test(f"{page.name}:{line}", len(tests), code, printed)
            tests.append(f"#ifdef __CUDACC__\n{test}#endif\n" if language == "cuda" else test)
    output.write_text("".join(sorted(includes)) + PROLOGUE + "\n".join(tests), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(page) for page in sys.argv[2:]])
