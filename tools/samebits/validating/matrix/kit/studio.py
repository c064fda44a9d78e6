"""A wheel on the simulated GPU, whose calls are recorded."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from samebits.base import progress
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.running.runner.environment import Environment
from samebits.running.runner.worker import SWITCH_ON, Array, Worker, WorkerError
from samebits.running.simulator import trace
from samebits.running.simulator.machine import Simulator
from samebits.validating.matrix.kit.recorder import Plan, Recorder
from samebits.validating.matrix.subject import Subject


@dataclass
class Studio:
    recorder: Recorder
    _environment: Environment
    _variables: dict[str, str]
    _trace: Path
    _log: Path
    _stack: ExitStack
    _running: Worker | None = None

    @classmethod
    @contextmanager
    def open(cls, project: Project, cache: Cache, wheel: Subject, kit: Path) -> Iterator["Studio"]:
        simulator = Simulator.install(project, cache)
        environment = wheel.environment(project, cache)
        log = cache.log(f"gpu-kit-{wheel.identity.version}")
        is_stock = not wheel.identity.patches
        recorder = Recorder(kit, simulator.translator, is_stock, cache.log("demangle"))
        with (
            cache.scratch("gpu-kit") as scratch,
            progress.step(f"Recording the kernel launches of {wheel.identity.version}"),
            ExitStack() as stack,
        ):
            # With the switch on, a new version's stock kernels raise.
            variables = simulator.variables(
                1, tensorflow=wheel.release.version, trace=scratch / "trace"
            ) | ({} if is_stock else SWITCH_ON)
            try:
                yield cls(recorder, environment, variables, scratch / "trace", log, stack)
            except WorkerError as error:
                raise ToolError(f"A case failed on the simulated GPU: {error}", log=log) from None

    def on_cpu(self, op: str, arguments: Any, output: int = 0) -> Array:
        return self._worker().run(("eager", op, arguments, "/CPU:0", output)).results[0]

    def record(self, op: str, arguments: Any, output: int = 0) -> tuple[Plan, Array]:
        worker = self._worker()
        try:
            result = worker.run(("eager", op, arguments, "/GPU:0", output)).results[0]
        except WorkerError:
            worker.kill()
            self._running = None
            self._trace.unlink(missing_ok=True)
            raise
        return self.recorder.plan(trace.take(self._trace)), result

    def outline(self, op: str, arguments: Any, output: int = 0) -> Plan:
        """Records a large call and does not run it. Nothing recorded later has a result."""
        self._worker().ask("only_trace")
        return self.record(op, arguments, output)[0]

    def _worker(self) -> Worker:
        """A new one after each failure: the simulator cannot run all of stock's kernels."""
        if self._running is None:
            start = Worker.start(self._environment, self._variables, self._log, threads=2)
            self._running = self._stack.enter_context(start)
            self.recorder.forget_memory()
            if self.recorder.is_stock:  # What it sets up only once must not count in a case's time.
                self.record("Fill", {"dims": np.array([2], "int32"), "value": np.ones((), "f")})
        return self._running
