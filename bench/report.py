"""Turns runs of the scoreboard into the full list, worst first, and into docs/performance.md.

Usage: report.py RESULTS DOCS. RESULTS has a file PRESET.jsonl for each run, and gets scoreboard.md.
The page takes `cuda` and, if it is there, `omp`. Its tables stand between `<!-- table NAME -->` and
`<!-- end -->`.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from plots import write_plot
from results import Row, read_rows

FEATURES = {
    "segments": "Segments and expansion",
    "matrix": "Matrices",
    "fold": "Reductions and scans",
    "sort": "Sorting",
    "segment_sort": "Sorting within segments",
    "wrap": "Wrap-around scan",
}
#: A job with fewer shapes than this was only sampled, and the page leaves it out.
FEWEST_SHAPES = 3
WORST_SHOWN = 8


def number(value: float) -> str:
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:.{decimals}f}"


def spread(values: Iterable[float | None]) -> str:
    found = sorted(value for value in values if value is not None)
    return " to ".join(dict.fromkeys(map(number, found[:1] + found[-1:])))


def table(title: str, jobs: dict[str, list[Row]]) -> str:
    lines = {
        job: {
            "Ours, ms": spread(row.times["ours"] for row in rows),
            "Floors": spread(row.floors for row in rows),
            "Floors, once built": spread(row.built_floors for row in rows),
            "Of the best peer": spread(row.of_peer for row in rows),
            "Best peers": "; ".join(sorted({row.best_peer for row in rows if row.best_peer})),
        }
        for job, rows in jobs.items()
    }
    cells = list(lines.values())
    columns = [column for column in cells[0] if any(each[column] for each in cells)]
    text = [[title, *columns], ["---"] * (len(columns) + 1)]
    text += [[job, *(each[column] for column in columns)] for job, each in lines.items()]
    return "".join("| " + " | ".join(line) + " |\n" for line in text)


def worst_first(rows: list[Row]) -> dict[str, list[Row]]:
    ranked = sorted(rows, key=lambda row: -row.gap)
    return {f"{number(row.gap)}: {row.job}, {row.shape}, {row.size}": [row] for row in ranked}


def jobs_of(rows: list[Row], feature: str) -> dict[str, list[Row]]:
    """The large rows that every run has. Sorts and wrap-around scans differ too much to group."""
    jobs = defaultdict(list)
    grouped = feature not in ("sort", "wrap")
    for row in rows:
        if (
            row.feature == feature
            and row.size == "large"
            and row.interface not in ("nosync", "reduce")
        ):
            jobs[row.job if grouped else f"{row.job}, {row.shape}"].append(row)
    return {job: own for job, own in jobs.items() if len(own) >= FEWEST_SHAPES or not grouped}


def by_feature(rows: list[Row], size: str) -> dict[str, list[Row]]:
    """Without `reduce` of an iterator, which may read next to nothing."""
    return {
        name: [
            row
            for row in rows
            if row.feature == feature and row.size == size and row.interface != "reduce"
        ]
        for feature, name in FEATURES.items()
    }


def main(results: Path, docs: Path) -> None:
    runs = {file.stem: read_rows(file) for file in sorted(results.glob("*.jsonl"))}
    listing = (
        f"# {rows[0].system}, seed {rows[0].seed}\n\n{table('Gap: row', worst_first(rows))}\n"
        for rows in runs.values()
    )
    (results / "scoreboard.md").write_text("".join(listing), encoding="utf-8")
    if "cuda" not in runs:
        print(f"Wrote {results}/scoreboard.md. The page needs a run on a GPU: ./run bench cuda")
        return

    gpu = runs["cuda"]
    large = [row for row in gpu if row.size == "large"]
    tables = {
        "setup": f"Measured on one {gpu[0].system}, with seed {gpu[0].seed}.\n",
        "worst": table("Gap: row", dict(list(worst_first(large).items())[:WORST_SHOWN])),
        "small": table("10^4 items", by_feature(gpu, "small")),
        "cpu": "No run on OpenMP was found.\n",
    }
    if cpu := runs.get("omp"):
        tables["cpu"] = table(cpu[0].system, by_feature(cpu, "large"))
    (docs / "plots").mkdir(exist_ok=True)
    for feature, name in FEATURES.items():
        tables[feature] = table("Job", jobs_of(gpu, feature))
        write_plot(docs / "plots" / f"{feature}.svg", name, jobs_of(gpu, feature))
    page = docs / "performance.md"
    text = re.sub(
        r"(<!-- table (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{tables[found[2]]}\n{found[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
