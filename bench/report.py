"""Turns runs of the scoreboard into the full list, worst first, and into the manual's figures.

Usage: report.py RESULTS ROOT. RESULTS has a file PRESET.jsonl for each run, and gets scoreboard.md.
The README and docs/performance.md take `cuda` and, if it is there, `omp`. Their tables stand
between `<!-- table NAME -->` and `<!-- end -->`.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from page import HEADLINES, LOSSES, SMALL_JOBS, TABLES
from plots import write_plot
from results import Row, read_rows

FEATURES = {
    "Segments and expansion": {"segments", "reshape"},
    "Reductions and scans": {"fold"},
    "Matrices": {"matrix"},
    "Sorting": {"sort", "segment_sort"},
    "Wrap-around scan": {"wrap"},
}


def number(value: float) -> str:
    decimals = 0 if value >= 10 else 1 if value >= 3 else 2 if value >= 0.1 else 3
    return f"{value:.{decimals}f}"


def spread(values: Iterable[float | None]) -> str:
    found = sorted(value for value in values if value is not None)
    return " to ".join(dict.fromkeys(map(number, found[:1] + found[-1:])))


def table(head: list[str], lines: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in [head, ["---"] * len(head), *lines])


def peers_of(rows: list[Row]) -> str:
    return ", ".join(sorted({row.best_peer.split(",")[0] for row in rows if row.best_peer}))


def job_table(jobs: dict[str, list[Row]]) -> str:
    return table(
        ["Job", "Time, ms", "Floors", "Speed-up", "Over"],
        (
            [
                job,
                spread(row.times["ours"] for row in rows),
                spread(row.floors for row in rows),
                spread(row.speed_up for row in rows),
                peers_of(rows),
            ]
            for job, rows in jobs.items()
        ),
    )


def select(rows: list[Row], lines: dict[str, str]) -> dict[str, list[Row]]:
    """The large rows of each line. A line without any, as when its data is missing, is left out."""
    large = [row for row in rows if row.size == "large"]
    found = {job: [row for row in large if re.match(lines[job], row.label)] for job in lines}
    return {job: own for job, own in found.items() if own}


def other_sizes(gpu: list[Row], cpu: list[Row]) -> str:
    def of(rows: list[Row], features: set[str], size: str) -> list[Row]:
        own = [row for row in rows if row.feature in features and row.size == size]
        return [row for row in own if row.interface != "reduce"]

    return table(
        ["Feature", "10^4 items, ms", "Speed-up", "CPU, speed-up"],
        (
            [
                name,
                spread(row.times["ours"] for row in of(gpu, features, "small")),
                spread(row.speed_up for row in of(gpu, features, "small")),
                spread(row.speed_up for row in of(cpu, features, "large")),
            ]
            for name, features in FEATURES.items()
        ),
    )


def small_call_table(rows: list[Row]) -> str:
    calls: dict[str, list[str]] = {}
    for row in rows:
        if row.feature == "small calls":
            scans = row.times["ours"] / row.yardsticks["scan"]
            name = SMALL_JOBS.get(row.interface, f"`{row.call}`, {row.type}")
            calls.setdefault(name, []).extend([number(1000 * row.times["ours"]), number(scans)])
    return table(
        ["Call", "10^4 items, µs", "Scans", "10^6 items, µs", "Scans"],
        ([name, *figures] for name, figures in calls.items()),
    )


def graph_table(rows: list[Row]) -> str:
    small = {row.label: row for row in rows if row.feature == "jobs" and row.size == "small"}
    return table(
        ["Job", "Calls that wait, µs", "Graph, µs", "Speed-up", "Over"],
        (
            [
                f"`{row.call}`, {row.shape}",
                number(1000 * small[label.replace("/graph/", "/job/")].times["ours"]),
                number(1000 * row.times["ours"]),
                spread([row.speed_up]),
                peers_of([row]),
            ]
            for label, row in small.items()
            if row.interface == "graph"
        ),
    )


def loss_table(rows: list[Row]) -> str:
    losses = select(rows, {job: labels for job, (labels, _) in LOSSES.items()})
    return table(
        ["Job", "Speed-up", "Over", "Why"],
        (
            [job, spread(row.speed_up for row in own), peers_of(own), LOSSES[job][1]]
            for job, own in losses.items()
        ),
    )


def fill(page: Path, tables: dict[str, str]) -> None:
    text = re.sub(
        r"(<!-- table (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{tables[found[2]]}{found[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


def main(results: Path, root: Path) -> None:
    runs = {file.stem: read_rows(file) for file in sorted(results.glob("*.jsonl"))}
    with (results / "scoreboard.md").open("w", encoding="utf-8") as listing:
        for rows in runs.values():
            ranked = sorted(rows, key=lambda row: -row.gap)
            lines = job_table({f"{number(row.gap)}: {row.label}": [row] for row in ranked})
            listing.write(f"# {rows[0].system}, seed {rows[0].seed}\n\n{lines}\n")
    if "cuda" not in runs:
        print(f"Wrote {results}/scoreboard.md. The manual needs a run on a GPU: ./run bench cuda")
        return

    gpu, cpu = runs["cuda"], runs.get("omp", [])
    host = ""
    if cpu:
        host = f" The CPU is its host: {cpu[0].system.split(',')[0]}, with seed {cpu[0].seed}."
    tables = {
        "setup": f"Measured on one {gpu[0].system}, with seed {gpu[0].seed}.{host}\n",
        "headlines": job_table(select(gpu, HEADLINES)),
        "others": other_sizes(gpu, cpu),
        "small": small_call_table(gpu),
        "graphs": graph_table(gpu),
        "losses": loss_table(gpu),
    }
    for name, lines_shown in TABLES.items():
        jobs = select(gpu, lines_shown)
        tables[name] = job_table(jobs)
        write_plot(root / "docs" / "plots" / f"{name}.svg", jobs)
    fill(root / "README.md", tables)
    fill(root / "docs" / "performance.md", tables)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
