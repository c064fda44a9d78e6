"""Runs cases in workers, several at once. A worker that dies or hangs is replaced."""

import os
import queue
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from samebits.cases.catalog import CallCase, Case, ProgramCase
from samebits.cases.declaration import Device
from samebits.matrix.plan import ORACLE, Setting
from samebits.runner.environment import Environment
from samebits.runner.worker import (
    SWITCH_ON,
    CrashedError,
    RaisedError,
    Recipe,
    Reruns,
    Worker,
    WorkerError,
)

Side = Literal["patched", "stock"]
Result = Reruns | WorkerError

_MOST_WORKERS = 8
_SECONDS_TO_START = 300
_NO_GPU_LISTED = (
    "TensorFlow does not list the device. Install this line's CUDA and cuDNN, "
    "or hide real devices with CUDA_VISIBLE_DEVICES=-1"
)


@dataclass(frozen=True)
class Job:
    side: Side
    case: Case
    setting: Setting


@dataclass(frozen=True)
class Station:
    """One wheel on one kind of device."""

    environment: Environment
    variables: Mapping[str, str]


def device_name(setting: Setting) -> str:
    return "CPU:0" if setting.device == "cpu" else f"GPU:{setting.ordinal}"


def recipe(case: Case, setting: Setting, patched_ops: Sequence[str]) -> Recipe:
    device = f"/{device_name(setting)}"
    if isinstance(case, CallCase):
        return setting.mode, case.declared.op, case.arguments(), device
    assert isinstance(case, ProgramCase)
    # The simulator has no cuDNN or cuBLAS.
    only_ops = list(patched_ops) if setting.device == "simulated-gpu" else None
    return "program", str(case.path), case.declared.name, device, only_ops


@dataclass(frozen=True)
class Executor:
    stations: Mapping[tuple[Side, Device], Station]
    patched_ops: Sequence[str]
    logs: Path
    timeout: float
    _workers: set[Worker] = field(default_factory=set)
    _stopping: threading.Event = field(default_factory=threading.Event)

    def results(self, jobs: Iterable[Job]) -> Generator[tuple[Job, Result], None, None]:
        """In the order that they finish. Close it, and no worker is left."""
        batches: dict[str, list[Job]] = {}
        # First the runs that others are compared with, and then the slowest.
        for job in sorted(
            dict.fromkeys(jobs), key=lambda j: (j.setting != ORACLE, j.setting.device == "cpu")
        ):
            setting = job.setting
            name = f"{job.side}-{setting.device}-threads{setting.threads}-process{setting.process}"
            batches.setdefault(name, []).append(job)

        finished: queue.SimpleQueue[tuple[Job, Result] | BaseException] = queue.SimpleQueue()

        def work(name: str) -> None:
            try:
                for done in self._batch(name, batches[name]):
                    finished.put(done)
            except BaseException as error:
                finished.put(error)

        with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_WORKERS)) as pool:
            try:
                for name in batches:
                    pool.submit(work, name)
                for _ in range(sum(map(len, batches.values()))):
                    if isinstance(done := finished.get(), BaseException):
                        raise done
                    yield done
            finally:
                self._stopping.set()
                for worker in list(self._workers):
                    worker.kill()

    def _batch(self, name: str, jobs: Sequence[Job]) -> Iterator[tuple[Job, Result]]:
        remaining = list(reversed(jobs))
        while remaining and not self._stopping.is_set():
            try:
                with self._worker(remaining[-1], f"{name}-{len(jobs) - len(remaining)}") as worker:
                    while remaining and worker.is_alive:
                        job = remaining.pop()
                        yield job, self._run(worker, job, name)
            except WorkerError as error:  # It could not start, and the next would not either.
                yield from ((job, error) for job in remaining)
                return

    def _run(self, worker: Worker, job: Job, name: str) -> Result:
        setting = job.setting
        steps = recipe(job.case, setting, self.patched_ops)
        least, most = setting.reruns
        try:
            with ExitStack() as stack:
                if setting.loaded:
                    stack.enter_context(self._worker(job, f"{name}-load")).ask("spin", steps)
                most = most if job.side == "stock" else least
                return worker.run(steps, least, most, setting.schedule)
        except WorkerError as error:
            return error

    @contextmanager
    def _worker(self, job: Job, name: str) -> Iterator[Worker]:
        station = self.stations[job.side, job.setting.device]
        with Worker.start(
            station.environment,
            {**station.variables, **SWITCH_ON},
            self.logs / f"{name}.log",
            threads=job.setting.threads,
            timeout=self.timeout,
        ) as worker:
            self._workers.add(worker)
            try:
                if self._stopping.is_set():
                    raise CrashedError("it was stopped")
                if not worker.within(_SECONDS_TO_START).ask("gpus") and job.setting.device != "cpu":
                    raise RaisedError(_NO_GPU_LISTED)
                yield worker
            finally:
                self._workers.discard(worker)
