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
    def floors(self) -> float:
        return self.times["ours"] / self.times["floor"]

    @property
    def best_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__, default=None)

    @property
    def speed_up(self) -> float | None:
        return min(self.peers.values()) / self.times["ours"] if self.peers else None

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
