"""The rows that one run of the scoreboard wrote. Times are in milliseconds."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Row:
    system: str
    seed: int
    feature: str
    label: str
    times: dict[str, float]
    peers: dict[str, float]
    yardsticks: dict[str, float]
    facts: dict[str, float]

    def __post_init__(self) -> None:
        self.call, self.interface, self.type, self.shape, self.size = self.label.split("/")

    @property
    def job(self) -> str:
        """What was called, on which type."""
        through = {"eager": "`{}`", "nosync": "`nosync::{}`"}
        name = through.get(self.interface, f"`{self.interface}` of `{{}}`").format(self.call)
        return f"{name}, {self.type}"

    @property
    def floors(self) -> float:
        return self.times["ours"] / self.times["floor"]

    @property
    def built_floors(self) -> float | None:
        return self.times["built"] / self.times["built_floor"] if "built" in self.times else None

    @property
    def best_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def of_peer(self) -> float | None:
        return self.times["ours"] / min(self.peers.values()) if self.peers else None

    @property
    def gap(self) -> float:
        """Our time over the goal: half the best peer's, or the floor where that is nearer."""
        return self.times["ours"] / max(
            self.times["floor"], min(self.peers.values(), default=0) / 2
        )


def read_rows(file: Path) -> list[Row]:
    return [Row(**json.loads(line)) for line in file.read_text(encoding="utf-8").splitlines()]


def write_rows(file: Path, rows: list[Row]) -> None:
    file.write_text("".join(json.dumps(asdict(row)) + "\n" for row in rows), encoding="utf-8")
