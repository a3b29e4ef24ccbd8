"""Rewrites the tables of docs/performance.md, and its plots, from benchmark results.

Usage: report.py RESULTS DOCS. RESULTS has a folder for each run: `cuda`, and optionally
`cuda-cccl-3.2` and any runs on CPU systems. A table stands between `<!-- table NAME -->` and
`<!-- end -->`. A figure that was not measured is left blank.
"""

import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from plots import write_plots
from results import Case, Run, best_stock

Column = Callable[[Case], str]


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def counter(name: str, scale: float = 1) -> Column:
    return lambda case: number(case[name] * scale)


def ratio(name: str, base: str) -> Column:
    return lambda case: number(case[name] / case[base]) + "×"


def against_stock(case: Case) -> str:
    return number(case["ours"] / best_stock(case)) + "×"


def cell(column: Column, case: Case) -> str:
    try:
        return column(case)
    except KeyError:
        return ""


def markdown(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(header)
    lines = [titles, ["---"] + ["--:"] * (len(titles) - 1), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def table(title: str, cases: dict[str, Case], columns: dict[str, Column]) -> str:
    rows = ([name, *(cell(c, case) for c in columns.values())] for name, case in cases.items())
    return markdown([title, *columns], rows)


def merged(run: Run, groups: dict[str, str]) -> dict[str, Case]:
    """The cases of several groups, each named by its group's pattern."""
    return {
        pattern.format(name): case
        for group, pattern in groups.items()
        for name, case in run.groups[group].items()
    }


def beside(cases: dict[str, Case], newer: dict[str, Case]) -> dict[str, Case]:
    """`cases`, with the counters of the run on CCCL 3.2 added as `new_...`."""
    return {
        name: case | {f"new_{key}": value for key, value in newer.get(name, {}).items()}
        for name, case in cases.items()
    }


OURS = {"Ours, ms": counter("ours")}
FRAMEWORKS = {"PyTorch": counter("torch"), "CuPy": counter("cupy")}
SCRATCH = {"Scratch, bytes an item": counter("scratch")}
WRAP_GROUPS = {
    "wrap_random": "0..9, {}",
    "wrap_constant": "all 3, {}",
    "wrap_zeros": "half zeros, {}",
    "wrap_requests": "requests, {}",
    "wrap_after": "`wrap_after`, {}",
    "wrap_max_items": "`max_items`, {}",
    "wrap_keys": "keys, {}",
    "wrap_negative": "{}, 100",
    "wrap_wide": "`int64_t`, 0..9, {}",
    "wrap_float": "`float`, length {}",
    "wrap_serial": "{}",
}


def segment_tables(gpu: Run, newer: Run) -> dict[str, str]:
    floor = {"Of the limit": ratio("ours", "floor")}
    recipes = {
        "`DeviceCopy::Batched`": counter("batched"),
        "Scatter and scan": counter("scatter"),
        "Search": counter("search"),
    }
    lazy = {
        "`reduce`, of a stored array": ratio("ours", "stored"),
        "`copy`, of `cudaMemset`": ratio("copy", "memset"),
        "The same, CCCL 3.2": ratio("new_copy", "new_memset"),
        "Building `segments`, ms": counter("build"),
        "Bytes a segment": counter("bytes"),
    }
    reductions = {
        "`DeviceSegmentedReduce`": counter("segmented"),
        "`reduce_by_key`": counter("by_key"),
    }
    return {
        "expand": table("Counts", gpu.groups["expand"], OURS | floor | recipes | FRAMEWORKS),
        "lazy": table("Counts", beside(gpu.groups["lazy"], newer.groups["lazy"]), lazy),
        "reduce": table("Counts", gpu.groups["reduce"], OURS | floor | reductions),
    }


def matrix_tables(gpu: Run, newer: Run) -> dict[str, str]:
    elements = {"float": "`float`", "half": "`__half`", "uint8": "`uint8_t`"}
    groups = {f"broadcast_{key}": name + ", {}" for key, name in elements.items()}
    broadcast = {
        "`transform_with_row`": ratio("ours", "memcpy"),
        "`transform_with_column`": ratio("column", "memcpy"),
        "Iterator": ratio("iterator", "memcpy"),
        "The same, CCCL 3.2": ratio("new_iterator", "new_memcpy"),
        "PyTorch": ratio("torch", "memcpy"),
        "CuPy": ratio("cupy", "memcpy"),
    }
    pitched = {
        "`cudaMemcpy2D`, ms": counter("memcpy"),
        "`thrust::copy`": ratio("ours", "memcpy"),
        "The same, CCCL 3.2": ratio("new_ours", "new_memcpy"),
    }
    cases = beside(merged(gpu, groups), merged(newer, groups))
    return {
        "broadcast": table("Element, width", cases, broadcast),
        "pitched": table("Width", beside(gpu.groups["pitched"], newer.groups["pitched"]), pitched),
    }


def sort_tables(gpu: Run) -> dict[str, str]:
    columns = {
        "Thrust, zipped": counter("zipped"),
        "Thrust, gathers": counter("gathers"),
        "Of the better": against_stock,
        "Of the limit": ratio("ours", "floor"),
    }
    jobs = gpu.groups["sort_2^26"]
    sizes = [f"2^{shift}" for shift in (10, 12, 14, 16, 18, 19, 20, 22)]
    small = ([job, *(against_stock(gpu.groups[f"sort_{n}"][job]) for n in sizes)] for job in jobs)
    return {
        "sort": table("Job", jobs, OURS | columns | FRAMEWORKS | SCRATCH),
        "small_sorts": markdown(["Job", *sizes], small),
    }


def scale_table(gpu: Run) -> str:
    series = {
        "`expand`": gpu.groups["expand_size"],
        "`wrap_scan`, short": gpu.groups["wrap_size_20"],
        "`wrap_scan`, long": gpu.groups["wrap_size_500"],
        "`transform_with_row`": gpu.groups["broadcast_size"],
        "`soa_sort_by_key`": gpu.sorts_by_size("1 column"),
        "`argsort`": gpu.sorts_by_size("24-bit keys"),
    }
    cases = {
        f"{name}, {size}": case
        for name, sizes in series.items()
        for size, case in sizes.items()
        if case["items"] > 1e7
    }
    columns: dict[str, Column] = {
        "Picoseconds an item": lambda case: number(case["ours"] / case["items"] * 1e9),
        "Without a policy": ratio("default", "ours"),
    }
    return table("Call, items", cases, columns | SCRATCH)


def cpu_table(runs: list[Run]) -> str:
    if not runs:
        return "No run on a CPU system was found.\n"
    runs = sorted(runs, key=lambda run: (run.context["system"], int(run.context["threads"])))
    groups = WRAP_GROUPS | {"sort_2^24": "sort, {}"}
    cases = [merged(run, groups) for run in runs]

    def relative(case: Case) -> str:
        return against_stock(case) if "zipped" in case else ratio("ours", "loop")(case)

    names = dict.fromkeys(name for each in cases for name in each)
    rows = [[name, *(cell(relative, each.get(name, {})) for each in cases)] for name in names]
    header = ["Job", *(f"{run.context['system']}, {run.context['threads']}" for run in runs)]
    return markdown(header, (row for row in rows if any(row[1:])))


def setup(gpu: Run) -> str:
    context = gpu.context
    versions = [context["compiler"], f"CCCL {context['cccl']}"]
    frameworks = {"torch": "PyTorch", "cupy": "CuPy"}
    versions += [f"{name} {context[key]}" for key, name in frameworks.items() if key in context]
    return f"Measured on one {context['hardware']} with {', '.join(versions)}.\n"


def main(results: Path, docs: Path) -> None:
    runs = {folder.name: Run(folder) for folder in results.glob("*/")}
    if "cuda" not in runs:
        sys.exit(f"{results} has no run on a GPU; start with: ./run bench cuda")
    gpu = runs["cuda"]
    newer = Run(results / "cuda-cccl-3.2")
    wrap = {
        "Mean length": counter("length"),
        **OURS,
        "Of a plain scan": ratio("ours", "scan"),
        "Pointer doubling": counter("doubling"),
        "Host loop": counter("loop"),
    }
    latency = {"Ours, µs": counter("ours", 1000), "Of `InclusiveSum`": ratio("ours", "scan")}
    tables = segment_tables(gpu, newer) | matrix_tables(gpu, newer) | sort_tables(gpu)
    tables |= {
        "setup": setup(gpu),
        "wrap": table("Items, threshold", merged(gpu, WRAP_GROUPS), wrap | SCRATCH),
        "scale": scale_table(gpu),
        "latency": table("Call", gpu.groups["latency"], latency),
        "cpu": cpu_table([run for run in runs.values() if "threads" in run.context]),
    }
    page = docs / "performance.md"
    text = re.sub(
        r"(<!-- table (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{tables[found[2]]}\n{found[3]}",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")
    write_plots(gpu, docs / "plots")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
