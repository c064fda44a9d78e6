"""What one run of the user's command left in its folder."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    folder: Path
    pid: int = 0
    span: tuple[float, float] = (0, 0)  # When it began and ended, by the clock.
    replays: "Run | None" = None

    def lines(self, name: str) -> Iterator[Any]:
        """Of JSON. A process that was ended may have left half of its last."""
        if (self.folder / name).exists():
            with (self.folder / name).open() as file:
                yield from (json.loads(line) for line in file if line.endswith("\n"))

    def notes(self, kind: str) -> list[dict[str, Any]]:
        return [note for note in self.lines("notes") if note["kind"] == kind]

    @property
    def tensorflow(self) -> dict[str, Any]:
        """How it was set up. Empty if no op ran."""
        return next(iter(self.notes("tensorflow")), {})

    @property
    def readings(self) -> list[Path]:
        """Of its clocks: a file for each process."""
        return [path for path in sorted(self.folder.glob("readings-*")) if path.stat().st_size]
