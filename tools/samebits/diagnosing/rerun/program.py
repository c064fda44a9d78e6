"""Runs the user's command once, under the watcher."""

import json
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samebits.base import process
from samebits.base.errors import InputError, ToolError
from samebits.diagnosing.rerun import written
from samebits.diagnosing.rerun.runs import Run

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
    replays: Run | None = None  # The clocks give what they gave in that run.
    serial_loops: bool = False
    isa: str | None = None  # For our own kernels.
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    scratch: Path
    ignored: Sequence[str] = ()  # Patterns of what it writes.
    _runs: list[Run] = field(default_factory=list)
    _whole: list[Run] = field(default_factory=list)  # Those that were not cut short.

    def run(self, watch: Watch) -> Run:
        if shutil.which(self.command[0]) is None:
            raise InputError(f"Cannot find the program {self.command[0][:200]!r}.")
        number = len(self._runs)
        folder = self.scratch / str(number)
        self._wait_for_a_new_second()
        whole = self._whole[-1] if watch.steps and self._whole else None
        with written.preserved(whole), written.out_of_the_way(watch.replays, self._runs):
            folder.mkdir()
            began, since = time.time(), folder.stat().st_ctime_ns
            variables = _variables(watch, folder, number)
            child = process.capture(self.command, variables, folder / "stdout", folder / "stderr")
            run = Run(folder, child.pid, (began, time.time()), watch.replays)
            self._runs.append(run)
            if child.returncode != 0:
                raise ProgramError(_failure(folder, number + 1, child.returncode))
            if not watch.close:
                written.collect(run, since, self.ignored)
        if not watch.steps:
            self._whole.append(run)
        return run

    def _wait_for_a_new_second(self) -> None:
        """Or a seed of int(time.time()) would pass for a fixed one."""
        if self._runs and self._runs[-1].readings and any(self._runs[-1].lines("draws")):
            time.sleep(max(0, int(self._runs[-1].span[1]) + 1 - time.time()))


def _variables(watch: Watch, folder: Path, number: int) -> dict[str, str]:
    settings = {
        "folder": str(folder),
        "replays": watch.replays and str(watch.replays.folder),
        **{key: getattr(watch, key) for key in ("close", "steps", "focus", "serial_loops", "isa")},
    }
    search = filter(None, [str(_INSIDE), os.environ.get("PYTHONPATH")])
    variables = {
        **os.environ,
        **watch.variables,
        "PYTHONPATH": os.pathsep.join(search),
        "SAMEBITS_WATCH": json.dumps(settings),
    }
    if _SCHEDULE in variables:  # As on hardware, a new process does not replay the last one.
        variables[_SCHEDULE] = str((int(variables[_SCHEDULE]) + number) % 2**64)
    return variables


def _failure(folder: Path, number: int, status: int) -> str:
    how = f"was killed by signal {-status}" if status < 0 else f"failed with exit status {status}"
    said = process.tail(folder / "stderr", _SHOWN_LINES)
    lines = said or process.tail(folder / "stdout", _SHOWN_LINES)
    return "\n".join([f"The program {how}, in run {number}.", *(f"  {line}" for line in lines)])
