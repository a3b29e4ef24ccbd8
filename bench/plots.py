"""The plots of docs/performance.md: each job's time in floors, beside its best peer's."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import LogLocator, NullFormatter
from results import Row

OURS = "#0b7a3e"
PEER = "#999999"


def write_plot(file: Path, jobs: dict[str, list[Row]]) -> None:
    """One line for each job, with a mark for each of its shapes."""
    # Text stays text, and the same results give the same bytes.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "thrust_ext", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 0.9 + 0.3 * len(jobs)))
    rows = [(place, row) for place, each in enumerate(jobs.values()) for row in each]
    peers = [(row.floors * row.speed_up, place + 0.17) for place, row in rows if row.speed_up]
    axes.axvline(1, color="black", linestyle="--", linewidth=1, label="memory floor")
    axes.plot(*zip(*peers, strict=True), "x", color=PEER, markersize=4, label="best peer")
    ours = [(row.floors, place) for place, row in rows]
    axes.plot(*zip(*ours, strict=True), "o", color=OURS, markersize=4, label="thrust_ext")
    axes.set_yticks(range(len(jobs)), list(jobs))
    axes.set(
        xlabel="time in memory floors; lower is better", xscale="log", ylim=(len(jobs) - 0.4, -0.6)
    )
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if axes.get_xlim()[1] < 300 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    figure.legend(loc="lower center", ncols=3, frameon=False)
    figure.tight_layout(rect=(0, 0.25 / figure.get_figheight(), 1, 1))
    figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)
    plt.close(figure)
