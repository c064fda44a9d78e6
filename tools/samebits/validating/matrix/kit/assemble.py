"""Records each case on the simulator, and writes the kit's folder."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError, ToolError, VerdictError
from samebits.base.project import Project
from samebits.model.cases import catalog
from samebits.model.cases.catalog import CallCase, is_exempt
from samebits.running.runner.worker import SWITCH_ON, Array, Worker, WorkerError
from samebits.running.simulator import trace
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix import compare
from samebits.validating.matrix.execute import recipe
from samebits.validating.matrix.kit.recorder import Plan, Recorder
from samebits.validating.matrix.plan import Setting
from samebits.validating.matrix.subject import Subject

MAX_BYTES = 30_000_000
_INDEX = "kit.json"
_CONTENTS = {_INDEX, "check.py", "inputs", "kernels", "stock"}


@dataclass(frozen=True)
class _Studio:
    worker: Worker
    recorder: Recorder
    trace: Path

    def record(self, case: CallCase) -> tuple[Plan, Array]:
        result = self.worker.run(recipe(case, Setting("simulated-gpu"), ())).results[0]
        return self.recorder.plan(trace.take(self.trace)), result

    def check(self, case: CallCase) -> Plan:
        """The digest to expect is the CPU's, unless only the GPU takes the case."""
        plan, result = self.record(case)
        wanted = result
        if not is_exempt(case, "oracle", "cpu"):
            wanted = self.worker.run(recipe(case, Setting("cpu"), ())).results[0]
        if difference := compare.in_bits(result, wanted):
            raise VerdictError(f"{case.id} differs on the simulated GPU: {difference.message}.")
        return {
            "id": case.id,
            "dtype": wanted.dtype.name,
            "sha256": compare.digest(wanted),
            "plan": plan,
        }


def assemble(project: Project, cache: Cache, subject: Subject, folder: Path) -> int:
    """Returns the kit's size in bytes."""
    if not subject.identity.patches:
        raise InputError(f"{subject.path} is not a wheel that samebits built.")
    if subject.is_from_source:
        raise InputError(
            f"{subject.path} was built from source, which the GPU kit does not support.",
            "Run `make gpu-kit TF=VERSION` with no SRC. The kernels are the same.",
        )
    _require_replaceable(folder)
    release = subject.release
    cases = [
        case
        for case in catalog.of_patches(subject.patches, release)
        if isinstance(case, CallCase) and not is_exempt(case, "device", "gpu")
    ]
    timings = catalog.timings(subject.patches, release)
    control = subject.control(project, cache)

    with files.staged(folder.resolve()) as staging:
        staging.mkdir()
        with _studio(project, cache, subject, staging) as ours:
            checks = [ours.check(case) for case in cases]
            timed = [ours.check(case) for case in timings]
        with _studio(project, cache, control, staging) as stock:
            stock.record(cases[0])  # What stock sets up only once must not count in its time.
            for entry, case in zip(timed, timings, strict=True):
                entry["stock"] = stock.record(case)[0]
        wheel = subject.identity.model_dump(include={"filename", "sha256", "stock_sha256"})
        index = {"format": 1, "wheel": wheel, "checks": checks, "timings": timed}
        (staging / _INDEX).write_text(json.dumps(index) + "\n")
        shutil.copyfile(project.templates / "gpu-kit" / "check.py", staging / "check.py")
        size = sum(path.stat().st_size for path in staging.rglob("*") if path.is_file())
        if size >= MAX_BYTES:
            raise InputError(
                f"The kit would take {size / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}.",
                "Build a large input by repeating a few thousand random values, so it compresses.",
            )
        files.remove(folder.resolve())
    return size


@contextmanager
def _studio(project: Project, cache: Cache, wheel: Subject, folder: Path) -> Iterator[_Studio]:
    simulator = Simulator.install(project, cache)
    log = cache.log(f"gpu-kit-{wheel.identity.version}")
    with cache.scratch("gpu-kit") as scratch:
        environment = wheel.environment(project, cache)
        is_stock = not wheel.identity.patches
        # With the switch on, a new version's stock kernels raise.
        variables = simulator.variables(
            1, tensorflow=wheel.release.version, trace=scratch / "trace"
        ) | ({} if is_stock else SWITCH_ON)
        recorder = Recorder(folder, simulator.translator, is_stock, cache.log("demangle"))
        with (
            progress.step(f"Recording the kernel launches of {wheel.identity.version}"),
            Worker.start(environment, variables, log, threads=2) as worker,
        ):
            try:
                yield _Studio(worker, recorder, scratch / "trace")
            except WorkerError as error:
                raise ToolError(f"A case failed on the simulated GPU: {error}", log=log) from None


def _require_replaceable(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and (_INDEX not in names or names - _CONTENTS):
        raise InputError(
            f"{folder} holds files that are not part of a GPU kit.",
            "Nothing was changed. Move them, or name another folder with --out.",
        )
