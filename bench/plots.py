"""The plots of docs/performance.md. Each shows the memory limit as a dashed line."""

from collections.abc import Iterable
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import Case, Run

OURS = "#0b7a3e"
OTHERS = ("#4477aa", "#ee7733", "#aa3377", "#999933", "#888888")
RATE = "billion items per second"


def rate(case: Case, counter: str) -> float:
    return case["items"] / case[counter] / 1e6


def line(
    axes: Axes, cases: Iterable[Case], x: str, counter: str, label: str, color: str = "black"
) -> None:
    """Throughput against the counter `x`. A black line is a limit."""
    points = sorted((case[x], rate(case, counter)) for case in cases if counter in case)
    if points:
        style = "--" if color == "black" else "o-"
        axes.plot(*zip(*points, strict=True), style, label=label, color=color, markersize=3)


def finish(axes: Axes, title: str, x_label: str, log_rate: bool = True) -> None:
    axes.set(title=title, xlabel=x_label, ylabel=RATE, xscale="log")
    if log_rate:
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=0)
    axes.grid(alpha=0.25)
    axes.legend(fontsize=8)


def by_distribution(run: Run) -> Figure:
    figure, axes = plt.subplots(figsize=(9, 3.8))
    cases = run.groups["expand"]
    labels = {
        "ours": "thrust_ext::expand",
        "batched": "cub::DeviceCopy::Batched",
        "scatter": "Thrust, scatter and scan",
        "search": "Thrust, search",
        "torch": "PyTorch",
        "cupy": "CuPy",
    }
    shown = [counter for counter in labels if all(counter in case for case in cases.values())]
    width = 0.84 / len(shown)
    for k, (counter, color) in enumerate(zip(shown, (OURS, *OTHERS), strict=False)):
        places = [i - 0.42 + (k + 0.5) * width for i in range(len(cases))]
        rates = [rate(case, counter) for case in cases.values()]
        axes.bar(places, rates, width, label=labels[counter], color=color)
    for i, case in enumerate(cases.values()):
        label = "memory limit" if i == 0 else None
        axes.hlines(rate(case, "floor"), i - 0.42, i + 0.42, "black", "dashed", label=label or "")
    axes.set_xticks(range(len(cases)), list(cases))
    title = f"Expanding to 2^28 int32, {run.context['hardware']}"
    axes.set(title=title, xlabel="counts", ylabel=RATE)
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def by_size(run: Run) -> Figure:
    figure, grid = plt.subplots(2, 2, figsize=(9, 6.5))
    expand, wrap, broadcast, sort = grid.flat
    panels = (
        (expand, "expand, counts 1..7", run.groups["expand_size"], "floor", "batched", "CUB"),
        (wrap, "wrap_scan", run.groups["wrap_size_20"], "scan", "doubling", "pointer doubling"),
        (broadcast, "transform_with_row", run.groups["broadcast_size"], "memcpy", "iterator", ""),
        (
            sort,
            "soa_sort_by_key, 8 columns",
            run.sorts_by_size("8 columns"),
            "floor",
            "gathers",
            "",
        ),
    )
    limits = {"scan": "plain scan", "memcpy": "cudaMemcpy", "floor": "memory limit"}
    names = {"iterator": "thrust::transform and our iterator", "gathers": "Thrust, with gathers"}
    for axes, _, cases, limit, other, label in panels:
        line(axes, cases.values(), "items", "ours", "thrust_ext", OURS)
        line(axes, cases.values(), "items", other, label or names[other], OTHERS[0])
        line(axes, cases.values(), "items", limit, limits[limit])
    long_segments = run.groups["wrap_size_500"].values()
    line(wrap, long_segments, "items", "ours", "thrust_ext, long segments", OTHERS[1])
    line(wrap, run.groups["wrap_size_20"].values(), "items", "loop", "host loop", OTHERS[4])
    for axes, title, *_ in panels:
        finish(axes, title, "items")
    return figure


def by_segment_length(run: Run) -> Figure:
    figure, axes = plt.subplots(figsize=(9, 4))
    random = run.groups["wrap_random"].values()
    serial = (case for name, case in run.groups["wrap_serial"].items() if "`float`, length" in name)
    floats = [*run.groups["wrap_float"].values(), *serial]
    line(axes, random, "length", "ours", "int32, random", OURS)
    line(axes, run.groups["wrap_constant"].values(), "length", "ours", "int32, constant", OTHERS[3])
    line(axes, floats, "length", "ours", "float", OTHERS[1])
    line(axes, random, "length", "doubling", "pointer doubling in Thrust", OTHERS[0])
    line(axes, random, "length", "loop", "host loop", OTHERS[4])
    line(axes, random, "length", "scan", "plain scan, the memory limit")
    finish(axes, "wrap_scan", "mean segment length")
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def by_row_width(run: Run) -> Figure:
    figure, grid = plt.subplots(1, 2, figsize=(9, 4.4))
    for axes, element in zip(grid, ("float", "uint8"), strict=True):
        group = run.groups[f"broadcast_{element}"]
        cases = [{**case, "width": float(width)} for width, case in group.items()]
        line(axes, cases, "width", "ours", "transform_with_row", OURS)
        others = ("transform_with_column", "thrust::transform and our iterator", "PyTorch", "CuPy")
        counters = ("column", "iterator", "torch", "cupy")
        for counter, label, color in zip(counters, others, OTHERS, strict=False):
            line(axes, cases, "width", counter, label, color)
        line(axes, cases, "width", "memcpy", "cudaMemcpy")
        finish(axes, f"Broadcast add over 1 GiB of {element}", "row width", log_rate=False)
        axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    return figure


def write_plots(run: Run, folder: Path, extension: str = "svg") -> None:
    # Text stays text, and the same results give the same bytes.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "thrust_ext"})
    folder.mkdir(exist_ok=True)
    for plot in (by_distribution, by_size, by_segment_length, by_row_width):
        figure = plot(run)
        figure.tight_layout()
        figure.savefig(folder / f"{plot.__name__}.{extension}", metadata={"Date": None})
