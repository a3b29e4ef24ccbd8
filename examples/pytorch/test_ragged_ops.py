"""Builds ragged_ops.cu, compares its operators with PyTorch's own, and prints both times.

Exits with 4, which counts as skipped, without PyTorch or a GPU.
"""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Call = Callable[[], Any]


def load_operators(torch: Any) -> Any:
    importlib.import_module("torch.utils.cpp_extension").load(
        name="ragged_ops",
        sources=[str(HERE / "ragged_ops.cu")],
        extra_include_paths=[str(HERE.parent.parent)],
        is_python_module=False,
    )
    return torch.ops.ragged_ops


def milliseconds(torch: Any, call: Call) -> float:
    times = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def compare(torch: Any, ops: Any, dtype: Any) -> None:
    counts = torch.randint(0, 20, (1_000_000,), device="cuda")
    total = int(counts.sum())
    values = torch.randn(len(counts), device="cuda", dtype=dtype)
    # Sums of these are exact in every type, whatever the order.
    items = torch.randint(-4, 5, (total,), device="cuda").to(dtype)
    scores = torch.randn(64, 128256, device="cuda", dtype=dtype)

    def top_columns() -> Any:
        return scores.sort(descending=True, stable=True).indices[:, :50]

    def repeated() -> Any:
        return values.repeat_interleave(counts, output_size=total)

    def sums() -> Any:
        return torch.segment_reduce(items, "sum", lengths=counts, unsafe=True)

    # Ours, PyTorch's, and the expected result: torch.topk leaves the order of ties open.
    jobs: dict[str, tuple[Call, Call, Call]] = {
        "repeat": (lambda: ops.repeat(values, counts, total), repeated, repeated),
        "segment_sum": (lambda: ops.segment_sum(items, counts), sums, sums),
        "top_k": (lambda: ops.top_k(scores, 50), lambda: scores.topk(50), top_columns),
    }
    for name, (ours, theirs, expected) in jobs.items():
        assert torch.equal(ours(), expected()), name
        times = [milliseconds(torch, call) for call in (ours, theirs)]
        print(f"{name} of {dtype}: {times[0]:.3f} ms; PyTorch {times[1]:.3f} ms")

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            captured = ours()
        for tensor in (counts, values, items, scores):
            tensor.copy_(tensor.flip(0))
        graph.replay()
        assert torch.equal(captured, expected()), f"{name} in a graph"


def check_edges(torch: Any, ops: Any) -> None:
    values = torch.arange(6.0, device="cuda")[::2]
    counts = torch.tensor([2, 0, 1], device="cuda")
    assert ops.repeat(values, counts, 3).tolist() == [0, 0, 4]
    assert ops.segment_sum(values, counts).tolist() == [2, 0, 4]
    assert ops.repeat(values[:0], counts[:0], 0).tolist() == []
    for bad in (counts + 1, counts - 1, counts.cpu(), counts.float()):
        try:
            ops.segment_sum(values, bad)
        except RuntimeError:
            continue
        raise AssertionError(f"the counts {bad} were not refused")


def main() -> int:
    if importlib.util.find_spec("torch") is None:
        print("Skipped: PyTorch is not installed")
        return 4
    torch = importlib.import_module("torch")
    if not torch.cuda.is_available():
        print("Skipped: PyTorch finds no GPU")
        return 4

    ops = load_operators(torch)
    torch.manual_seed(1)
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        compare(torch, ops, dtype)
    with torch.cuda.stream(torch.cuda.Stream()):
        check_edges(torch, ops)
    return 0


if __name__ == "__main__":
    sys.exit(main())
