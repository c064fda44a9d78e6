"""Runs cases in workers, several at once. A worker that dies or hangs is replaced."""

import os
import queue
import threading
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from samebits.model.cases.catalog import CallCase, Case, ProgramCase
from samebits.model.cases.declaration import Device
from samebits.running.runner.environment import Environment
from samebits.running.runner.worker import (
    ONEDNN,
    PORTABLE,
    SWITCH_ON,
    CrashedError,
    HungError,
    RaisedError,
    Recipe,
    Reruns,
    Worker,
    WorkerError,
)
from samebits.validating.matrix.plan import ORACLE, Setting

Side = Literal["patched", "stock"]
Result = Reruns | WorkerError

_MOST_WORKERS = 8
_MOST_HANGS = 3  # Of one patch in one batch. A deadlock must not take hours to report.
_SECONDS_TO_START = 300
_NO_GPU_LISTED = (
    "TensorFlow does not list the device. Install the CUDA and cuDNN that this version needs, "
    "or hide real devices with CUDA_VISIBLE_DEVICES=-1"
)


@dataclass(frozen=True)
class Job:
    side: Side
    case: Case
    setting: Setting

    @property
    def mode(self) -> Mapping[str, str]:
        return PORTABLE if self.case.is_portable and self.side == "patched" else {}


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
        return setting.mode, case.declared.op, case.arguments(), device, case.output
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
            name += "-loaded" * setting.loaded + (f"-{setting.isa}" if setting.isa else "")
            name += f"-onednn-{setting.onednn}" if setting.onednn else ""
            name += "-portable" * bool(job.mode)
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
        hangs: Counter[str] = Counter()
        while remaining and not self._stopping.is_set():
            try:
                with ExitStack() as stack:
                    log = f"{name}-{len(jobs) - len(remaining)}"
                    needed = [stack.enter_context(self._worker(jobs[0], log))]
                    if jobs[0].setting.loaded:
                        needed.append(stack.enter_context(self._worker(jobs[0], f"{log}-load")))
                        needed[1].ask("spin", f"/{device_name(jobs[0].setting)}")
                    while remaining and all(worker.is_alive for worker in needed):
                        job = remaining.pop()
                        if hangs[job.case.group] >= _MOST_HANGS:
                            yield job, HungError(f"skipped after {_MOST_HANGS} hangs in this patch")
                            continue
                        result = self._run(job, *needed)
                        hangs[job.case.group] += isinstance(result, HungError)
                        yield job, result
            except WorkerError as error:  # It could not start, and the next would not either.
                yield from ((job, error) for job in remaining)
                return

    def _run(self, job: Job, worker: Worker, load: Worker | None = None) -> Result:
        least, most = job.setting.reruns
        steps = recipe(job.case, job.setting, self.patched_ops)
        try:
            reruns = worker.run(
                steps, least, most if job.side == "stock" else least, job.setting.schedule
            )
        except WorkerError as error:
            return error
        return CrashedError("the load process died") if load and not load.is_alive else reruns

    @contextmanager
    def _worker(self, job: Job, name: str) -> Iterator[Worker]:
        station = self.stations[job.side, job.setting.device]
        with Worker.start(
            station.environment,
            {
                **station.variables,
                **SWITCH_ON,
                **job.mode,
                **ONEDNN.get(job.setting.onednn or "", {}),
            },
            self.logs / f"{name}.log",
            threads=job.setting.threads,
            timeout=self.timeout,
        ) as worker:
            self._workers.add(worker)
            try:
                if self._stopping.is_set():
                    raise CrashedError("the matrix was interrupted")
                if not worker.within(_SECONDS_TO_START).ask("gpus") and job.setting.device != "cpu":
                    raise RaisedError(_NO_GPU_LISTED)
                if job.setting.isa and not worker.ask("use_instruction_set", job.setting.isa):
                    raise RaisedError(f"the wheel cannot use {job.setting.isa} on this CPU")
                yield worker
            finally:
                self._workers.discard(worker)
