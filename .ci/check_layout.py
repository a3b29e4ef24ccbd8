"""Fails if the library's parts include one another out of order, or in a circle.

A part is a public header, or a folder of `detail` with everything below it.
"""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "thrust_ext"
FOLDERS = [
    "core",
    "index",
    "iterator",
    "system",
    "primitives",
    "segments",
    "matrix",
    "keys",
    "sort",
    "wrap",
]
INCLUDE = re.compile(r"^#include <thrust_ext/(.*)>", re.MULTILINE)


def part_of(header: str) -> str:
    return header.split("/")[1] if header.startswith("detail/") else header


def main() -> None:
    includes: dict[str, set[str]] = defaultdict(set)
    faults = []
    for file in sorted([*LIBRARY.rglob("*.h"), *LIBRARY.rglob("*.cuh")]):
        header = file.relative_to(LIBRARY).as_posix()
        part = part_of(header)
        if header.startswith("detail/") and part not in FOLDERS:
            faults.append(f"{header} is in none of the folders {', '.join(FOLDERS)}")
        for other in map(part_of, INCLUDE.findall(file.read_text(encoding="utf-8"))):
            if {part, other} <= set(FOLDERS) and FOLDERS.index(other) > FOLDERS.index(part):
                faults.append(f"{header} includes {other}/, which comes after {part}/")
            elif other != part:
                includes[part].add(other)
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as circle:
        faults.append("these include one another: " + " <- ".join(circle.args[1]))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
