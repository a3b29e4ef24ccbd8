"""Fails if a call inside the library could find a user's function by argument-dependent lookup.

Usage: check_lookup.py CLANG_QUERY COMPILER_OPTION...

That lookup reaches the user's namespaces through iterators and function objects, and the global one
through CUDA's types. So a call must be qualified if its arguments depend on a template parameter,
or if one is a CUDA handle or error code.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

QUERY = """
callExpr(
  isExpansionInFileMatching("/thrust_ext/([a-z_]+/)*[a-z_]+[.](h|cuh)$"),
  unless(isInTemplateInstantiation()),
  anyOf(
    callee(unresolvedLookupExpr().bind("name")),
    allOf(
      callee(functionDecl(hasAncestor(namespaceDecl(hasName("thrust_ext"))),
                          unless(cxxMethodDecl()))),
      callee(expr(ignoringImplicit(declRefExpr().bind("name")))),
      hasAnyArgument(hasType(hasCanonicalType(anyOf(
        hasDeclaration(namedDecl(matchesName("^::cuda[A-Z]"))),
        pointsTo(namedDecl(matchesName("^::CU"))))))))))
"""

# These are only ever given built-in numbers, which have no namespace. `swap` is meant to be found.
ALLOWED = {"lesser", "larger", "low_bits", "clamp_to", "swap", "atomicMin", "atomicOr"}


def unqualified_calls(clang_query: str, options: list[str]) -> Iterator[tuple[Path, int, int, str]]:
    """The file, line, column and name of each."""
    commands = ["set bind-root false", "set output diag", "match " + " ".join(QUERY.split())]
    found = subprocess.run(
        [
            clang_query,
            *(f"-c={each}" for each in commands),
            "thrust_ext/thrust_ext.h",
            "--",
            *options,
        ],
        cwd=ROOT,
        check=True,
        capture_output=True,
        text=True,
    )
    places = set(re.findall(r'^(\S+):(\d+):(\d+): note: "name" binds here', found.stdout, re.M))
    if not places or "error" in found.stderr:
        sys.exit(f"clang-query could not read the library:\n{found.stderr}")
    for file, line, column in sorted(places):
        text = Path(file).read_text(encoding="utf-8").splitlines()[int(line) - 1][int(column) - 1 :]
        name = re.match(r"([a-zA-Z]\w*)[(<]", text)
        if name and name[1] not in ALLOWED:
            yield Path(file), int(line), int(column), name[1]


def main(clang_query: str, options: list[str]) -> None:
    calls = list(unqualified_calls(clang_query, options))
    for file, line, column, name in calls:
        print(f"{file}:{line}:{column}: qualify the call of {name}")
    sys.exit(1 if calls else 0)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
