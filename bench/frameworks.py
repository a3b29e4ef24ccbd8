"""Adds the times of PyTorch and CuPy, where installed, to the rows of a run on a GPU.

Usage: frameworks.py RESULTS_FILE. Inputs have the rows' sizes and distributions, from another
generator. Each framework is told all that our call is told, and uses its own warm allocator.
"""

import importlib
import importlib.util
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from results import Row, read_rows, write_rows
from torch_jobs import Call, TorchJobs

TYPES = {"uint8", "int16", "int32", "int64", "float16", "float32", "float64"}
KEY_RANGES = {
    "24 bits": (100, 365, 200),
    "47 bits": (1000, 10**6, 86400),
    "96 bits": (1 << 32,) * 3,
}


class Framework:
    """Makes the inputs of a row, and the calls that the two frameworks spell alike."""

    def __init__(self, module: Any, row: Row) -> None:
        self.xp = module
        self.row = row
        self.dtype = row.type.split(",")[0]
        self.facts = {name: int(value) for name, value in row.facts.items()}

    def uniform(self, count: int) -> Any:
        raise NotImplementedError

    def convert(self, values: Any, dtype: str) -> Any:
        raise NotImplementedError

    def own_job(self) -> Call | None:
        raise NotImplementedError

    def numbers(self, count: int, span: int = 100, dtype: str = "", least: int = 0) -> Any:
        return self.convert(self.uniform(count) * span + least, dtype or self.dtype)

    def matrix(self) -> Any:
        return self.numbers(self.facts["items"]).reshape(-1, self.facts["columns"])

    def counts(self) -> Any:
        segments = self.facts["segments"]
        total = self.facts["items"] // self.facts.get("columns", 1)
        kind = self.row.shape.split(",")[0]
        if kind == "Pareto":
            return self.convert((self.uniform(segments) ** (-1 / 1.1)).clip(1, total / 25), "int64")
        if kind == "one giant":
            counts = self.numbers(segments, 0, "int64", 1)
            counts[segments // 2] = total - segments + 1
            return counts
        if kind == "90% zeros":
            return self.numbers(segments, 99, "int64", 1) * (self.uniform(segments) < 0.1)
        return self.numbers(segments, int(kind.removeprefix("1..")), "int64", 1)

    def key(self, span: int) -> Any:
        return self.numbers(self.facts["items"], span, "int32", -span // 2)

    def job(self) -> Call | None:
        """The call that does the row's job, if the framework has one."""
        name = self.row.call

        if self.row.feature in {"small calls", "composed", "reshape"}:
            return None
        if self.row.feature == "jobs" or (name == "argsort" and self.row.shape in KEY_RANGES):
            return self.own_job()
        if self.dtype not in TYPES or self.row.interface == "reduce":
            return None
        adds = self.row.interface in ("eager", "transform") and "," not in self.row.type
        if adds and name in ("transform_with_row", "make_row_broadcast_iterator"):
            matrix, row = self.matrix(), self.numbers(self.facts["columns"])
            return lambda: matrix + row
        if adds and name in ("transform_with_column", "make_column_broadcast_iterator"):
            matrix, column = self.matrix(), self.numbers(self.facts["rows"])[:, None]
            return lambda: matrix + column
        if self.row.interface == "transform":
            return None
        if name in ("reduce_rows", "reduce_columns"):
            matrix = self.matrix()
            return lambda: matrix.sum(1 if name == "reduce_rows" else 0)
        if name == "make_row_gather_iterator":
            matrix = self.matrix()
            rows = self.numbers(len(matrix), len(matrix), "int64")
            return lambda: matrix[rows]
        if name == "make_cycle_iterator":
            row = self.numbers(self.facts["columns"])
            return lambda: self.xp.tile(row, (self.facts["rows"],))
        if name == "soa_permute":
            columns = [self.key(1 << 32) for _ in range(self.facts["columns"])]
            rows = self.numbers(self.facts["items"], self.facts["items"], "int64")
            return lambda: [column[rows] for column in columns]
        return self.own_job()

    def sort_input(self) -> tuple[Any, list[Any]]:
        span = 1 << self.facts["bits"]
        keys = self.convert((self.uniform(self.facts["items"]) - 0.5) * float(span), self.dtype)
        return keys, [self.key(1 << 32) for _ in range(self.facts["columns"])]


class PyTorch(Framework):
    def uniform(self, count: int) -> Any:
        return self.xp.rand(count, dtype=self.xp.float64, device="cuda")

    def convert(self, values: Any, dtype: str) -> Any:
        return values.to(getattr(self.xp, dtype))

    def own_job(self) -> Call | None:
        torch, name = self.xp, self.row.call
        if self.row.feature == "jobs":
            job: Call = getattr(TorchJobs(torch, self.row), name)()
            return job
        if name in ("expand", "make_expand_iterator"):
            counts, values = self.counts(), self.numbers(self.facts["segments"])
            total = int(counts.sum())
            return lambda: torch.repeat_interleave(values, counts, output_size=total)
        if name == "make_repeat_iterator":
            values = self.numbers(self.facts["rows"])
            return lambda: torch.repeat_interleave(values, self.facts["columns"])
        if name == "make_transpose_iterator":
            matrix = self.numbers(self.facts["items"]).reshape(self.facts["columns"], -1)
            return lambda: matrix.T.contiguous()
        if name == "segments_from_keys":
            keys = torch.repeat_interleave(self.numbers(self.facts["segments"]), self.counts())
            return lambda: torch.unique_consecutive(keys, return_counts=True)
        if name in ("reduce_segments", "reduce_row_segments") and self.dtype.startswith("float"):
            return self.segment_sums()
        if name == "top_k_segments" and self.row.feature == "select" and "columns" in self.facts:
            scores = torch.randn(self.facts["segments"], self.facts["columns"], device="cuda")
            return lambda: torch.topk(scores, self.facts["k"])
        if name in ("sort_segments_by_key", "top_k_segments") and "columns" in self.facts:
            keys = self.key(1 << 32).reshape(-1, self.facts["columns"])
            if name == "top_k_segments":
                return lambda: torch.topk(keys, self.facts["k"])
            return lambda: torch.sort(keys, stable=True)
        if name == "soa_sort_by_key":
            keys, columns = self.sort_input()
            return lambda: self.sort_rows(keys, columns)
        if name == "argsort":
            columns = [self.key(span) for span in KEY_RANGES[self.row.shape]]
            return lambda: self.lexsort(columns)
        return None

    def segment_sums(self) -> Call:
        torch, counts = self.xp, self.counts()
        total = int(counts.sum())
        items = self.numbers(total * self.facts.get("columns", 1))
        items = items.reshape(total, -1) if "columns" in self.facts else items
        if "gathered" in self.row.type:
            rows = self.numbers(total, total, "int64")
            bag = torch.nn.functional.embedding_bag
            return lambda: bag(rows, items, counts.cumsum(0) - counts, mode="sum")
        return lambda: torch.segment_reduce(items, "sum", lengths=counts, unsafe=True)

    def sort_rows(self, keys: Any, columns: list[Any]) -> object:
        ordered, order = self.xp.sort(keys, stable=True)
        return ordered, [column[order] for column in columns]

    def lexsort(self, keys: list[Any]) -> object:
        """PyTorch has none, so this is its usual recipe: a stable sort for each key."""
        order = self.xp.argsort(keys[-1], stable=True)
        for key in reversed(keys[:-1]):
            order = order[self.xp.argsort(key[order], stable=True)]
        return order


class CuPy(Framework):
    def uniform(self, count: int) -> Any:
        return self.xp.random.random(count)

    def convert(self, values: Any, dtype: str) -> Any:
        return values.astype(dtype)

    def own_job(self) -> Call | None:
        cupy, name = self.xp, self.row.call
        if name == "expand":
            counts, values = self.counts(), self.numbers(self.facts["segments"])
            return lambda: cupy.repeat(values, counts)
        if name == "make_transpose_iterator":
            matrix = self.numbers(self.facts["items"]).reshape(self.facts["columns"], -1)
            return lambda: cupy.ascontiguousarray(matrix.T)
        if name == "soa_sort_by_key":
            keys, columns = self.sort_input()
            return lambda: self.sort_rows(keys, columns)
        if name == "argsort":
            columns = [self.key(span) for span in KEY_RANGES[self.row.shape]]
            return lambda: cupy.lexsort(cupy.stack(columns[::-1]))
        return None

    def sort_rows(self, keys: Any, columns: list[Any]) -> object:
        order = self.xp.argsort(keys)
        return keys[order], [column[order] for column in columns]


def milliseconds(call: Call, wait: Call) -> float:
    """The median of five runs after a warm-up, or one run if that takes over 20 ms."""
    times: list[float] = []
    while len(times) < (2 if times[1:] and times[1] > 20 else 6):
        wait()
        start = time.perf_counter()
        call()
        wait()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main(file: Path) -> None:
    rows = read_rows(file)
    for kind in (PyTorch, CuPy):
        package = "torch" if kind is PyTorch else "cupy"
        if importlib.util.find_spec(package) is None:
            print(f"Skipping {kind.__name__}: it is not installed")
            continue
        module = importlib.import_module(package)
        wait = module.cuda.synchronize if kind is PyTorch else module.cuda.runtime.deviceSynchronize
        for row in rows:
            row.system += f", {kind.__name__} {module.__version__.split('+')[0]}"
            try:
                if call := kind(module, row).job():
                    row.peers[kind.__name__] = milliseconds(call, wait)
            except (TypeError, ValueError, RuntimeError) as refusal:
                print(f"Skipping {row.label} in {kind.__name__}: {refusal}")
        if kind is PyTorch:
            module.cuda.empty_cache()
    write_rows(file, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
