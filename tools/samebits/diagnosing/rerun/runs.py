"""Runs the user's command once, under the watcher."""

import itertools
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from samebits.base import process
from samebits.base.errors import InputError, ToolError

_INSIDE = Path(__file__).with_name("inside")
_SCHEDULE = "SAMEBITS_SIMULATOR_SEED"
_SHOWN_LINES = 25


class ProgramError(ToolError):
    """The user's program failed."""


@dataclass(frozen=True)
class Watch:
    close: bool = False  # Inside functions too, which changes how they are optimized.
    steps: int | None = None
    focus: tuple[str, str] | None = None  # The op and line whose tensors are kept.
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    folder: Path

    def lines(self, name: str) -> Iterator[Any]:
        """Of JSON. A process that was ended may have left half of its last."""
        if (self.folder / name).exists():
            with (self.folder / name).open() as file:
                yield from (json.loads(line) for line in file if line.endswith("\n"))

    def notes(self, kind: str) -> list[dict[str, Any]]:
        return [note for note in self.lines("notes") if note["kind"] == kind]


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    scratch: Path
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def run(self, watch: Watch) -> Run:
        if shutil.which(self.command[0]) is None:
            raise InputError(f"Cannot find the program {self.command[0][:200]!r}.")
        number = next(self._numbers)
        folder = self.scratch / str(number)
        folder.mkdir()
        settings = {"close": watch.close, "steps": watch.steps, "focus": watch.focus}
        search = filter(None, [str(_INSIDE), os.environ.get("PYTHONPATH")])
        variables = {
            **os.environ,
            **watch.variables,
            "PYTHONPATH": os.pathsep.join(search),
            "SAMEBITS_WATCH": json.dumps({"folder": str(folder), **settings}),
        }
        if _SCHEDULE in variables:  # As on hardware, a new process does not replay the last one.
            variables[_SCHEDULE] = str((int(variables[_SCHEDULE]) + number) % 2**64)
        status = process.capture(self.command, variables, folder / "stdout", folder / "stderr")
        if status != 0:
            raise ProgramError(_failure(folder, number + 1, status))
        return Run(folder)


def _failure(folder: Path, number: int, status: int) -> str:
    how = f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"
    said = process.tail(folder / "stderr", _SHOWN_LINES)
    lines = said or process.tail(folder / "stdout", _SHOWN_LINES)
    return "\n".join([f"The program {how}, in run {number}.", *(f"  {line}" for line in lines)])
