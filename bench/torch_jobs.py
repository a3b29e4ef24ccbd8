"""The whole jobs of jobs.cu in PyTorch, on the same real data."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from results import Row

Call = Callable[[], object]
BUDGET = 65536


def real_column(name: str, index: int) -> list[float]:
    text = (Path(os.environ.get("THRUST_EXT_DATA_DIR", ".")) / name).read_text(encoding="utf-8")
    return [float(line.split()[index]) for line in text.splitlines()]


class TorchJobs:
    """Each job's method makes its inputs, and returns the call to time."""

    def __init__(self, torch: Any, row: Row) -> None:
        self.torch = torch
        self.facts = {name: int(value) for name, value in row.facts.items()}

    def random(self, *shape: int) -> Any:
        return self.torch.rand(*shape, device="cuda")

    def numbers(self, count: int) -> Any:
        return self.torch.arange(count, device="cuda")

    def repeated(self, column: list[float], count: int, step: float = 0) -> Any:
        places = self.numbers(count)
        once = self.torch.tensor(column, device="cuda")
        return once[places % len(column)] + places // len(column) * step

    def experts(self) -> Call:
        torch, k, experts = self.torch, self.facts["k"], self.facts["experts"]
        tokens = self.random(self.facts["rows"], self.facts["columns"])
        scores = self.random(len(tokens), experts)

        def run() -> object:
            weights, chosen = scores.topk(k)
            order = chosen.flatten().argsort(stable=True)
            counts = torch.bincount(chosen.flatten(), minlength=experts)
            grouped = tokens.index_select(0, order // k)
            place = torch.empty_like(order).scatter_(0, order, self.numbers(len(order)))
            bag = torch.nn.functional.embedding_bag
            return counts, bag(place.view(-1, k), grouped, mode="sum", per_sample_weights=weights)

        return run

    def batching(self) -> Call:
        """PyTorch has no padded rule, so it is given the batches' widths for nothing."""
        torch = self.torch
        lengths = self.repeated(real_column("requests.txt", 0), self.facts["rows"]).long()
        row_widths: list[int] = []
        count = width = 0
        for length in lengths.tolist():
            if (count + 1) * max(width, length) > BUDGET:
                row_widths += [width] * count
                count = width = 0
            count, width = count + 1, max(width, length)
        widths = torch.tensor(row_widths + [width] * count, device="cuda", dtype=torch.int32)
        lengths = lengths.int()
        tokens = self.numbers(int(lengths.sum())).int()

        def run() -> object:
            offsets = lengths.cumsum(0, dtype=torch.int32) - lengths
            request = torch.repeat_interleave(lengths, output_size=len(tokens))
            flat = torch.arange(len(tokens), device="cuda", dtype=torch.int32)
            positions = flat - offsets.index_select(0, request)
            ends = widths.cumsum(0, dtype=torch.int32)
            places = (ends - widths).index_select(0, request) + positions
            padded = tokens.new_full((int(ends[-1]),), -1)
            padded[places] = tokens
            return positions, padded.index_select(0, places)

        return run

    def graph_layer(self) -> Call:
        torch, edges, k = self.torch, self.facts["rows"], self.facts["k"]
        ends = [real_column("email_edges.txt", index) for index in (0, 1)]
        step = int(max(map(max, ends))) + 1
        sources, targets = (self.repeated(each, edges, step).int() for each in ends)
        features = self.random(edges // len(ends[0]) * step, self.facts["columns"])
        scores = self.random(edges)

        def run() -> object:
            # Sorted by target and then by score, each vertex's best edges come first.
            order = scores.argsort(descending=True, stable=True)
            vertex, by_target = targets[order].sort(stable=True)
            order = order[by_target]
            offsets = torch.searchsorted(vertex, self.numbers(len(features) + 1).int())
            own = scores[order]
            weights = (own - own[offsets[vertex]]).exp()
            weights /= weights.new_zeros(len(features)).index_add_(0, vertex, weights)[vertex]
            out = torch.nn.functional.embedding_bag(
                sources[order], features, offsets[:-1].int(), mode="sum", per_sample_weights=weights
            )
            best = offsets[:-1, None] + self.numbers(k)
            return out, torch.where(best < offsets[1:, None], best, -1)

        return run

    def group_by(self) -> Call:
        torch = self.torch
        keys, values = (
            self.repeated(real_column("diamonds.txt", index), self.facts["rows"])
            for index in (0, 3)
        )

        def run() -> object:
            ordered, order = keys.sort()
            groups, counts = torch.unique_consecutive(ordered, return_counts=True)
            return groups, torch.segment_reduce(values[order], "mean", lengths=counts, unsafe=True)

        return run

    def join(self) -> Call:
        torch, prices = self.torch, real_column("diamonds.txt", 3)
        left, right = (
            self.repeated(prices[first::2], self.facts["rows"] // 2, 20000) for first in (0, 1)
        )

        def run() -> object:
            ordered, order = right.sort(stable=True)
            starts = torch.searchsorted(ordered, left)
            counts = torch.searchsorted(ordered, left, right=True) - starts
            left_rows = torch.repeat_interleave(counts)
            shifts = starts - (counts.cumsum(0) - counts)
            return left_rows, order[shifts[left_rows] + self.numbers(len(left_rows))]

        return run
