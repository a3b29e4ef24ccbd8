"""Fails if a name in the reference lacks a row on the scoreboard, or a place in test/eager_calls.h.

Usage: check_rows.py SCOREBOARD
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
#: `expanded` is `make_expand_iterator` as a range.
ALIASES = {"expanded"}


def names_in(page: str, section: str) -> set[str]:
    """The names in the first column of a section's table."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    body = text.split(f"\n## {section}\n")[1].split("\n## ")[0].split("\n| `code`")[0]
    cells = re.findall(r"^\| (`.*?) \|", body, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`(\w+)[`(]", cell)} - ALIASES


def main(scoreboard: str) -> None:
    listing = subprocess.run([scoreboard, "--list"], check=True, capture_output=True, text=True)
    rows = {tuple(line.split("/")[:2]) for line in listing.stdout.splitlines()}
    eager = names_in("reference.md", "Eager calls")
    wanted = {(name, "eager") for name in eager}
    for algorithm in ("copy", "transform", "reduce"):
        wanted |= {(name, algorithm) for name in names_in("reference.md", "Iterators")}
    # A scoreboard built for the CPU cannot list these, so they are looked up in its sources.
    wanted |= {(name, "nosync") for name in names_in("streams.md", "Your own scratch")}
    for source in (ROOT / "bench").glob("*.cu"):
        called = re.findall(r"ext::nosync::(\w+)\(", source.read_text(encoding="utf-8"))
        rows |= {(name, "nosync") for name in called}
    faults = [f"the scoreboard has no row for {name} through {way}" for name, way in wanted - rows]

    driven = (ROOT / "test" / "eager_calls.h").read_text(encoding="utf-8")
    faults += [
        f"test/eager_calls.h lacks {name}" for name in eager if f"ext::{name}(" not in driven
    ]
    if faults:
        sys.exit("\n".join(sorted(faults)))
    print(f"{len(wanted)} names and interfaces have rows")


if __name__ == "__main__":
    main(sys.argv[1])
