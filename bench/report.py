"""Turns runs of the scoreboard into the full list, worst first, and into the manual's figures.

Usage: report.py RESULTS ROOT. RESULTS has a file PRESET.jsonl for each run, and gets scoreboard.md.
The README and docs/performance.md take `cuda` and, if it is there, `omp`. Their tables stand
between `<!-- table NAME -->` and `<!-- end -->`.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from page import HEADLINES, LOSSES, SMALL_JOBS, TABLES
from plots import write_plot
from results import Row, read_rows

FEATURES = {
    "Segments and expansion": {"segments", "reshape"},
    "Reductions and scans": {"fold"},
    "Matrices": {"matrix"},
    "Sorting": {"sort", "segment_sort", "select"},
    "Wrap-around scan": {"wrap"},
}


def number(value: float) -> str:
    decimals = 0 if value >= 10 else 1 if value >= 3 else 2 if value >= 0.1 else 3
    return f"{value:.{decimals}f}"


def figure(value: float | None) -> str:
    return "" if value is None else number(value)


def table(head: list[str], lines: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in [head, ["---"] * len(head), *lines])


def standing(row: Row) -> float:
    """Higher is better: the speed-up or, for a row that has no peer, its share of the floor."""
    return row.speed_up or 1 / row.floors


def scans(row: Row) -> float:
    return row.times["ours"] / row.yardsticks["scan"]


def cases(rows: list[Row], rank: Callable[[Row], float] = standing) -> dict[str, Row]:
    """The median row and the worst, by their names."""
    ranked = sorted(rows, key=rank)
    if len(rows) == 1:
        return {"": rows[0]}
    return {"best" if len(rows) == 2 else "typical": ranked[len(rows) // 2], "worst": ranked[0]}


def case_lines(
    jobs: dict[str, list[Row]],
    cells: Callable[[Row], list[str]],
    rank: Callable[[Row], float] = standing,
) -> Iterator[list[str]]:
    for job, rows in jobs.items():
        names_types = len({row.type for row in rows}) > 1
        for case, row in cases(rows, rank).items():
            shape = f"{row.type}, {row.shape}" if names_types else row.shape
            title = "" if case == "worst" else job
            yield [title, f"{case}: {shape}" if case else shape, *cells(row)]


def beside_peer(row: Row) -> list[str]:
    return [figure(row.speed_up), row.best_peer or ""]


def job_table(jobs: dict[str, list[Row]]) -> str:
    return table(
        ["Job", "Shape", "Time, ms", "Floors", "Speed-up", "Over"],
        case_lines(
            jobs, lambda row: [number(row.times["ours"]), number(row.floors), *beside_peer(row)]
        ),
    )


def wrap_table(jobs: dict[str, list[Row]]) -> str:
    def cells(row: Row) -> list[str]:
        ours = row.times["ours"]
        others = [row.peers.get(name) for name in ("loop", "pointer doubling")]
        in_scans = scans(row) if "scan" in row.yardsticks else None
        return [number(ours), figure(in_scans), *(figure(time and time / ours) for time in others)]

    return table(
        ["Job", "Items", "Time, ms", "Scans", "Speed-up over the loop", "Over pointer doubling"],
        case_lines(jobs, cells, lambda row: -row.floors),
    )


def select_table(jobs: dict[str, list[Row]]) -> str:
    def cells(row: Row) -> list[str]:
        ours = row.times["ours"]
        sort = row.yardsticks["argsort_segments"]
        return [number(ours), number(row.floors), number(sort / ours), figure(row.speed_up)]

    return table(
        [
            "Job",
            "Shape and keys",
            "Time, ms",
            "Reads",
            "Speed-up over our sort",
            "Over `torch.topk`",
        ],
        case_lines(jobs, cells, lambda row: -row.floors),
    )


def select(rows: list[Row], lines: dict[str, str]) -> dict[str, list[Row]]:
    """The large rows of each line. A line without any, as when its data is missing, is left out."""
    large = [row for row in rows if row.size == "large"]
    found = {job: [row for row in large if re.match(lines[job], row.label)] for job in lines}
    return {job: own for job, own in found.items() if own}


def feature_table(rows: list[Row], size: str) -> str:
    """Leaves out `thrust::reduce` of an iterator, whose loop a compiler can turn into a product."""
    lines = []
    for name, features in FEATURES.items():
        own = [row for row in rows if row.feature in features and row.size == size]
        own = [row for row in own if row.peers and row.interface != "reduce"]
        for case, row in cases(own).items() if own else ():
            call = f"{case}: `{row.call}`, {row.type}, {row.shape}"
            title = "" if case == "worst" else name
            lines.append([title, call, number(row.times["ours"]), *beside_peer(row)])
    return table(["Feature", "Call", "Time, ms", "Speed-up", "Over"], lines)


def goal_table(rows: list[Row]) -> str:
    def shares(size: str) -> list[str]:
        own = [row for row in rows if row.size == size and row.speed_up]
        meet = sum(standing(row) >= 2 or row.floors <= 1.2 for row in own)
        lose = sum(standing(row) < 1 for row in own)
        return [str(len(own)), f"{meet / len(own):.0%}", f"{lose / len(own):.0%}"]

    sizes = {"small": "10^4 items", "medium": "10^6 items", "large": "Large"}
    return table(
        ["Size", "Rows with a peer", "Meet the goal", "Lose"],
        ([name, *shares(size)] for size, name in sizes.items()),
    )


def small_call_table(rows: list[Row]) -> str:
    calls: dict[str, list[str]] = {}
    for row in rows:
        if row.feature == "small calls":
            name = SMALL_JOBS.get(row.interface, f"`{row.call}`, {row.type}")
            calls.setdefault(name, []).extend(
                [number(1000 * row.times["ours"]), number(scans(row))]
            )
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
                *beside_peer(row),
            ]
            for label, row in small.items()
            if row.interface == "graph"
        ),
    )


def loss_table(rows: list[Row]) -> str:
    losses = select(rows, {job: labels for job, (labels, _) in LOSSES.items()})
    worst = {job: min(own, key=standing) for job, own in losses.items()}
    return table(
        ["Job", "Worst shape", "Speed-up", "Over", "Why"],
        (
            [job, f"{row.type}, {row.shape}", *beside_peer(row), LOSSES[job][1]]
            for job, row in worst.items()
        ),
    )


def with_loop_only(rows: list[Row]) -> list[Row]:
    """Pointer doubling is our own stand-in for a peer, so the headlines compare with the loop."""
    return [
        replace(row, peers={"a loop on the host": row.peers["loop"]})
        if "pointer doubling" in row.peers
        else row
        for row in rows
    ]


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
        "headlines": job_table(select(with_loop_only(gpu), HEADLINES)),
        "features": feature_table(gpu, "small"),
        "cpu": feature_table(cpu, "large"),
        "goal": goal_table(gpu),
        "small": small_call_table(gpu),
        "graphs": graph_table(gpu),
        "losses": loss_table(gpu),
    }
    for name, lines_shown in TABLES.items():
        jobs = select(gpu, lines_shown)
        tables[name] = {"wrap": wrap_table, "select": select_table}.get(name, job_table)(jobs)
        write_plot(root / "docs" / "plots" / f"{name}.svg", jobs)
    fill(root / "README.md", tables)
    fill(root / "docs" / "performance.md", tables)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
