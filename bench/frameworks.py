"""Times PyTorch and CuPy, where installed, on the jobs of the C++ benchmarks.

Usage: frameworks.py OUTPUT. Inputs have the same distributions as there, from another generator.
"""

import importlib
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

Job = tuple[str, Callable[[], object]]
ROWS = 1 << 26
WIDTHS = (3, 24, 255, 1024, 4099, 65537)
KEY_RANGES = {"24": (100, 365, 200), "47": (1000, 10**6, 86400), "96": (1 << 32,) * 3}


class Torch:
    name = "torch"

    def __init__(self, module: Any) -> None:
        self.xp = module
        self.wait = module.cuda.synchronize
        self.repeat = module.repeat_interleave

    def uniform(self, count: int) -> Any:
        return self.xp.rand(count, dtype=self.xp.float64, device="cuda")

    def convert(self, values: Any, dtype: str) -> Any:
        return values.to(getattr(self.xp, dtype))

    def sort_rows(self, keys: Any, columns: list[Any]) -> object:
        ordered, order = self.xp.sort(keys, stable=True)
        return ordered, [column[order] for column in columns]

    def lexsort(self, keys: list[Any]) -> object:
        """PyTorch has none, so this is its usual recipe: a stable sort for each key."""
        order = self.xp.argsort(keys[-1], stable=True)
        for key in reversed(keys[:-1]):
            order = order[self.xp.argsort(key[order], stable=True)]
        return order


class CuPy:
    name = "cupy"

    def __init__(self, module: Any) -> None:
        self.xp = module
        self.wait = module.cuda.runtime.deviceSynchronize
        self.repeat = module.repeat

    def uniform(self, count: int) -> Any:
        return self.xp.random.random(count)

    def convert(self, values: Any, dtype: str) -> Any:
        return values.astype(dtype)

    def sort_rows(self, keys: Any, columns: list[Any]) -> object:
        order = self.xp.argsort(keys)
        return keys[order], [column[order] for column in columns]

    def lexsort(self, keys: list[Any]) -> object:
        return self.xp.lexsort(self.xp.stack(keys[::-1]))


def jobs(library: Torch | CuPy) -> Iterator[Job]:
    def integers(count: int, span: int, least: int = 0) -> Any:
        return library.convert(library.uniform(count) * span + least, "int32")

    giant = integers(1 << 20, 0, 1)
    giant[1 << 19] = 1 << 28
    distributions = {
        "1..7": integers(1 << 26, 7, 1),
        "1..127": integers(1 << 22, 127, 1),
        "1..8191": integers(1 << 16, 8191, 1),
        "90% zeros": integers(1 << 26, 79, 1) * (integers(1 << 26, 10) == 0),
        "Pareto": library.convert((library.uniform(1 << 25) ** (-1 / 1.1)).clip(1, 1e7), "int32"),
        "one giant": giant,
    }
    for name, counts in distributions.items():
        yield f"expand/{name}", partial(library.repeat, integers(len(counts), 1 << 30), counts)

    for width in WIDTHS:
        rows = (1 << 28) // width
        matrix = library.convert(library.uniform(rows * width), "float32").reshape(rows, width)
        row = library.convert(library.uniform(width), "float32")
        yield f"broadcast_float/{width}", partial(library.xp.add, matrix, row)

    def key(span: int) -> Any:
        return integers(ROWS, span, -span // 2)

    for name in ("1 column", "3 columns", "8 columns", "16 columns"):
        columns = [key(1 << 32) for _ in range(int(name.split()[0]))]
        yield f"sort_2^26/{name}", partial(library.sort_rows, key(1 << 32), columns)
    for bits, spans in KEY_RANGES.items():
        yield f"sort_2^26/{bits}-bit keys", partial(library.lexsort, [key(span) for span in spans])


def milliseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    """The median of five runs after a warm-up."""
    times = []
    for _ in range(6):
        wait()
        start = time.perf_counter()
        call()
        wait()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main(output: Path) -> None:
    context = {}
    cases = []
    for kind in (Torch, CuPy):
        if importlib.util.find_spec(kind.name) is None:
            print(f"Skipping {kind.name}: it is not installed")
            continue
        library = kind(importlib.import_module(kind.name))
        context[kind.name] = library.xp.__version__
        for name, call in jobs(library):
            try:
                cases.append({"name": name, kind.name: milliseconds(call, library.wait)})
            except (TypeError, ValueError) as refusal:
                print(f"Skipping {name} in {kind.name}: {refusal}")
    output.write_text(json.dumps({"context": context, "benchmarks": cases}), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
