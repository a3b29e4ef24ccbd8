"""The JSON files that one run of the benchmarks wrote."""

import json
from collections import defaultdict
from pathlib import Path

Case = dict[str, float]


class Run:
    """Cases by group and name, each with its times in milliseconds and its other counters."""

    def __init__(self, folder: Path) -> None:
        self.context: dict[str, str] = {}
        self.groups: dict[str, dict[str, Case]] = defaultdict(dict)
        # Sorted so that the frameworks' times are added to cases that are already in order.
        for file in sorted(folder.glob("*.json"), key=lambda file: file.stem == "frameworks"):
            content = json.loads(file.read_text(encoding="utf-8"))
            self.context.update(content["context"])
            for entry in content["benchmarks"]:
                # Where a case is repeated, its medians follow the single runs and replace them.
                statistic = entry.get("aggregate_name", "median")
                if statistic == "median" and not entry.get("error_occurred"):
                    group, name = entry["name"].split("/")[:2]
                    counters = {k: v for k, v in entry.items() if isinstance(v, float)}
                    self.groups[group].setdefault(name, {}).update(counters)

    def sorts_by_size(self, job: str) -> dict[str, Case]:
        return {
            group.removeprefix("sort_"): cases[job]
            for group, cases in self.groups.items()
            if group.startswith("sort_") and job in cases
        }


def best_stock(case: Case) -> float:
    """The time of the faster stock sort."""
    return min(case[recipe] for recipe in ("zipped", "gathers") if recipe in case)
